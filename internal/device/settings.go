package device

import "github.com/gouda-gpu/gouda/driver"

// PoolStats describes the memory behind Make. cuda.PoolStats documents the fields.
type PoolStats struct {
	Used, Reserved         int
	PeakUsed, PeakReserved int
}

// PoolStats describes the memory behind Make.
func (d *Device) PoolStats() (stats PoolStats, err error) {
	err = d.Do("cuda.Device.PoolStats", func() error {
		stats, err = d.backend.pool(d)
		return err
	})
	return stats, err
}

// Attribute returns one of the driver's figures for a GPU.
func (d *Device) Attribute(which driver.DeviceAttribute) (int, error) {
	var value int32
	err := d.DoOnGPU("cuda.Device.Attribute", func() error { return driver.DeviceGetAttribute(&value, which, d.gpu().device) })
	return int(value), err
}

// Limit returns one of a GPU's adjustable limits.
func (d *Device) Limit(which driver.Limit) (int, error) {
	var value uint64
	err := d.DoOnGPU("cuda.Device.Limit", func() error { return driver.CtxGetLimit(&value, which) })
	return int(value), err
}

// SetLimit changes one of a GPU's adjustable limits.
func (d *Device) SetLimit(which driver.Limit, value int) error {
	const op = "cuda.Device.SetLimit"
	return d.DoOnGPU(op, func() error {
		if value < 0 {
			return Errorf(ErrInvalid, op, "limit %d is negative", value)
		}
		return driver.CtxSetLimit(which, uint64(value))
	})
}

// CachePreference returns how a GPU divides on-chip memory between cache and shared memory.
func (d *Device) CachePreference() (preference driver.FuncCache, err error) {
	err = d.DoOnGPU("cuda.Device.CachePreference", func() error { return driver.CtxGetCacheConfig(&preference) })
	return preference, err
}

// SetCachePreference changes that division, for kernels with no preference of their own.
func (d *Device) SetCachePreference(preference driver.FuncCache) error {
	const op = "cuda.Device.SetCachePreference"
	return d.DoOnGPU(op, func() error {
		if err := checkCachePreference(op, preference); err != nil {
			return err
		}
		return driver.CtxSetCacheConfig(preference)
	})
}

func checkCachePreference(op string, preference driver.FuncCache) error {
	if preference < driver.CU_FUNC_CACHE_PREFER_NONE || preference > driver.CU_FUNC_CACHE_PREFER_EQUAL {
		return Errorf(ErrInvalid, op, "unknown cache preference %d", preference)
	}
	return nil
}
