package device

import (
	"cmp"

	"github.com/gouda-gpu/gouda/kernel"
)

// Bytes returns the box as dense bytes.
func (a Array) Bytes() Shape { return Dense(a.size.X*a.format.Bytes(), a.size.Y, a.size.Z) }

// Part returns some rows or layers of the box.
func (a Array) Part(b Block) Array {
	a.origin.Y, a.origin.Z, a.size.Y, a.size.Z = a.origin.Y+b.Row, a.origin.Z+b.Layer, b.Rows, b.Layers
	return a
}

// Direction says which way a copy between an array and other memory goes.
type Direction bool

// The directions.
const (
	ToArray   Direction = true
	FromArray Direction = false
)

func checkCopySize(op string, a, b kernel.Dim3) error {
	if a != b {
		return Errorf(ErrInvalid, op, "the sizes differ: %v and %v", a, b)
	}
	return nil
}

// CopyArrayRegion queues a copy between an array and a region, which has the given size in texels.
func (s *Stream) CopyArrayRegion(op string, a Array, way Direction, r Region, size kernel.Dim3) error {
	if err := cmp.Or(a.check(op), checkCopySize(op, a.size, size), s.Check(op, a.resource, r.Resource())); err != nil || size.X == 0 {
		return err
	}
	return s.Locked(op, []*Resource{a.resource, r.Resource()}, func() error { return s.queue.CopyArrayRegion(a, way, r) })
}

// CopyArray queues a copy between arrays.
func (s *Stream) CopyArray(op string, dst, src Array) error {
	err := cmp.Or(dst.check(op), src.check(op), checkCopySize(op, dst.size, src.size), s.Check(op, dst.resource, src.resource))
	if err != nil || dst.size.X == 0 {
		return err
	}
	near := func(a, b, size int) bool { return a < b+size && b < a+size }
	if a, b := dst.origin, src.origin; dst.store == src.store && dst.level == src.level && near(a.X, b.X, dst.size.X) && near(a.Y, b.Y, dst.size.Y) && near(a.Z, b.Z, dst.size.Z) {
		return errOverlap(op)
	}
	if dst.IsFar() || src.IsFar() {
		return copyThroughMemory(op, s, dst, src)
	}
	return s.Locked(op, []*Resource{dst.resource, src.resource}, func() error { return s.queue.CopyArray(dst, src) })
}

func copyThroughMemory(op string, s *Stream, dst, src Array) error {
	return src.eachChunk(op, s, func(part Array, onDevice Region, _ int) error {
		if err := s.CopyArrayRegion(op, part, FromArray, onDevice, part.size); err != nil {
			return err
		}
		b := Block{Row: part.origin.Y - src.origin.Y, Rows: part.size.Y, Layer: part.origin.Z - src.origin.Z, Layers: part.size.Z}
		return s.CopyArrayRegion(op, dst.Part(b), ToArray, onDevice, part.size)
	})
}

// CopyArrayHost copies between an array and a slice of its texels. A download waits.
func (s *Stream) CopyArrayHost(op string, a Array, way Direction, host []byte) error {
	if err := cmp.Or(a.check(op), s.Immediate(op, a.resource)); err != nil {
		return err
	}
	box := a.Bytes()
	if size := a.format.Bytes(); len(host) != box.Volume() {
		return Errorf(ErrInvalid, op, "the slice has %d texels, and the array %d (%v)", len(host)/size, box.Volume()/size, a.size)
	}
	if way == FromArray {
		log := s.faults.Load()
		err := a.eachChunk(op, s, func(part Array, onDevice Region, offset int) error {
			if err := s.CopyArrayRegion(op, part, way, onDevice, part.size); err != nil {
				return err
			}
			return s.queue.Download(op, host[offset:][:onDevice.Size], onDevice.Span)
		})
		if err := cmp.Or(err, s.AwaitAll(op)); err != nil {
			return err
		}
		return s.reportFault(log)
	}
	return a.eachChunk(op, s, func(part Array, onDevice Region, offset int) error {
		if err := s.Upload(op, onDevice.Span, host[offset:][:onDevice.Size]); err != nil {
			return err
		}
		return s.CopyArrayRegion(op, part, way, onDevice, part.size)
	})
}

// eachChunk gives f each piece of the box, device memory of its size, and its offset in dense bytes.
func (a Array) eachChunk(op string, s *Stream, f func(part Array, onDevice Region, offset int) error) error {
	if a.size.X == 0 {
		return nil
	}
	r := packBuffer{stream: s, op: op}
	defer r.close()
	for b := range a.Bytes().chunks() {
		offset, shape := a.Bytes().cut(b)
		onDevice, err := r.onDevice(shape)
		if err == nil {
			err = f(a.Part(b), onDevice, offset)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// clear zeroes every level, for which the driver has no call.
func (a Array) clear(op string, s *Stream) error {
	for level := range a.levels {
		a, err := a.Levels(op, level, level+1)
		if err != nil {
			return err
		}
		err = a.eachChunk(op, s, func(part Array, onDevice Region, offset int) error {
			if offset == 0 {
				if err := s.Fill(op, onDevice.Span, []byte{0}); err != nil {
					return err
				}
			}
			return s.CopyArrayRegion(op, part, ToArray, onDevice, part.size)
		})
		if err != nil {
			return err
		}
	}
	return nil
}
