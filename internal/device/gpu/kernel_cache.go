package gpu

import (
	"cmp"
	"sync"
	"sync/atomic"

	"github.com/gouda-gpu/gouda/driver"
	"github.com/gouda-gpu/gouda/internal/abi"
	"github.com/gouda-gpu/gouda/internal/device"
)

// kernelCache holds the Go kernels that have been compiled for a GPU.
type kernelCache struct {
	loaded sync.Map // from *abi.Kernel to *loadedKernel

	mu        sync.Mutex
	tagged    []*abi.Kernel // a kernel's number is its index plus 1
	libraries []driver.Library
}

// A loadedKernel has a kernel's variants, each compiled by the driver when a launch first takes it.
type loadedKernel struct {
	manifest   *abi.Kernel
	tag        uint64
	planner    *abi.Planner
	explaining bool
	variants   []atomic.Pointer[code]

	loading sync.Mutex
	builds  sync.Map // from build to *code
}

// A build is a variant with a limit on each thread's registers, or 0 for none.
type build struct{ variant, registers int }

func (c *primaryContext) target() abi.Target { return abi.TargetOf(c.info.Major, c.info.Minor) }

func (c *primaryContext) loadKernel(k *abi.Kernel) *loadedKernel {
	cache := &c.kernels
	if found, ok := cache.loaded.Load(k); ok {
		return found.(*loadedKernel)
	}
	cache.mu.Lock()
	defer cache.mu.Unlock()
	found, known := cache.loaded.LoadOrStore(k, &loadedKernel{
		manifest: k, tag: uint64(len(cache.tagged) + 1), planner: k.Planner(c.target()).LimitShared(c.info.MaxSharedBytes), explaining: abi.Explaining(),
		variants: make([]atomic.Pointer[code], len(k.Variants)),
	})
	if !known {
		cache.tagged = append(cache.tagged, k)
	}
	return found.(*loadedKernel)
}

// find returns a variant's code for blocks of so many threads, or a *device.NotLoaded. If the code needs
// too many registers for that, it is compiled again with fewer, since the CPU device would run the launch.
func (loaded *loadedKernel) find(c *primaryContext, variant, threads int) (*code, error) {
	b := build{variant, 0}
	if f := loaded.variants[variant].Load(); f != nil && threads <= f.maxThreads {
		return f, nil
	} else if f != nil {
		b.registers = abi.MostRegisters(threads)
		if found, ok := loaded.builds.Load(b); ok {
			return found.(*code), found.(*code).checkBlock(loaded.manifest.Name, threads)
		}
	}
	missing := b // so that only this way allocates
	return nil, &device.NotLoaded{Load: func() error { return loaded.load(c, missing) }}
}

func (loaded *loadedKernel) load(c *primaryContext, b build) error {
	if _, ok := loaded.builds.Load(b); ok {
		return nil
	}
	loaded.loading.Lock()
	defer loaded.loading.Unlock()
	if _, ok := loaded.builds.Load(b); ok {
		return nil
	}
	op := "loading kernel " + loaded.manifest.Name
	if err := device.CheckTarget(op, &loaded.manifest.Variants[b.variant], c.target()); err != nil {
		return err
	}
	k, err := loaded.manifest.Unpack()
	if err != nil {
		return device.Errorf(device.ErrStale, op, "%v; run go generate", err)
	}
	f, err := c.loadEntry(op, k.VariantPTX(b.variant, c.target()), k.Variants[b.variant].Entry, b.registers)
	if err != nil {
		return err
	}
	f.name, f.variant, f.resident = k.Name, k.Variants[b.variant].Name, k.SyncsGrid
	if b.registers == 0 {
		loaded.planner.NoteRegisters(b.variant, f.registers)
		loaded.variants[b.variant].Store(f)
	}
	loaded.builds.Store(b, f)
	return nil
}

// loadOwn loads one of this package's kernels.
func (c *primaryContext) loadOwn(k *abi.Kernel) error { return c.loadKernel(k).load(c, build{}) }

func (cache *kernelCache) byTag(tag uint64) *abi.Kernel {
	cache.mu.Lock()
	defer cache.mu.Unlock()
	tag &= 1<<kernelBits - 1
	if tag == 0 || tag > uint64(len(cache.tagged)) {
		return nil
	}
	return cache.tagged[tag-1]
}

func (cache *kernelCache) close() error {
	var err error
	for _, library := range cache.libraries {
		err = cmp.Or(err, driver.LibraryUnload(library))
	}
	return err
}
