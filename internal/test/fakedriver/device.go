package fakedriver

import (
	"cmp"
	"fmt"
	"strings"
	"unsafe"

	"github.com/gouda-gpu/gouda/driver"
)

// attributes are those of a small GPU. The rest are 0.
var attributes = map[driver.DeviceAttribute]int32{
	driver.CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT:                    2,
	driver.CU_DEVICE_ATTRIBUTE_WARP_SIZE:                               32,
	driver.CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK:                   1024,
	driver.CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR:          2048,
	driver.CU_DEVICE_ATTRIBUTE_MAX_BLOCKS_PER_MULTIPROCESSOR:           32,
	driver.CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X:                         1024,
	driver.CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Y:                         1024,
	driver.CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z:                         64,
	driver.CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X:                          1<<31 - 1,
	driver.CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Y:                          65535,
	driver.CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Z:                          65535,
	driver.CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK:             48 << 10,
	driver.CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN:       163 << 10,
	driver.CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR:    164 << 10,
	driver.CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_BLOCK:                 64 << 10,
	driver.CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_MULTIPROCESSOR:        64 << 10,
	driver.CU_DEVICE_ATTRIBUTE_TOTAL_CONSTANT_MEMORY:                   64 << 10,
	driver.CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE:                           4 << 20,
	driver.CU_DEVICE_ATTRIBUTE_MAX_PITCH:                               1<<31 - 1,
	driver.CU_DEVICE_ATTRIBUTE_TEXTURE_ALIGNMENT:                       512,
	driver.CU_DEVICE_ATTRIBUTE_TEXTURE_PITCH_ALIGNMENT:                 32,
	driver.CU_DEVICE_ATTRIBUTE_CLOCK_RATE:                              1_000_000,
	driver.CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE:                       1_000_000,
	driver.CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH:                 128,
	driver.CU_DEVICE_ATTRIBUTE_ASYNC_ENGINE_COUNT:                      2,
	driver.CU_DEVICE_ATTRIBUTE_CONCURRENT_KERNELS:                      1,
	driver.CU_DEVICE_ATTRIBUTE_UNIFIED_ADDRESSING:                      1,
	driver.CU_DEVICE_ATTRIBUTE_CAN_MAP_HOST_MEMORY:                     1,
	driver.CU_DEVICE_ATTRIBUTE_HOST_REGISTER_SUPPORTED:                 1,
	driver.CU_DEVICE_ATTRIBUTE_CAN_USE_HOST_POINTER_FOR_REGISTERED_MEM: 1,
	driver.CU_DEVICE_ATTRIBUTE_MANAGED_MEMORY:                          1,
	driver.CU_DEVICE_ATTRIBUTE_CONCURRENT_MANAGED_ACCESS:               1,
	driver.CU_DEVICE_ATTRIBUTE_MEMORY_POOLS_SUPPORTED:                  1,
	driver.CU_DEVICE_ATTRIBUTE_STREAM_PRIORITIES_SUPPORTED:             1,
}

func (d *Driver) attribute(a driver.DeviceAttribute) int32 {
	if value, ok := d.config.Attributes[a]; ok {
		return value
	}
	switch capability := int32(cmp.Or(d.config.Capability, 80)); a {
	case driver.CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR:
		return capability / 10
	case driver.CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR:
		return capability % 10
	}
	return attributes[a]
}

// gpu returns a device's primary context.
func (d *Driver) gpu(dev driver.Device) *context {
	require(dev >= 0 && int(dev) < len(d.contexts), driver.CUDA_ERROR_INVALID_DEVICE)
	return d.contexts[dev]
}

func (c *context) busID() string { return fmt.Sprintf("0000:%02X:00.0", c.device+1) }

// putText fills a C buffer with as much of s as fits.
func putText(buffer *byte, size int, s string) {
	if size > 0 {
		text := unsafe.Slice(buffer, size)
		text[copy(text[:size-1], s)] = 0
	}
}

func cText(s string) *byte { return &append([]byte(s), 0)[0] }

func (d *Driver) arePeers(a, b driver.Device) int32 {
	if d.gpu(a) == d.gpu(b) || d.config.NoPeers {
		return 0
	}
	return 1
}

func init() {
	handle1(driver.Init, func(d *Driver, flags uint32) {
		valid(flags == 0)
		require(len(d.contexts) > 0, driver.CUDA_ERROR_NO_DEVICE)
		d.initialized = true
	})
	handle1(driver.DriverGetVersion, func(d *Driver, version *int32) { *version = int32(d.config.Version) })
	handle2(driver.GetErrorName, func(_ *Driver, r driver.Result, name **byte) { *name = cText(r.Name()) })
	handle2(driver.GetErrorString, func(_ *Driver, r driver.Result, text **byte) {
		words := strings.ReplaceAll(strings.TrimPrefix(r.Name(), "CUDA_ERROR_"), "_", " ")
		*text = cText(strings.ToLower(words))
	})
	handle0(driver.ProfilerStart, func(d *Driver) { d.current() })
	handle0(driver.ProfilerStop, func(d *Driver) { d.current() })

	handle1(driver.DeviceGetCount, func(d *Driver, count *int32) { *count = int32(len(d.contexts)) })
	handle2(driver.DeviceGet, func(d *Driver, dev *driver.Device, ordinal int32) { *dev = d.gpu(driver.Device(ordinal)).device })
	handle3(driver.DeviceGetName, func(d *Driver, name *byte, size int32, dev driver.Device) {
		d.gpu(dev)
		putText(name, int(size), "Scripted GPU")
	})
	handle2(driver.DeviceGetUuid, func(d *Driver, id *driver.UUID, dev driver.Device) {
		*id = driver.UUID{Bytes: [16]byte{0: 0xfa, 15: byte(d.gpu(dev).device)}}
	})
	handle2(driver.DeviceTotalMem, func(d *Driver, bytes *uint64, dev driver.Device) {
		d.gpu(dev)
		*bytes = uint64(d.config.Memory)
	})
	handle3(driver.DeviceGetAttribute, func(d *Driver, value *int32, a driver.DeviceAttribute, dev driver.Device) {
		d.gpu(dev)
		valid(a > 0 && a < driver.CU_DEVICE_ATTRIBUTE_MAX)
		if *value = d.attribute(a); a == driver.CU_DEVICE_ATTRIBUTE_PCI_BUS_ID {
			*value = int32(dev) + 1
		}
	})
	handle3(driver.DeviceGetPCIBusId, func(d *Driver, id *byte, size int32, dev driver.Device) {
		putText(id, int(size), d.gpu(dev).busID())
	})
	handle2(driver.DeviceGetByPCIBusId, func(d *Driver, dev *driver.Device, id string) {
		for _, c := range d.contexts {
			if len(id) >= len("00:00.0") && strings.HasSuffix("0000"+c.busID(), strings.ToUpper(id)) {
				*dev = c.device
				return
			}
		}
		panic(driver.CUDA_ERROR_INVALID_DEVICE)
	})
	handle3(driver.DeviceCanAccessPeer, func(d *Driver, can *int32, a, b driver.Device) { *can = d.arePeers(a, b) })
	handle4(driver.DeviceGetP2PAttribute, func(d *Driver, value *int32, attribute driver.DeviceP2PAttribute, a, b driver.Device) {
		require(a != b, driver.CUDA_ERROR_INVALID_DEVICE)
		if *value = d.arePeers(a, b); attribute == driver.CU_DEVICE_P2P_ATTRIBUTE_PERFORMANCE_RANK {
			*value = 0
		}
	})
}
