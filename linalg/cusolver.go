package linalg

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"runtime"
	"slices"
	"unsafe"

	"github.com/gouda-gpu/gouda/array"
	"github.com/gouda-gpu/gouda/cuda"
	"github.com/gouda-gpu/gouda/driver"
	"github.com/gouda-gpu/gouda/internal/bindings/cusolver"
	"github.com/gouda-gpu/gouda/internal/bindings/handles"
	"github.com/gouda-gpu/gouda/internal/bindings/operands"
	"github.com/gouda-gpu/gouda/internal/bindings/scalars"
	"github.com/gouda-gpu/gouda/internal/device"
	"github.com/gouda-gpu/gouda/internal/dl"
)

type solver struct {
	handle cusolver.Handle
	params cusolver.Params
}

var pool = handles.Pool[solver]{
	Library: dl.CuSOLVER,
	Create: func(s *solver) error {
		if err := cusolver.CreateParams(&s.params); err != nil {
			return err
		}
		if err := cusolver.Create(&s.handle); err != nil {
			return errors.Join(err, cusolver.DestroyParams(s.params))
		}
		return nil
	},
	Destroy:   func(s solver) error { return errors.Join(cusolver.Destroy(s.handle), cusolver.DestroyParams(s.params)) },
	SetStream: func(s solver, stream driver.Stream) error { return cusolver.SetStream(s.handle, stream) },
}

func (c *call) hasDriver() bool { return c.Real().HasDriver() }

// A workspace is what a routine needs besides its matrices.
type workspace struct {
	device                 driver.DevicePtr
	host                   unsafe.Pointer
	deviceBytes, hostBytes uint64
	info                   driver.DevicePtr
}

// A routine is one of cuSOLVER's, for matrix p of the batch. size fills in the bytes of its workspace.
type routine struct {
	size    func(s solver, w *workspace) error
	run     func(s solver, w *workspace, p int) error
	failure error // what a positive info means; nil for nothing
}

// each runs a routine for each matrix, and waits.
func (c *call) each(r routine, uses ...*device.Resource) {
	var w workspace
	c.Do(func() error {
		return pool.Do(c.Real(), c.Op, func(s solver) error { return r.size(s, &w) })
	})
	if errors.Is(c.Err, cusolver.CUSOLVER_STATUS_INVALID_VALUE) || w.deviceBytes > math.MaxInt {
		c.Err = nil
		c.tooLarge()
	}
	defer c.Scope()()
	infos, host := array.Vector(temporary[int32](c, c.count)), onHeap[byte](c, int(w.hostBytes))
	c.Do(func() error {
		work, err := device.MakeInternal[byte](c.Op, c.Real(), max(int(w.deviceBytes), 1))
		if err != nil {
			return err
		}
		w.device, w.host = driver.DevicePtr(work.Span().Addr()), unsafe.Pointer(unsafe.SliceData(host))
		return cmp.Or(pool.Do(c.Real(), c.Op, func(s solver) (err error) {
			for p := 0; p < c.count && err == nil; p++ {
				w.info = operands.Address(infos.Index(0, p))
				err = r.run(s, &w, p)
			}
			// A handle has memory of its own, which its next user's stream must not write too soon.
			var stream driver.Stream
			defer runtime.KeepAlive(host)
			return cmp.Or(err, cusolver.GetStream(s.handle, &stream), driver.StreamSynchronize(stream))
		}, append(uses, work.Span().Resource(), operands.Resource(infos))...), work.Span().Free(c.Op))
	})
	results := download(c, infos)
	if p := slices.IndexFunc(results, func(info int32) bool { return info < 0 || info > 0 && r.failure != nil }); p < 0 {
		return
	} else if results[p] > 0 {
		c.failAt(p, r.failure, "")
	} else {
		c.Err = fmt.Errorf("%s: cuSOLVER refused its argument %d", c.Op, -results[p])
	}
}

func (c *call) tooLarge() {
	c.Fail(errors.ErrUnsupported, "a matrix of %d×%d is past what cuSOLVER can take", c.rows, c.cols)
}

