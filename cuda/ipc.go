package cuda

import (
	"reflect"

	"github.com/gouda-gpu/gouda/internal/device"
	"github.com/gouda-gpu/gouda/internal/device/gpu"
)

// An IPCHandle names a buffer or an event to another process on the same machine. Send its bytes
// any way you like. The CPU device has none: there, all that makes or takes one returns
// [errors.ErrUnsupported].
type IPCHandle struct{ inner gpu.IPCHandle }

// MarshalBinary implements [encoding.BinaryMarshaler].
func (h IPCHandle) MarshalBinary() ([]byte, error) { return h.inner.Marshal() }

// UnmarshalBinary implements [encoding.BinaryUnmarshaler].
func (h *IPCHandle) UnmarshalBinary(data []byte) error {
	return h.inner.Unmarshal("cuda.IPCHandle.UnmarshalBinary", data)
}

// MakeShareable allocates n zeroed elements of device memory that can be exported, as memory from
// [Make] cannot. It takes a multiple of 2 MiB, so that a handle opens no other buffer. Once it has
// been exported, the garbage collector does not free it.
func MakeShareable[T any](d *Device, n int) (Buffer[T], error) {
	const op = "cuda.MakeShareable"
	if err := gpu.Do(op, d.real(), func() error { return nil }); err != nil {
		return Buffer[T]{}, err
	}
	return makeKind[T](op, d, device.KindShareable, n)
}

// Export returns the handle of a view of memory from [MakeShareable] or from a [Wrap] of a whole
// allocation of a multiple of 2 MiB. A process that has imported it keeps the memory past Free.
func (b Buffer[T]) Export() (IPCHandle, error) {
	h, err := gpu.ExportBuffer("cuda.Buffer.Export", spanOf(b), reflect.TypeFor[T](), b.Len())
	return IPCHandle{h}, err
}

// ImportBuffer returns the view that another process exported, whose elements are the same
// numbers as T's, in the same order; names do not count. Anything else is [ErrInvalid].
// Its Free waits for the work that uses it, and leaves the memory to the exporter.
func ImportBuffer[T any](d *Device, h IPCHandle) (Buffer[T], error) {
	return asBuffer(gpu.ImportBuffer[T]("cuda.ImportBuffer", d.real(), h.inner))
}

// NewShareableEvent makes an event that can be exported, and cannot be timed.
func (d *Device) NewShareableEvent() (*Event, error) {
	e, err := gpu.NewShareableEvent("cuda.Device.NewShareableEvent", d.real())
	return (*Event)(e), err
}

// Export returns the handle of an event from [Device.NewShareableEvent].
// The handle can be imported as long as any process has the event open.
func (e *Event) Export() (IPCHandle, error) {
	h, err := gpu.ExportEvent("cuda.Event.Export", e.real())
	return IPCHandle{h}, err
}

// ImportEvent returns the event that another process exported. Either side can record it and wait for it.
// A wait inherits the fault of the stream that recorded it. If that process ends before its stream
// reaches the event, this and all later waits end with an error.
func (d *Device) ImportEvent(h IPCHandle) (*Event, error) {
	e, err := gpu.ImportEvent("cuda.Device.ImportEvent", d.real(), h.inner)
	return (*Event)(e), err
}
