package device

import (
	"unsafe"

	"github.com/gouda-gpu/gouda/internal/abi"
	"github.com/gouda-gpu/gouda/internal/cpu"
	"github.com/gouda-gpu/gouda/kernel"
)

// checkLaunch puts the grid to run in run. If there is an error, there is nothing to run.
func (s *Stream) checkLaunch(k *abi.Kernel, run *abi.Grid, g *Grid, uses []*Resource) (empty bool, err error) {
	if s.Device() == nil {
		return true, s.usable(k.Name)
	}
	if k.ArgBytes > abi.MaxArgBytes {
		return true, Errorf(ErrInvalid, k.Name, "the arguments take %d bytes, and the limit is %d", k.ArgBytes, abi.MaxArgBytes)
	}
	if err := s.device.checkGrid(k.Name, run, g, k.Elastic, k.SharedBytes); err != nil {
		return true, err
	}
	if run.Blocks[0] == 0 {
		return true, s.Check(k.Name, uses...)
	}
	return false, nil
}

// Launch queues a Go kernel on a GPU, and does not allocate. args is the whole argument block,
// whose header is filled in on a copy. Errors start with the kernel's name.
func (s *Stream) Launch(k *abi.Kernel, g Grid, args []byte, uses ...*Resource) error {
	var run abi.Grid
	if empty, err := s.checkLaunch(k, &run, &g, uses); empty {
		return err
	}
	q, ok := s.queue.(*gpuQueue)
	if !ok {
		return needsGPU(k.Name)
	}
	// A call into the driver leaves the processor's caches and predictors cold, so that each frame
	// above it costs. That is why this spells out locked.
	if err := s.lock(k.Name, uses); err != nil {
		return err
	}
	err := q.launch(k, &run, args)
	s.unlock(uses)
	return s.device.Check(k.Name, err)
}

// LaunchOnCPU queues a Go kernel on the CPU device.
func (s *Stream) LaunchOnCPU(k *abi.Kernel, g Grid, run func(kernel.Thread), uses ...*Resource) error {
	var grid abi.Grid
	if empty, err := s.checkLaunch(k, &grid, &g, uses); empty {
		return err
	}
	dim := func(d [3]int) cpu.Dim3 { return cpu.Dim3{X: d[0], Y: d[1], Z: d[2]} }
	launch := cpu.Launch{
		Blocks: dim(k.Clamp(grid).Blocks), Threads: dim(grid.Threads), SharedBytes: g.SharedBytes,
		Elastic: k.Elastic, Cooperative: k.Cooperative, Polls: k.Polls, Package: k.Package,
	}
	// kernel.Thread is defined on cpu.Thread. A wrapper would cost a call for each thread.
	thread := *(*func(cpu.Thread))(unsafe.Pointer(&run))
	return s.Queue(k.Name, func() error {
		f := cpu.Run(launch, thread)
		if f == nil {
			return nil
		}
		return &Fault{Kernel: k.Name, File: f.File, Line: f.Line, Message: f.Message, Block: kernel.Dim3(f.Block), Thread: kernel.Dim3(f.Thread)}
	}, uses...)
}
