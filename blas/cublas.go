package blas

import (
	gonum "gonum.org/v1/gonum/blas"

	"github.com/gouda-gpu/gouda/cuda"
	"github.com/gouda-gpu/gouda/driver"
	"github.com/gouda-gpu/gouda/internal/bindings/cublas"
	"github.com/gouda-gpu/gouda/internal/bindings/handles"
	"github.com/gouda-gpu/gouda/internal/device"
)

var pool = handles.Pool[cublas.Handle]{
	Load: cublas.Load, Create: cublas.Create, Destroy: cublas.Destroy, SetStream: cublas.SetStream,
}

// workspaceBytes is enough for cuBLAS to choose its best kernels on recent GPUs.
// Each stream has its own, so that a handle can move between streams.
const workspaceBytes = 32 << 20

// WithHandle calls f with a cublasHandle_t that is set to s, for routines that this
// package lacks. The GPU's context is current, and the handle is f's alone until f
// returns. f must undo any change of math mode, and must make no gouda call on s;
// borrow buffers' addresses around WithHandle, with [cuda.Buffer.Lend]. On the CPU
// device the error is [errors.ErrUnsupported].
func WithHandle(s *cuda.Stream, f func(handle uintptr) error) error {
	const op = "blas.WithHandle"
	if f == nil {
		return device.NilFunction(op)
	}
	if err := pool.Ready((*device.Stream)(s), op); err != nil {
		return err
	}
	return withHandle((*device.Stream)(s), op, func(h cublas.Handle) error { return f(uintptr(h)) })
}

func withHandle(s *device.Stream, op string, f func(cublas.Handle) error, uses ...*device.Resource) error {
	return s.Scratch(op, workspaceBytes, func(workspace device.Buffer[byte]) error {
		return pool.Do(s, op, func(h cublas.Handle) error {
			if err := cublas.SetWorkspace(h, driver.DevicePtr(workspace.Addr()), workspaceBytes); err != nil {
				return err
			}
			if err := cublas.SetPointerMode(h, cublas.CUBLAS_POINTER_MODE_HOST); err != nil {
				return err
			}
			return f(h)
		}, append(uses, workspace.Resource())...)
	})
}

// toDevice makes a routine leave its result in device memory, without waiting.
func toDevice(f func(cublas.Handle) error) func(cublas.Handle) error {
	return func(h cublas.Handle) error {
		if err := cublas.SetPointerMode(h, cublas.CUBLAS_POINTER_MODE_DEVICE); err != nil {
			return err
		}
		return f(h)
	}
}

// cuBLAS is column-major, so it sees each row-major matrix as the transpose.

var operations = map[gonum.Transpose]cublas.Operation{
	gonum.NoTrans: cublas.CUBLAS_OP_N, gonum.Trans: cublas.CUBLAS_OP_T, gonum.ConjTrans: cublas.CUBLAS_OP_C,
}

// opposite is the operation that undoes cuBLAS's view of a matrix that is not conjugated.
func opposite(t gonum.Transpose) cublas.Operation {
	if t == gonum.NoTrans {
		return cublas.CUBLAS_OP_T
	}
	return cublas.CUBLAS_OP_N
}

// stored gives a triangle of the stored row-major matrix in each library's terms.
func (t Triangle) stored() (gonum.Uplo, cublas.FillMode) {
	if t == Upper {
		return gonum.Upper, cublas.CUBLAS_FILL_MODE_LOWER
	}
	return gonum.Lower, cublas.CUBLAS_FILL_MODE_UPPER
}

func (o Option) diagonal() (gonum.Diag, cublas.DiagType) {
	if o.has(UnitDiagonal) {
		return gonum.Unit, cublas.CUBLAS_DIAG_UNIT
	}
	return gonum.NonUnit, cublas.CUBLAS_DIAG_NON_UNIT
}

func (o Option) side() (gonum.Side, cublas.SideMode) {
	if o.has(Right) {
		return gonum.Right, cublas.CUBLAS_SIDE_LEFT
	}
	return gonum.Left, cublas.CUBLAS_SIDE_RIGHT
}
