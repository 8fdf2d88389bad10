package device

import "github.com/gouda-gpu/gouda/internal/device/hostmem"

// A Shape lays out a box of bytes.
type Shape struct{ Width, Rows, Layers, RowPitch, LayerPitch int }

// A Block is some rows of one layer, or some whole layers.
type Block struct{ Row, Rows, Layer, Layers int }

// Dense returns the shape whose rows and layers have no gaps between them.
func Dense(width, rows, layers int) Shape { return Shape{width, rows, layers, width, width * rows} }

// Volume counts the bytes in the box.
func (sh Shape) Volume() int { return sh.Width * sh.Rows * sh.Layers }

// Extent counts the bytes from the first to the last.
func (sh Shape) Extent() int { return sh.RowOffset(sh.Rows*sh.Layers-1) + sh.Width }

// IsDense reports whether the box has no gaps.
func (sh Shape) IsDense() bool { return sh.Extent() == sh.Volume() }

// RowOffset places row i, counting through all layers.
func (sh Shape) RowOffset(i int) int { return i/sh.Rows*sh.LayerPitch + i%sh.Rows*sh.RowPitch }

func (sh Shape) cut(b Block) (offset int, part Shape) {
	part = sh
	part.Rows, part.Layers = b.Rows, b.Layers
	return b.Layer*sh.LayerPitch + b.Row*sh.RowPitch, part
}

// CopyRows copies between boxes of one size in host memory.
func CopyRows(dst []byte, to Shape, src []byte, from Shape) {
	hostmem.Split(to.Layers*to.Rows, to.Width, func(lo, hi int) {
		for y, z := lo%max(to.Rows, 1), lo/max(to.Rows, 1); lo < hi; lo++ {
			copy(dst[z*to.LayerPitch+y*to.RowPitch:][:to.Width], src[z*from.LayerPitch+y*from.RowPitch:])
			if y++; y == to.Rows {
				y, z = 0, z+1
			}
		}
	})
}
