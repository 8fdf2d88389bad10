package device

import "github.com/gouda-gpu/gouda/driver"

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

func (d *Device) ordinalOf(p Place) driver.Device {
	if p == OnHost {
		return driver.CU_DEVICE_CPU
	}
	return driver.Device(d.Ordinal())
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
		if !d.IsGPU() || p.Size == 0 {
			return nil
		}
		preferred := OnDevice
		if a.PreferHost {
			preferred = OnHost
		}
		for _, hint := range []struct {
			on         bool
			set, unset driver.MemAdvice
			place      Place
		}{
			{a.ReadMostly, driver.CU_MEM_ADVISE_SET_READ_MOSTLY, driver.CU_MEM_ADVISE_UNSET_READ_MOSTLY, OnDevice},
			{a.PreferDevice || a.PreferHost, driver.CU_MEM_ADVISE_SET_PREFERRED_LOCATION, driver.CU_MEM_ADVISE_UNSET_PREFERRED_LOCATION, preferred},
			{a.AccessedByDevice, driver.CU_MEM_ADVISE_SET_ACCESSED_BY, driver.CU_MEM_ADVISE_UNSET_ACCESSED_BY, OnDevice},
			{a.AccessedByHost, driver.CU_MEM_ADVISE_SET_ACCESSED_BY, driver.CU_MEM_ADVISE_UNSET_ACCESSED_BY, OnHost},
		} {
			if !hint.on {
				hint.set = hint.unset
			}
			err := driver.MemAdvise(driver.DevicePtr(p.Addr()), uint64(p.Size), hint.set, d.ordinalOf(hint.place))
			if err != nil {
				return d.asHint(err)
			}
		}
		return nil
	})
}

// asHint drops the error of a GPU that cannot move pages on demand, as on
// Windows. It takes no hints, and a hint changes no result.
func (d *Device) asHint(err error) error {
	var paging int32
	if err != nil && driver.DeviceGetAttribute(&paging, driver.CU_DEVICE_ATTRIBUTE_CONCURRENT_MANAGED_ACCESS, driver.Device(d.Ordinal())) == nil && paging == 0 {
		return nil
	}
	return err
}

// Prefetch queues the move of a span to a place.
func (s *Stream) Prefetch(op string, p Span, to Place) error {
	if to != OnDevice && to != OnHost {
		return Errorf(ErrInvalid, op, "there is no place %d", to)
	}
	return s.hint(op, p, func(h driver.Stream) error {
		return s.device.asHint(driver.MemPrefetchAsync(driver.DevicePtr(p.Addr()), uint64(p.Size), s.device.ordinalOf(to), h))
	})
}

// Attach queues the tying of a span's whole allocation to s, or if !alone its untying.
func (s *Stream) Attach(op string, p Span, alone bool) error {
	flags := driver.CU_MEM_ATTACH_GLOBAL
	if alone {
		flags = driver.CU_MEM_ATTACH_SINGLE
	}
	return s.hint(op, p, func(h driver.Stream) error {
		return driver.StreamAttachMemAsync(h, driver.DevicePtr(p.Allocation.addr), 0, uint32(flags))
	})
}

// hint queues work on managed memory that has nothing to do on the CPU device.
func (s *Stream) hint(op string, p Span, f func(driver.Stream) error) error {
	if err := s.Immediate(op, p.Resource()); err != nil {
		return err
	}
	if err := p.checkManaged(op); err != nil || p.Size == 0 || !s.IsGPU() {
		return err
	}
	return s.Do(op, f, p.Resource())
}
