package cuda

import (
	"github.com/gouda-gpu/gouda/driver"
	"github.com/gouda-gpu/gouda/internal/device"
	"github.com/gouda-gpu/gouda/internal/device/gpu"
)

// A Buffer is a view of a device's memory, as a slice is of an array. T holds no pointers.
// The zero Buffer is empty, and belongs to every device.
//
// A buffer's first use on another stream waits for its Make or Upload. All other order between
// streams is the caller's to make.
type Buffer[T any] device.Buffer[T]

// Go compiles each method of Buffer four times for each T, in every package that mentions the type.
// So it has no helper methods, and leaves the work to functions that have no T.

func spanOf[T any](b Buffer[T]) device.Span { return device.Buffer[T](b).Span() }

func asBuffer[T any](b device.Buffer[T], err error) (Buffer[T], error) { return Buffer[T](b), err }

// Make allocates n zeroed elements.
func Make[T any](s *Stream, n int) (_ Buffer[T], err error) {
	defer s.note(&err)
	return asBuffer(device.Make[T]("cuda.Make", s.real(), n))
}

// Upload allocates a copy of src, which is the caller's again on return.
func Upload[T any](s *Stream, src []T) (_ Buffer[T], err error) {
	defer s.note(&err)
	return asBuffer(device.Upload("cuda.Upload", s.real(), src))
}

// Download waits for s and returns a copy of src. If the stream has a fault, Download returns that
// beside the data, and leaves it on the stream.
func Download[T any](s *Stream, src Buffer[T]) (_ []T, err error) {
	defer s.note(&err)
	const op = "cuda.Download"
	if err := s.real().Immediate(op, spanOf(src).Resource()); err != nil {
		return nil, err
	}
	if err := device.CheckHostMemory(op, spanOf(src).Size); err != nil {
		return nil, err
	}
	dst := make([]T, src.Len())
	return dst, s.real().Download(op, device.Bytes(dst), spanOf(src))
}

// Copy queues a copy of src to dst, which have equal lengths and do not overlap.
func Copy[T any](s *Stream, dst, src Buffer[T]) (err error) {
	defer s.note(&err)
	const op = "cuda.Copy"
	if err := sameLength(op, dst.Len(), src.Len()); err != nil {
		return err
	}
	return s.real().Copy(op, spanOf(dst), spanOf(src))
}

func sameLength(op string, dst, src int) error {
	if dst != src {
		return device.Errorf(ErrInvalid, op, "the destination has length %d and the source %d; they must be equal", dst, src)
	}
	return nil
}

// Len returns the number of elements.
func (b Buffer[T]) Len() int { return device.Buffer[T](b).Len() }

// Slice returns a view of elements lo to hi. It panics as b[lo:hi] would.
func (b Buffer[T]) Slice(lo, hi int) Buffer[T] {
	return Buffer[T](device.Slice(device.Buffer[T](b), lo, hi))
}

// ViewBuffer returns b's memory as elements of another type, as when one upload of a file holds
// tensors of several types. It is [ErrInvalid] if b's bytes are not a whole number of To, or do not
// start at a multiple of To's alignment. As with a Slice, freeing either frees both.
// A byte that is read as a bool must be 0 or 1.
func ViewBuffer[To, From any](b Buffer[From]) (Buffer[To], error) {
	return asBuffer(device.View[To]("cuda.ViewBuffer", device.Buffer[From](b)))
}

// CopyFrom queues a copy of src, which has b's length and is the caller's again on return.
// For a large src that means waiting for the stream's earlier work.
func (b Buffer[T]) CopyFrom(s *Stream, src []T) error {
	return s.copyFrom(spanOf(b), device.Bytes(src), b.Len(), len(src))
}

func (s *Stream) copyFrom(dst device.Span, src []byte, dstLen, srcLen int) (err error) {
	defer s.note(&err)
	const op = "cuda.Buffer.CopyFrom"
	if err := sameLength(op, dstLen, srcLen); err != nil {
		return err
	}
	return s.real().Upload(op, dst, src)
}

// CopyTo waits for s and copies b to dst, which has b's length. It returns the stream's fault,
// and leaves it on the stream.
func (b Buffer[T]) CopyTo(s *Stream, dst []T) error {
	return s.copyTo(device.Bytes(dst), spanOf(b), len(dst), b.Len())
}

func (s *Stream) copyTo(dst []byte, src device.Span, dstLen, srcLen int) (err error) {
	defer s.note(&err)
	const op = "cuda.Buffer.CopyTo"
	if err := sameLength(op, dstLen, srcLen); err != nil {
		return err
	}
	return s.real().Download(op, dst, src)
}

// Fill queues the setting of every element to v.
func (b Buffer[T]) Fill(s *Stream, v T) error {
	return s.real().Note(s.real().Fill("cuda.Buffer.Fill", spanOf(b), device.Bytes([]T{v})))
}

// Get returns element i. It waits, and reports a fault, as CopyTo does.
func (b Buffer[T]) Get(s *Stream, i int) (T, error) {
	v := make([]T, 1)
	err := s.get(device.Bytes(v), spanOf(b), i, b.Len())
	return v[0], err
}

func (s *Stream) get(dst []byte, src device.Span, i, n int) (err error) {
	defer s.note(&err)
	const op = "cuda.Buffer.Get"
	if i < 0 || i >= n {
		return device.Errorf(ErrInvalid, op, "index out of range [%d] with length %d", i, n)
	}
	return s.real().Download(op, dst, src.Cut(i*len(dst), len(dst)))
}

// Free frees the whole allocation that b views, once no stream or graph uses it. Later use of any
// view, and a second Free, is [ErrClosed]. A buffer that is never freed is freed after garbage
// collection. For memory that someone else takes back, as from [Pin] or [Wrap], Free waits for the
// work that uses it, and returns that work's fault.
func (b Buffer[T]) Free() error { return spanOf(b).Free("cuda.Buffer.Free") }

// Lend calls f with b's address on a GPU and the context current. f may queue work that uses the
// address on [Stream.Handle], and Free stays safe for that work. Nest calls for several buffers.
func (b Buffer[T]) Lend(s *Stream, f func(driver.DevicePtr) error) error { return s.lend(spanOf(b), f) }

func (s *Stream) lend(p device.Span, f func(driver.DevicePtr) error) (err error) {
	defer s.note(&err)
	const op = "cuda.Buffer.Lend"
	if f == nil {
		return device.NilFunction(op)
	}
	address := driver.DevicePtr(p.Addr())
	return s.real().Lend(op, func() error { return f(address) }, p.Resource())
}

// Wrap views n elements of GPU memory that something else allocated as a Buffer. Its Free waits for
// the work that uses it, and leaves the memory alone: the owner may free that afterwards, unless a
// graph still holds the buffer.
func Wrap[T any](d *Device, address driver.DevicePtr, n int) (Buffer[T], error) {
	return asBuffer(gpu.Wrap[T](d.real(), address, n))
}

func (b Buffer[T]) foreignArgument() device.Handle {
	p := spanOf(b)
	return device.Handle{Bits: p.Addr(), Resource: p.Resource()}
}
