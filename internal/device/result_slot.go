package device

import "sync"

const (
	// ResultBytes is the most that Receive takes: the largest number.
	ResultBytes = 16
	resultBatch = 4096
)

// resultSlots is a device's idle slots for Receive. They last until it closes, since freeing pinned memory waits for the GPU.
type resultSlots struct {
	mu   sync.Mutex
	idle []Buffer[byte]
}

var deviceResultSlots Attachment[*resultSlots]

func newResultSlots() (*resultSlots, func() error, error) { return new(resultSlots), nil, nil }

// Receive calls send to queue work that writes one number to dst, and waits for that number.
// dst is host memory, so this is quicker than a download.
func Receive[T any](op string, s *Stream, send func(dst Buffer[T]) error) (v T, err error) {
	if err := s.Immediate(op); err != nil {
		return v, err
	}
	all, err := deviceResultSlots.OnDevice(s.device, newResultSlots)
	if err != nil {
		return v, err
	}
	box, err := all.take(op, s.device)
	if err != nil {
		return v, err
	}
	dst := Slice(Cast[T](box), 0, 1)
	if err = send(dst); err == nil {
		err = s.Wait(op)
	}
	if err != nil {
		// What was queued must not write the slot once another call has it.
		putBack := func() {
			_ = s.drain(op) // it fails only if no work runs any more
			all.put(box)
		}
		if s.cancelErr() != nil {
			go putBack()
		} else {
			putBack()
		}
		return v, err
	}
	defer all.put(box)
	if err := s.device.Enter(op); err != nil { // which keeps Close from freeing the memory
		return v, err
	}
	defer s.device.Leave()
	return Host(dst)[0], nil
}

func (m *resultSlots) take(op string, d *Device) (box Buffer[byte], err error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if len(m.idle) == 0 {
		a, err := d.allocateKind(op, AllocationSpec{Kind: KindPinned, Size: resultBatch, Internal: true})
		if err != nil {
			return box, err
		}
		for offset := 0; offset < resultBatch; offset += ResultBytes {
			m.idle = append(m.idle, BufferOf[byte](a, offset, ResultBytes))
		}
	}
	box, m.idle = m.idle[len(m.idle)-1], m.idle[:len(m.idle)-1]
	return box, nil
}

func (m *resultSlots) put(box Buffer[byte]) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.idle = append(m.idle, box)
}
