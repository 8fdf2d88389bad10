package main

import (
	"fmt"
	"os"
	"regexp"
	"runtime"

	"github.com/gouda-gpu/gouda/cuda"
)

func describeHost() string {
	model := runtime.GOARCH
	info, _ := os.ReadFile("/proc/cpuinfo") // only Linux has it
	if m := regexp.MustCompile(`(?m)^model name\s*: (.+)$`).FindSubmatch(info); m != nil {
		model = string(m[1])
	}
	return fmt.Sprintf("%d cores of %s; %s", runtime.GOMAXPROCS(0), model, runtime.Version())
}

// describeGPU also returns the architecture for which nvcc must compile.
func describeGPU(gpu *cuda.Device) (description, arch string, err error) {
	version, err := cuda.DriverVersion()
	info := gpu.Info()
	return fmt.Sprintf("%s, CUDA %v", info.Model, version), fmt.Sprintf("sm_%d%d", info.Major, info.Minor), err
}
