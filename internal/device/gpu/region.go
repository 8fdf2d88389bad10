package gpu

import (
	"math"

	"github.com/gouda-gpu/gouda/driver"
	"github.com/gouda-gpu/gouda/internal/device"
)

// maxPitch is the largest pitch that the driver takes.
const maxPitch = math.MaxInt32

// eachCopy splits a copy into those that the driver can describe: their pitches
// are in its range, and their layers a whole number of rows apart.
func eachCopy(dst, src device.Region, copy func(dst, src device.Region) error) error {
	if dst.Rows == 1 && dst.Layers > 1 {
		for _, r := range []*device.Region{&dst, &src} {
			r.Shape = device.Shape{Width: r.Width, Rows: r.Layers, Layers: 1, RowPitch: r.LayerPitch, LayerPitch: r.LayerPitch * r.Layers}
		}
	}
	rows, layers := dst.Rows, dst.Layers
	if max(dst.RowPitch, src.RowPitch) > maxPitch {
		rows, layers = 1, 1
	} else if dst.LayerPitch%dst.RowPitch != 0 || src.LayerPitch%src.RowPitch != 0 {
		layers = 1
	}
	for z := 0; z < dst.Layers; z += layers {
		for y := 0; y < dst.Rows; y += rows {
			b := device.Block{Row: y, Rows: rows, Layer: z, Layers: layers}
			if err := copy(dst.Part(b), src.Part(b)); err != nil {
				return err
			}
		}
	}
	return nil
}

// height returns the distance between layers, in rows.
func height(sh device.Shape) uint64 { return uint64(max(sh.LayerPitch/sh.RowPitch, sh.Rows)) }

func pointer(p device.Span) driver.DevicePtr { return driver.DevicePtr(p.Addr()) }

func contextOf(r device.Region) driver.Context {
	return r.Allocation.Device().Backend().(*backend).handle
}

func (q *queue) CopyRegion(dst, src device.Region) error {
	return q.gpu.Bind(func() error {
		if contextOf(dst) != contextOf(src) && dst.Host() == nil && src.Host() == nil {
			return eachCopy(dst, src, q.copyFromPeer)
		}
		return eachCopy(dst, src, q.copyBox)
	})
}

// copyBox needs the context current.
func (q *queue) copyBox(dst, src device.Region) error {
	if dst.IsDense() && src.IsDense() {
		return driver.MemcpyAsync(pointer(dst.Span), pointer(src.Span), uint64(dst.Size), q.handle)
	}
	return q.copyEnds(regionEnd(dst), regionEnd(src), dst.Shape)
}

// copyFromPeer is copyBox from another GPU's memory.
func (q *queue) copyFromPeer(dst, src device.Region) error {
	to, from := contextOf(dst), contextOf(src)
	if dst.IsDense() && src.IsDense() {
		return driver.MemcpyPeerAsync(pointer(dst.Span), to, pointer(src.Span), from, uint64(dst.Size), q.handle)
	}
	return driver.Memcpy3DPeerAsync(&driver.CUDA_MEMCPY3D_PEER{
		DstMemoryType: driver.CU_MEMORYTYPE_DEVICE, DstContext: to, DstDevice: pointer(dst.Span), DstPitch: uint64(dst.RowPitch), DstHeight: height(dst.Shape),
		SrcMemoryType: driver.CU_MEMORYTYPE_DEVICE, SrcContext: from, SrcDevice: pointer(src.Span), SrcPitch: uint64(src.RowPitch), SrcHeight: height(src.Shape),
		WidthInBytes: uint64(dst.Width), Height: uint64(dst.Rows), Depth: uint64(dst.Layers),
	}, q.handle)
}

// A copyEnd is the source or the destination of a copy on a GPU: an array, or else a region.
type copyEnd struct {
	kind          driver.MemoryType
	array         driver.Array
	x, y, z       uint64
	pointer       driver.DevicePtr
	pitch, height uint64
}

func regionEnd(r device.Region) copyEnd {
	return copyEnd{kind: driver.CU_MEMORYTYPE_UNIFIED, pointer: pointer(r.Span), pitch: uint64(r.RowPitch), height: height(r.Shape)}
}

func (q *queue) copyEnds(dst, src copyEnd, box device.Shape) error {
	return driver.Memcpy3DAsync(&driver.CUDA_MEMCPY3D{
		DstMemoryType: dst.kind, DstArray: dst.array, DstXInBytes: dst.x, DstY: dst.y, DstZ: dst.z,
		DstDevice: dst.pointer, DstPitch: dst.pitch, DstHeight: dst.height,
		SrcMemoryType: src.kind, SrcArray: src.array, SrcXInBytes: src.x, SrcY: src.y, SrcZ: src.z,
		SrcDevice: src.pointer, SrcPitch: src.pitch, SrcHeight: src.height,
		WidthInBytes: uint64(box.Width), Height: uint64(box.Rows), Depth: uint64(box.Layers),
	}, q.handle)
}

// FillRegion doubles the first row into a layer, and that into the rest. This serves every element size.
func (q *queue) FillRegion(dst device.Region, pattern []byte) error {
	return q.gpu.Bind(func() error {
		err := q.Fill(dst.Cut(0, dst.Width), pattern)
		for done := 1; done < dst.Rows && err == nil; done *= 2 {
			n := min(done, dst.Rows-done)
			err = eachCopy(dst.Part(device.Block{Row: done, Rows: n, Layers: 1}), dst.Part(device.Block{Rows: n, Layers: 1}), q.copyBox)
		}
		for done := 1; done < dst.Layers && err == nil; done *= 2 {
			n := min(done, dst.Layers-done)
			err = eachCopy(dst.Part(device.Block{Rows: dst.Rows, Layer: done, Layers: n}), dst.Part(device.Block{Rows: dst.Rows, Layers: n}), q.copyBox)
		}
		return err
	})
}
