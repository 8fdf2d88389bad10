package linalg_test

import (
	"errors"
	"fmt"
	"math"
	"math/cmplx"
	"slices"
	"strings"
	"testing"

	"github.com/gouda-gpu/gouda/array"
	"github.com/gouda-gpu/gouda/cuda"
	"github.com/gouda-gpu/gouda/internal/bindings/scalars"
	"github.com/gouda-gpu/gouda/internal/test/views"
	"github.com/gouda-gpu/gouda/linalg"
)

// eachSize runs each function on two matrices that a Go kernel takes, and on two that a library does.
func eachSize(t *testing.T, fs ...func(t *trial, n int)) {
	eachDevice(t, func(t *testing.T, dev *cuda.Device) {
		for i, f := range fs {
			for _, n := range []int{3, 40} {
				t.Run(fmt.Sprint(i, "/", n), func(t *testing.T) { f(&trial{Trial: views.NewTrial(t, dev, n), batch: []int{2}}, n) })
			}
		}
	})
}

// fails checks that an error is of one kind only, and blames the second matrix.
func (t *trial) fails(what string, err, kind error) {
	t.Helper()
	for _, other := range []error{linalg.ErrSingular, linalg.ErrNotPositiveDefinite, linalg.ErrNoConvergence, linalg.ErrNotFinite, cuda.ErrInvalid} {
		if errors.Is(err, other) != errors.Is(other, kind) || !strings.HasSuffix(fmt.Sprint(err), "at [1] of the batch") {
			t.Errorf("%s gave %v, want %v", what, err, kind)
			return
		}
	}
}

// dominant returns matrices that are Hermitian, positive definite and well conditioned, with parts below 1.
func dominant[T linalg.Number](t *trial, n int) dense {
	a := random[T](t, n, n)
	return a.plus(a.adjoint()).scaled(0.1 / float64(n)).plus(t.identity(n).scaled(0.75))
}

// second changes only the second matrix.
func (d dense) second(f func(i, j int, v complex128) complex128) dense {
	return d.with(func(p, i, j int, v complex128) complex128 {
		if p == 1 {
			return f(i, j, v)
		}
		return v
	})
}

func errorOf[T any](_ T, err error) error { return err }

func TestSingularMatricesAreErrors(t *testing.T) {
	eachSize(t, singular[float32], singular[float64], singular[complex64], singular[complex128])
}

func singular[T linalg.Number](t *trial, n int) {
	s, good := t.Stream, dominant[T](t, n)
	for name, a := range map[string]dense{
		"zeros":         good.second(func(int, int, complex128) complex128 { return 0 }),
		"ones":          good.second(func(int, int, complex128) complex128 { return 1 }),
		"a zero column": good.second(func(i, j int, v complex128) complex128 { return v * oneIf(i != 1 && j != 1) }),
		"twins":         good.second(func(i, j int, _ complex128) complex128 { return good.at(1, max(i, 1), max(j, 1)) }),
		"1 to n²":       good.second(func(i, j int, _ complex128) complex128 { return complex(float64(i*n+j+1), 0) }),
	} {
		in, b, x, inverse := input[T](t, a), output[T](t, n), output[T](t, n), output[T](t, n, n)
		t.fails("Solve of "+name, linalg.Solve(s, x.Array, in.Array, b.Array), linalg.ErrSingular)
		t.fails("Inverse of "+name, linalg.Inverse(s, inverse.Array, in.Array), linalg.ErrSingular)
		t.fails("LeastSquares of "+name, linalg.LeastSquares(s, x.Array, in.Array, b.Array), linalg.ErrSingular)
		t.fails("FactorLU of "+name, errorOf(linalg.FactorLU(s, in.Array)), linalg.ErrSingular)
		t.fails("FactorCholesky of "+name, errorOf(linalg.FactorCholesky(s, in.Array)), linalg.ErrNotPositiveDefinite)
		if det, err := linalg.Det(s, in.Array.Index(0, 1)); err != nil || !(cmplx.Abs(scalars.Widen(det)) < 1e-5) {
			t.Errorf("Det of %s gave %v, %v", name, det, err)
		}
		x.Unchanged(t.Trial)
		inverse.Unchanged(t.Trial)
	}
	negative := input[T](t, good.second(func(i, j int, v complex128) complex128 { return v - oneIf(i == n-1 && j == i) }))
	t.fails("a negative eigenvalue", errorOf(linalg.FactorCholesky(s, negative.Array)), linalg.ErrNotPositiveDefinite)

	tiny, huge := input[T](t, good.second(func(_, _ int, v complex128) complex128 { return v / 16 })), output[T](t, n)
	t.Must(huge.Array.Index(0, 1).Fill(s, scalars.Narrow[T](complex(largest[T]()/2, 0))))
	t.fails("an overflow", linalg.Solve(s, output[T](t, n).Array, tiny.Array, huge.Array), linalg.ErrSingular)
}

func largest[T linalg.Number]() float64 {
	return scalars.Pick[T](math.MaxFloat32, math.MaxFloat64, math.MaxFloat32, math.MaxFloat64)
}

func TestNaNIsAnErrorInAMatrixAndSpreadsFromARightSide(t *testing.T) {
	eachSize(t, notFinite[float32, float32], notFinite[float64, float64], notFinite[float32, complex64], notFinite[float64, complex128])
}

