package buffers_test

import (
	"cmp"
	"errors"
	"math"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/gouda-gpu/gouda/buffers"
	"github.com/gouda-gpu/gouda/cuda"
	"github.com/gouda-gpu/gouda/internal/test/devtest"
)

func second[T any](_ T, err error) error { return err }

func TestBadArgumentsAreRefusedBeforeAnyWork(t *testing.T) {
	each(t, func(e env) {
		s, values := e.s, []float32{4, 3, 2, 1}
		x, y, short := upload(e, values), upload(e, values), zeros[float32](e, 3)
		at, one, two := zeros[int](e, 4), zeros[int](e, 1), zeros[int](e, 2)
		keys, totals := zeros[int64](e, 2), zeros[summary](e, 2)
		for i, c := range []struct {
			err  error
			want string
		}{
			{buffers.SortByKey(s, x, short), "buffers.SortByKey: keys has length 4 and values 3"},
			{buffers.SortByKey(s, x, x), "keys overlaps values"},
			{buffers.SortedIndexes(s, at, short), "must be equal"},
			{buffers.SortSegments(s, x, at.Slice(0, 0)), "starts is empty"},
			{buffers.SortSegmentsByKey(s, x, short, at), "must be equal"},
			{buffers.SortFunc(s, x, nil), "nil"},
			{buffers.Largest(s, x, short), "dst has length 4 and src only 3"},
			{buffers.LargestIndexes(s, at, short), "only 3"},
			{second(buffers.FilterWith(s, short, x, above{})), "buffers.FilterWith: dst has length 3 and src 4"},
			{second(buffers.FilterWith(s, x.Slice(0, 3), x.Slice(1, 4), above{})), "dst overlaps src"},
			{buffers.FilterWithInto(s, two, y, x, above{}), "count has length 2"},
			{second(buffers.PartitionWith(s, y, short, above{})), "must be equal"},
			{second(buffers.Compact(s, short, x)), "must be equal"},
			{second(buffers.RunLengths(s, y, two, x)), "lengths has length 2"},
			{buffers.CountInto(s, two, x, 0), "dst has length 2"},
			{buffers.ReduceWithInto(s, short, x, 0, buffers.ReducerFunc[float32](plus[float32])), "dst has length 3"},
			{second(buffers.ReduceByKey(s, y, zeros[stretch](e, 4), x, zeros[stretch](e, 3), join)), "must be equal"},
			{buffers.Scan(s, zeros[stretch](e, 4), zeros[stretch](e, 3), join), "must be equal"},
			{buffers.Offsets(s, at, zeros[byte](e, 4)), "longer by 1"},
			{buffers.BinarySearch(s, at, zeros[bool](e, 3), x, y), "found has length 3"},
			{buffers.Gather(s, short, x, at), "must be equal"},
			{buffers.Gather(s, x, x, at), "dst overlaps src"},
			{buffers.Scatter(s, x, short, at), "must be equal"},
			{buffers.Histogram(s, at, at), "counts overlaps src"},
			{buffers.HistogramRange(s, at, x, 1, 1), "finite width"},
			{buffers.HistogramRange(s, at, x, 0, float32(math.NaN())), "finite width"},
			{buffers.HistogramRange(s, at.Slice(0, 0), x, 0, 1), "counts is empty"},
			{buffers.GroupByInto(s, one, keys, totals.Slice(0, 1), 0, &readings{}), "must be equal"},
			{buffers.GroupByInto(s, one, keys, totals, -1, &readings{}), "negative"},
			{buffers.GroupByInto(s, one, keys, totals, 1, (*readings)(nil)), "table is nil"},
			{buffers.GroupByInto(s, one, keys, totals, 1, &readings{sensor: keys.ForKernel()}), "keys overlaps a field of"},
		} {
			if !errors.Is(c.err, cuda.ErrInvalid) || !strings.Contains(c.err.Error(), c.want) {
				e.Errorf("case %d: got %v, want ErrInvalid with %q", i, c.err, c.want)
			}
		}
		expect(e, "a source", x, values)
		expect(e, "a destination", y, values)

		e.must(one.Free())
		if err := buffers.Sort(s, one); !errors.Is(err, cuda.ErrClosed) {
			e.Errorf("sorting a freed element gave %v", err)
		}
	})
}

func TestCallsThatDoNotWaitRunInAGraph(t *testing.T) {
	each(t, func(e env) {
		const n = 3000
		src, kept, distinct, counts := zeros[float32](e, n), zeros[float32](e, n), zeros[float32](e, n), zeros[int](e, 5)
		keys, totals, lengths := zeros[int64](e, 100), zeros[summary](e, 100), zeros[int](e, n)
		_, table := newReadings(e, 500, 1, 0)
		graph, err := e.dev.Record(func(s *cuda.Stream) error {
			if _, err := buffers.Count(s, src, 0); !errors.Is(err, errors.ErrUnsupported) {
				e.Errorf("recording a call that waits gave %v", err)
			}
			return cmp.Or(buffers.PartitionWithInto(s, counts.Slice(0, 1), kept, src, above{0}),
				buffers.Sort(s, kept), buffers.SortFunc(s, src, cmp.Compare[float32]),
				buffers.RunLengthsInto(s, counts.Slice(1, 2), distinct, lengths, kept),
				buffers.CountWithInto(s, counts.Slice(2, 3), src, above{3}), buffers.IndexInto(s, counts.Slice(3, 4), src, 3),
				buffers.GroupByInto(s, counts.Slice(4, 5), keys, totals, 500, table))
		})
		e.must(err)
		for _, kinds := range []int{5, 9} {
			values := tabulate(n, func(int) float32 { return float32(e.r.IntN(kinds)) })
			e.must(cmp.Or(src.CopyFrom(e.s, values), graph.Launch(e.s)))
			slices.Sort(values)
			expect(e, "Sort", kept, values)
			expect(e, "the counts", counts, []int{n - slices.Index(values, 1), kinds, n - slices.Index(values, 4), slices.Index(values, 3), 1})
		}
		e.must(graph.Close())
	})
}

