package nvrtc

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/gouda-gpu/gouda/cuda"
	"github.com/gouda-gpu/gouda/internal/bindings/nvrtc"
	"github.com/gouda-gpu/gouda/internal/device"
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
	module, err := dev.LoadModule(program.Image)
	if err != nil {
		return nil, err
	}
	return &Module{module, program}, nil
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

func architectureOf(gpu cuda.Info) (string, error) {
	compiler, compilerErr := Version()
	driver, driverErr := cuda.DriverVersion()
	var n int32
	if err := cmp.Or(compilerErr, driverErr, nvrtc.GetNumSupportedArchs(&n)); err != nil {
		return "", err
	}
	known := make([]int32, n+1)
	if err := nvrtc.GetSupportedArchs(&known[0]); err != nil {
		return "", err
	}
	return chooseArchitecture(int32(10*gpu.Major+gpu.Minor), known[:n], compiler, driver)
}

// chooseArchitecture prefers a cubin: the driver need not compile it again, and
// takes it from a newer NVRTC, whose PTX it would refuse. PTX serves a GPU that
// is newer than NVRTC, and a driver too old to tell a cubin's parameters.
func chooseArchitecture(gpu int32, known []int32, compiler, driver cuda.Version) (string, error) {
	const tellsParameters = 12040
	if slices.Contains(known, gpu) && (driver >= tellsParameters || compiler > driver) {
		return fmt.Sprint("sm_", gpu), nil
	}
	older := slices.DeleteFunc(slices.Clone(known), func(arch int32) bool { return arch > gpu })
	if len(older) == 0 {
		return "", device.Errorf(errors.ErrUnsupported, "nvrtc.Load",
			"NVRTC %v no longer compiles for compute capability %d.%d; set GOUDA_NVRTC to that of CUDA 12", compiler, gpu/10, gpu%10)
	}
	return fmt.Sprint("compute_", slices.Max(older)), nil
}
