package sparse_test

import (
	"errors"
	"flag"
	"math"
	"math/cmplx"
	"slices"
	"strings"
	"testing"
	"unsafe"

	"github.com/gouda-gpu/gouda/array"
	"github.com/gouda-gpu/gouda/cuda"
	"github.com/gouda-gpu/gouda/internal/bindings/scalars"
	"github.com/gouda-gpu/gouda/internal/dl"
	"github.com/gouda-gpu/gouda/internal/test/devtest"
	"github.com/gouda-gpu/gouda/sparse"
)

var big = flag.Bool("big", false, "also test sizes past 2³¹, which take 17 GiB of GPU memory")

// filled returns a matrix of v, by rows or else by columns.
func filled[T any](s *cuda.Stream, v T, rows, cols int, byColumns bool) array.Array[T] {
	a := must(array.Make[T](s, rows, cols))
	if must(0, a.Fill(s, v)); byColumns {
		return must(a.Reshape(cols, rows)).T()
	}
	return a
}

// withRows returns a matrix whose rows start with so many entries of v.
func withRows[T sparse.Number](v T, lengths ...int) sparse.CSR[T] {
	a := sparse.CSR[T]{Rows: len(lengths), Cols: slices.Max(lengths), RowStart: []int32{0}}
	for _, n := range lengths {
		for j := range int32(n) {
			a.Col = append(a.Col, j)
		}
		a.RowStart = append(a.RowStart, int32(len(a.Col)))
	}
	a.Val = slices.Repeat([]T{v}, len(a.Col))
	return a
}

func TestManyRowsAndManyDenseColumns(t *testing.T) {
	eachDevice(t, func(t *testing.T, dev *cuda.Device) {
		s, shapes := dev.Stream(), [][2]int{{2, 1<<16 + 1}, {1<<16 + 1, 2}}
		if dev.IsGPU() {
			shapes = append(shapes, [2]int{2, 1<<20 + 1}, [2]int{3, 1<<24 + 1}, [2]int{1<<20 + 1, 2}, [2]int{1<<24 + 1, 3})
		}
		if dev.IsGPU() && *big {
			shapes = append(shapes, [2]int{1, 1<<31 + 1})
		}
		for _, shape := range shapes {
			m, n := shape[0], shape[1]
			a := must(sparse.Upload(s, withRows[float32](2, slices.Repeat([]int{1}, m)...)))
			for _, byColumns := range []bool{false, true} {
				dst, b := filled[float32](s, 1, m, n, byColumns), filled[float32](s, 1, 1, n, byColumns)
				must(0, errors.Join(b.Index(1, n-1).Fill(s, 2), sparse.MulDense(s, dst, 1, a, b, 1)))
				rest, last := dst.Slice(1, 0, n-1), dst.Index(1, n-1)
				if got := [4]float32{must(array.Min(s, rest)), must(array.Max(s, rest)), must(array.Min(s, last)), must(array.Max(s, last))}; got != [4]float32{3, 3, 5, 5} {
					t.Errorf("%d×%d, by columns %t: the results range over %v", m, n, byColumns, got)
				}
				must(0, errors.Join(dst.Free(), b.Free()))
			}
		}
	})
}

func TestLongRowsKeepTheirPrecision(t *testing.T) {
	eachDevice(t, func(t *testing.T, dev *cuda.Device) {
		lengths := []int{3, 0, 1 << 14, 1<<17 + 5, 1<<14 - 8, 0, 1 << 15, 1}
		if dev.IsGPU() {
			lengths = append(lengths, 1<<24)
		}
		longRows[float32](t, dev.Stream(), lengths)
		longRows[complex64](t, dev.Stream(), lengths)
		longRows[float32](t, dev.Stream(), []int{1 << 14, 1 << 14})
	})
}

func longRows[T sparse.Number](t *testing.T, s *cuda.Stream, lengths []int) {
	onHost := withRows[T](0.1, lengths...)
	a := must(sparse.Upload(s, onHost))
	for _, n := range []int{1, 3} {
		for _, byColumns := range []bool{false, true} {
			dst, b := filled[T](s, 1, onHost.Rows, n, byColumns), filled[T](s, 1, onHost.Cols, n, false)
			must(0, sparse.MulDense(s, dst, 10, a, b, 2))
			for k, v := range must(array.Download(s, dst)) {
				if want := complex(float64(lengths[k/n]+2), 0); !(cmplx.Abs(scalars.Widen(v)/want-1) < 1e-4) {
					t.Errorf("%T, %d columns: element %d is %v, want %v", v, n, k, v, want)
				}
			}
			must(0, b.Free())
		}
	}
}

