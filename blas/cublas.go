package blas

import (
	"github.com/gouda-gpu/gouda/cuda"
	"github.com/gouda-gpu/gouda/driver"
	"github.com/gouda-gpu/gouda/internal/bindings/cublas"
	"github.com/gouda-gpu/gouda/internal/bindings/handles"
	"github.com/gouda-gpu/gouda/internal/device"
	"github.com/gouda-gpu/gouda/internal/dl"
	"github.com/gouda-gpu/gouda/kernel"
)

var pool = handles.Pool[cublas.Handle]{
	Library: dl.CuBLAS, Create: cublas.Create, Destroy: cublas.Destroy, SetStream: cublas.SetStream,
}

// workspaceBytes is enough for cuBLAS to choose its best kernels on recent GPUs.
// Each stream has its own, so that a handle can move between streams.
const workspaceBytes = 32 << 20

// WithHandle calls f with a cublasHandle_t that is set to s, for routines that this
// package lacks. The GPU's context is current, and the handle is f's alone until f
// returns. f must make no gouda call on s; borrow buffers' addresses around WithHandle,
// with [cuda.Buffer.Lend]. On the CPU device the error is [errors.ErrUnsupported].
func WithHandle(s *cuda.Stream, f func(handle uintptr) error) (err error) {
	defer note(s, &err)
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
			if err := cublas.SetWorkspace(h, driver.DevicePtr(workspace.Span().Addr()), workspaceBytes); err != nil {
				return err
			}
			if err := cublas.SetPointerMode(h, cublas.CUBLAS_POINTER_MODE_HOST); err != nil {
				return err
			}
			// By default cuBLAS may round the parts of a long sum to the type of the output.
			if err := cublas.SetMathMode(h, cublas.CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION); err != nil {
				return err
			}
			return f(h)
		}, append(uses, workspace.Span().Resource())...)
	})
}

func dataType[T any]() cublas.DataType {
	switch any(*new(T)).(type) {
	case kernel.Float16:
		return cublas.CUDA_R_16F
	case kernel.BFloat16:
		return cublas.CUDA_R_16BF
	case float32:
		return cublas.CUDA_R_32F
	case float64:
		return cublas.CUDA_R_64F
	case complex64:
		return cublas.CUDA_C_32F
	}
	return cublas.CUDA_C_64F
}

// cuBLAS is column-major, so it sees each row-major matrix as the transpose.

// opposite is the operation that undoes cuBLAS's view of a matrix that is not conjugated.
func opposite(t cublas.Operation) cublas.Operation {
	if t == cublas.CUBLAS_OP_N {
		return cublas.CUBLAS_OP_T
	}
	return cublas.CUBLAS_OP_N
}

// fill names a triangle of a matrix that is stored by rows, or else transposed.
func (t Triangle) fill(transposed bool) cublas.FillMode {
	if t.flippedIf(transposed) == Upper {
		return cublas.CUBLAS_FILL_MODE_LOWER
	}
	return cublas.CUBLAS_FILL_MODE_UPPER
}

func (o Option) diagonal() cublas.DiagType {
	if o.has(UnitDiagonal) {
		return cublas.CUBLAS_DIAG_UNIT
	}
	return cublas.CUBLAS_DIAG_NON_UNIT
}

func (o Option) side() cublas.SideMode {
	if o.has(Right) {
		return cublas.CUBLAS_SIDE_LEFT
	}
	return cublas.CUBLAS_SIDE_RIGHT
}
