package device

import (
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"

	"github.com/gouda-gpu/gouda/driver"
	"github.com/gouda-gpu/gouda/kernel"
)

// Info describes a device. cuda.Info documents the fields.
type Info struct {
	ID, Model       string
	IsGPU           bool
	Ordinal         int
	PCIAddress      string
	UUID            string
	Major, Minor    int
	Memory          int
	Multiprocessors int

	MaxThreadsPerBlock          int
	MaxThreadsPerMultiprocessor int
	MaxThreads, MaxBlocks       kernel.Dim3
	MaxSharedBytes              int
}

// Open opens the device that name stands for; see cuda.Open.
func Open(name string) (*Device, error) {
	op := "cuda.Open"
	if name == "" {
		if name = os.Getenv("GOUDA_DEVICE"); name != "" {
			op += ": $GOUDA_DEVICE"
		}
	}
	switch name {
	case "":
		d, err := openGPU(op, 0)
		if errors.Is(err, ErrNoGPU) {
			return openCPU()
		}
		return d, err
	case "cpu":
		return openCPU()
	case "gpu":
		return openGPU(op, 0)
	}
	if which, ok := strings.CutPrefix(name, "gpu:"); ok {
		if ordinal, err := strconv.ParseUint(which, 10, 31); err == nil {
			return openGPU(op, int(ordinal))
		}
		if strings.Contains(which, ":") && strings.Contains(which, ".") {
			return openByPCIAddress(op, which)
		}
	}
	return nil, Errorf(ErrInvalid, op, `unknown device %q; want "cpu", "gpu", "gpu:NUMBER" or "gpu:PCI-ADDRESS"`, name)
}

func openByPCIAddress(op, address string) (*Device, error) {
	count, err := countGPUs(op)
	if err != nil {
		return nil, err
	}
	var wanted driver.Device
	if err := driver.DeviceGetByPCIBusId(&wanted, address); err != nil {
		return nil, Errorf(ErrNoGPU, op, "no GPU at PCI address %q: %w", address, err)
	}
	for ordinal := range count {
		var handle driver.Device
		if err := driver.DeviceGet(&handle, int32(ordinal)); err != nil {
			return nil, describe(op, err)
		}
		if handle == wanted {
			return openGPU(op, ordinal)
		}
	}
	return nil, Errorf(ErrNoGPU, op, "no GPU at PCI address %q", address)
}

// countGPUs starts the driver. Only a missing driver or GPU is ErrNoGPU: a broken driver is not.
func countGPUs(op string) (int, error) {
	path, err := driver.Load()
	if errors.Is(err, driver.ErrNotInstalled) {
		return 0, Errorf(ErrNoGPU, op, "no GPU: %w", err)
	}
	if err != nil {
		return 0, fmt.Errorf("%s: %w", op, err)
	}
	var count int32
	if err = driver.Init(0); err == nil {
		err = driver.DeviceGetCount(&count)
	}
	if errors.Is(err, driver.CUDA_ERROR_NO_DEVICE) || err == nil && count == 0 {
		hint := ""
		if visible, set := os.LookupEnv("CUDA_VISIBLE_DEVICES"); set {
			hint = fmt.Sprintf(" (CUDA_VISIBLE_DEVICES is %q)", visible)
		}
		return 0, Errorf(ErrNoGPU, op, "no GPU: the driver %s sees none%s", path, hint)
	}
	return int(count), describe(op+": starting the driver "+path, err)
}

// List describes each GPU, and then the CPU.
func List() ([]Info, error) {
	const op = "cuda.Devices"
	count, err := countGPUs(op)
	if err != nil && !errors.Is(err, ErrNoGPU) {
		return nil, err
	}
	var list []Info
	for ordinal := range count {
		_, info, err := describeGPU(ordinal)
		if err != nil {
			return nil, describe(op, err)
		}
		list = append(list, info)
	}
	return append(list, describeCPU()), nil
}

// DriverVersion returns the newest CUDA version that the driver supports, as 1000*major + 10*minor.
func DriverVersion() (int, error) {
	const op = "cuda.DriverVersion"
	if _, err := driver.Load(); errors.Is(err, driver.ErrNotInstalled) {
		return 0, Errorf(ErrNoGPU, op, "%w", err)
	}
	var version int32
	err := driver.DriverGetVersion(&version)
	return int(version), describe(op, err)
}
