package cuda

import (
	"fmt"
	"slices"

	"github.com/gouda-gpu/gouda/driver"
	"github.com/gouda-gpu/gouda/internal/device"
	"github.com/gouda-gpu/gouda/internal/device/cpu"
	"github.com/gouda-gpu/gouda/internal/device/gpu"
)

// Info describes a device. [Device.Attribute] gives a GPU's other figures.
type Info struct {
	ID, Model       string // ID is a name for Open: "cpu", "gpu:0"
	IsGPU           bool
	Ordinal         int    // the driver's number for the GPU; -1 for the CPU
	PCIAddress      string // empty for the CPU
	UUID            string // as nvidia-smi prints it; empty for the CPU
	Major, Minor    int    // the compute capability; 0 for the CPU
	Memory          int    // in bytes
	Multiprocessors int    // or cores

	MaxThreadsPerBlock          int
	MaxThreadsPerMultiprocessor int
	MaxThreads, MaxBlocks       Dim3 // for each axis of a Grid
	MaxSharedBytes              int  // for a block, its Shared variables included
}

// String returns the ID and the model, as in "gpu:0 (NVIDIA H100)".
func (i Info) String() string { return fmt.Sprintf("%s (%s)", i.ID, i.Model) }

// Devices describes each GPU, and last the CPU, without opening any.
func Devices() ([]Info, error) {
	list, err := gpu.List()
	if err != nil {
		return nil, err
	}
	var infos []Info
	for _, info := range list {
		infos = append(infos, Info(info))
	}
	return append(infos, Info(cpu.Info())), nil
}

// OpenFunc opens the first of [Devices] that suits. If none does, the error is [ErrNoGPU].
func OpenFunc(suits func(Info) bool) (*Device, error) {
	if suits == nil {
		return nil, device.NilFunction("cuda.OpenFunc")
	}
	infos, err := Devices()
	if err != nil {
		return nil, err
	}
	i := slices.IndexFunc(infos, suits)
	if i < 0 {
		return nil, device.Errorf(ErrNoGPU, "cuda.OpenFunc", "no device suits, of %v", infos)
	}
	return Open(infos[i].ID)
}

// A Version is a CUDA version, as 1000*major + 10*minor.
type Version int

// BindingsVersion is the CUDA version that package driver describes. Older drivers work too.
const BindingsVersion Version = driver.CUDA_VERSION

// String returns the version as in "12.4".
func (v Version) String() string { return fmt.Sprintf("%d.%d", v/1000, v%1000/10) }

// DriverVersion returns the newest CUDA version that the installed driver supports.
// With no driver the error is [ErrNoGPU].
func DriverVersion() (Version, error) {
	version, err := gpu.DriverVersion()
	return Version(version), err
}

// Attribute returns one of the driver's figures for a GPU, such as its compute mode or the size
// of its cache.
func (d *Device) Attribute(which driver.DeviceAttribute) (int, error) {
	return gpu.Attribute(d.real(), which)
}
