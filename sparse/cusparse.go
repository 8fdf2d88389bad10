package sparse

import (
	"cmp"

	"github.com/gouda-gpu/gouda/array"
	"github.com/gouda-gpu/gouda/cuda"
	"github.com/gouda-gpu/gouda/driver"
	"github.com/gouda-gpu/gouda/internal/bindings/cusparse"
	"github.com/gouda-gpu/gouda/internal/bindings/handles"
	"github.com/gouda-gpu/gouda/internal/bindings/scalars"
	"github.com/gouda-gpu/gouda/internal/device"
	"github.com/gouda-gpu/gouda/internal/dl"
)

var pool = handles.Pool[cusparse.Handle]{
	Library: dl.CuSPARSE, Create: cusparse.Create, Destroy: cusparse.Destroy, SetStream: cusparse.SetStream,
}

// WithHandle calls f with a cusparseHandle_t that is set to s, for routines that this
// package lacks. The GPU's context is current, and the handle is f's alone until f
// returns. f must undo any change of pointer mode, and must make no gouda call on s;
// borrow buffers' addresses around WithHandle, with [cuda.Buffer.Lend]. On the CPU
// device the error is [errors.ErrUnsupported].
func WithHandle(s *cuda.Stream, f func(handle uintptr) error) error {
	const op = "sparse.WithHandle"
	if f == nil {
		return device.NilFunction(op)
	}
	return pool.Do((*device.Stream)(s), op, func(h cusparse.Handle) error { return f(uintptr(h)) })
}

const plain = cusparse.CUSPARSE_OPERATION_NON_TRANSPOSE

func (m *Matrix[T]) spmv(op string, s *cuda.Stream, y cuda.Buffer[T], alpha T, x cuda.Buffer[T], beta T) error {
	var d descriptors[T]
	defer d.destroy()
	if err := pool.Ready((*device.Stream)(s), op); err != nil {
		return err
	}
	a, in, out, al, be := d.csr(m.arg), d.vector(x), d.vector(y), scalars.Address(alpha), scalars.Address(beta)
	return d.run(op, s, func(h cusparse.Handle, size *uint64) error {
		return cusparse.SpMVBufferSize(h, plain, al, a, in, be, out, dataType[T](), cusparse.CUSPARSE_SPMV_ALG_DEFAULT, size)
	}, func(h cusparse.Handle, workspace driver.DevicePtr) error {
		return cusparse.SpMV(h, plain, al, a, in, be, out, dataType[T](), cusparse.CUSPARSE_SPMV_ALG_DEFAULT, workspace)
	})
}

func (m *Matrix[T]) spmm(op string, s *cuda.Stream, dst array.Array[T], dstIs storage, alpha T, b array.Array[T], bIs storage, beta T) error {
	var d descriptors[T]
	defer d.destroy()
	if err := pool.Ready((*device.Stream)(s), op); err != nil {
		return err
	}
	onB := plain
	if bIs.order != dstIs.order {
		b, bIs.order, onB = b.T(), dstIs.order, cusparse.CUSPARSE_OPERATION_TRANSPOSE
	}
	a, in, out, al, be := d.csr(m.arg), d.dense(b, bIs), d.dense(dst, dstIs), scalars.Address(alpha), scalars.Address(beta)
	return d.run(op, s, func(h cusparse.Handle, size *uint64) error {
		return cusparse.SpMMBufferSize(h, plain, onB, al, a, in, be, out, dataType[T](), cusparse.CUSPARSE_SPMM_ALG_DEFAULT, size)
	}, func(h cusparse.Handle, workspace driver.DevicePtr) error {
		return cusparse.SpMM(h, plain, onB, al, a, in, be, out, dataType[T](), cusparse.CUSPARSE_SPMM_ALG_DEFAULT, workspace)
	})
}

// storage is a dense matrix's layout in cuSPARSE's terms, if ok says that it has one.
type storage struct {
	ok      bool
	order   cusparse.Order
	leading int
}

func storageOf[T Number](a array.Array[T]) storage {
	for _, order := range [...]cusparse.Order{cusparse.CUSPARSE_ORDER_ROW, cusparse.CUSPARSE_ORDER_COL} {
		if leading := a.Stride(0); a.Len() > 0 && a.Stride(1) == 1 && leading >= a.Dim(1) && leading <= maxCount {
			return storage{true, order, leading}
		}
		a = a.T()
	}
	return storage{}
}

// descriptors describes one product's operands to cuSPARSE. That is host work, and
// takes too little time to be worth keeping.
type descriptors[T Number] struct {
	err  error
	made []func() error // each destroys one
	uses []*device.Resource
}

func address[T any](uses *[]*device.Resource, b cuda.Buffer[T]) driver.DevicePtr {
	*uses = append(*uses, device.Buffer[T](b).Resource())
	return driver.DevicePtr(device.Buffer[T](b).Addr())
}

func (d *descriptors[T]) keep(err error, destroy func() error) {
	if d.err = cmp.Or(d.err, err); err == nil {
		d.made = append(d.made, destroy)
	}
}

func (d *descriptors[T]) destroy() {
	for _, destroy := range d.made {
		_ = destroy() // it fails only for a descriptor that was never made
	}
}

func (d *descriptors[T]) csr(a CSRArg[T]) (descr cusparse.SpMatDescr) {
	d.keep(cusparse.CreateCsr(&descr, int64(a.Rows), int64(a.Cols), int64(a.Val.Len()),
		address(&d.uses, a.RowStart), address(&d.uses, a.Col), address(&d.uses, a.Val),
		cusparse.CUSPARSE_INDEX_32I, cusparse.CUSPARSE_INDEX_32I, cusparse.CUSPARSE_INDEX_BASE_ZERO, dataType[T]()),
		func() error { return cusparse.DestroySpMat(descr) })
	return descr
}

func (d *descriptors[T]) vector(x cuda.Buffer[T]) (descr cusparse.DnVecDescr) {
	d.keep(cusparse.CreateDnVec(&descr, int64(x.Len()), address(&d.uses, x), dataType[T]()),
		func() error { return cusparse.DestroyDnVec(descr) })
	return descr
}

func (d *descriptors[T]) dense(a array.Array[T], is storage) (descr cusparse.DnMatDescr) {
	d.keep(cusparse.CreateDnMat(&descr, int64(a.Dim(0)), int64(a.Dim(1)), int64(is.leading), address(&d.uses, a.Buffer()), dataType[T](), is.order),
		func() error { return cusparse.DestroyDnMat(descr) })
	return descr
}

// run asks how much workspace a routine needs, and then queues it.
func (d *descriptors[T]) run(op string, s *cuda.Stream, measure func(cusparse.Handle, *uint64) error, queue func(cusparse.Handle, driver.DevicePtr) error) error {
	stream := (*device.Stream)(s)
	var size uint64
	if err := pool.Do(stream, op, func(h cusparse.Handle) error {
		if d.err != nil {
			return d.err
		}
		return measure(h, &size)
	}, d.uses...); err != nil {
		return err
	}
	return stream.Scratch(op, int(size), func(workspace device.Buffer[byte]) error {
		at := address(&d.uses, cuda.Buffer[byte](workspace))
		return pool.Do(stream, op, func(h cusparse.Handle) error { return queue(h, at) }, d.uses...)
	})
}

func dataType[T Number]() cusparse.DataType {
	return scalars.Pick[T](cusparse.CUDA_R_32F, cusparse.CUDA_R_64F, cusparse.CUDA_C_32F, cusparse.CUDA_C_64F)
}
