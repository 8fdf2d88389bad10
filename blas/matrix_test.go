package blas_test

import (
	"math/cmplx"
	"testing"

	gonum "gonum.org/v1/gonum/blas"

	"github.com/gouda-gpu/gouda/blas"
	"github.com/gouda-gpu/gouda/internal/bindings/scalars"
	"github.com/gouda-gpu/gouda/kernel"
)

const plain = gonum.NoTrans

// multiply works out what dst should hold. It takes vectors as matrices of one column.
func multiply[Out, In any](dst *sample[Out], count, m, n, k int, alpha complex128, a, b *sample[In], beta complex128, opts blas.Option) {
	as, bs := a.input(opts&blas.ConjA != 0), b.input(opts&blas.ConjB != 0)
	for i := range count {
		reference.Zgemm(plain, plain, m, n, k, alpha, as[i*m*k*max(a.Array.Axes()-2, 0):], max(k, 1),
			bs[i*k*n*max(b.Array.Axes()-2, 0):], max(n, 1), beta, dst.want[i*m*n:], max(n, 1))
	}
}

// productShapes picks a product, or a batch of them.
func productShapes(t *trial) (count, m, n, k int, dst, a, b []int) {
	count, m, n, k = 1, t.size(), t.size(), t.size()
	dst, a, b = []int{m, n}, []int{m, k}, []int{k, n}
	if t.IntN(3) == 0 {
		count = t.IntN(4)
		for _, shape := range []*[]int{&dst, &a, &b} {
			if shape == &dst || t.IntN(3) > 0 {
				*shape = append([]int{count}, *shape...)
			}
		}
	}
	return count, m, n, k, dst, a, b
}

func TestGemm(t *testing.T) {
	trials(t, 500, gemm[float32], gemm[float64], gemm[complex64], gemm[complex128])
}

func gemm[T blas.Number](t *trial) {
	count, m, n, k, dstShape, aShape, bShape := productShapes(t)
	dst, a, b := newSample[T](t, dstShape...), newSample[T](t, aShape...), newSample[T](t, bShape...)
	alpha, wideAlpha := factor[T](t)
	beta, wideBeta := factor[T](t)
	opts := t.options(blas.ConjA, blas.ConjB)
	dst.spoil(t, wideBeta)
	t.must(blas.Gemm(t.s, dst.Array, alpha, a.Array, b.Array, beta, opts))
	multiply(dst, count, m, n, k, wideAlpha, a, b, wideBeta, opts)
	dst.check(t, tolerance[T]())
}

func TestMatricesOfSeveralTiles(t *testing.T) {
	large := func(f func(*trial)) func(*trial) {
		return func(t *trial) {
			t.sizes = []int{1, 97, 131, 200}
			f(t)
		}
	}
	trials(t, 4, large(gemm[float64]), large(gemm[complex128]), large(syrk[float64]), large(gemv[float64]), large(ger[float32]), large(solve[complex128]))
}

func TestGemmHalf(t *testing.T) {
	same := func(v float32) float32 { return v }
	trials(t, 100,
		gemmHalf(2e-3, kernel.Float16.Float32, kernel.NewFloat16, kernel.Float16.Float32, kernel.NewFloat16),
		gemmHalf(2e-2, kernel.BFloat16.Float32, kernel.NewBFloat16, kernel.BFloat16.Float32, kernel.NewBFloat16),
		gemmHalf(2e-5, same, same, kernel.Float16.Float32, kernel.NewFloat16),
		gemmHalf(2e-5, same, same, kernel.BFloat16.Float32, kernel.NewBFloat16))
}

func halfSample[T any](t *trial, widen func(T) float32, narrow func(float32) T, shape []int) *sample[T] {
	return newSampleOf(t, func(v T) complex128 { return scalars.Widen(widen(v)) }, func(v complex128) T { return narrow(float32(real(v))) }, shape)
}

func gemmHalf[Out blas.Half | float32, In blas.Half](tolerance float64, fromOut func(Out) float32, toOut func(float32) Out, fromIn func(In) float32, toIn func(float32) In) func(*trial) {
	return func(t *trial) {
		count, m, n, k, dstShape, aShape, bShape := productShapes(t)
		dst, a, b := halfSample(t, fromOut, toOut, dstShape), halfSample(t, fromIn, toIn, aShape), halfSample(t, fromIn, toIn, bShape)
		alpha, wideAlpha := factor[float32](t)
		beta, wideBeta := factor[float32](t)
		dst.spoil(t, wideBeta)
		t.must(blas.GemmHalf(t.s, dst.Array, alpha, a.Array, b.Array, beta))
		multiply(dst, count, m, n, k, wideAlpha, a, b, wideBeta, 0)
		dst.check(t, tolerance)
	}
}

