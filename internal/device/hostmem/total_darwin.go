package hostmem

import "golang.org/x/sys/unix"

func machineMemory() int {
	memory, err := unix.SysctlUint64("hw.memsize")
	if err != nil {
		return fallbackMemory
	}
	return int(memory)
}
