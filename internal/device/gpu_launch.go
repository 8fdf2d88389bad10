package device

import (
	"cmp"
	"fmt"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/gouda-gpu/gouda/driver"
	"github.com/gouda-gpu/gouda/internal/abi"
)

// kernelCache holds the Go kernels that have been compiled for a GPU.
type kernelCache struct {
	loaded sync.Map // from *abi.Kernel to *loadedKernel

	mu      sync.Mutex
	tagged  []*abi.Kernel // a kernel's tag is its index plus 1
	modules []driver.Module
}

type loadedKernel struct {
	manifest *abi.Kernel
	tag      uint64

	mu           sync.Mutex
	ready        atomic.Bool
	planner      abi.Planner
	variants     []*gpuFunction
	fewRegisters *gpuFunction // the last variant, with few enough registers for the largest block
}

// launch is called with the stream locked.
func (q *gpuQueue) launch(k *abi.Kernel, g *abi.Grid, args []byte) error {
	if err := q.rearm(); err != nil {
		return err
	}
	loaded := q.lastKernel
	if loaded == nil || loaded.manifest != k {
		var err error
		if loaded, err = q.gpu.loadKernel(k); err != nil {
			return err
		}
		q.lastKernel = loaded
	}
	block := Bytes(q.args[:])[:k.ArgBytes]
	copy(block, args)
	*(*abi.Header)(unsafe.Pointer(q.args)) = abi.Header{Status: q.status.address, Tag: loaded.tag}

	variant, run := loaded.planner.Plan(block, *g, q.gpu.info.Multiprocessors)
	f := loaded.variants[variant]
	if blockSize(&run) > f.maxThreads {
		run = k.Clamp(*g)
		var err error
		if f, err = loaded.generalVariant(q.gpu.gpuContext, blockSize(&run)); err != nil {
			return err
		}
	}
	if q.graph != nil && k != fillKernel {
		q.graph.lastFunction.Store(f)
		if k.Polls {
			q.graph.polls.Store(true)
		}
	}
	if k.Prints {
		return q.launchPrinting(k.Name, f, &run)
	}
	return q.start(k.Name, f, &run, &q.argList[0])
}

func (q *gpuQueue) launchPrinting(op string, f *gpuFunction, g *abi.Grid) error {
	if err := q.status.preparePrinting(q.gpu.gpuContext); err != nil {
		return err
	}
	if err := q.start(op, f, g, &q.argList[0]); err != nil {
		return err
	}
	if q.graph != nil {
		q.graph.prints.Store(true)
		return nil
	}
	return q.flushLines()
}

// start launches a Go or foreign function on a grid that the device's limits allow.
func (q *gpuQueue) start(op string, f *gpuFunction, g *abi.Grid, args *unsafe.Pointer) error {
	if g.SharedBytes > 0 {
		if err := f.allowShared(op, q.gpu.gpuContext, g.SharedBytes); err != nil {
			return err
		}
	}
	config := driver.LaunchConfig{
		GridDimX: uint32(g.Blocks[0]), GridDimY: uint32(g.Blocks[1]), GridDimZ: uint32(g.Blocks[2]),
		BlockDimX: uint32(g.Threads[0]), BlockDimY: uint32(g.Threads[1]), BlockDimZ: uint32(g.Threads[2]),
		SharedMemBytes: uint32(g.SharedBytes), HStream: q.handle,
	}
	// This entry point is slightly quicker than LaunchKernel.
	return q.quick(func() error { return driver.LaunchKernelEx(&config, f.handle, args, nil) })
}

func (c *gpuContext) loadKernel(k *abi.Kernel) (*loadedKernel, error) {
	found, ok := c.kernels.loaded.Load(k)
	if !ok {
		found, _ = c.kernels.loaded.LoadOrStore(k, &loadedKernel{manifest: k})
	}
	loaded := found.(*loadedKernel)
	if loaded.ready.Load() {
		return loaded, nil
	}
	loaded.mu.Lock()
	defer loaded.mu.Unlock()
	if loaded.ready.Load() {
		return loaded, nil
	}
	variants, err := c.compileVariants(k, k.Variants, 0)
	if err != nil {
		return nil, err
	}
	c.kernels.mu.Lock()
	defer c.kernels.mu.Unlock()
	c.kernels.tagged = append(c.kernels.tagged, k)
	loaded.planner, loaded.variants, loaded.tag = k.Planner(), variants, uint64(len(c.kernels.tagged))
	loaded.ready.Store(true)
	return loaded, nil
}

func (c *gpuContext) compileVariants(k *abi.Kernel, variants []abi.Variant, maxRegisters int) ([]*gpuFunction, error) {
	var functions []*gpuFunction
	err := c.bind(func() error {
		module, err := compile(fmt.Sprintf("loading kernel %s", k.Name), []byte(k.PTX), maxRegisters)
		if err != nil {
			return err
		}
		for _, v := range variants {
			f, err := findFunction(module, v.Entry)
			if err != nil {
				_ = driver.ModuleUnload(module) // err says more
				return err
			}
			f.name = k.Name
			functions = append(functions, f)
		}
		c.kernels.mu.Lock()
		defer c.kernels.mu.Unlock()
		c.kernels.modules = append(c.kernels.modules, module)
		return nil
	})
	return functions, err
}

// generalVariant returns the variant with no guards, fit for blocks of so many threads. A kernel
// that needs too many registers for that is compiled again with fewer, since the CPU device would
// run the same launch.
func (loaded *loadedKernel) generalVariant(c *gpuContext, threads int) (*gpuFunction, error) {
	last := len(loaded.variants) - 1
	if f := loaded.variants[last]; threads <= f.maxThreads {
		return f, nil
	}
	loaded.mu.Lock()
	defer loaded.mu.Unlock()
	if loaded.fewRegisters == nil {
		const registersPerBlock = 64 << 10
		k := loaded.manifest
		functions, err := c.compileVariants(k, k.Variants[last:], registersPerBlock/c.info.MaxThreadsPerBlock)
		if err != nil {
			return nil, err
		}
		loaded.fewRegisters = functions[0]
	}
	return loaded.fewRegisters, loaded.fewRegisters.checkBlock(loaded.manifest.Name, threads)
}

func (cache *kernelCache) byTag(tag uint64) *abi.Kernel {
	cache.mu.Lock()
	defer cache.mu.Unlock()
	if tag == 0 || tag > uint64(len(cache.tagged)) {
		return nil
	}
	return cache.tagged[tag-1]
}

func (cache *kernelCache) close() error {
	var err error
	for _, module := range cache.modules {
		err = cmp.Or(err, driver.ModuleUnload(module))
	}
	return err
}
