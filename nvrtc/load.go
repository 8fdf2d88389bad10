package nvrtc

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/gouda-gpu/gouda/cuda"
	"github.com/gouda-gpu/gouda/internal/bindings/nvrtc"
	"github.com/gouda-gpu/gouda/internal/device"
	"github.com/gouda-gpu/gouda/internal/device/gpu"
)

// A Module is a program on a GPU.
type Module struct {
	*cuda.Module
	Program *Program
}

// Load compiles source for a GPU and loads it there. On the CPU device it
// returns [errors.ErrUnsupported].
func Load(dev *cuda.Device, source string, options Options) (*Module, error) {
	const op = "nvrtc.Load"
	switch {
	case dev == nil:
		return nil, device.Errorf(cuda.ErrInvalid, op, "the device is nil")
	case !dev.IsGPU():
		return nil, device.Errorf(errors.ErrUnsupported, op, "CUDA C++ needs a GPU")
	}
	arch, err := architectureOf(dev.Info())
	if err != nil {
		return nil, err
	}
	program, err := Compile(source, arch, options)
	if err != nil {
		return nil, err
	}
	module, err := gpu.LoadModule((*device.Device)(dev), program.Image, program.ptx)
	if err != nil {
		return nil, err
	}
	return &Module{(*cuda.Module)(module), program}, nil
}

// Close is [cuda.Module.Close].
func (m *Module) Close() error {
	if m == nil {
		return nil
	}
	return m.Module.Close()
}

// Function finds a kernel that is extern "C", or among [Options].Names.
func (m *Module) Function(name string) (*cuda.Function, error) {
	symbol, listed := m.Program.Symbols[name]
	f, err := m.Module.Function(cmp.Or(symbol, name))
	if !listed && errors.Is(err, cuda.ErrInvalid) {
		err = fmt.Errorf(`%w; a kernel must be extern "C", or in Options.Names`, err)
	}
	return f, err
}

func architectureOf(info cuda.Info) (string, error) {
	compiler, err := Version()
	var n int32
	if err := cmp.Or(err, nvrtc.GetNumSupportedArchs(&n)); err != nil {
		return "", err
	}
	known := make([]int32, n+1)
	if err := nvrtc.GetSupportedArchs(&known[0]); err != nil {
		return "", err
	}
	return chooseArchitecture(int32(10*info.Major+info.Minor), known[:n], compiler)
}

// chooseArchitecture prefers a cubin: the driver need not compile it again, and
// takes it from a newer NVRTC, whose PTX it would refuse. PTX serves a GPU that
// is newer than NVRTC.
func chooseArchitecture(own int32, known []int32, compiler cuda.Version) (string, error) {
	if slices.Contains(known, own) {
		return fmt.Sprint("sm_", own), nil
	}
	older := slices.DeleteFunc(slices.Clone(known), func(arch int32) bool { return arch > own })
	if len(older) == 0 {
		return "", device.Errorf(errors.ErrUnsupported, "nvrtc.Load",
			"NVRTC %v no longer compiles for compute capability %d.%d; set GOUDA_NVRTC to that of CUDA 12", compiler, own/10, own%10)
	}
	return fmt.Sprint("compute_", slices.Max(older)), nil
}
