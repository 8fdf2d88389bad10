package sparse

import (
	"cmp"

	"github.com/gouda-gpu/gouda/array"
	"github.com/gouda-gpu/gouda/cuda"
	"github.com/gouda-gpu/gouda/driver"
	"github.com/gouda-gpu/gouda/internal/bindings/cusparse"
	"github.com/gouda-gpu/gouda/internal/bindings/handles"
	"github.com/gouda-gpu/gouda/internal/bindings/operands"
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
func WithHandle(s *cuda.Stream, f func(handle uintptr) error) (err error) {
	defer note(s, &err)
	const op = "sparse.WithHandle"
	if f == nil {
		return device.NilFunction(op)
	}
	return pool.Do((*device.Stream)(s), op, func(h cusparse.Handle) error { return f(uintptr(h)) })
}

// suitsLibrary reports whether cuSPARSE can multiply, if need be into a temporary output.
func (p product[T]) suitsLibrary(cutRows bool) bool {
	entries := p.a.arg.Val.Len()
	return (*device.Stream)(p.s).HasDriver() && entries > 0 && p.alpha != 0 && storageOf(p.dst).ok && storageOf(p.b).ok && operands.IsAligned(p.b) &&
		(!cutRows || p.a.arg.Rows+entries/longRow <= maxCount)
}

func (p product[T]) withLibrary(cutRows bool) error {
	const (
		// Past 65,535 blocks of columns, cuSPARSE writes nothing and reports no error.
		mostColumns = 1 << 15
		// Before CUDA 12.5 it stores 16 bytes at once, wherever the output starts.
		outputAlignment = 16
	)
	// cuSPARSE sees addresses as it describes the operands, before any work is queued that would check them.
	stream, a := (*device.Stream)(p.s), p.a.arg
	err := cmp.Or(stream.Check(p.op, resource(a.RowStart), resource(a.Col), resource(a.Val), resource(p.dst.Buffer()), resource(p.b.Buffer())),
		pool.Ready(stream, p.op))
	for j, n := 0, p.dst.Dim(1); j < n && err == nil; j += mostColumns {
		part := p
		part.dst, part.b = p.dst.Slice(1, j, min(j+mostColumns, n)), p.b.Slice(1, j, min(j+mostColumns, n))
		if cutRows || !operands.StartsOn(part.dst, outputAlignment) {
			err = part.staged(cutRows)
		} else {
			err = part.inLibrary(p.a.arg)
		}
	}
	return err
}

// inLibrary multiplies by a, which is p's matrix, perhaps with its rows cut.
func (p product[T]) inLibrary(a CSRArg[T]) error {
	const plain = cusparse.CUSPARSE_OPERATION_NON_TRANSPOSE
	var d descriptors[T]
	defer d.destroy()
	matrix, alpha, beta := d.csr(a), scalars.Address(p.alpha), scalars.Address(p.beta)
	if p.isPackedVector() {
		algorithm := cusparse.CUSPARSE_SPMV_ALG_DEFAULT
		if scalars.Bits[T]() == 32 {
			algorithm = cusparse.CUSPARSE_SPMV_CSR_ALG2 // the default's atomic additions take subnormal numbers for 0
		}
		in, out := d.vector(p.b.Buffer()), d.vector(p.dst.Buffer())
		return d.run(p.op, p.s, func(h cusparse.Handle, size *uint64) error {
			return cusparse.SpMVBufferSize(h, plain, alpha, matrix, in, beta, out, dataType[T](), algorithm, size)
		}, func(h cusparse.Handle, workspace driver.DevicePtr) error {
			return cusparse.SpMV(h, plain, alpha, matrix, in, beta, out, dataType[T](), algorithm, workspace)
		})
	}
	// CSR_ALG3 would keep subnormal numbers here, but it breaks the context on an odd leading dimension.
	b, bIs, dstIs, onB := p.b, storageOf(p.b), storageOf(p.dst), plain
	if bIs.order != dstIs.order {
		b, bIs.order, onB = b.T(), dstIs.order, cusparse.CUSPARSE_OPERATION_TRANSPOSE
	}
	in, out := d.dense(b, bIs), d.dense(p.dst, dstIs)
	return d.run(p.op, p.s, func(h cusparse.Handle, size *uint64) error {
		return cusparse.SpMMBufferSize(h, plain, onB, alpha, matrix, in, beta, out, dataType[T](), cusparse.CUSPARSE_SPMM_ALG_DEFAULT, size)
	}, func(h cusparse.Handle, workspace driver.DevicePtr) error {
		return cusparse.SpMM(h, plain, onB, alpha, matrix, in, beta, out, dataType[T](), cusparse.CUSPARSE_SPMM_ALG_DEFAULT, workspace)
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
	err     error
	made    []func() error // each destroys one
	uses    []*device.Resource
	indexes []*device.Resource // only read
}

func address[T any](uses *[]*device.Resource, b cuda.Buffer[T]) driver.DevicePtr {
	*uses = append(*uses, resource(b))
	return driver.DevicePtr(device.Buffer[T](b).Span().Addr())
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
		address(&d.indexes, a.RowStart), address(&d.indexes, a.Col), address(&d.uses, a.Val),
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
		return stream.Reading(op, func() error {
			return pool.Do(stream, op, func(h cusparse.Handle) error { return queue(h, at) }, d.uses...)
		}, d.indexes...)
	})
}

func dataType[T Number]() cusparse.DataType {
	return scalars.Pick[T](cusparse.CUDA_R_32F, cusparse.CUDA_R_64F, cusparse.CUDA_C_32F, cusparse.CUDA_C_64F)
}
