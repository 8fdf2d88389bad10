package blas

import (
	"github.com/gouda-gpu/gouda/array"
	"github.com/gouda-gpu/gouda/cuda"
	"github.com/gouda-gpu/gouda/driver"
	"github.com/gouda-gpu/gouda/internal/bindings/cublas"
	"github.com/gouda-gpu/gouda/internal/bindings/operands"
	"github.com/gouda-gpu/gouda/internal/device"
)

// An operand is a vector, a matrix or a batch of matrices, as BLAS takes it.
type operand[T any] struct {
	data    cuda.Buffer[T]
	host    []T              // on the CPU device
	address driver.DevicePtr // on a GPU
	step    int              // between a vector's elements, or between a matrix's stored rows
	batch   int              // between matrices

	// trans is what to do to the stored row-major matrix to get the one meant.
	trans cublas.Operation
}

func (o operand[T]) transposed() bool { return o.trans != cublas.CUBLAS_OP_N }

// rowStride and colStride are those of the matrix meant. A vector is a column.
func (o operand[T]) rowStride() int {
	if o.transposed() {
		return 1
	}
	return o.step
}

func (o operand[T]) colStride() int { return o.transpose().rowStride() }

// transpose drops any conjugation.
func (o operand[T]) transpose() operand[T] {
	o.trans = opposite(o.trans)
	return o
}

// access is what a routine does with an argument.
type access int

const (
	read       access = iota
	conjugated        // read, and the routine is to take the conjugate
	written           // read too, and never stored transposed
)

func readIf(conjugate bool) access {
	if conjugate {
		return conjugated
	}
	return read
}

// use makes an operand of a, by way of a temporary copy if BLAS cannot walk a or a is not aligned.
func use[T any](c *call, a array.Array[T], how access) operand[T] {
	if c.err != nil {
		return operand[T]{}
	}
	if a.Len() == 0 {
		// BLAS skips empty sums where it should take them as 0, so give it a 0 to sum.
		shape := a.Shape()
		for axis := range shape {
			shape[axis] = max(shape[axis], 1)
		}
		a = temporary[T](c, shape)
	}
	step, trans, ok := walk(a, how)
	if (!ok || c.stream().HasDriver() && !operands.IsAligned(a)) && c.err == nil {
		a = stage(c, a, how)
		step, trans, _ = walk(a, how)
	}
	if c.err != nil {
		return operand[T]{}
	}
	o, data := operand[T]{data: a.Buffer(), step: step, trans: trans}, device.Buffer[T](a.Buffer())
	if a.Axes() == 3 {
		o.batch = a.Stride(0)
	}
	if c.stream().HasDriver() {
		o.address = driver.DevicePtr(data.Span().Addr())
	} else {
		o.host = device.Host(data)
	}
	return o
}

// walk finds how BLAS can step through a. It conjugates only what it also transposes.
func walk[T any](a array.Array[T], how access) (step int, trans cublas.Operation, ok bool) {
	if a.Axes() == 1 {
		if a.Len() == 1 {
			return 1, cublas.CUBLAS_OP_N, true
		}
		return a.Stride(0), cublas.CUBLAS_OP_N, a.Stride(0) > 0
	}
	if step, ok := rowStep(a); ok && how != conjugated {
		return step, cublas.CUBLAS_OP_N, true
	}
	step, ok = rowStep(transpose(a))
	if how == conjugated {
		return step, cublas.CUBLAS_OP_C, ok
	}
	return step, cublas.CUBLAS_OP_T, ok && how != written
}

// rowStep returns the leading dimension of a matrix, if its rows are contiguous.
func rowStep[T any](a array.Array[T]) (step int, ok bool) {
	row, col := a.Axes()-2, a.Axes()-1
	step = a.Dim(col)
	if a.Dim(row) > 1 {
		step = a.Stride(row)
	}
	return step, step >= a.Dim(col) && (a.Dim(col) == 1 || a.Stride(col) == 1)
}

// columnMajor reports whether an output is better written as its transpose.
func columnMajor[T any](a array.Array[T]) bool {
	_, byRows := rowStep(a)
	_, byColumns := rowStep(transpose(a))
	return byColumns && !byRows
}

// transpose transposes a matrix, or each matrix of a batch.
func transpose[T any](a array.Array[T]) array.Array[T] {
	if a.Axes() == 3 {
		a, _ = a.Permute(0, 2, 1) // an order of three axes
		return a
	}
	return a.T()
}

// stage copies a to where BLAS can walk it.
func stage[T any](c *call, a array.Array[T], how access) array.Array[T] {
	if how == conjugated {
		return transpose(stage(c, transpose(a), read))
	}
	staged := temporary[T](c, a.Shape())
	if c.err != nil {
		return a
	}
	c.err = array.Copy(c.s, staged, a)
	if how == written {
		c.afterwards = append(c.afterwards, func() error { return array.Copy(c.s, a, staged) })
	}
	return staged
}

// temporary returns zeros that last until the call ends.
func temporary[T any](c *call, shape []int) (a array.Array[T]) {
	if c.err != nil {
		return a
	}
	if a, c.err = array.Make[T](c.s, shape...); c.err == nil {
		c.uses, c.temporary = append(c.uses, resource(a)), append(c.temporary, a.Free)
	}
	return a
}