// address returns that of matrix p, or 0 for a stack that was not made.
func (s stack[T]) address(p int) driver.DevicePtr {
	return operands.Address(array.Vector(s.data.Slice(s.start+p*s.next, s.data.Len())))
}

func (s stack[T]) resource() *device.Resource { return operands.Resource(array.Vector(s.data)) }

func dataType[T Number]() cusolver.DataType {
	return scalars.Pick[T](cusolver.CUDA_R_32F, cusolver.CUDA_R_64F, cusolver.CUDA_C_32F, cusolver.CUDA_C_64F)
}

const lower = cusolver.CUBLAS_FILL_MODE_LOWER

func luOnGPU[T Number](c *call, a stack[T], swaps cuda.Buffer[int]) {
	n, t, pivots := int64(a.rows), dataType[T](), array.Vector(swaps)
	c.each(routine{
		size: func(s solver, w *workspace) error {
			return cusolver.XgetrfBufferSize(s.handle, s.params, n, n, t, a.address(0), n, t, &w.deviceBytes, &w.hostBytes)
		},
		run: func(s solver, w *workspace, p int) error {
			return cusolver.Xgetrf(s.handle, s.params, n, n, t, a.address(p), n, operands.Address(pivots.Index(0, p*a.rows)), t,
				w.device, w.deviceBytes, w.host, w.hostBytes, w.info)
		},
	}, a.resource(), operands.Resource(pivots))
}

func choleskyOnGPU[T Number](c *call, a stack[T]) {
	n, t := int64(a.rows), dataType[T]()
	c.each(routine{
		size: func(s solver, w *workspace) error {
			return cusolver.XpotrfBufferSize(s.handle, s.params, lower, n, t, a.address(0), n, t, &w.deviceBytes, &w.hostBytes)
		},
		run: func(s solver, w *workspace, p int) error {
			return cusolver.Xpotrf(s.handle, s.params, lower, n, t, a.address(p), n, t, w.device, w.deviceBytes, w.host, w.hostBytes, w.info)
		},
		failure: ErrNotPositiveDefinite,
	}, a.resource())
}

func eigenOnGPU[R Real, T Number](c *call, values stack[R], a stack[T], wantVectors bool) {
	n, t, r, job := int64(a.rows), dataType[T](), dataType[R](), cusolver.CUSOLVER_EIG_MODE_NOVECTOR
	if wantVectors {
		job = cusolver.CUSOLVER_EIG_MODE_VECTOR
	}
	c.each(routine{
		size: func(s solver, w *workspace) error {
			return cusolver.XsyevdBufferSize(s.handle, s.params, job, lower, n, t, a.address(0), n, r, values.address(0), t, &w.deviceBytes, &w.hostBytes)
		},
		run: func(s solver, w *workspace, p int) error {
			return cusolver.Xsyevd(s.handle, s.params, job, lower, n, t, a.address(p), n, r, values.address(p), t,
				w.device, w.deviceBytes, w.host, w.hostBytes, w.info)
		},
		failure: ErrNoConvergence,
	}, a.resource(), values.resource())
}

// svdOnGPU decomposes square matrices. If u and vh are empty, it finds no vectors.
func svdOnGPU[R Real, T Number](c *call, u stack[T], sigma stack[R], vh, a stack[T]) {
	n, t, r, job := int64(a.rows), dataType[T](), dataType[R](), int8('N')
	if u.rows > 0 {
		job = 'A'
	}
	c.each(routine{
		size: func(s solver, w *workspace) error {
			return cusolver.XgesvdBufferSize(s.handle, s.params, job, job, n, n, t, a.address(0), n, r, sigma.address(0),
				t, u.address(0), n, t, vh.address(0), n, t, &w.deviceBytes, &w.hostBytes)
		},
		run: func(s solver, w *workspace, p int) error {
			return cusolver.Xgesvd(s.handle, s.params, job, job, n, n, t, a.address(p), n, r, sigma.address(p),
				t, u.address(p), n, t, vh.address(p), n, t, w.device, w.deviceBytes, w.host, w.hostBytes, w.info)
		},
		failure: ErrNoConvergence,
	}, a.resource(), u.resource(), sigma.resource(), vh.resource())
}