func notFinite[R linalg.Real, T linalg.Number](t *trial, n int) {
	s, good := t.Stream, dominant[T](t, n)
	b, x, q, r, w := output[T](t, n).Array, output[T](t, n), output[T](t, n, n).Array, output[T](t, n, n).Array, output[R](t, n).Array
	for _, bad := range []float64{math.NaN(), math.Inf(-1)} {
		a := input[T](t, good.second(func(i, j int, v complex128) complex128 {
			if i == n-1 && j == 1 {
				return complex(bad, 0)
			}
			return v
		})).Array
		for name, err := range map[string]error{
			"Solve": linalg.Solve(s, x.Array, a, b), "Inverse": linalg.Inverse(s, q, a), "FactorCholesky": errorOf(linalg.FactorCholesky(s, a)),
			"QR": linalg.QR(s, q, r, a), "LeastSquares": linalg.LeastSquares(s, x.Array, a, b), "DetInto": linalg.DetInto(s, b.Index(1, 0), a),
			"Eigh": linalg.Eigh(s, w, q, a), "Eigvalsh": linalg.Eigvalsh(s, w, a), "SVD": linalg.SVD(s, q, w, r, a), "SingularValues": linalg.SingularValues(s, w, a),
		} {
			t.fails(name, err, linalg.ErrNotFinite)
		}
	}
	t.Must(b.Index(0, 1).Index(0, 0).Fill(s, scalars.Narrow[T](cmplx.NaN())))
	t.Must(linalg.Solve(s, x.Array, input[T](t, good).Array, b))
	if got := x.result(t).data; slices.IndexFunc(got, cmplx.IsNaN) != n || !cmplx.IsNaN(got[2*n-1]) {
		t.Errorf("a NaN in the second right side gave %v", got)
	}
}

func TestMatricesAtTheEndsOfTheRange(t *testing.T) {
	eachSize(t, extreme[float32, float32], extreme[float64, float64], extreme[float32, complex64], extreme[float64, complex128])
}

func rounded[T linalg.Number](d dense) dense {
	return d.with(func(_, _, _ int, v complex128) complex128 { return scalars.Widen(scalars.Narrow[T](v)) })
}

// recovers checks that solve finds a column of ones again.
func recovers[T linalg.Number](t *trial, what string, a dense, slack float64, solve func(s *cuda.Stream, x, a, b array.Array[T]) error) {
	t.Helper()
	for _, sides := range []int{1, 2} {
		want, x := tabulate(2, a.rows, sides, func(int, int, int) complex128 { return 1 }), output[T](t, a.rows, sides)
		if err := solve(t.Stream, x.Array, input[T](t, a).Array, input[T](t, a.times(want)).Array); err != nil {
			t.Errorf("%s: %v", what, err)
			return
		}
		near[T](t, what, x.result(t), want, slack*want.norm())
	}
}

func byCholesky[T linalg.Number](s *cuda.Stream, x, a, b array.Array[T]) error {
	f, err := linalg.FactorCholesky(s, a)
	if err != nil {
		return err
	}
	defer f.Free()
	return f.Solve(s, x, b)
}

func extreme[R linalg.Real, T linalg.Number](t *trial, n int) {
	top, good := largest[T](), dominant[T](t, n)
	for _, scale := range []float64{top / 8, math.Sqrt(top) * 1e5, 1e-5 / math.Sqrt(top), 1 / top} { // the last is subnormal
		a := rounded[T](good.scaled(scale))
		t.Story = fmt.Sprint("scale ", scale)
		for name, solve := range map[string]func(s *cuda.Stream, x, a, b array.Array[T]) error{
			"Solve": linalg.Solve[T], "LeastSquares": linalg.LeastSquares[T], "Cholesky": byCholesky[T],
		} {
			recovers(t, fmt.Sprint(name, " at ", scale), a, 1, solve)
		}
		checkQR[T](t, a, n)
		checkEigh[R, T](t, a)
		checkSVD[R, T](t, a, n, n)
		_, log, err := linalg.LogDet(t.Stream, input[T](t, a).Array.Index(0, 1))
		_, plain, _ := linalg.LogDet(t.Stream, input[T](t, good).Array.Index(0, 1))
		if want := plain + float64(n)*(math.Log(scale*0x1p-4)+4*math.Ln2); scale > 1/top && (err != nil || !(math.Abs(log-want) < 1e-3)) {
			t.Errorf("LogDet at %g gave %v, %v; want %v", scale, log, err, want)
		}
	}
}

func TestBadScalingIsNotSingularity(t *testing.T) {
	eachSize(t, graded[float32], graded[float64], graded[complex64], graded[complex128])
}

func graded[T linalg.Number](t *trial, n int) {
	top, good := largest[T](), dominant[T](t, n)
	for _, small := range []float64{1e-8 / math.Sqrt(top), 1 / top} { // the last gives subnormal pivots
		for _, large := range []float64{1, math.Sqrt(top) * 1e4} {
			t.Story = fmt.Sprint(small, " to ", large)
			// Two systems that do not touch.
			a := rounded[T](good.with(func(_, i, j int, v complex128) complex128 {
				return v * (oneIf(i < 1 && j < 1)*complex(large, 0) + oneIf(i >= 1 && j >= 1)*complex(small, 0))
			}))
			recovers(t, "Solve from "+t.Story, a, 10, linalg.Solve[T])
			recovers(t, "Cholesky from "+t.Story, a, 10, byCholesky[T])
			if large == 1 {
				recovers(t, "LeastSquares from "+t.Story, a, 10, linalg.LeastSquares[T])
			}
		}
	}
}
