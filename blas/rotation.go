package blas

import (
	"math"
	"math/cmplx"
	"unsafe"

	gonum "gonum.org/v1/gonum/blas"

	"github.com/gouda-gpu/gouda/cuda"
	"github.com/gouda-gpu/gouda/internal/bindings/cublas"
	"github.com/gouda-gpu/gouda/internal/bindings/scalars"
)

// Rotg finds the Givens rotation with which [Rot] turns (a, b) into (r, 0).
// It works on the host.
func Rotg[T Number](a, b T) (cos float64, sin, r T) {
	x, y := scalars.Widen(a), scalars.Widen(b)
	switch {
	case !scalars.IsComplex[T]():
		cos, s, r, _ := onHost.Drotg(real(x), real(y))
		return cos, scalars.Narrow[T](complex(s, 0)), scalars.Narrow[T](complex(r, 0))
	case b == 0:
		return 1, 0, a
	case a == 0:
		return 0, 1, b
	}
	length := math.Hypot(cmplx.Abs(x), cmplx.Abs(y))
	phase := x / complex(cmplx.Abs(x), 0)
	return cmplx.Abs(x) / length,
		scalars.Narrow[T](phase * cmplx.Conj(y) / complex(length, 0)),
		scalars.Narrow[T](phase * complex(length, 0))
}

// Rot turns each pair (x[i], y[i]) into (cos·x + sin·y, cos·y − conj(sin)·x).
func Rot[T Number, X, Y Vector[T]](s *cuda.Stream, x X, y Y, cos float64, sin T) error {
	c := begin("blas.Rot", s)
	n, ys, xs := twoVectors(c, asArray[T](y), asArray[T](x), written)
	if n == 0 {
		return c.err
	}
	cosine := scalars.Narrow[T](complex(cos, 0)) // cuBLAS reads the real part, which comes first
	return c.run(func() {
		conjugate := scalars.Narrow[T](cmplx.Conj(scalars.Widen(sin)))
		for i := range n {
			p, q := &xs.host[i*xs.step], &ys.host[i*ys.step]
			*p, *q = cosine**p+sin**q, cosine**q-conjugate**p
		}
	}, func(h cublas.Handle) error {
		return scalars.Pick[T](cublas.Srot, cublas.Drot, cublas.Crot, cublas.Zrot)(
			h, int64(n), xs.address, int64(xs.step), ys.address, int64(ys.step), scalars.Address(cosine), scalars.Address(sin))
	})
}

// Rotmg finds the modified Givens transformation h with which [Rotm] turns (x1, y1),
// whose squared scales are d1 and d2, into (rx1, 0), whose squared scales are rd1
// and rd2. It works on the host. All results are 0 if there is none, if a scale is infinite,
// or if d2 is negative and the numbers are so large or small that they could leave float64's range.
func Rotmg[T Real](d1, d2, x1, y1 T) (h [2][2]T, rd1, rd2, rx1 T) {
	if neverRescales(float64(d1), float64(d2), float64(x1), float64(y1)) {
		return h, 0, 0, 0
	}
	p, e1, e2, x := onHost.Drotmg(float64(d1), float64(d2), float64(x1), float64(y1))
	h = [2][2]T{{T(p.H[0]), T(p.H[2])}, {T(p.H[1]), T(p.H[3])}}
	switch p.Flag {
	case gonum.Identity:
		h = [2][2]T{{1, 0}, {0, 1}}
	case gonum.OffDiagonal:
		h[0][0], h[1][1] = 1, 1
	case gonum.Diagonal:
		h[0][1], h[1][0] = 1, -1
	case gonum.Rescaling:
	}
	return h, T(e1), T(e2), T(x)
}

// neverRescales reports whether gonum's loops would meet a scale that is infinite, or a first
// one that is negative, and so never bring it into range.
func neverRescales(d1, d2, x1, y1 float64) bool {
	const mayOverflow = 0x1p970 // a negative d2 can make the scales 2⁵³ times larger
	if d2 < 0 && y1 != 0 && (max(d1, -d2) > mayOverflow || !(d1*x1*x1 > -d2*y1*y1)) {
		return true
	}
	return math.IsInf(d1, 0) || math.IsInf(d2, 0)
}

// Rotm multiplies each pair (x[i], y[i]), as a column, by the matrix h.
func Rotm[T Real, X, Y Vector[T]](s *cuda.Stream, x X, y Y, h [2][2]T) error {
	c := begin("blas.Rotm", s)
	n, ys, xs := twoVectors(c, asArray[T](y), asArray[T](x), written)
	if n == 0 {
		return c.err
	}
	return c.run(func() {
		for i := range n {
			p, q := &xs.host[i*xs.step], &ys.host[i*ys.step]
			*p, *q = h[0][0]**p+h[0][1]**q, h[1][0]**p+h[1][1]**q
		}
	}, func(handle cublas.Handle) error {
		param := [5]T{T(gonum.Rescaling), h[0][0], h[1][0], h[0][1], h[1][1]}
		return scalars.Pick[T](cublas.Srotm, cublas.Drotm, nil, nil)(
			handle, int64(n), xs.address, int64(xs.step), ys.address, int64(ys.step), unsafe.Pointer(&param))
	})
}
