package array_test

import (
	"errors"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/gouda-gpu/gouda/array"
	"github.com/gouda-gpu/gouda/cuda"
	"github.com/gouda-gpu/gouda/internal/test/devtest"
)

type (
	record struct {
		id   int64
		flag bool
		rest [9]float64
	}
	// An affine is x ↦ a·x + b. Composing them is associative, and does not commute.
	affine struct{ a, b uint32 }
	// A lookup has values of both kinds that a function can be given at run time.
	lookup struct {
		table []int32
		bias  int32
	}
)

func mix(x int8, y float64, z record) int64 { return int64(x) + int64(y)<<8 + z.id<<16 }
func difference(x, y int32) int32           { return x - 2*y }
func then(f, g affine) affine               { return affine{g.a * f.a, g.a*f.b + g.b} }
func asAffine(x int32) affine               { return affine{uint32(x) | 1, uint32(x) >> 3} }
func affineOf(a int32, b uint8) affine      { return affine{uint32(a) | 1, uint32(b)} }

func (l lookup) Map(i int32) int32        { return l.table[i] + l.bias }
func (l lookup) Combine(a, b int32) int32 { return a + b }

func (c trial) int32s() int32 { return c.Int32() }

func TestMapMatchesPlainGoOnAnyViews(t *testing.T) {
	forRandomShapes(t, 0, func(c trial) {
		x := randomView(c, c.shape, true, func() int8 { return int8(c.Int()) })
		y := randomView(c, c.shape, true, func() float64 { return float64(c.IntN(99)) })
		z := randomView(c, c.shape, true, func() record { return record{int64(c.Int32()), true, [9]float64{8: 1}} })
		dst := randomView(c, c.shape, false, c.Int64)
		want, ys, zs := make([]int64, dst.Array.Len()), y.values(), z.values()
		for i, x := range x.values() {
			want[i] = mix(x, ys[i], zs[i])
		}
		dst.expect(c, array.Map3(c.s, dst.Array, x.Array, y.Array, z.Array, mix), want, "Map3")
		for i, x := range x.values() {
			want[i] = -int64(x)
		}
		dst.expect(c, array.Map(c.s, dst.Array, x.Array, func(x int8) int64 { return -int64(x) }), want, "Map")
	})
}

func TestMapWorksInPlace(t *testing.T) {
	forRandomShapes(t, 0, func(c trial) {
		x, y := randomView(c, c.shape, false, c.int32s), randomView(c, c.shape, true, c.int32s)
		want := x.values()
		for i, y := range y.values() {
			want[i] = difference(want[i], y)
		}
		x.expect(c, array.Map2(c.s, x.Array, x.Array, y.Array, difference), want, "Map2", y.Array)
	})
}

func TestMapCoversEachPatchOfTransposedAndBroadcastSources(t *testing.T) {
	devtest.Each(t, func(t *testing.T, dev *cuda.Device) {
		s := dev.Stream()
		for _, shape := range [][2]int{{1, 1}, {33, 65}, {32, 64}, {5, 2049}, {300, 3}, {130, 129}} {
			rows, cols := shape[0], shape[1]
			values := make([]int32, rows*cols)
			for i := range values {
				values[i] = int32(i)
			}
			x, turned, dst := must(array.Upload(s, values, rows, cols)), must(array.Upload(s, values, cols, rows)), must(array.Make[int32](s, rows, cols))
			for name, c := range map[string]struct {
				y  array.Array[int32]
				at func(row, col int) int
			}{
				"contiguous": {x, func(row, col int) int { return row*cols + col }},
				"transposed": {turned.T(), func(row, col int) int { return col*rows + row }},
				"a row":      {must(x.Index(0, 0).Broadcast(rows, cols)), func(_, col int) int { return col }},
				"a column":   {must(x.Slice(1, 0, 1).Broadcast(rows, cols)), func(row, _ int) int { return row * cols }},
			} {
				if err := array.Map2(s, dst, x, c.y, difference); err != nil {
					t.Fatal(err)
				}
				for i, got := range must(array.Download(s, dst)) {
					if want := difference(int32(i), int32(c.at(i/cols, i%cols))); got != want {
						t.Fatalf("%v, %s: element %d is %d, want %d", shape, name, i, got, want)
					}
				}
			}
		}
	})
}

