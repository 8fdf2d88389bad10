package cuda

import "github.com/gouda-gpu/gouda/internal/device"

// A Link describes how one device's kernels reach another's memory.
type Link struct {
	Access  bool // MapPeer works
	Atomics bool // on mapped memory, kernel.AtomicAddSystem and its kin are atomic among both devices
	Rank    int  // the link's speed among the machine's links; lower is faster
}

// Link says how d reaches the memory of owner. Two openings of the same hardware always reach
// each other, and a GPU and the CPU device never.
func (d *Device) Link(owner *Device) (Link, error) {
	link, err := d.real().Link("cuda.Device.Link", owner.real())
	return Link(link), err
}

// CopyPeer copies between buffers of one length on any two devices; to is a stream of dst's, and
// from of src's. The copy follows the work that both streams hold, and precedes their later work,
// so a fault of one passes to the other.
//
// Between GPUs it only queues. If a side is the CPU device it waits for from, and returns that
// stream's fault. It cannot be recorded.
func CopyPeer[T any](to, from *Stream, dst, src Buffer[T]) (err error) {
	defer to.note(&err)
	const op = "cuda.CopyPeer"
	if err := sameLength(op, dst.Len(), src.Len()); err != nil {
		return err
	}
	return device.Transfer(op, to.real(), spanOf(dst).Line(), from.real(), spanOf(src).Line())
}

// CopyRegionPeer is [CopyPeer] for boxes of one size.
func CopyRegionPeer[T any](to, from *Stream, dst, src Pitched[T]) (err error) {
	defer to.note(&err)
	const op = "cuda.CopyRegionPeer"
	if err := device.CheckSameSize(op, dst.real(), src.real()); err != nil {
		return err
	}
	return device.Transfer(op, to.real(), dst.real().Bytes(), from.real(), src.real().Bytes())
}

// MapPeer returns a buffer of d that is the same memory as b, which belongs to another device.
// It turns peer access on, and waits for b's Make or Upload; all other order is the caller's.
// Where there is no [Link], the error is [errors.ErrUnsupported].
//
// The memory lasts until both buffers are freed. Closing b's device waits for the work that uses
// the mapping and frees it; close any graph that holds the mapping first.
func MapPeer[T any](d *Device, b Buffer[T]) (Buffer[T], error) {
	return asBuffer(device.MapPeer("cuda.MapPeer", d.real(), device.Buffer[T](b)))
}
