//go:build !linux && !darwin && !windows

package hostmem

func machineMemory() int { return fallbackMemory }