func TestBroadcastFollowsNumPy(t *testing.T) {
	devtest.Each(t, func(t *testing.T, dev *cuda.Device) {
		s := dev.Stream()
		a := must(array.Upload(s, []int32{1, 2}, 2, 1))
		if got := must(array.Download(s, must(a.Broadcast(2, 2, 3)))); !slices.Equal(got, []int32{1, 1, 1, 2, 2, 2, 1, 1, 1, 2, 2, 2}) {
			t.Errorf("got %v", got)
		}
		if empty := must(a.Broadcast(2, 0)); empty.Len() != 0 || must(a.Index(0, 0).Index(0, 0).Broadcast()).Len() != 1 {
			t.Errorf("got %v", empty)
		}
		for _, shape := range [][]int{{2}, {3, 1}, {1, 1}, {0, 1}, {2, -1}, make([]int, 9), {1 << 40, 2, 1 << 40}} {
			if _, err := a.Broadcast(shape...); !errors.Is(err, cuda.ErrInvalid) {
				t.Errorf("to %v: got %v", shape, err)
			}
		}
	})
}

func TestMapRefusesBeforeAnyWork(t *testing.T) {
	devtest.Each(t, func(t *testing.T, dev *cuda.Device) {
		s := dev.Stream()
		a, b := must(array.Upload(s, []int32{1, 2, 3, 4}, 2, 2)), must(array.Make[int32](s, 2, 2))
		row, flat := a.Index(0, 0), array.Vector(a.Buffer())
		for _, c := range []struct {
			want string
			err  error
		}{
			{"Broadcast gives", array.Map2(s, a, b, b.Index(0, 0), difference)},
			{"overlaps", array.Map2(s, a, a, a.T(), difference)},
			{"overlaps", array.Map2(s, a, must(row.Broadcast(2, 2)), b, difference)},
			{"overlaps", array.Map2(s, flat.Slice(0, 1, 3), flat.Slice(0, 0, 2), b.Index(0, 0), difference)},
			{"repeat", array.Map2(s, must(row.Broadcast(2, 2)), b, b, difference)},
			{"is nil", array.Map2[int32, int32, int32](s, a, b, b, nil)},
			{"is nil", array.Map2(nil, a, b, b.T(), difference)},
			{"among the fields", array.MapWith(s, a, b, lookup{table: a.Buffer().ForKernel()})},
			{"overlaps", array.ReduceWithInto(s, row, a, 0, 0, lookup{})},
			{"no axis 2", array.ReduceWithInto(s, row, b, 2, 0, lookup{})},
			{"y has shape", array.Map2ReduceInto(s, array.Array[affine]{}, a, array.Array[uint8]{}, 0, affine{}, affineOf, then)},
		} {
			if !errors.Is(c.err, cuda.ErrInvalid) || !strings.Contains(c.err.Error(), c.want) {
				t.Errorf("got %v, want %q", c.err, c.want)
			}
		}
		if got := must(array.Download(s, a)); !slices.Equal(got, []int32{1, 2, 3, 4}) {
			t.Errorf("the destination became %v", got)
		}
	})
}

type (
	axpy  struct{ a float32 }
	blend struct{ gain float32 }
)

func (p axpy) Map(x, y float32) float32     { return p.a*x + y }
func (b blend) Map(x, y, w float32) float32 { return b.gain * (x*w + y*(1-w)) }

func TestMethodsTakeValuesAtRunTimeAndInAGraph(t *testing.T) {
	devtest.Each(t, func(t *testing.T, dev *cuda.Device) {
		s := dev.Stream()
		l := lookup{must(cuda.Upload(s, []int32{10, 20, 30})).ForKernel(), 1}
		indexes, found, sums := must(array.Upload(s, []int32{2, 0, 1, 1}, 2, 2)), must(array.Make[int32](s, 2, 2)), must(array.Make[int32](s, 2))
		x, y := must(array.Upload(s, []float32{1, 2}, 2)), must(array.Make[float32](s, 2))
		graph := must(dev.Record(func(s *cuda.Stream) error {
			return errors.Join(array.MapWith(s, found, indexes.T(), l), array.ReduceWithInto(s, sums, indexes, 1, 100, l),
				array.Map2With(s, y, x, y, axpy{3}), array.Map3With(s, y, y, x, x, blend{2}))
		}))
		if err := graph.Launch(s); err != nil {
			t.Fatal(err)
		}
		if got := append(must(array.Download(s, found)), must(array.Download(s, sums))...); !slices.Equal(got, []int32{31, 21, 11, 21, 142, 142}) {
			t.Errorf("got %v", got)
		}
		if got := must(array.Download(s, y)); !slices.Equal(got, []float32{6, 20}) {
			t.Errorf("got %v", got)
		}
	})
}

