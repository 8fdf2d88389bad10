package blas_test

import (
	"math"
	"math/cmplx"
	"slices"
	"testing"

	"github.com/gouda-gpu/gouda/blas"
	"github.com/gouda-gpu/gouda/cuda"
	"github.com/gouda-gpu/gouda/internal/bindings/scalars"
)

func TestVectorUpdates(t *testing.T) {
	trials(t, 100, updates[float32], updates[float64], updates[complex64], updates[complex128])
}

func updates[T blas.Number](t *trial) {
	n := t.size()
	x, y := newSample[T](t, n), newSample[T](t, n)
	alpha, wide := factor[T](t)
	switch t.IntN(5) {
	case 0:
		t.must(blas.Axpy(t.s, y.Array, alpha, x.Array))
		reference.Zaxpy(n, wide, x.want, 1, y.want, 1)
	case 1:
		t.must(blas.Copy(t.s, y.Array, x.Array))
		reference.Zcopy(n, x.want, 1, y.want, 1)
	case 2:
		t.must(blas.Swap(t.s, x.Array, y.Array))
		reference.Zswap(n, x.want, 1, y.want, 1)
	case 3:
		t.must(blas.Scal(t.s, x.Array, alpha))
		reference.Zscal(n, wide, x.want, 1)
	case 4:
		t.must(blas.Rot(t.s, x.Array, y.Array, 0.625, alpha))
		transform(x.want, y.want, 0.625, wide, -cmplx.Conj(wide), 0.625)
	}
	x.check(t, tolerance[T]())
	y.check(t, tolerance[T]())
}

// transform multiplies each column (x[i], y[i]) by the matrix with rows (a, b) and (c, d).
func transform(x, y []complex128, a, b, c, d complex128) {
	old := slices.Clone(x)
	reference.Zscal(len(x), a, x, 1)
	reference.Zaxpy(len(x), b, y, 1, x, 1)
	reference.Zscal(len(x), d, y, 1)
	reference.Zaxpy(len(x), c, old, 1, y, 1)
}

func TestReductions(t *testing.T) {
	trials(t, 40, reductions[float32, float32], reductions[float64, float64], reductions[float32, complex64], reductions[float64, complex128])
}

func reductions[R blas.Real, T blas.Number](t *trial) {
	n := t.size()
	x, y := newSample[T](t, n), newSample[T](t, n)
	dot, dotc, norm, sum := newSample[T](t, 1), newSample[T](t, 1), newSample[R](t, 1), newSample[R](t, 1)
	t.must(blas.DotInto(t.s, dot.Array.Buffer(), x.Array, y.Array))
	t.must(blas.DotcInto(t.s, dotc.Array.Buffer(), x.Array, y.Array))
	t.must(blas.Nrm2Into(t.s, norm.Array.Buffer(), x.Array))
	t.must(blas.AsumInto(t.s, sum.Array.Buffer(), x.Array))
	dot.want[0], dotc.want[0] = reference.Zdotu(n, x.want, 1, y.want, 1), reference.Zdotc(n, x.want, 1, y.want, 1)
	norm.want[0], sum.want[0] = complex(reference.Dznrm2(n, x.want, 1), 0), complex(reference.Dzasum(n, x.want, 1), 0)
	for i, got := range []complex128{
		scalars.Widen(must(blas.Dot(t.s, x.Array, y.Array))), scalars.Widen(must(blas.Dotc(t.s, x.Array, y.Array))),
		complex(must(blas.Nrm2(t.s, x.Array)), 0), complex(must(blas.Asum(t.s, x.Array)), 0),
	} {
		if want := []complex128{dot.want[0], dotc.want[0], norm.want[0], sum.want[0]}[i]; !(cmplx.Abs(got-want) < 10*tolerance[T]()) {
			t.Fatalf("%s: result %d is %v, want %v", t.story, i, got, want)
		}
	}
	dot.check(t, tolerance[T]())
	dotc.check(t, tolerance[T]())
	norm.check(t, tolerance[T]())
	sum.check(t, tolerance[T]())

	indexes, err := cuda.Upload(t.s, []int{1 << 40, 1 << 40})
	t.must(err)
	t.must(blas.IamaxInto(t.s, indexes.Slice(0, 1), x.Array))
	t.must(blas.IaminInto(t.s, indexes.Slice(1, 2), x.Array))
	got, err := cuda.Download(t.s, indexes)
	t.must(err)
	if direct := []int{must(blas.Iamax(t.s, x.Array)), must(blas.Iamin(t.s, x.Array))}; !slices.Equal(direct, got) {
		t.Fatalf("%s: the host got %v and the device %v", t.story, direct, got)
	}
	inverses := make([]float64, n)
	for i := range inverses {
		inverses[i] = 1 / reference.Dzasum(1, x.want[i:], 1)
	}
	if want := []int{reference.Izamax(n, x.want, 1), reference.Idamax(n, inverses, 1)}; !slices.Equal(got, want) {
		t.Fatalf("%s: Iamax and Iamin gave %v, want %v", t.story, got, want)
	}
}

func TestRotgZeroesTheSecondElement(t *testing.T) {
	trials(t, 30, givens[float32], givens[float64], givens[complex64], givens[complex128])
}

func givens[T blas.Number](t *trial) {
	a, wideA := factor[T](t)
	b, wideB := factor[T](t)
	x, y := newSample[T](t, 1), newSample[T](t, 1)
	x.set(t, func(int, complex128) complex128 { return wideA })
	y.set(t, func(int, complex128) complex128 { return wideB })
	cos, sin, r := blas.Rotg(a, b)
	t.must(blas.Rot(t.s, x.Array.Buffer(), y.Array, cos, sin))
	x.want[0], y.want[0] = scalars.Widen(r), 0
	x.check(t, tolerance[T]())
	y.check(t, tolerance[T]())
	if length := math.Hypot(cos, cmplx.Abs(scalars.Widen(sin))); math.Abs(length-1) > tolerance[T]() {
		t.Fatalf("%s: cos %v and sin %v are no rotation", t.story, cos, sin)
	}
}

func TestModifiedGivens(t *testing.T) {
	trials(t, 60, modifiedGivens[float32], modifiedGivens[float64])
}

func modifiedGivens[T blas.Real](t *trial) {
	d1, d2 := T(t.Float64())*[]T{1, 1e-9}[t.IntN(2)], T(t.Float64())
	x1 := number[T](t)
	y1, _ := factor[T](t)
	h, rd1, _, rx1 := blas.Rotmg(d1, d2, x1, y1)
	first, second := h[0][0]*x1+h[0][1]*y1, h[1][0]*x1+h[1][1]*y1
	if miss := math.Abs(float64(first-rx1)) + math.Abs(float64(second)) + math.Abs(float64(rd1*rx1*rx1-d1*x1*x1-d2*y1*y1)); miss > tolerance[T]() {
		t.Fatalf("%s: %v misses by %v", t.story, h, miss)
	}
	n := t.size()
	x, y := newSample[T](t, n), newSample[T](t, n)
	t.must(blas.Rotm(t.s, x.Array, y.Array, h))
	transform(x.want, y.want, scalars.Widen(h[0][0]), scalars.Widen(h[0][1]), scalars.Widen(h[1][0]), scalars.Widen(h[1][1]))
	x.check(t, tolerance[T]())
	y.check(t, tolerance[T]())
}
