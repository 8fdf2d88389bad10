package device

import "github.com/gouda-gpu/gouda/internal/device/hostmem"

// Pin makes a buffer of a Go slice's own memory.
func Pin[T any](op string, d *Device, elements []T) (Buffer[T], error) {
	if err := CheckElement[T](op); err != nil {
		return Buffer[T]{}, err
	}
	var a *Allocation
	err := d.Do(op, func() (err error) {
		bytes := Bytes(elements)
		spec := AllocationSpec{Kind: KindRegistered, Size: len(bytes), Borrowed: true}
		if len(bytes) > 0 {
			if err := d.register(op, &spec, bytes); err != nil {
				return err
			}
		}
		if a, err = d.Adopt(spec); err != nil && spec.Release != nil {
			_ = spec.Release() // err says more
		}
		return err
	})
	if err != nil {
		return Buffer[T]{}, err
	}
	return BufferOf[T](a, 0, len(elements)), nil
}

func (d *Device) register(op string, spec *AllocationSpec, bytes []byte) error {
	if !hostmem.Pin(bytes) {
		return Errorf(ErrInvalid, op, "part of the slice is pinned already")
	}
	memory, err := d.backend.Register(bytes)
	if err != nil {
		hostmem.Unpin(bytes)
		return err
	}
	spec.Addr, spec.Host = memory.Addr, memory.Host
	spec.Release = func() error {
		defer hostmem.Unpin(bytes)
		return memory.Release()
	}
	return nil
}
