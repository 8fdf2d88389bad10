package blas_test

import (
	"errors"
	"math"
	"math/cmplx"
	"slices"
	"strings"
	"testing"

	"github.com/gouda-gpu/gouda/array"
	"github.com/gouda-gpu/gouda/blas"
	"github.com/gouda-gpu/gouda/cuda"
	"github.com/gouda-gpu/gouda/internal/bindings/scalars"
	"github.com/gouda-gpu/gouda/internal/test/devtest"
)

func filled[T any](s *cuda.Stream, v T, shape ...int) array.Array[T] {
	a := must(array.Make[T](s, shape...))
	return must(a, a.Fill(s, v))
}

func fromReal[T blas.Number](v float64) T { return scalars.Narrow[T](complex(v, 0)) }

func lastOf[T blas.Number](s *cuda.Stream, a array.Array[T]) complex128 {
	return scalars.Widen(must(a.Buffer().Get(s, a.Buffer().Len()-1)))
}

func TestNaNSpreadsThroughZeroElementsButNotZeroFactors(t *testing.T) {
	eachDevice(t, func(t *testing.T, dev *cuda.Device) {
		for _, bad := range []float64{math.NaN(), math.Inf(1)} {
			for _, n := range []int{2, 130} {
				meetZeros[float32](t, dev.Stream(), n, bad)
				meetZeros[float64](t, dev.Stream(), n, bad)
				meetZeros[complex64](t, dev.Stream(), n, bad)
				meetZeros[complex128](t, dev.Stream(), n, bad)
			}
		}
	})
}

func meetZeros[T blas.Number](t *testing.T, s *cuda.Stream, n int, notFinite float64) {
	type A = array.Array[T]
	bad := fromReal[T](notFinite)
	matrix, vector := func(v T) A { return filled(s, v, n, n) }, func(v T) A { return filled(s, v, n) }
	badFirstRow := matrix(1)
	must(0, badFirstRow.Index(0, 0).Fill(s, bad))
	for _, c := range []struct {
		name    string
		spreads bool
		dst     A
		call    func(dst A) error
	}{
		{"Scal", true, vector(bad), func(x A) error { return blas.Scal(s, x, T(0)) }},
		{"Rot", true, vector(1), func(x A) error { return blas.Rot(s, x, vector(bad), 1, T(0)) }},
		{"Dot", true, filled[T](s, 0, 1), func(d A) error { return blas.DotInto(s, d.Buffer(), vector(0), vector(bad)) }},
		{"Gemv", true, vector(1), func(y A) error { return blas.Gemv(s, y, 1, matrix(bad), vector(0), 0) }},
		{"Gemv, transposed", true, vector(1), func(y A) error { return blas.Gemv(s, y, 1, matrix(bad).T(), vector(0), 0) }},
		{"Ger, in x", true, matrix(1), func(a A) error { return blas.Ger(s, a, 1, vector(bad), vector(0)) }},
		{"Ger, in y", true, matrix(1), func(a A) error { return blas.Ger(s, a, 1, vector(0), vector(bad)) }},
		{"Gemm, in a", true, matrix(1), func(d A) error { return blas.Gemm(s, d, 1, matrix(bad), matrix(0), 0) }},
		{"Gemm, in b", true, matrix(1), func(d A) error { return blas.Gemm(s, d, 1, matrix(0).T(), matrix(bad), 0) }},
		{"Trsv", true, vector(0), func(x A) error { return blas.Trsv(s, x, matrix(bad), blas.Lower, blas.UnitDiagonal) }},
		{"Trsm, in a", true, matrix(0), func(x A) error { return blas.Trsm(s, x, 1, matrix(bad), blas.Lower, blas.UnitDiagonal) }},
		{"Trsm, in b", true, badFirstRow, func(x A) error { return blas.Trsm(s, x, 1, matrix(0), blas.Lower, blas.UnitDiagonal) }},

		{"Axpy", false, vector(1), func(y A) error { return blas.Axpy(s, y, T(0), vector(bad)) }},
		{"Gemv", false, vector(bad), func(y A) error { return blas.Gemv(s, y, 0, matrix(bad), vector(bad), 0) }},
		{"Ger", false, matrix(1), func(a A) error { return blas.Ger(s, a, 0, vector(bad), vector(bad)) }},
		{"Gemm", false, matrix(1), func(d A) error { return blas.Gemm(s, d, 0, matrix(bad), matrix(bad).T(), 2) }},
		{"Syrk", false, matrix(bad), func(d A) error { return blas.Syrk(s, d, blas.Lower, 0, matrix(bad), 0) }},
		{"Trsm", false, matrix(bad), func(x A) error { return blas.Trsm(s, x, 0, matrix(bad), blas.Lower) }},
	} {
		must(0, c.call(c.dst))
		if got := lastOf(s, c.dst); (got != got) != c.spreads { //nolint:staticcheck // cmplx.IsNaN is false beside an infinite part
			t.Errorf("%s of order %d with %T %v gave %v", c.name, n, bad, bad, got)
		}
	}
}

