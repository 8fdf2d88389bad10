package kernelrun

import (
	"errors"
	"fmt"
	"runtime"
	"unsafe"

	"github.com/gouda-gpu/gouda/driver"
	"github.com/gouda-gpu/gouda/internal/abi"
)

// ErrNoGPU is the error of OpenGPU on a machine that has none.
var ErrNoGPU = errors.New("there is no GPU")

// GPU is the machine's first GPU. It is safe for concurrent use, and stays open for good.
type GPU struct {
	context driver.Context
}

// OpenGPU opens the first GPU.
func OpenGPU() (*GPU, error) {
	err := driver.Init(0)
	if errors.Is(err, driver.ErrNotFound) || errors.Is(err, driver.CUDA_ERROR_NO_DEVICE) {
		return nil, ErrNoGPU
	}
	if err != nil {
		return nil, err
	}
	g := &GPU{}
	var device driver.Device
	return g, errors.Join(
		driver.DeviceGet(&device, 0),
		driver.DevicePrimaryCtxRetain(&g.context, device),
	)
}

// do runs the steps in the GPU's context, until one fails.
func (g *GPU) do(steps ...func() error) error {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	err := driver.CtxSetCurrent(g.context)
	for i := 0; err == nil && i < len(steps); i++ {
		err = steps[i]()
	}
	return err
}

// GPUProgram is a kernel loaded on a GPU.
type GPUProgram struct {
	gpu    *GPU
	kernel *abi.Kernel
	module driver.Module
}

// Load has the driver compile a kernel's PTX.
func (g *GPU) Load(k *abi.Kernel) (*GPUProgram, error) {
	p := &GPUProgram{gpu: g, kernel: k}
	text := append([]byte(k.PTX), 0)
	if err := g.do(func() error { return driver.ModuleLoadData(&p.module, unsafe.Pointer(&text[0])) }); err != nil {
		return nil, fmt.Errorf("load %s: %w", k.Name, err)
	}
	return p, nil
}

// Close unloads the kernel.
func (p *GPUProgram) Close() error {
	return p.gpu.do(func() error { return driver.ModuleUnload(p.module) })
}

// Run implements Program.
func (p *GPUProgram) Run(in *Input) (*Outcome, error) {
	m := newImage(p.kernel, in)
	host, size := unsafe.Pointer(&m.bytes[0]), uint64(len(m.bytes))
	var pinner runtime.Pinner
	pinner.Pin(host)
	defer pinner.Unpin()

	const stream = driver.CU_STREAM_PER_THREAD
	var base driver.DevicePtr
	var args []byte
	var variant int
	err := p.gpu.do(
		func() error { return driver.MemAllocAsync(&base, size, stream) },
		func() (err error) { args, err = m.place(uint64(base)); return err },
		func() error { return driver.MemcpyHtoDAsync(base, host, size, stream) },
		func() (err error) { variant, err = p.launch(args, in, stream); return err },
		func() error { return driver.MemcpyDtoHAsync(host, base, size, stream) },
		func() error { return driver.MemFreeAsync(base, stream) },
		func() error { return driver.StreamSynchronize(stream) },
	)
	if err != nil {
		return nil, err
	}
	return m.outcome(variant)
}

func (p *GPUProgram) launch(args []byte, in *Input, stream driver.Stream) (variant int, err error) {
	variant, grid := p.kernel.Plan(args, in.grid, in.Processors)
	var f driver.Function
	if err := driver.ModuleGetFunction(&f, p.module, p.kernel.Variants[variant].Entry); err != nil {
		return 0, err
	}
	if err := driver.FuncSetAttribute(f, driver.CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, int32(grid.SharedBytes)); err != nil {
		return 0, err
	}
	b, t, params := grid.Blocks, grid.Threads, unsafe.Pointer(&args[0])
	return variant, driver.LaunchKernel(f, uint32(b[0]), uint32(b[1]), uint32(b[2]), uint32(t[0]), uint32(t[1]), uint32(t[2]),
		uint32(grid.SharedBytes), stream, &params, nil)
}
