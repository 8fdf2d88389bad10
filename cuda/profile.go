package cuda

import "github.com/gouda-gpu/gouda/internal/device/gpu"

// StartProfiling tells an attached profiler to start collecting, for one that was told to wait:
// "ncu --profile-from-start off" or "nsys profile -c cudaProfilerApi". With no profiler, and on the
// CPU device, it does nothing.
func (d *Device) StartProfiling() error {
	return d.real().SetProfiling("cuda.Device.StartProfiling", true)
}

// StopProfiling undoes [Device.StartProfiling].
func (d *Device) StopProfiling() error {
	return d.real().SetProfiling("cuda.Device.StopProfiling", false)
}

// ProfileRange starts a named NVTX range, which a profiler shows until end is called, on any
// goroutine. With no profiler it does nothing, and needs no library.
//
//	defer cuda.ProfileRange("solve")()
func ProfileRange(name string) (end func()) { return gpu.StartRange(name) }
