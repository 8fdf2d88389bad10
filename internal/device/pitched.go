package device

import (
	"math"

	"github.com/gouda-gpu/gouda/kernel"
)

// Strides are the distances, in elements, from one row to the next and from one layer to the next.
type Strides struct{ Row, Layer int }

// A Pitched is a box of elements in a buffer. Its rows do not overlap, and rise in address.
type Pitched[T any] struct {
	buffer  Buffer[T] // from the first element to the last
	size    kernel.Dim3
	strides Strides
}

// rowAlignment suits both coalesced access and textures, on every supported GPU.
const rowAlignment = 512

// product returns a*b, or the largest int. Neither is negative.
func product(a, b int) int {
	if a != 0 && b > math.MaxInt/a {
		return math.MaxInt
	}
	return a * b
}

func sum(a, b int) int { return min(a, math.MaxInt-b) + b }

// boxSize applies the rule that a Y or Z of 0 means 1.
func boxSize(op string, size kernel.Dim3) (kernel.Dim3, error) {
	if min(size.X, size.Y, size.Z) < 0 {
		return size, Errorf(ErrInvalid, op, "size %v is negative", size)
	}
	return kernel.Dim3{X: size.X, Y: max(size.Y, 1), Z: max(size.Z, 1)}, nil
}

// fit fills in the strides that are 0, and returns how many elements the box spans.
func (st Strides) fit(op string, size kernel.Dim3, room int) (Strides, int, error) {
	if st.Row == 0 {
		st.Row = size.X
	}
	if st.Layer == 0 {
		st.Layer = product(max(st.Row, 0), size.Y)
	}
	if st.Row < size.X {
		return st, 0, Errorf(ErrInvalid, op, "rows of %d elements cannot be %d apart", size.X, st.Row)
	}
	if layer := sum(product(size.Y-1, st.Row), size.X); st.Layer < layer {
		return st, 0, Errorf(ErrInvalid, op, "layers that span %d elements cannot be %d apart", layer, st.Layer)
	}
	n := st.span(size)
	if n > room {
		return st, 0, Errorf(ErrInvalid, op, "size %v with strides %v spans %d elements, and there are %d", size, st, n, room)
	}
	return st, n, nil
}

func (st Strides) span(size kernel.Dim3) int {
	if size.X == 0 {
		return 0
	}
	return sum(sum(product(size.Z-1, st.Layer), product(size.Y-1, st.Row)), size.X)
}

// MakePitched allocates a zeroed box whose rows are aligned.
func MakePitched[T any](op string, s *Stream, size kernel.Dim3) (Pitched[T], error) {
	size, err := boxSize(op, size)
	if err != nil {
		return Pitched[T]{}, err
	}
	step := 1 // the fewest elements that are a multiple of the alignment
	for step*ElementSize[T]()%rowAlignment != 0 {
		step *= 2
	}
	row := sum(size.X, step-1) / step * step
	b, err := Make[T](op, s, product(product(row, size.Y), size.Z))
	if err != nil {
		return Pitched[T]{}, err
	}
	return PitchedOf(op, b, size, Strides{Row: row})
}

// PitchedOf views the start of b as a box.
func PitchedOf[T any](op string, b Buffer[T], size kernel.Dim3, strides Strides) (Pitched[T], error) {
	size, err := boxSize(op, size)
	if err != nil {
		return Pitched[T]{}, err
	}
	strides, n, err := strides.fit(op, size, b.n)
	if err != nil {
		return Pitched[T]{}, err
	}
	return Pitched[T]{Slice(b, 0, n), size, strides}, nil
}

// Buffer returns the elements from the first to the last.
func (p Pitched[T]) Buffer() Buffer[T] { return p.buffer }

// Size returns the size, whose Y and Z are at least 1.
func (p Pitched[T]) Size() kernel.Dim3 {
	return kernel.Dim3{X: p.size.X, Y: max(p.size.Y, 1), Z: max(p.size.Z, 1)}
}

// Strides returns the strides.
func (p Pitched[T]) Strides() Strides { return p.strides }

// Region returns a part of the box.
func (p Pitched[T]) Region(op string, origin, size kernel.Dim3) (Pitched[T], error) {
	size, err := boxSize(op, size)
	if err != nil {
		return Pitched[T]{}, err
	}
	whole := p.Size()
	if min(origin.X, origin.Y, origin.Z) < 0 || size.X > whole.X-origin.X || size.Y > whole.Y-origin.Y || size.Z > whole.Z-origin.Z {
		return Pitched[T]{}, Errorf(ErrInvalid, op, "a region of size %v at %v is not inside size %v", size, origin, whole)
	}
	first := min(origin.X+origin.Y*p.strides.Row+origin.Z*p.strides.Layer, p.buffer.n)
	return Pitched[T]{Slice(p.buffer, first, first+p.strides.span(size)), size, p.strides}, nil
}

// Bytes returns the box without its element type.
func (p Pitched[T]) Bytes() Region {
	return Region{p.buffer.Span(), shapeOf[T](p.Size(), p.strides)}
}

// HostShape checks that a slice of n elements holds a box, and returns the box's shape.
func HostShape[T any](op string, n int, size kernel.Dim3, strides Strides) (Shape, error) {
	strides, _, err := strides.fit(op, size, n)
	return shapeOf[T](size, strides), err
}

func shapeOf[T any](size kernel.Dim3, strides Strides) Shape {
	shape := Shape{Width: size.X * ElementSize[T](), Rows: size.Y, Layers: size.Z}
	// A stride that is never taken may be anything.
	shape.RowPitch = shape.Width
	if size.Y > 1 {
		shape.RowPitch = strides.Row * ElementSize[T]()
	}
	shape.LayerPitch = shape.RowPitch * size.Y
	if size.Z > 1 {
		shape.LayerPitch = strides.Layer * ElementSize[T]()
	}
	return shape
}

// CheckSameSize refuses a copy between boxes of different sizes.
func CheckSameSize[T any](op string, dst, src Pitched[T]) error {
	if dst.Size() != src.Size() {
		return Errorf(ErrInvalid, op, "the destination has size %v and the source %v", dst.Size(), src.Size())
	}
	return nil
}