func TestAPanicInAMapHasTheUsersLine(t *testing.T) {
	devtest.Each(t, func(t *testing.T, dev *cuda.Device) {
		s := dev.Stream()
		x := must(array.Upload(s, []int32{1, 0}, 2))
		_, _, line, _ := runtime.Caller(0)
		err := errors.Join(array.Map(s, x, x, func(x int32) int32 { return 7 / x }), s.Sync())
		if f, ok := errors.AsType[*cuda.Fault](err); !ok || f.File != "map_test.go" || f.Line != line+1 {
			t.Errorf("got %v", err)
		}
	})
}

func folded(values []affine, shape []int, axis int, start affine) (want []affine, rest []int) {
	positions, rest := lines(shape, axis)
	for _, line := range positions {
		total := start
		for _, i := range line {
			total = then(total, values[i])
		}
		want = append(want, total)
	}
	return want, rest
}

func (c trial) checkReductions(axis int) {
	x, y := randomView(c, c.shape, true, c.int32s), randomView(c, c.shape, true, func() uint8 { return uint8(c.Int()) })
	some := func() affine { return asAffine(c.Int32()) }
	src, start := randomView(c, c.shape, true, some), some()
	want, rest := folded(src.values(), c.shape, axis, start)
	dst := randomView(c, rest, false, some)
	dst.expect(c, array.ReduceInto(c.s, dst.Array, src.Array, axis, start, then), want, "ReduceInto", src.Array)

	var ones, twos []affine
	for i, ys := 0, y.values(); i < len(ys); i++ {
		x := x.memory[x.offsets[i]]
		ones, twos = append(ones, asAffine(x)), append(twos, affineOf(x, ys[i]))
	}
	want, _ = folded(ones, c.shape, axis, start)
	dst.expect(c, array.MapReduceInto(c.s, dst.Array, x.Array, axis, start, asAffine, then), want, "MapReduceInto")
	want, _ = folded(twos, c.shape, axis, start)
	dst.expect(c, array.Map2ReduceInto(c.s, dst.Array, x.Array, y.Array, axis, start, affineOf, then), want, "Map2ReduceInto")
}

func TestReductionsKeepTheOrder(t *testing.T) {
	forRandomShapes(t, 0, func(c trial) { c.checkReductions(c.randomAxis()) })
}

func TestReductionsKeepTheOrderAcrossChunks(t *testing.T) {
	devtest.Each(t, func(t *testing.T, dev *cuda.Device) {
		const all = array.AllAxes
		cases := [][3]int{{0, 3, 0}, {0, 3, 1}, {0, 3, all}, {16385, 1, 0}, {3, 129, 1}, {3, 129, all}, {2100, 5, 0}} // a shape, and an axis
		if dev.IsGPU() && !devtest.Simulated(dev) {
			cases = append(cases, [3]int{70_001, 33, 0}, [3]int{70_001, 33, 1}, [3]int{70_001, 33, all}, [3]int{2, 1 << 20, 1})
		}
		for i, c := range cases {
			trial{t, rand.New(rand.NewPCG(1, uint64(i))), dev.Stream(), c[:2]}.checkReductions(c[2])
		}
	})
}

func TestMapsAndReductionsPassTwoBillionElements(t *testing.T) {
	const rows, cols = 1<<16 + 1, 1<<15 + 1
	s := devtest.RealGPU(t).Stream()
	row, column := make([]int8, cols), make([]int8, rows)
	row[cols-1], column[rows-1] = 1, 2
	a, total := must(array.Make[int8](s, rows, cols)), must(array.Make[int64](s))
	x, y := must(must(array.Upload(s, row, cols)).Broadcast(rows, cols)), must(must(array.Upload(s, column, rows, 1)).Broadcast(rows, cols))
	add := func(x, y int8) int8 { return x + y }
	err := errors.Join(array.Map2(s, a, x, y, add), array.Map2(s, a, a, a, add), array.MapReduceInto(s, total, a, array.AllAxes, 0,
		func(x int8) int64 { return int64(x) },
		func(a, b int64) int64 { return a + b }))
	if got, last := must(array.Download(s, total)), must(a.Buffer().Get(s, a.Len()-1)); err != nil || got[0] != 2*(rows+2*cols) || last != 6 {
		t.Errorf("the sum is %v, and the last element %d: %v", got, last, err)
	}
}
