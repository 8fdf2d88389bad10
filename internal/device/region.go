package device

import (
	"math"
	"slices"

	"github.com/gouda-gpu/gouda/driver"
)

// A Shape lays out a box of bytes.
type Shape struct{ Width, Rows, Layers, RowPitch, LayerPitch int }

// A Region is a box of bytes in an allocation. Its Span runs from the first to the last.
type Region struct {
	Span
	Shape
}

// maxPitch is the largest pitch that the driver takes.
const maxPitch = math.MaxInt32

// Line returns the span as a region of one row.
func (p Span) Line() Region { return Region{p, dense(p.Size, 1, 1)} }

func dense(width, rows, layers int) Shape { return Shape{width, rows, layers, width, width * rows} }

func (sh Shape) volume() int { return sh.Width * sh.Rows * sh.Layers }

func (sh Shape) extent() int { return sh.rowOffset(sh.Rows*sh.Layers-1) + sh.Width }

func (sh Shape) isDense() bool { return sh.extent() == sh.volume() }

// rowOffset places row i, counting through all layers.
func (sh Shape) rowOffset(i int) int { return i/sh.Rows*sh.LayerPitch + i%sh.Rows*sh.RowPitch }

// A block is some rows of one layer, or some whole layers.
type block struct{ row, rows, layer, layers int }

func (sh Shape) cut(b block) (offset int, part Shape) {
	part = sh
	part.Rows, part.Layers = b.rows, b.layers
	return b.layer*sh.LayerPitch + b.row*sh.RowPitch, part
}

func (r Region) part(b block) Region {
	offset, shape := r.cut(b)
	return Region{r.Cut(offset, shape.extent()), shape}
}

func copyRows(dst []byte, to Shape, src []byte, from Shape) {
	for z := range to.Layers {
		for y := range to.Rows {
			copy(dst[z*to.LayerPitch+y*to.RowPitch:][:to.Width], src[z*from.LayerPitch+y*from.RowPitch:])
		}
	}
}

// regionsOverlap reports whether two regions share a byte. Their rows may interleave and share none.
func regionsOverlap(a, b Region) bool {
	if !Overlap(a.Span, b.Span) {
		return false
	}
	startA, startB := int(a.start()), int(b.start())
	for i, j := 0, 0; i < a.Rows*a.Layers && j < b.Rows*b.Layers; {
		switch x, y := startA+a.rowOffset(i), startB+b.rowOffset(j); {
		case x+a.Width <= y:
			i++
		case y+b.Width <= x:
			j++
		default:
			return true
		}
	}
	return false
}

func errOverlap(op string) error {
	return Errorf(ErrInvalid, op, "the source and the destination overlap")
}

// CopyRegion queues a copy between regions of one size.
func (s *Stream) CopyRegion(op string, dst, src Region) error {
	uses := []*Resource{dst.Resource(), src.Resource()}
	switch err := s.Check(op, uses...); {
	case err != nil || dst.Width == 0:
		return err
	case dst.isDense() && src.isDense():
		return s.Copy(op, dst.Span, src.Span)
	case regionsOverlap(dst, src):
		return errOverlap(op)
	case s.IsGPU():
		return s.Do(op, func(h driver.Stream) error { return copyOnGPU(h, dst, src) }, uses...)
	}
	return s.Queue(op, func() error {
		copyRows(dst.Host(), dst.Shape, src.Host(), src.Shape)
		return nil
	}, uses...)
}

// eachCopy splits a copy into those that the driver can describe: their pitches
// are in its range, and their layers a whole number of rows apart.
func eachCopy(dst, src Region, copy func(dst, src Region) error) error {
	if dst.Rows == 1 && dst.Layers > 1 {
		for _, r := range []*Region{&dst, &src} {
			r.Shape = Shape{r.Width, r.Layers, 1, r.LayerPitch, r.LayerPitch * r.Layers}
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
			b := block{y, rows, z, layers}
			if err := copy(dst.part(b), src.part(b)); err != nil {
				return err
			}
		}
	}
	return nil
}

// height returns the distance between layers, in rows.
func (sh Shape) height() uint64 { return uint64(max(sh.LayerPitch/sh.RowPitch, sh.Rows)) }

func (r Region) pointer() driver.DevicePtr { return driver.DevicePtr(r.Addr()) }

func copyOnGPU(h driver.Stream, dst, src Region) error {
	return eachCopy(dst, src, func(dst, src Region) error {
		if dst.isDense() && src.isDense() {
			return driver.MemcpyAsync(dst.pointer(), src.pointer(), uint64(dst.Size), h)
		}
		return driver.Memcpy3DAsync(&driver.CUDA_MEMCPY3D{
			DstMemoryType: driver.CU_MEMORYTYPE_UNIFIED, DstDevice: dst.pointer(), DstPitch: uint64(dst.RowPitch), DstHeight: dst.height(),
			SrcMemoryType: driver.CU_MEMORYTYPE_UNIFIED, SrcDevice: src.pointer(), SrcPitch: uint64(src.RowPitch), SrcHeight: src.height(),
			WidthInBytes: uint64(dst.Width), Height: uint64(dst.Rows), Depth: uint64(dst.Layers),
		}, h)
	})
}

// FillRegion queues the filling of dst with copies of pattern, whose length divides its width.
func (s *Stream) FillRegion(op string, dst Region, pattern []byte) error {
	if dst.Width == 0 || dst.isDense() {
		return s.Fill(op, dst.Span, pattern)
	}
	pattern = slices.Clone(pattern)
	if !s.IsGPU() {
		return s.Queue(op, func() error {
			bytes := dst.Host()
			for done := copy(bytes, pattern); done < dst.Width; done *= 2 {
				copy(bytes[done:dst.Width], bytes[:done])
			}
			for i := 1; i < dst.Rows*dst.Layers; i++ {
				copy(bytes[dst.rowOffset(i):], bytes[:dst.Width])
			}
			return nil
		}, dst.Resource())
	}
	// The first row is doubled into a layer, and that into the rest. This serves every element size.
	return s.Do(op, func(h driver.Stream) error {
		err := s.queue.fill(dst.Cut(0, dst.Width), pattern)
		for done := 1; done < dst.Rows && err == nil; done *= 2 {
			n := min(done, dst.Rows-done)
			err = copyOnGPU(h, dst.part(block{done, n, 0, 1}), dst.part(block{0, n, 0, 1}))
		}
		for done := 1; done < dst.Layers && err == nil; done *= 2 {
			n := min(done, dst.Layers-done)
			err = copyOnGPU(h, dst.part(block{0, dst.Rows, done, n}), dst.part(block{0, dst.Rows, 0, n}))
		}
		return err
	}, dst.Resource())
}
