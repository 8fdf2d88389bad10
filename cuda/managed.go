package cuda

import "github.com/gouda-gpu/gouda/internal/device"

// MakeManaged allocates n zeroed elements whose pages move to whichever side uses them: the host,
// through [Buffer.Host], or a kernel.
//
// On a GPU the memory is the driver's, and the garbage collector cannot see slices of it. So once Host
// has been called, only Free or the device's Close releases it, and the slice ends with it.
func MakeManaged[T any](d *Device, n int) (Buffer[T], error) {
	return makeKind[T]("cuda.MakeManaged", d, device.KindManaged, n)
}

// An Advice says how managed memory will be used. It changes speed, never results.
type Advice struct {
	// ReadMostly lets each side keep a copy until one writes.
	ReadMostly bool
	// At most one of these names the side where the pages should stay.
	PreferDevice, PreferHost bool
	// These keep the pages mapped for a side, so that it can use them where they are.
	AccessedByDevice, AccessedByHost bool
}

// Advise replaces all advice about the pages that a view of managed memory lies in.
func (b Buffer[T]) Advise(a Advice) error {
	return spanOf(b).Advise("cuda.Buffer.Advise", device.Advice(a))
}

// A Place is one of the two homes of managed memory.
type Place int

// The places.
const (
	OnDevice = Place(device.OnDevice)
	OnHost   = Place(device.OnHost)
)

// Prefetch queues the move of a view of managed memory, which is much faster than moving it a page
// at a time as it is touched. It cannot be recorded.
func (b Buffer[T]) Prefetch(s *Stream, to Place) error {
	return s.real().Note(s.real().Prefetch("cuda.Buffer.Prefetch", spanOf(b), device.Place(to)))
}

// Attach queues a promise that, of all streams, only s will use b's whole managed allocation.
// Where a GPU cannot move pages on demand, as on Windows, the host may then touch the memory
// whenever s is idle, and not only when the whole GPU is. It cannot be recorded.
func (b Buffer[T]) Attach(s *Stream) error {
	return s.real().Note(s.real().Attach("cuda.Buffer.Attach", spanOf(b), true))
}

// Detach queues the end of the promise that [Buffer.Attach] made.
func (b Buffer[T]) Detach(s *Stream) error {
	return s.real().Note(s.real().Attach("cuda.Buffer.Detach", spanOf(b), false))
}
