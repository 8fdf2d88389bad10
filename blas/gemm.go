package blas

import (
	"unsafe"

	gonum "gonum.org/v1/gonum/blas"

	"github.com/gouda-gpu/gouda/array"
	"github.com/gouda-gpu/gouda/cuda"
	"github.com/gouda-gpu/gouda/internal/bindings/cublas"
	"github.com/gouda-gpu/gouda/internal/bindings/scalars"
)

// Gemm sets dst to alpha·a·b + beta·dst. If beta is 0, dst is not read. Its options are
// ConjA, ConjB and TF32.
//
// If dst has three axes, it is a batch of products along the first. Then a and b are
// each a batch too, or else one matrix that serves for every product.
func Gemm[T Number](s *cuda.Stream, dst array.Array[T], alpha T, a, b array.Array[T], beta T, options ...Option) error {
	c := begin("blas.Gemm", s)
	opts := c.options(options, ConjA|ConjB|TF32)
	if checkProduct(c, dst, a, b); c.done(dst.Len()) {
		return c.err
	}
	return gemm(c, dst, alpha, a, b, beta, opts)
}

func gemm[T Number](c *call, dst array.Array[T], alpha T, a, b array.Array[T], beta T, opts Option) error {
	p := newProduct(c, dst, a, b, readIf(opts.has(ConjA) && scalars.IsComplex[T]()), readIf(opts.has(ConjB) && scalars.IsComplex[T]()))
	single := cublas.CUBLAS_COMPUTE_32F
	if opts.has(TF32) {
		single = cublas.CUBLAS_COMPUTE_32F_FAST_TF32
	}
	compute := scalars.Pick[T](single, cublas.CUBLAS_COMPUTE_64F, single, cublas.CUBLAS_COMPUTE_64F)
	return c.run(func() {
		multiplyOnCPU(p, alpha, beta)
	}, func(h cublas.Handle) error {
		return p.multiplyOnGPU(h, scalars.Address(alpha), scalars.Address(beta), dataType[T](), dataType[T](), compute)
	})
}

func checkProduct[Out, In any](c *call, dst array.Array[Out], a, b array.Array[In]) {
	var sig signature
	switch batchA, batchB := a.Axes() == 3, b.Axes() == 3; {
	case dst.Axes() != 3:
		sig = "dst:mn a:mk b:kn"
	case batchA && batchB:
		sig = "dst:pmn a:pmk b:pkn"
	case batchA:
		sig = "dst:pmn a:pmk b:kn"
	case batchB:
		sig = "dst:pmn a:mk b:pkn"
	default:
		sig = "dst:pmn a:mk b:kn"
	}
	c.shapes(sig, dst.Shape(), a.Shape(), b.Shape())
	writes(c, dst, a, b)
}

// A product is count products of an m×k matrix and a k×n one.
type product[Out, In any] struct {
	count, m, n, k int
	dst            operand[Out]
	a, b           operand[In]
}

func newProduct[Out, In any](c *call, dst array.Array[Out], a, b array.Array[In], onA, onB access) product[Out, In] {
	if columnMajor(dst) {
		dst, a, b, onA, onB = transpose(dst), transpose(b), transpose(a), onB, onA
	}
	m, n, k := dst.Dim(dst.Axes()-2), dst.Dim(dst.Axes()-1), max(a.Dim(a.Axes()-1), 1)
	return product[Out, In]{dst.Len() / (m * n), m, n, k, use(c, dst, written), use(c, a, onA), use(c, b, onB)}
}

func multiplyOnCPU[T Number](p product[T, T], alpha, beta T) {
	multiply := pickGo[T, func(tA, tB gonum.Transpose, m, n, k int, alpha T, a []T, lda int, b []T, ldb int, beta T, c []T, ldc int)](
		onHost.Sgemm, onHost.Dgemm, onHost.Cgemm, onHost.Zgemm)
	for i := range p.count {
		multiply(p.a.trans, p.b.trans, p.m, p.n, p.k, alpha, p.a.host[i*p.a.batch:], p.a.step,
			p.b.host[i*p.b.batch:], p.b.step, beta, p.dst.host[i*p.dst.batch:], p.dst.step)
	}
}

// multiplyOnGPU asks for bᵀ·aᵀ, since cuBLAS sees each matrix as its transpose.
func (p product[Out, In]) multiplyOnGPU(h cublas.Handle, alpha, beta unsafe.Pointer, out, in cublas.DataType, compute cublas.ComputeType) error {
	if p.count == 1 {
		return cublas.GemmEx(h, operations[p.b.trans], operations[p.a.trans], int64(p.n), int64(p.m), int64(p.k),
			alpha, p.b.address, in, int64(p.b.step), p.a.address, in, int64(p.a.step),
			beta, p.dst.address, out, int64(p.dst.step), compute, cublas.CUBLAS_GEMM_DEFAULT)
	}
	return cublas.GemmStridedBatchedEx(h, operations[p.b.trans], operations[p.a.trans], int64(p.n), int64(p.m), int64(p.k),
		alpha, p.b.address, in, int64(p.b.step), int64(p.b.batch), p.a.address, in, int64(p.a.step), int64(p.a.batch),
		beta, p.dst.address, out, int64(p.dst.step), int64(p.dst.batch), int64(p.count), compute, cublas.CUBLAS_GEMM_DEFAULT)
}
