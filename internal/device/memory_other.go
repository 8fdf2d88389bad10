//go:build !linux && !darwin && !windows

package device

func machineMemory() int { return fallbackMemory }
