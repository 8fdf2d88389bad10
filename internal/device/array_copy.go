package device

import (
	"cmp"

	"github.com/gouda-gpu/gouda/driver"
	"github.com/gouda-gpu/gouda/kernel"
)

// bytes returns the box as dense bytes.
func (a Array) bytes() Shape { return dense(a.size.X*a.format.Bytes(), a.size.Y, a.size.Z) }

// part returns some rows or layers of the box.
func (a Array) part(b block) Array {
	a.origin.Y, a.origin.Z, a.size.Y, a.size.Z = a.origin.Y+b.row, a.origin.Z+b.layer, b.rows, b.layers
	return a
}

// A copyEnd is the source or the destination of a copy on a GPU: an array, or else a region.
type copyEnd struct {
	kind          driver.MemoryType
	array         driver.Array
	x, y, z       uint64
	pointer       driver.DevicePtr
	pitch, height uint64
}

func (a Array) end() copyEnd {
	array, z := a.store.handles[a.level], a.origin.Z
	if a.store.faces != nil {
		array, z = a.store.faces[a.level][z], 0
	}
	return copyEnd{kind: driver.CU_MEMORYTYPE_ARRAY, array: array, x: uint64(a.origin.X * a.format.Bytes()), y: uint64(a.origin.Y), z: uint64(z)}
}

func (r Region) end() copyEnd {
	return copyEnd{kind: driver.CU_MEMORYTYPE_UNIFIED, pointer: r.pointer(), pitch: uint64(r.RowPitch), height: r.height()}
}

func copyEnds(h driver.Stream, dst, src copyEnd, box Shape) error {
	return driver.Memcpy3DAsync(&driver.CUDA_MEMCPY3D{
		DstMemoryType: dst.kind, DstArray: dst.array, DstXInBytes: dst.x, DstY: dst.y, DstZ: dst.z,
		DstDevice: dst.pointer, DstPitch: dst.pitch, DstHeight: dst.height,
		SrcMemoryType: src.kind, SrcArray: src.array, SrcXInBytes: src.x, SrcY: src.y, SrcZ: src.z,
		SrcDevice: src.pointer, SrcPitch: src.pitch, SrcHeight: src.height,
		WidthInBytes: uint64(box.Width), Height: uint64(box.Rows), Depth: uint64(box.Layers),
	}, h)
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
	if !s.IsGPU() {
		if way == ToArray {
			return s.CopyRegion(op, a.region(), r)
		}
		return s.CopyRegion(op, r, a.region())
	}
	// The driver takes only some pitches, so the rest go by layers or by rows.
	rows, layers := r.Rows, r.Layers
	if r.RowPitch > maxPitch {
		rows, layers = 1, 1
	} else if r.LayerPitch%r.RowPitch != 0 || a.store.faces != nil {
		layers = 1
	}
	return s.Do(op, func(h driver.Stream) (err error) {
		for z := 0; z < r.Layers && err == nil; z += layers {
			for y := 0; y < r.Rows && err == nil; y += rows {
				b := block{y, rows, z, layers}
				part := r.part(b)
				if rows*layers == 1 {
					part = part.Line()
				}
				dst, src := a.part(b).end(), part.end()
				if way == FromArray {
					dst, src = src, dst
				}
				err = copyEnds(h, dst, src, part.Shape)
			}
		}
		return err
	}, a.resource, r.Resource())
}

// CopyArray queues a copy between arrays.
func (s *Stream) CopyArray(op string, dst, src Array) error {
	err := cmp.Or(dst.check(op), src.check(op), checkCopySize(op, dst.size, src.size), s.Check(op, dst.resource, src.resource))
	if err != nil || dst.size.X == 0 {
		return err
	}
	near := func(a, b, size int) bool { return a < b+size && b < a+size }
	switch a, b := dst.origin, src.origin; {
	case dst.store == src.store && dst.level == src.level && near(a.X, b.X, dst.size.X) && near(a.Y, b.Y, dst.size.Y) && near(a.Z, b.Z, dst.size.Z):
		return errOverlap(op)
	case !s.IsGPU():
		return s.CopyRegion(op, dst.region(), src.region())
	}
	b := block{rows: dst.size.Y, layers: dst.size.Z}
	if dst.store.faces != nil || src.store.faces != nil {
		b.layers = 1
	}
	return s.Do(op, func(h driver.Stream) (err error) {
		for ; b.layer < dst.size.Z && err == nil; b.layer += b.layers {
			err = copyEnds(h, dst.part(b).end(), src.part(b).end(), dst.part(b).bytes())
		}
		return err
	}, dst.resource, src.resource)
}

// CopyArrayHost copies between an array and a slice of its texels. A download waits.
func (s *Stream) CopyArrayHost(op string, a Array, way Direction, host []byte) error {
	if err := cmp.Or(a.check(op), s.Immediate(op, a.resource)); err != nil {
		return err
	}
	box := a.bytes()
	if size := a.format.Bytes(); len(host) != box.volume() {
		return Errorf(ErrInvalid, op, "the slice has %d texels, and the array %d (%v)", len(host)/size, box.volume()/size, a.size)
	}
	if way == FromArray {
		return cmp.Or(a.eachChunk(op, s, func(part Array, onDevice Region, offset int) error {
			if err := s.CopyArrayRegion(op, part, way, onDevice, part.size); err != nil {
				return err
			}
			return s.queue.download(op, host[offset:][:onDevice.Size], onDevice.Span)
		}), s.Wait(op))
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
	for b := range a.bytes().chunks() {
		offset, shape := a.bytes().cut(b)
		onDevice, err := r.onDevice(shape)
		if err == nil {
			err = f(a.part(b), onDevice, offset)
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