func TestMagnitudesAtTheEdgesOfTheRange(t *testing.T) {
	devtest.Each(t, func(t *testing.T, dev *cuda.Device) {
		s := dev.Stream()
		edgeMagnitudes[float32](t, s, 0x1p-149, 0x1p-70, 0x1p125)
		edgeMagnitudes[complex64](t, s, 0x1p-149, 0x1p125)
		edgeMagnitudes[float64](t, s, 0x1p-1074, 0x1p-600, 0x1.3p-402, 0x1.3p398, 0x1p1021)
		edgeMagnitudes[complex128](t, s, 0x1p-1074, 0x1p1021)
		huge := must(cuda.Upload(s, []complex128{complex(1e308, 1e308), complex(1.5e308, 1e308), complex(1e308, 0.9e308)}))
		if most, least := must(blas.Iamax(s, huge)), must(blas.Iamin(s, huge)); most != 1 || least != 2 {
			t.Errorf("of magnitudes that overflow, the largest is at %d and the smallest at %d", most, least)
		}
	})
}

func edgeMagnitudes[T blas.Number](t *testing.T, s *cuda.Stream, scales ...float64) {
	// The two values are far enough apart for a block each.
	const n, first, second = 4500, 7, 4400
	check := func(p, q, norm, sum float64, most, least int) {
		t.Helper()
		values := make([]T, n)
		values[first], values[second] = fromReal[T](p), fromReal[T](q)
		if scalars.IsComplex[T]() {
			values[second] = scalars.Narrow[T](complex(0, q))
		}
		x := must(cuda.Upload(s, values))
		got := []float64{must(blas.Nrm2(s, x)), must(blas.Asum(s, x)), float64(must(blas.Iamax(s, x))), float64(must(blas.Iamin(s, x)))}
		if want := []float64{norm, sum, float64(most), float64(least)}; slices.Compare(got, want) != 0 {
			t.Errorf("%T %v and %v: Nrm2, Asum, Iamax and Iamin gave %v, want %v", values[0], p, q, got, want)
		}
	}
	for _, k := range scales {
		check(3*k, -4*k, 5*k, 7*k, second, 0)
	}
	nan, inf := math.NaN(), math.Inf(1)
	check(nan, inf, nan, nan, first, first)
	check(inf, nan, nan, nan, second, second)
	check(nan, nan, nan, nan, first, first)
	check(inf, -inf, inf, inf, first, 0)
}

func TestErrorsNameTheFunctionThatWasCalled(t *testing.T) {
	devtest.Each(t, func(t *testing.T, dev *cuda.Device) {
		s := dev.Stream()
		x := must(cuda.Make[complex64](s, 2))
		must(0, x.Free())
		errorOf := func(_ any, err error) error { return err }
		for name, err := range map[string]error{
			"Dot": errorOf(blas.Dot(s, x, x)), "Dotc": errorOf(blas.Dotc(s, x, x)),
			"Nrm2": errorOf(blas.Nrm2(s, x)), "Asum": errorOf(blas.Asum(s, x)),
			"Iamax": errorOf(blas.Iamax(s, x)), "Iamin": errorOf(blas.Iamin(s, x)),
		} {
			if !errors.Is(err, cuda.ErrClosed) || !strings.HasPrefix(err.Error(), "blas."+name+": ") {
				t.Errorf("%s gave %v", name, err)
			}
		}
	})
}

func wantClose(t *testing.T, what string, got, want complex128) {
	t.Helper()
	if !(cmplx.Abs(got-want) <= 1e-4*cmplx.Abs(want)) {
		t.Errorf("%s is %v, want %v", what, got, want)
	}
}
