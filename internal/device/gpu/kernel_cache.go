package gpu

import (
	"cmp"
	"fmt"
	"sync"
	"sync/atomic"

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
	variants     []*code
	fewRegisters *code // the last variant, with few enough registers for the largest block
}

func (c *primaryContext) loadKernel(k *abi.Kernel) (*loadedKernel, error) {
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

func (c *primaryContext) compileVariants(k *abi.Kernel, variants []abi.Variant, maxRegisters int) ([]*code, error) {
	var functions []*code
	err := c.Bind(func() error {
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
func (loaded *loadedKernel) generalVariant(c *primaryContext, threads int) (*code, error) {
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
