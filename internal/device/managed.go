package device

import "cmp"

// A Place is one of the two homes of managed memory.
type Place int

// The places.
const (
	OnDevice Place = iota
	OnHost
)

// An Advice says how managed memory will be used.
type Advice struct {
	ReadMostly                       bool
	PreferDevice, PreferHost         bool
	AccessedByDevice, AccessedByHost bool
}

func (p Span) checkManaged(op string) error {
	if p.Allocation != nil && p.Allocation.kind != KindManaged {
		return Errorf(ErrInvalid, op, "the buffer is not managed memory; make it with MakeManaged")
	}
	return nil
}

// Advise replaces all advice about the span.
func (p Span) Advise(op string, a Advice) error {
	if err := p.checkManaged(op); err != nil || p.Allocation == nil {
		return err
	}
	if a.PreferDevice && a.PreferHost {
		return Errorf(ErrInvalid, op, "memory cannot prefer both the device and the host")
	}
	d := p.Allocation.Device()
	return p.Allocation.Do(op, func() error {
		if p.Size == 0 {
			return nil
		}
		return d.backend.Advise(p, a)
	})
}

// Prefetch queues the move of a span to a place.
func (s *Stream) Prefetch(op string, p Span, to Place) error {
	if to != OnDevice && to != OnHost {
		return Errorf(ErrInvalid, op, "there is no place %d", to)
	}
	return s.hint(op, p, func() error { return s.queue.Prefetch(p, to) })
}

// Attach queues the tying of a span's whole allocation to s, or if !alone its untying.
func (s *Stream) Attach(op string, p Span, alone bool) error {
	return s.hint(op, p, func() error { return s.queue.Attach(p, alone) })
}

// hint queues work that says where managed memory should be.
func (s *Stream) hint(op string, p Span, queue func() error) error {
	if err := cmp.Or(s.Immediate(op, p.Resource()), p.checkManaged(op)); err != nil || p.Size == 0 {
		return err
	}
	return s.Locked(op, []*Resource{p.Resource()}, queue)
}