func TestLongSumsOnTheHostKeepTheirPrecision(t *testing.T) {
	const n = 1 << 18
	repeats := slices.Repeat([]sparse.Triplet[float32]{{Val: 0.1}}, n)
	a, x := withRows[float32](0.1, n), slices.Repeat([]float32{1}, n)
	for _, got := range []float32{must(sparse.FromTriplets(1, 1, repeats)).Val[0], a.RowDot(0, x)} {
		if math.Abs(float64(got)/(0.1*n)-1) > 1e-5 {
			t.Errorf("got %v, want %v", got, 0.1*n)
		}
	}
	if x[5] = float32(math.Inf(1)); a.RowDot(0, x) != x[5] {
		t.Errorf("with an infinity, got %v", a.RowDot(0, x))
	}
}

func TestNaNSpreadsThroughStoredZerosButNotAZeroAlpha(t *testing.T) {
	eachDevice(t, func(t *testing.T, dev *cuda.Device) {
		s := dev.Stream()
		a := must(sparse.Upload(s, diagonal(0.0, 0)))
		for n := 1; n <= 2; n++ {
			for _, alpha := range []float64{0, 1} {
				dst := filled(s, 1.0, 2, n, false)
				must(0, sparse.MulDense(s, dst, alpha, a, filled(s, math.NaN(), 2, n, false), 2))
				if got := must(array.Max(s, dst)); math.IsNaN(got) != (alpha != 0) {
					t.Errorf("%d columns and an alpha of %v gave %v", n, alpha, got)
				}
			}
		}
	})
}

func TestMulVecKeepsSubnormalNumbers(t *testing.T) {
	eachDevice(t, func(t *testing.T, dev *cuda.Device) {
		const tiny = math.SmallestNonzeroFloat32
		s := dev.Stream()
		a := must(sparse.Upload(s, withRows[float32](tiny, 2, 3000)))
		y := must(cuda.Make[float32](s, 2))
		must(0, sparse.MulVec(s, y, 1, a, filled[float32](s, 1, 3000, 1, false).Buffer(), 0))
		if got := must(cuda.Download(s, y)); !slices.Equal(got, []float32{2 * tiny, 3000 * tiny}) {
			t.Errorf("got %v", got)
		}
	})
}

func TestPinnedDataNeedsOnlyGosAlignment(t *testing.T) {
	eachDevice(t, func(t *testing.T, dev *cuda.Device) {
		leastAligned[complex64](t, dev)
		leastAligned[complex128](t, dev)
	})
}

func leastAligned[T sparse.Number](t *testing.T, dev *cuda.Device) {
	s := dev.Stream()
	room := make([]T, 7)
	pinned := must(cuda.Pin(dev, unsafe.Slice((*T)(unsafe.Add(unsafe.Pointer(&room[0]), unsafe.Alignof(room[0]))), 6)))
	a := must(sparse.Upload(s, withRows[T](1, 1, 2, 3)))
	for n := 1; n <= 2; n++ {
		odd, usual := must(array.Of(pinned.Slice(0, 3*n), 3, n)), filled[T](s, 1, 3, n, false)
		must(0, errors.Join(sparse.MulDense(s, odd, 1, a, usual, 0), sparse.MulDense(s, usual, 1, a, odd, 0)))
		if got := must(array.Download(s, usual.Index(1, n-1))); !slices.Equal(got, []T{1, 3, 6}) {
			t.Errorf("got %v", got)
		}
	}
	must(0, pinned.Free())
}

// outputs stands in for cuSPARSE. It computes nothing, and notes where each product was to be written.
type outputs struct {
	lastDense uint64
	addresses []uint64
}

func (*outputs) Load() (string, error) { return "", nil }

func (o *outputs) Call(p *dl.Proc, args unsafe.Pointer) (uint64, error) {
	word := func(i int) uint64 { return *(*uint64)(unsafe.Add(args, 8*i)) }
	switch strings.TrimPrefix(p.Symbol, "cusparse") {
	case "CreateDnVec":
		o.lastDense = word(2)
	case "CreateDnMat":
		o.lastDense = word(4)
	case "SpMV", "SpMM":
		o.addresses = append(o.addresses, o.lastDense)
	}
	return 0, nil
}

func TestCuSPARSEGetsOutputsAlignedTo16Bytes(t *testing.T) {
	library := new(outputs)
	t.Cleanup(dl.CuSPARSE.Replace(library))
	s := devtest.GPU(t).Stream()
	a, room, b := must(sparse.Upload(s, diagonal[float32](1, 2))), must(cuda.Make[float32](s, 8)), filled[float32](s, 1, 2, 2, true)
	for first := range 4 {
		must(0, sparse.MulVec(s, room.Slice(first, first+2), 1, a, b.Index(1, 0), 0))
		must(0, sparse.MulDense(s, must(array.Of(room.Slice(first, first+4), 2, 2)), 1, a, b, 0))
	}
	if len(library.addresses) != 8 || slices.ContainsFunc(library.addresses, func(at uint64) bool { return at%16 != 0 }) {
		t.Errorf("the outputs were at %x", library.addresses)
	}
}
