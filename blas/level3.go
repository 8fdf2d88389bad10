package blas

import (
	gonum "gonum.org/v1/gonum/blas"

	"github.com/gouda-gpu/gouda/array"
	"github.com/gouda-gpu/gouda/cuda"
	"github.com/gouda-gpu/gouda/internal/bindings/cublas"
	"github.com/gouda-gpu/gouda/internal/bindings/scalars"
)

// Syrk sets one triangle of dst to alpha·a·aᵀ + beta·dst, and leaves the rest alone.
// If beta is 0, dst is not read.
func Syrk[T Number](s *cuda.Stream, dst array.Array[T], triangle Triangle, alpha T, a array.Array[T], beta T) error {
	c := begin("blas.Syrk", s)
	c.triangle(triangle)
	c.shapes("dst:nn a:nk", dst.Shape(), a.Shape())
	if writes(c, dst, a); c.done(dst.Len()) {
		return c.err
	}
	if columnMajor(dst) {
		dst, triangle = dst.T(), triangle.flippedIf(true)
	}
	n, k, out, as := a.Dim(0), max(a.Dim(1), 1), use(c, dst, written), use(c, a, read)
	uplo, fill := triangle.stored()
	return c.run(func() {
		pickGo[T, func(gonum.Uplo, gonum.Transpose, int, int, T, []T, int, T, []T, int)](onHost.Ssyrk, onHost.Dsyrk, onHost.Csyrk, onHost.Zsyrk)(
			uplo, as.trans, n, k, alpha, as.host, as.step, beta, out.host, out.step)
	}, func(h cublas.Handle) error {
		return scalars.Pick[T](cublas.Ssyrk, cublas.Dsyrk, cublas.Csyrk, cublas.Zsyrk)(
			h, fill, opposite(as.trans), int64(n), int64(k), scalars.Address(alpha), as.address, int64(as.step), scalars.Address(beta), out.address, int64(out.step))
	})
}

// Trsm solves a·x = alpha·b, or with the option Right x·a = alpha·b, where b is what x
// holds at first and a is the given triangle of a square matrix. It does not look for
// zeros on the diagonal. Its other options are ConjA and UnitDiagonal.
func Trsm[T Number](s *cuda.Stream, x array.Array[T], alpha T, a array.Array[T], triangle Triangle, options ...Option) error {
	c := begin("blas.Trsm", s)
	opts := c.options(options, ConjA|UnitDiagonal|Right)
	c.triangle(triangle)
	if opts.has(Right) {
		c.shapes("x:mn a:nn", x.Shape(), a.Shape())
	} else {
		c.shapes("x:mn a:mm", x.Shape(), a.Shape())
	}
	if writes(c, x, a); c.done(x.Len()) {
		return c.err
	}
	return trsm(c, x, alpha, a, triangle, opts)
}

func trsm[T Number](c *call, x array.Array[T], alpha T, a array.Array[T], triangle Triangle, opts Option) error {
	if columnMajor(x) {
		x, a, triangle, opts = x.T(), a.T(), triangle.flippedIf(true), opts^Right
	}
	m, n, xs, as := x.Dim(0), x.Dim(1), use(c, x, written), use(c, a, readIf(opts.has(ConjA) && scalars.IsComplex[T]()))
	uplo, fill := triangle.flippedIf(as.transposed()).stored()
	diag, diagType := opts.diagonal()
	side, sideMode := opts.side()
	return c.run(func() {
		pickGo[T, func(gonum.Side, gonum.Uplo, gonum.Transpose, gonum.Diag, int, int, T, []T, int, []T, int)](onHost.Strsm, onHost.Dtrsm, onHost.Ctrsm, onHost.Ztrsm)(
			side, uplo, as.trans, diag, m, n, alpha, as.host, as.step, xs.host, xs.step)
	}, func(h cublas.Handle) error {
		return scalars.Pick[T](cublas.Strsm, cublas.Dtrsm, cublas.Ctrsm, cublas.Ztrsm)(
			h, sideMode, fill, operations[as.trans], diagType, int64(n), int64(m), scalars.Address(alpha), as.address, int64(as.step), xs.address, int64(xs.step))
	})
}
