package gpu

import (
	"github.com/gouda-gpu/gouda/driver"
	"github.com/gouda-gpu/gouda/internal/device"
)

func (g *backend) ordinalOf(p device.Place) driver.Device {
	if p == device.OnHost {
		return driver.CU_DEVICE_CPU
	}
	return g.id
}

func (g *backend) Advise(p device.Span, a device.Advice) error {
	preferred := device.OnDevice
	if a.PreferHost {
		preferred = device.OnHost
	}
	for _, hint := range []struct {
		on         bool
		set, unset driver.MemAdvice
		place      device.Place
	}{
		{a.ReadMostly, driver.CU_MEM_ADVISE_SET_READ_MOSTLY, driver.CU_MEM_ADVISE_UNSET_READ_MOSTLY, device.OnDevice},
		{a.PreferDevice || a.PreferHost, driver.CU_MEM_ADVISE_SET_PREFERRED_LOCATION, driver.CU_MEM_ADVISE_UNSET_PREFERRED_LOCATION, preferred},
		{a.AccessedByDevice, driver.CU_MEM_ADVISE_SET_ACCESSED_BY, driver.CU_MEM_ADVISE_UNSET_ACCESSED_BY, device.OnDevice},
		{a.AccessedByHost, driver.CU_MEM_ADVISE_SET_ACCESSED_BY, driver.CU_MEM_ADVISE_UNSET_ACCESSED_BY, device.OnHost},
	} {
		if !hint.on {
			hint.set = hint.unset
		}
		err := driver.MemAdvise(driver.DevicePtr(p.Addr()), uint64(p.Size), hint.set, g.ordinalOf(hint.place))
		if err != nil {
			return g.asHint(err)
		}
	}
	return nil
}

// asHint drops the error of a GPU that cannot move pages on demand, as on
// Windows. It takes no hints, and a hint changes no result.
func (g *backend) asHint(err error) error {
	if err != nil && g.lacksPaging() {
		return nil
	}
	return err
}

func (g *backend) lacksPaging() bool {
	var paging int32
	return driver.DeviceGetAttribute(&paging, driver.CU_DEVICE_ATTRIBUTE_CONCURRENT_MANAGED_ACCESS, g.id) == nil && paging == 0
}

func (q *queue) Prefetch(p device.Span, to device.Place) error {
	return q.gpu.Bind(func() error {
		return q.gpu.asHint(driver.MemPrefetchAsync(pointer(p), uint64(p.Size), q.gpu.ordinalOf(to), q.handle))
	})
}

func (q *queue) Attach(p device.Span, alone bool) error {
	if !q.gpu.lacksPaging() {
		return nil // the host can touch the memory at any time, and small buffers share an allocation
	}
	flags := driver.CU_MEM_ATTACH_GLOBAL
	if alone {
		flags = driver.CU_MEM_ATTACH_SINGLE
	}
	return q.gpu.Bind(func() error {
		return driver.StreamAttachMemAsync(q.handle, pointer(p.Allocation.Whole()), 0, uint32(flags))
	})
}
