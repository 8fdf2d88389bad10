package cuda

import (
	"github.com/gouda-gpu/gouda/driver"
	"github.com/gouda-gpu/gouda/internal/device"
	"github.com/gouda-gpu/gouda/internal/texel"
	"github.com/gouda-gpu/gouda/kernel"
)

// A BoundaryMode says what a Go kernel's access outside a [Surface] does. A foreign kernel chooses
// for itself.
type BoundaryMode uint32

// The boundary modes.
const (
	BoundaryFault = BoundaryMode(texel.BoundaryFault) // it is a *Fault, like any index out of range
	BoundaryClamp = BoundaryMode(texel.BoundaryClamp) // it goes to the nearest texel
	BoundaryZero  = BoundaryMode(texel.BoundaryZero)  // a load gives zero, and a store does nothing
)

// A Surface is the argument for a Go kernel's [kernel.Surface], or for a foreign kernel's
// cudaSurfaceObject_t. It keeps its array, even past that array's Free.
type Surface[T kernel.Texel] struct {
	object device.Object // first, where a launcher finds it
	array  Array[T]
}

// NewSurface makes a surface over all of a's first level.
func NewSurface[T kernel.Texel](a Array[T], boundary BoundaryMode) (*Surface[T], error) {
	s, err := device.NewSurface("cuda.NewSurface", a.real(), texel.Boundary(boundary))
	if err != nil {
		return nil, err
	}
	return &Surface[T]{*s, a}, nil
}

func (s *Surface[T]) real() *device.Object {
	if s == nil {
		return nil
	}
	return &s.object
}

// Array returns what the surface was made from.
func (s *Surface[T]) Array() Array[T] { return s.array }

func (s *Surface[T]) foreignArgument() device.Handle { return s.real().Foreign() }

// Handle returns the driver's surface object, or 0 on the CPU and after Close.
func (s *Surface[T]) Handle() driver.SurfObject {
	return driver.SurfObject(s.real().Handle())
}

// Close releases the surface, once no stream or graph needs it.
func (s *Surface[T]) Close() error { return s.real().Close("cuda.Surface.Close") }