// The line of the panic in checked.
var _, _, lineBeforeChecked, _ = runtime.Caller(0)

func checked(r record) int {
	if r.key < 0 {
		panic("a negative key")
	}
	return r.key
}

func byCheckedKey(a, b record) int { return checked(a) - checked(b) }

func TestAPanicInAFunctionIsAFaultAtItsLine(t *testing.T) {
	each(t, func(e env) {
		values := records(e, 4*buffers.SelectTile[record](e.dev), 100)
		values[len(values)/3].key = -1
		for _, call := range []func(b cuda.Buffer[record]) error{
			func(b cuda.Buffer[record]) error {
				return buffers.SortFunc(e.s, b, byCheckedKey)
			},
			func(b cuda.Buffer[record]) error {
				return second(buffers.Filter(e.s, b, b, func(r record) bool { return checked(r) > 50 }))
			},
			func(b cuda.Buffer[record]) error {
				return buffers.Scan(e.s, b, b, func(a, b record) record { return record{key: checked(a) + checked(b)} })
			},
		} {
			if err := call(upload(e, values)); err != nil && !errors.As(err, new(*cuda.Fault)) {
				e.Fatal(err)
			}
			if file, line := e.fault("a negative key"); !strings.HasSuffix(file, "call_test.go") || line != lineBeforeChecked+4 {
				e.Errorf("the fault is at %s:%d, want line %d of this file", file, line, lineBeforeChecked+4)
			}
		}
	})
}

func TestAPanicShowsNothingThatWasFreed(t *testing.T) {
	each(t, func(e env) {
		n := 17 * buffers.MergeTile[record](e.dev) // an odd number of passes, so that the tiles are sorted into temporary memory
		secret := record{7777, 7777}
		old, err := cuda.Make[record](e.s, n)
		e.must(cmp.Or(err, old.Fill(e.s, secret)))
		b := upload(e, slices.Repeat([]record{{key: -1}}, n))
		e.must(cmp.Or(old.Free(), buffers.SortFunc(e.s, b, byCheckedKey)))
		e.fault("a negative key")
		if slices.Contains(download(e, b), secret) {
			e.Error("the buffer holds what was freed")
		}
	})
}

func TestBadStartsShowNothingThatWasFreed(t *testing.T) {
	eachAtScale(t, func(e env) {
		const n = 1<<16 + 1 // too many for the memory that a stream keeps
		falling := make([]uint32, n)
		for i := range falling {
			falling[i] = uint32(n - i)
		}
		b, starts := upload(e, falling), upload(e, append(falling, 0))
		e.must(cmp.Or(upload(e, falling).Free(), buffers.SortSegments(e.s, b, starts)))
		e.fault("never fall")
		if !slices.IsSorted(download(e, b)) {
			e.Error("the order follows what was freed")
		}
	})
}

func isSeven(v byte) bool { return v == 7 }

func TestLengthsPast32Bits(t *testing.T) {
	dev := devtest.RealGPU(t)
	e := newEnv(t, dev)
	const n = 1<<31 + 1<<20
	if dev.Info().Memory < 16*n {
		t.Skip("needs more memory")
	}
	src, err := cuda.Make[byte](e.s, n)
	e.must(err)
	e.must(cmp.Or(src.Fill(e.s, 7), src.Slice(5, 6).Fill(e.s, 9), src.Slice(n-2, n-1).Fill(e.s, 3)))
	got := []int{e.count(buffers.Count(e.s, src, 7)), e.count(buffers.Index(e.s, src, 3))}
	if err := buffers.LargestIndexes(e.s, zeros[int32](e, 1), src); !errors.Is(err, cuda.ErrInvalid) {
		t.Errorf("indexes too narrow gave %v", err)
	}
	got = append(got, e.count(buffers.Partition(e.s, src, src, isSeven)))
	expect(e, "Partition", src.Slice(n-3, n), []byte{7, 9, 3})
	if want := []int{n - 2, n - 2, n - 2}; !slices.Equal(got, want) {
		t.Errorf("Count, Index and Partition gave %v, want %v", got, want)
	}
	for _, sort := range []func() error{
		func() error { return buffers.Sort(e.s, src) },
		func() error { return cmp.Or(buffers.Reverse(e.s, src), buffers.SortFunc(e.s, src, cmp.Compare[byte])) },
	} {
		e.must(sort())
		expect(e, "the least", src.Slice(0, 2), []byte{3, 7})
		expect(e, "the largest", src.Slice(n-2, n), []byte{7, 9})
	}
}
