package buffers_test

import (
	"cmp"
	"math"
	"slices"
	"testing"

	"github.com/gouda-gpu/gouda/buffers"
	"github.com/gouda-gpu/gouda/kernel"
)

type celsius float32

func compareHalves[T interface{ Float32() float32 }](a, b T) int {
	return cmp.Compare(a.Float32(), b.Float32())
}

func checkSort[T buffers.Ordered](e env, keys []T, cmp func(a, b T) int) {
	e.Helper()
	b := upload(e, keys)
	e.must(buffers.Sort(e.s, b))
	expect(e, "Sort", b, pick(keys, stableOrder(keys, cmp)))
}

func checkSortByKey[K buffers.Ordered, V any](e env, keys []K, cmp func(a, b K) int, value func(i int) V) {
	e.Helper()
	values, order := tabulate(len(keys), value), stableOrder(keys, cmp)
	k, v := upload(e, keys), upload(e, values)
	e.must(buffers.SortByKey(e.s, k, v))
	expect(e, "SortByKey's keys", k, pick(keys, order))
	expect(e, "SortByKey's values", v, pick(values, order))
}

func asInt32(i int) int32 { return int32(i) }
func asInt(i int) int     { return i }

func TestSortAtEachSize(t *testing.T) {
	each(t, func(e env) {
		for _, n := range e.sizes(buffers.RadixTile(e.dev, 4)) {
			checkSort(e, numbers[uint32](e, n), cmp.Compare)
		}
		for _, n := range e.sizes(buffers.RadixTile(e.dev, 8)) {
			checkSortByKey(e, numbers[int16](e, n), cmp.Compare, asInt32)
		}
		checkSort(e, numbers[float64](e, buffers.RadixTile(e.dev, 8)+1), cmp.Compare)
	})
}

func checkType[T buffers.Ordered](e env, cmp func(a, b T) int) {
	e.Helper()
	checkSort(e, numbers[T](e, 500), cmp)
	checkSortByKey(e, numbers[T](e, 500), cmp, asInt)
	checkLargest(e, numbers[T](e, 500), 300, cmp)
	checkBinarySearch(e, cmp)
}

func TestEveryTypeOrdersAsCmpCompareDoes(t *testing.T) {
	each(t, func(e env) {
		checkType[int8](e, cmp.Compare)
		checkType[uint16](e, cmp.Compare)
		checkType[int](e, cmp.Compare)
		checkType[celsius](e, cmp.Compare)
		checkType[kernel.Float16](e, compareHalves)
		if e.sampled() {
			return
		}
		checkType[uint8](e, cmp.Compare)
		checkType[int32](e, cmp.Compare)
		checkType[uintptr](e, cmp.Compare)
		checkType[float32](e, cmp.Compare)
		checkType[float64](e, cmp.Compare)
		checkType[kernel.BFloat16](e, compareHalves)
	})
}

func TestSortOfKeysThatAgreeInSomeBytes(t *testing.T) {
	each(t, func(e env) {
		n := buffers.RadixTile(e.dev, 8) + 100
		for _, mask := range []uint64{0, 0xff, 0xff00_0000_0000_0000, 0x0000_0100_0000_8000} {
			checkSortByKey(e, tabulate(n, func(int) uint64 { return e.r.Uint64()&mask | 0x10_0000 }), cmp.Compare, asInt32)
		}
		zeros := tabulate(n, func(int) float32 { return float32(math.Copysign(0, e.r.NormFloat64())) })
		checkSortByKey(e, zeros, cmp.Compare, asInt32)
	})
}

func TestSortInSeveralPortions(t *testing.T) {
	each(t, func(e env) {
		tile := buffers.RadixTile(e.dev, 4)
		buffers.SetPortionKeys(e.T, 2*tile)
		checkSort(e, numbers[int32](e, 4*tile+9), cmp.Compare)
	})
}

func TestSortByKeyMovesValuesOfAnySize(t *testing.T) {
	each(t, func(e env) {
		keys := numbers[int8](e, 300)
		checkSortByKey(e, keys, cmp.Compare, func(i int) byte { return byte(i) })
		checkSortByKey(e, keys, cmp.Compare, func(i int) [3]int16 { return [3]int16{int16(i), 1, int16(-i)} })
		checkSortByKey(e, keys, cmp.Compare, func(i int) [4]int { return [4]int{i, 1, 2, -i} })
		checkSortByKey(e, keys, cmp.Compare, func(int) struct{} { return struct{}{} })
	})
}

