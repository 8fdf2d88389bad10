package device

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
	for z := range to.Layers {
		for y := range to.Rows {
			copy(dst[z*to.LayerPitch+y*to.RowPitch:][:to.Width], src[z*from.LayerPitch+y*from.RowPitch:])
		}
	}
}
