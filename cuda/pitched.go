package cuda

import "github.com/gouda-gpu/gouda/internal/device"

// Strides place a box of elements in a buffer or a slice: (x, y, z) is at x + y*Row + z*Layer.
// A stride of 0 means no gap between rows, or between layers.
type Strides struct{ Row, Layer int }

// A Pitched is a 2-D or 3-D view of a buffer, whose rows and layers may have gaps between them.
// It is a value, like a Buffer. In its sizes, as in a [Grid]'s, a Y or Z of 0 means 1, and an X of 0
// makes it empty. A kernel takes its Buffer and its Strides.
type Pitched[T any] device.Pitched[T]

// MakePitched allocates a zeroed box. Each row starts at a multiple of 512 bytes, as suits a GPU.
func MakePitched[T any](s *Stream, size Dim3) (_ Pitched[T], err error) {
	defer s.note(&err)
	p, err := device.MakePitched[T]("cuda.MakePitched", s.real(), size)
	return Pitched[T](p), err
}

// PitchedOf views a buffer of any kind as a box that starts at its first element.
// Rows or layers that overlap are [ErrInvalid].
func PitchedOf[T any](b Buffer[T], size Dim3, strides Strides) (Pitched[T], error) {
	p, err := device.PitchedOf("cuda.PitchedOf", device.Buffer[T](b), size, device.Strides(strides))
	return Pitched[T](p), err
}

func (p Pitched[T]) real() device.Pitched[T] { return device.Pitched[T](p) }

// Size returns the number of elements in a row, of rows in a layer, and of layers.
func (p Pitched[T]) Size() Dim3 { return p.real().Size() }

// Strides returns where the elements lie in the Buffer.
func (p Pitched[T]) Strides() Strides { return Strides(p.real().Strides()) }

// Buffer returns the memory from the first element to the last, with the gaps between.
func (p Pitched[T]) Buffer() Buffer[T] { return Buffer[T](p.real().Buffer()) }

// Region returns a view of the part of p that starts at origin.
func (p Pitched[T]) Region(origin, size Dim3) (Pitched[T], error) {
	r, err := p.real().Region("cuda.Pitched.Region", origin, size)
	return Pitched[T](r), err
}

// CopyRegion queues a copy between boxes of one size. If they share an element, it is [ErrInvalid].
// It leaves the gaps alone.
func CopyRegion[T any](s *Stream, dst, src Pitched[T]) (err error) {
	defer s.note(&err)
	const op = "cuda.CopyRegion"
	if err := device.CheckSameSize(op, dst.real(), src.real()); err != nil {
		return err
	}
	return s.real().CopyRegion(op, dst.real().Bytes(), src.real().Bytes())
}

// CopyFrom queues a copy to p from the box of its size that starts at src[0].
// src is the caller's again on return.
func (p Pitched[T]) CopyFrom(s *Stream, src []T, strides Strides) (err error) {
	defer s.note(&err)
	const op = "cuda.Pitched.CopyFrom"
	shape, err := device.HostShape[T](op, len(src), p.Size(), device.Strides(strides))
	if err != nil {
		return err
	}
	return s.real().UploadRegion(op, p.real().Bytes(), device.Bytes(src), shape)
}

// CopyTo copies p to the box of its size that starts at dst[0]. It waits, and returns the stream's fault.
func (p Pitched[T]) CopyTo(s *Stream, dst []T, strides Strides) (err error) {
	defer s.note(&err)
	const op = "cuda.Pitched.CopyTo"
	shape, err := device.HostShape[T](op, len(dst), p.Size(), device.Strides(strides))
	if err != nil {
		return err
	}
	return s.real().DownloadRegion(op, device.Bytes(dst), shape, p.real().Bytes())
}

// Fill queues the setting of every element to v. It leaves the gaps alone.
func (p Pitched[T]) Fill(s *Stream, v T) error {
	return s.real().Note(s.real().FillRegion("cuda.Pitched.Fill", p.real().Bytes(), device.Bytes([]T{v})))
}

// Free frees the whole allocation that p is a view of.
func (p Pitched[T]) Free() error { return p.Buffer().Free() }
