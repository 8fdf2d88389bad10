package blas

import (
	"iter"

	"github.com/gouda-gpu/gouda/array"
	"github.com/gouda-gpu/gouda/cuda"
	"github.com/gouda-gpu/gouda/internal/bindings/cublas"
	"github.com/gouda-gpu/gouda/internal/bindings/scalars"
	"github.com/gouda-gpu/gouda/kernel"
)

// GemmHalf is [Gemm], batches included, for 16-bit inputs, which a GPU multiplies on
// its tensor cores. It sums in float32. Out is In or float32.
func GemmHalf[Out Half | float32, In Half](s *cuda.Stream, dst array.Array[Out], alpha float32, a, b array.Array[In], beta float32) error {
	c := begin("blas.GemmHalf", s)
	out, in := formatOf[Out](), formatOf[In]()
	if out.dataType != in.dataType && out.dataType != cublas.CUDA_R_32F {
		c.refuse("a product of %T cannot be stored as %T", *new(In), *new(Out))
	}
	if checkProduct(c, dst, a, b); c.done(dst.Len()) {
		return c.err
	}
	p := newProduct(c, dst, a, b, read, read)
	return c.run(func() {
		wide := product[float32, float32]{p.count, p.m, p.n, p.k, out.widened(p.dst, p.count, p.m, p.n),
			in.widened(p.a, p.count, p.m, p.k), in.widened(p.b, p.count, p.k, p.n)}
		multiplyOnCPU(wide, alpha, beta)
		for i, at := range p.dst.positions(p.count, p.m, p.n) {
			p.dst.host[at] = out.narrow(wide.dst.host[i])
		}
	}, func(h cublas.Handle) error {
		return p.multiplyOnGPU(h, scalars.Address(alpha), scalars.Address(beta), out.dataType, in.dataType, cublas.CUBLAS_COMPUTE_32F)
	})
}

// A format is a type that GemmHalf stores numbers in.
type format[T any] struct {
	dataType cublas.DataType
	widen    func(T) float32
	narrow   func(float32) T
}

func formatOf[T Half | float32]() format[T] {
	same := func(v float32) float32 { return v }
	var f any = format[float32]{cublas.CUDA_R_32F, same, same}
	switch any(*new(T)).(type) {
	case kernel.Float16:
		f = format[kernel.Float16]{cublas.CUDA_R_16F, kernel.Float16.Float32, kernel.NewFloat16}
	case kernel.BFloat16:
		f = format[kernel.BFloat16]{cublas.CUDA_R_16BF, kernel.BFloat16.Float32, kernel.NewBFloat16}
	}
	return f.(format[T])
}

// widened returns a packed float32 copy of count matrices, each rows×cols.
func (f format[T]) widened(o operand[T], count, rows, cols int) operand[float32] {
	if o.transposed() {
		rows, cols = cols, rows
	}
	wide := operand[float32]{step: cols, batch: rows * cols, trans: o.trans}
	if o.batch == 0 {
		count, wide.batch = 1, 0
	}
	wide.host = make([]float32, count*rows*cols)
	for i, at := range o.positions(count, rows, cols) {
		wide.host[i] = f.widen(o.host[at])
	}
	return wide
}

// positions numbers the elements of count stored matrices, and yields where each is in host.
func (o operand[T]) positions(count, rows, cols int) iter.Seq2[int, int] {
	return func(yield func(int, int) bool) {
		for row := range count * rows {
			start := row/rows*o.batch + row%rows*o.step
			for col := range cols {
				if !yield(row*cols+col, start+col) {
					return
				}
			}
		}
	}
}