func TestGemv(t *testing.T) {
	trials(t, 200, gemv[float32], gemv[float64], gemv[complex64], gemv[complex128])
}

func gemv[T blas.Number](t *trial) {
	m, n := t.size(), t.size()
	y, a, x := newSample[T](t, m), newSample[T](t, m, n), newSample[T](t, n)
	alpha, wideAlpha := factor[T](t)
	beta, wideBeta := factor[T](t)
	opts := t.options(blas.ConjA)
	y.spoil(t, wideBeta)
	t.must(blas.Gemv(t.s, y.Array, alpha, a.Array, x.Array, beta, opts))
	multiply(y, 1, m, 1, n, wideAlpha, a, x, wideBeta, opts)
	y.check(t, tolerance[T]())
}

func TestGer(t *testing.T) {
	trials(t, 200, ger[float32], ger[float64], ger[complex64], ger[complex128])
}

func ger[T blas.Number](t *trial) {
	m, n := t.size(), t.size()
	a, x, y := newSample[T](t, m, n), newSample[T](t, m), newSample[T](t, n)
	alpha, wide := factor[T](t)
	if t.coin() {
		t.must(blas.Ger(t.s, a.Array, alpha, x.Array, y.Array))
		reference.Zgeru(m, n, wide, x.want, 1, y.want, 1, a.want, max(n, 1))
	} else {
		t.must(blas.Gerc(t.s, a.Array, alpha, x.Array, y.Array))
		reference.Zgerc(m, n, wide, x.want, 1, y.want, 1, a.want, max(n, 1))
	}
	a.check(t, tolerance[T]())
}

func pickTriangle(t *trial) (blas.Triangle, gonum.Uplo) {
	if t.coin() {
		t.story += ", upper"
		return blas.Upper, gonum.Upper
	}
	return blas.Lower, gonum.Lower
}

func TestSyrk(t *testing.T) {
	trials(t, 200, syrk[float32], syrk[float64], syrk[complex64], syrk[complex128])
}

func syrk[T blas.Number](t *trial) {
	n, k := t.size(), t.size()
	dst, a := newSample[T](t, n, n), newSample[T](t, n, k)
	alpha, wideAlpha := factor[T](t)
	beta, wideBeta := factor[T](t)
	triangle, uplo := pickTriangle(t)
	dst.spoil(t, wideBeta)
	t.must(blas.Syrk(t.s, dst.Array, triangle, alpha, a.Array, beta))
	for i := range dst.want {
		if wideBeta == 0 && inTriangle(triangle, i/n, i%n) {
			dst.want[i] = 0
		}
	}
	reference.Zsyrk(uplo, plain, n, k, wideAlpha, a.input(false), max(k, 1), wideBeta, dst.want, max(n, 1))
	dst.check(t, tolerance[T]())
}

func inTriangle(triangle blas.Triangle, i, j int) bool {
	return i == j || (i < j) == (triangle == blas.Upper)
}

func TestTrsvAndTrsm(t *testing.T) {
	trials(t, 500, solve[float32], solve[float64], solve[complex64], solve[complex128])
}

func solve[T blas.Number](t *trial) {
	m, n, opts := t.size(), t.size(), t.options(blas.ConjA, blas.UnitDiagonal, blas.Right)
	triangle, uplo := pickTriangle(t)
	order, side, diag := m, gonum.Left, gonum.NonUnit
	if opts&blas.Right != 0 {
		order, side = n, gonum.Right
	}
	if opts&blas.UnitDiagonal != 0 {
		diag = gonum.Unit
	}
	// It is well conditioned, with NaN wherever it must not be read.
	a := newSample[T](t, order, order)
	a.set(t, func(at int, v complex128) complex128 {
		switch i, j := at/order, at%order; {
		case !inTriangle(triangle, i, j), i == j && diag == gonum.Unit:
			return cmplx.NaN()
		case i == j:
			return v + 3
		}
		return v / 4
	})
	as := a.input(opts&blas.ConjA != 0)
	if side == gonum.Left && t.coin() {
		x := newSample[T](t, m)
		t.must(blas.Trsv(t.s, x.Array, a.Array, triangle, opts))
		reference.Ztrsv(uplo, plain, diag, m, as, max(m, 1), x.want, 1)
		x.check(t, tolerance[T]())
		return
	}
	x := newSample[T](t, m, n)
	alpha, wide := factor[T](t)
	t.must(blas.Trsm(t.s, x.Array, alpha, a.Array, triangle, opts))
	reference.Ztrsm(side, uplo, plain, diag, m, n, wide, as, max(order, 1), x.want, max(n, 1))
	x.check(t, tolerance[T]())
}
