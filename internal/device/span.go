package device

import "unsafe"

// A Span is a run of bytes in an allocation. The zero Span is empty.
type Span struct {
	Allocation   *Allocation
	Offset, Size int
}

// Resource returns what work on the span must list as used: nil for the zero Span.
func (p Span) Resource() *Resource {
	if p.Allocation == nil {
		return nil
	}
	return &p.Allocation.Resource
}

// Addr returns the span's address on a GPU.
func (p Span) Addr() uint64 {
	if p.Allocation == nil {
		return 0
	}
	return p.Allocation.addr + uint64(p.Offset)
}

// Host returns the bytes, or nil if the host cannot reach them or they have been released.
func (p Span) Host() []byte {
	if p.Allocation == nil {
		return nil
	}
	base := p.Allocation.host.Load()
	if base == nil {
		return nil
	}
	return unsafe.Slice(base, p.Allocation.size)[p.Offset:][:p.Size:p.Size]
}

// Free frees the whole allocation.
func (p Span) Free(op string) error {
	switch a := p.Allocation; {
	case a == nil:
		return nil
	case a.life.borrowed:
		return a.FreeAndWait(op)
	default:
		return a.Free(op)
	}
}

// Cut returns size bytes of the span, from offset.
func (p Span) Cut(offset, size int) Span {
	return Span{Allocation: p.Allocation, Offset: p.Offset + offset, Size: size}
}

// Overlap reports whether two spans of one device share a byte.
func Overlap(a, b Span) bool {
	if a.Size == 0 || b.Size == 0 {
		return false
	}
	startA, startB := a.start(), b.start()
	if a.Allocation == b.Allocation {
		startA, startB = uint64(a.Offset), uint64(b.Offset)
	} else if startA == 0 || startB == 0 || a.Allocation.life.freed.Load() || b.Allocation.life.freed.Load() {
		return false // a freed one's address may be another's by now
	}
	return startA < startB+uint64(b.Size) && startB < startA+uint64(a.Size)
}

// start returns the address that kernels see. Wrapped and pinned memory can overlap other allocations.
func (p Span) start() uint64 {
	if p.Allocation.addr != 0 {
		return p.Addr()
	}
	return uint64(uintptr(unsafe.Pointer(unsafe.SliceData(p.Host()))))
}

// Fill queues the filling of dst with copies of pattern, whose length divides dst's.
func (s *Stream) Fill(op string, dst Span, pattern []byte) error {
	if dst.Size == 0 {
		return s.Check(op, dst.Resource())
	}
	return s.Locked(op, []*Resource{dst.Resource()}, func() error { return s.queue.Fill(dst, pattern) })
}

// Copy queues a copy between spans of one size.
func (s *Stream) Copy(op string, dst, src Span) error {
	if err := s.Check(op, dst.Resource(), src.Resource()); err != nil || dst.Size == 0 {
		return err
	}
	if Overlap(dst, src) {
		return errOverlap(op)
	}
	return s.locked(op, []*Resource{src.Resource(), dst.Resource()}, 1, func() error { return s.queue.Copy(dst, src) })
}

// MaxBufferedUpload is the most that an upload sets aside in order not to wait for its stream.
const MaxBufferedUpload = 16 << 20

// Upload queues a copy of src, which has dst's size and is the caller's again on return.
func (s *Stream) Upload(op string, dst Span, src []byte) error {
	if err := s.Immediate(op, dst.Resource()); err != nil || dst.Size == 0 {
		return err
	}
	return s.queue.Upload(op, dst, src)
}

// Download copies src to dst, which has its size, and returns the stream's fault.
func (s *Stream) Download(op string, dst []byte, src Span) error {
	if err := s.Immediate(op, src.Resource()); err != nil {
		return err
	}
	if src.Size == 0 {
		return s.Wait(op)
	}
	log := s.faults.Load()
	if err := s.queue.Download(op, dst, src); err != nil {
		return err
	}
	return s.reportFault(log)
}
