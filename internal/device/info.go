package device

import "github.com/gouda-gpu/gouda/kernel"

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

// PoolStats describes the memory behind Make. cuda.PoolStats documents the fields.
type PoolStats struct {
	Used, Reserved         int
	PeakUsed, PeakReserved int
}
