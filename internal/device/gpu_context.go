package device

import (
	"cmp"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/gouda-gpu/gouda/driver"
	"github.com/gouda-gpu/gouda/kernel"
)

// A gpuContext is a GPU's primary context, with what all Devices on that GPU share. Freeing pinned
// memory or unloading a module waits for the whole GPU, so these last until the last Device closes.
type gpuContext struct {
	info       Info
	device     driver.Device
	handle     driver.Context
	service    driver.Stream // for short work of our own, which waits for nothing
	priorities int           // how many there are above the default
	// readsOrdinaryMemory says that copies need no pinning, as on Grace Hopper, so the driver stages none.
	readsOrdinaryMemory bool
	underTool           bool // by a tool
	broken              atomic.Pointer[Error]

	statusBlocks statusPool
	staging      staging
	kernels      kernelCache

	users map[*gpuBackend]bool // runHostFunc by contexts
}

var contexts = struct {
	sync.Mutex
	byOrdinal map[int]*gpuContext
}{byOrdinal: map[int]*gpuContext{}}

// joinContext gives g the context of a GPU, and then its pool.
func (g *gpuBackend) joinContext(ordinal int) error {
	contexts.Lock()
	defer contexts.Unlock()
	c := contexts.byOrdinal[ordinal]
	if c == nil {
		var err error
		if c, err = retainContext(ordinal); err != nil {
			return err
		}
		contexts.byOrdinal[ordinal] = c
		severalGPUs.Store(len(contexts.byOrdinal) > 1)
	}
	g.gpuContext = c
	if err := c.bind(g.createPool); err != nil {
		_ = g.leaveContext() // err says more
		return err
	}
	c.users[g] = true
	return nil
}

// leaveContext needs contexts locked.
func (g *gpuBackend) leaveContext() error {
	c := g.gpuContext
	err := c.bind(g.destroyPool)
	delete(c.users, g)
	if len(c.users) > 0 {
		return err
	}
	delete(contexts.byOrdinal, c.info.Ordinal)
	severalGPUs.Store(len(contexts.byOrdinal) > 1)
	closed := c.bind(func() error {
		return cmp.Or(c.kernels.close(), c.staging.close(), c.statusBlocks.close(), driver.StreamDestroy(c.service))
	})
	return cmp.Or(err, closed, driver.DevicePrimaryCtxRelease(c.device))
}

func retainContext(ordinal int) (*gpuContext, error) {
	c := &gpuContext{underTool: toolAttached(), users: map[*gpuBackend]bool{}}
	var err error
	if c.device, c.info, err = describeGPU(ordinal); err != nil {
		return nil, err
	}
	if c.info.Major < 7 {
		return nil, Errorf(errors.ErrUnsupported, "cuda.Open", "%s has compute capability %d.%d, and gouda needs 7.0", c.info.Model, c.info.Major, c.info.Minor)
	}
	if err := driver.DevicePrimaryCtxRetain(&c.handle, c.device); err != nil {
		return nil, err
	}
	err = c.bind(func() error {
		var lowest, highest, sharesPageTables int32
		const attribute = driver.CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS_USES_HOST_PAGE_TABLES
		if err := driver.DeviceGetAttribute(&sharesPageTables, attribute, c.device); err != nil {
			return err
		}
		c.readsOrdinaryMemory = sharesPageTables != 0
		if err := driver.CtxGetStreamPriorityRange(&lowest, &highest); err != nil {
			return err
		}
		c.priorities = int(lowest - highest) // CUDA counts down from 0
		return createStream(&c.service, 0)
	})
	if err != nil {
		_ = driver.DevicePrimaryCtxRelease(c.device) // err says more
		return nil, err
	}
	return c, nil
}

func createStream(handle *driver.Stream, priority int) error {
	return driver.StreamCreateWithPriority(handle, uint32(driver.CU_STREAM_NON_BLOCKING), int32(-priority))
}

// describeGPU needs no context, so listing GPUs takes none of their memory.
func describeGPU(ordinal int) (driver.Device, Info, error) {
	var device driver.Device
	if err := driver.DeviceGet(&device, int32(ordinal)); err != nil {
		return 0, Info{}, err
	}
	var failure error
	attribute := func(which driver.DeviceAttribute) int {
		var value int32
		failure = cmp.Or(failure, driver.DeviceGetAttribute(&value, which, device))
		return int(value)
	}
	text := func(get func(*byte, int32, driver.Device) error) string {
		buffer := make([]byte, 256)
		failure = cmp.Or(failure, get(&buffer[0], int32(len(buffer)-1), device))
		return driver.GoString(&buffer[0])
	}
	var memory uint64
	var uuid driver.UUID
	failure = cmp.Or(driver.DeviceTotalMem(&memory, device), driver.DeviceGetUuid(&uuid, device))
	id := Bytes(uuid.Bytes[:])
	info := Info{
		ID:              fmt.Sprintf("gpu:%d", ordinal),
		Model:           text(driver.DeviceGetName),
		IsGPU:           true,
		Ordinal:         ordinal,
		PCIAddress:      text(driver.DeviceGetPCIBusId),
		UUID:            fmt.Sprintf("GPU-%x-%x-%x-%x-%x", id[:4], id[4:6], id[6:8], id[8:10], id[10:]),
		Major:           attribute(driver.CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR),
		Minor:           attribute(driver.CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR),
		Memory:          int(memory),
		Multiprocessors: attribute(driver.CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT),

		MaxThreadsPerBlock:          attribute(driver.CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK),
		MaxThreadsPerMultiprocessor: attribute(driver.CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR),
		MaxThreads: kernel.Dim3{
			X: attribute(driver.CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X),
			Y: attribute(driver.CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Y),
			Z: attribute(driver.CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z),
		},
		MaxBlocks: kernel.Dim3{
			X: attribute(driver.CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X),
			Y: attribute(driver.CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Y),
			Z: attribute(driver.CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Z),
		},
		MaxSharedBytes: attribute(driver.CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN),
	}
	return device, info, failure
}