func TestOrderLeavesTheKeys(t *testing.T) {
	each(t, func(e env) {
		for _, n := range []int{0, 1, 1000} {
			keys := numbers[float32](e, n)
			b, wide, narrow, want := upload(e, keys), zeros[int](e, n), zeros[int32](e, n), stableOrder(keys, cmp.Compare)
			e.must(cmp.Or(buffers.SortedIndexes(e.s, wide, b), buffers.SortedIndexes(e.s, narrow, b)))
			expect(e, "SortedIndexes", wide, want)
			expect(e, "SortedIndexes", narrow, tabulate(n, func(i int) int32 { return int32(want[i]) }))
			expect(e, "the keys", b, keys)
		}
	})
}

func TestSortSegments(t *testing.T) {
	each(t, func(e env) {
		for _, starts := range [][]int32{{0}, {0, 0}, {0, 1}, {0, 0, 5, 5, 6, 700, 701, 900, 900}, tabulate(400, func(i int) int32 { return int32(3 * i) })} {
			keys := numbers[float32](e, int(starts[len(starts)-1]))
			var order []int
			for i, lo := range starts[:len(starts)-1] {
				for _, k := range stableOrder(keys[lo:starts[i+1]], cmp.Compare) {
					order = append(order, int(lo)+k)
				}
			}
			alone, k, v, bounds := upload(e, keys), upload(e, keys), upload(e, tabulate(len(keys), asInt)), upload(e, starts)
			e.must(cmp.Or(buffers.SortSegments(e.s, alone, bounds), buffers.SortSegmentsByKey(e.s, k, v, bounds)))
			expect(e, "SortSegments", alone, pick(keys, order))
			expect(e, "SortSegmentsByKey's keys", k, pick(keys, order))
			expect(e, "SortSegmentsByKey's values", v, order)
		}
		for _, starts := range [][]int{{1, 3}, {0, 2}, {0, 4}, {0, 2, 1, 3}, {0, -1, 3}} {
			e.must(buffers.SortSegments(e.s, zeros[int8](e, 3), upload(e, starts)))
			e.fault("never fall")
		}
	})
}

func checkLargest[T buffers.Ordered](e env, values []T, k int, cmp func(a, b T) int) {
	e.Helper()
	order := stableOrder(values, func(a, b T) int { return cmp(b, a) })[:k]
	src, dst, indexes := upload(e, values), zeros[T](e, k), zeros[int](e, k)
	e.must(buffers.Largest(e.s, dst, src))
	e.must(buffers.LargestIndexes(e.s, indexes, src))
	expect(e, "Largest", dst, pick(values, order))
	expect(e, "LargestIndexes", indexes, order)
}

func TestLargest(t *testing.T) {
	each(t, func(e env) {
		n := buffers.RunTile[float32](e.dev) + 1
		for _, k := range []int{0, 1, n / 2, n} {
			checkLargest(e, numbers[float32](e, n), k, cmp.Compare)
		}
		checkLargest(e, slices.Repeat([]int16{7}, n), 5, cmp.Compare)
		checkLargest(e, []uint8{}, 0, cmp.Compare)
		checkLargest(e, []uint8{4}, 1, cmp.Compare)
	})
}

func checkBinarySearch[T buffers.Ordered](e env, cmp func(a, b T) int) {
	e.Helper()
	for _, n := range []int{0, 1, 100} {
		sorted := numbers[T](e, n)
		slices.SortFunc(sorted, cmp)
		targets := slices.Concat(numbers[T](e, 50), sorted, awkwardValues[T]())
		wantAt, wantFound := make([]int, len(targets)), make([]bool, len(targets))
		for i, target := range targets {
			wantAt[i], wantFound[i] = slices.BinarySearchFunc(sorted, target, cmp)
		}
		at, found := zeros[int](e, len(targets)), zeros[bool](e, len(targets))
		e.must(buffers.BinarySearch(e.s, at, found, upload(e, sorted), upload(e, targets)))
		expect(e, "BinarySearch", at, wantAt)
		expect(e, "BinarySearch", found, wantFound)
	}
}
