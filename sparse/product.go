package sparse

import (
	"github.com/gouda-gpu/gouda/array"
	"github.com/gouda-gpu/gouda/cuda"
	"github.com/gouda-gpu/gouda/internal/device"
	"github.com/gouda-gpu/gouda/kernel"
)

//go:generate go tool gouda gen

// MulVec sets y to alpha·a·x + beta·y. If beta is 0, y is not read.
func MulVec[T Number](s *cuda.Stream, y cuda.Buffer[T], alpha T, a *Matrix[T], x cuda.Buffer[T], beta T) error {
	const op = "sparse.MulVec"
	if err := a.check(op, s, y, x); err != nil {
		return err
	}
	if y.Len() != a.arg.Rows || x.Len() != a.arg.Cols {
		return device.Errorf(device.ErrInvalid, op, "a is %d×%d, so y and x cannot have lengths %d and %d", a.arg.Rows, a.arg.Cols, y.Len(), x.Len())
	}
	if err := a.checkOutput(op, array.Vector(y), array.Vector(x)); err != nil {
		return err
	}
	if a.suitsLibrary(s) {
		return a.spmv(op, s, y, alpha, x, beta)
	}
	return launchMulVec(s, cuda.Over(y.Len()), y, alpha, a.arg, x, beta)
}

// MulDense sets dst to alpha·a·b + beta·dst. If beta is 0, dst is not read. The dense
// matrices may be any views, but a GPU is fastest if their rows or columns are contiguous.
func MulDense[T Number](s *cuda.Stream, dst array.Array[T], alpha T, a *Matrix[T], b array.Array[T], beta T) error {
	const op = "sparse.MulDense"
	if err := a.check(op, s, dst.Buffer(), b.Buffer()); err != nil {
		return err
	}
	if dst.Axes() != 2 || b.Axes() != 2 || dst.Dim(0) != a.arg.Rows || b.Dim(0) != a.arg.Cols || dst.Dim(1) != b.Dim(1) {
		return device.Errorf(device.ErrInvalid, op, "a is %d×%d, so dst and b must be %[1]d×n and %[2]d×n; their shapes are %v and %v",
			a.arg.Rows, a.arg.Cols, dst.Shape(), b.Shape())
	}
	if err := a.checkOutput(op, dst, b); err != nil {
		return err
	}
	if out, in := storageOf(dst), storageOf(b); a.suitsLibrary(s) && out.ok && in.ok {
		return a.spmm(op, s, dst, out, alpha, b, in, beta)
	}
	return launchMulDense(s, cuda.Over2D(dst.Dim(1), dst.Dim(0)), dst.Dim(1), stridedOf(dst), alpha, a.arg, stridedOf(b), beta)
}

func (m *Matrix[T]) checkOutput(op string, out, in array.Array[T]) error {
	if array.Overlap(out, in) || array.Overlap(out, array.Vector(m.arg.Val)) {
		return device.Errorf(device.ErrInvalid, op, "the output overlaps an input")
	}
	if out.Repeats() {
		return device.Errorf(device.ErrInvalid, op, "the output's strides may make its elements overlap")
	}
	return nil
}

// suitsLibrary reports whether cuSPARSE is to multiply. The kernels below serve the
// CPU device, and the views and empty matrices that cuSPARSE has no form for.
func (m *Matrix[T]) suitsLibrary(s *cuda.Stream) bool {
	return (*device.Stream)(s).IsGPU() && m.arg.Val.Len() > 0
}

//gouda:kernel
func mulVec[T Number](t kernel.Thread, y []T, alpha T, a CSR[T], x []T, beta T) {
	for i := range t.Range(len(y)) {
		update(&y[i], alpha*a.RowDot(i, x), beta)
	}
}

// strided is a dense matrix in a kernel.
type strided[T Number] struct {
	data     []T
	row, col int // the strides
}

func stridedOf[T Number](a array.Array[T]) stridedArg[T] {
	return stridedArg[T]{a.Buffer(), a.Stride(0), a.Stride(1)}
}

func (m strided[T]) at(i, j int) *T { return &m.data[i*m.row+j*m.col] }

//gouda:kernel
func mulDense[T Number](t kernel.Thread, n int, dst strided[T], alpha T, a CSR[T], b strided[T], beta T) {
	for j, i := range t.Range2D(n, a.Rows) {
		update(dst.at(i, j), alpha*a.rowDot(i, b.data, j*b.col, b.row), beta)
	}
}

func update[T Number](out *T, product, beta T) {
	if beta != 0 {
		product += beta * *out
	}
	*out = product
}
