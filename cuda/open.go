package cuda

import (
	"errors"
	"os"
	"strconv"
	"strings"

	"github.com/gouda-gpu/gouda/internal/device"
	"github.com/gouda-gpu/gouda/internal/device/cpu"
	"github.com/gouda-gpu/gouda/internal/device/gpu"
)

func open(name string) (*device.Device, error) {
	op := "cuda.Open"
	if name == "" {
		if name = os.Getenv("GOUDA_DEVICE"); name != "" {
			op += ": $GOUDA_DEVICE"
		}
	}
	switch name {
	case "":
		d, err := gpu.Open(op, 0)
		if errors.Is(err, ErrNoGPU) {
			return cpu.Open()
		}
		return d, err
	case "cpu":
		return cpu.Open()
	case "gpu":
		return gpu.Open(op, 0)
	}
	if which, ok := strings.CutPrefix(name, "gpu:"); ok {
		if ordinal, err := strconv.ParseUint(which, 10, 31); err == nil {
			return gpu.Open(op, int(ordinal))
		}
		if strings.Contains(which, ":") && strings.Contains(which, ".") {
			return gpu.OpenByPCIAddress(op, which)
		}
	}
	return nil, device.Errorf(ErrInvalid, op, `unknown device %q; want "cpu", "gpu", "gpu:NUMBER" or "gpu:PCI-ADDRESS"`, name)
}
