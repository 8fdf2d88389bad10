//go:build !linux && !darwin && !windows

package hostmem

func systemLimit() limit { return limit{bytes: fallbackMemory} }
