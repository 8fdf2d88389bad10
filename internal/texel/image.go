// Package texel describes the GPU's images, and samples them on the CPU the way
// that its texture units do.
package texel

import "math/bits"

// Geometry says how many coordinates an image has, and what they mean.
type Geometry uint16

// The geometries. The zero Geometry is that of no image.
const (
	Row Geometry = iota + 1
	Rectangle
	Volume
	Cube
	Rows
	Rectangles
	Cubes
	Linear // a Row that is only ever indexed
)

// Faces is the number of a cube's faces: +X, -X, +Y, -Y, +Z and -Z.
const Faces = 6

// Shape is the extent of an image, as cuda.ArrayShape describes it.
type Shape struct {
	Width, Height, Depth int
	Layers               int
	Cube                 bool
	Levels               int
}

// Geometry returns the kind of image that has this shape.
func (s Shape) Geometry() Geometry {
	single, layered := Row, Rows
	switch {
	case s.Depth > 0:
		return Volume
	case s.Cube:
		single, layered = Cube, Cubes
	case s.Height > 0:
		single, layered = Rectangle, Rectangles
	}
	if s.Layers > 0 {
		return layered
	}
	return single
}

// PlanesPerLayer is 6 for a cube, and otherwise 1.
func (s Shape) PlanesPerLayer() int {
	if s.Cube {
		return Faces
	}
	return 1
}

// Size returns the texels along each axis, with layers and faces along the third.
func (s Shape) Size() (width, height, planes int) {
	return s.Width, max(s.Height, 1), max(s.Depth, 1) * max(s.Layers, 1) * s.PlanesPerLayer()
}

// MaxLevels returns the length of a mipmap that goes down to one texel.
func (s Shape) MaxLevels() int { return bits.Len(uint(max(s.Width, s.Height, s.Depth))) }

// From returns the shape of the levels from the given one on.
func (s Shape) From(level int) Shape {
	halve := func(n int) int { return min(n, max(n>>level, 1)) }
	s.Width, s.Height, s.Depth, s.Levels = halve(s.Width), halve(s.Height), halve(s.Depth), s.Levels-level
	return s
}

// Image is one level's texels in the host's memory.
type Image struct {
	Data                  []byte
	Width, Height, Planes int
	TexelBytes            int
	RowBytes, PlaneBytes  int // from one to the next
}

// DenseImage returns an Image with no gaps and no Data.
func DenseImage(s Shape, f Format) Image {
	w, h, planes := s.Size()
	return Image{nil, w, h, planes, f.Bytes(), w * f.Bytes(), h * w * f.Bytes()}
}

// From returns the bytes from a texel on.
func (m *Image) From(x, y, z int) []byte { return m.Data[z*m.PlaneBytes+y*m.RowBytes+x*m.TexelBytes:] }
