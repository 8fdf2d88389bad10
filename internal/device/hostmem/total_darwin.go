package hostmem

import "golang.org/x/sys/unix"

func systemLimit() limit {
	memory, err := unix.SysctlUint64("hw.memsize")
	if err != nil {
		return limit{bytes: fallbackMemory}
	}
	return limit{bytes: int(memory)}
}
