package gpu

import (
	"bytes"
	_ "embed"
	"encoding/binary"

	"github.com/gouda-gpu/gouda/driver"
	"github.com/gouda-gpu/gouda/internal/abi"
	"github.com/gouda-gpu/gouda/internal/device"
)

//go:embed fill.ptx
var fillPTX string

// fillKernel stores two 8-byte words in turn, since the driver sets at most 4 bytes at a time.
// It is not written in Go because launchers import this package.
//
// After the header come an address, a count of 8-byte words, and the values of the even and the
// odd words. The grid has an even number of threads, so each stores only one of the values.
var fillKernel = abi.FromPTX("fill", abi.HeaderBytes+32, "gouda_fill", fillPTX)

func (q *queue) Fill(dst device.Span, pattern []byte) error {
	address, word := dst.Addr(), 0
	for width := 1; width <= 4 && len(pattern)%width == 0 && address%uint64(width) == 0; width *= 2 {
		word = width
		if bytes.Equal(pattern[width:], pattern[:len(pattern)-width]) {
			return q.set(address, dst.Size, pattern[:width])
		}
	}
	if (len(pattern) == 8 || len(pattern) == 16) && address%8 == 0 {
		return q.setWide(address, dst.Size, pattern)
	}
	// Write the first element a word at a time, and then double what is there.
	for i := 0; i < len(pattern); i += word {
		if err := q.set(address+uint64(i), word, pattern[i:i+word]); err != nil {
			return err
		}
	}
	for filled := len(pattern); filled < dst.Size; filled *= 2 {
		if err := q.move(address+uint64(filled), address, min(filled, dst.Size-filled)); err != nil {
			return err
		}
	}
	return nil
}

// set repeats a pattern of 1, 2 or 4 bytes, for which the address is aligned.
func (q *queue) set(address uint64, size int, pattern []byte) error {
	dst, count := driver.DevicePtr(address), uint64(size/len(pattern))
	return q.quick(func() error {
		switch len(pattern) {
		case 4:
			return driver.MemsetD32Async(dst, binary.LittleEndian.Uint32(pattern), count, q.handle)
		case 2:
			return driver.MemsetD16Async(dst, binary.LittleEndian.Uint16(pattern), count, q.handle)
		}
		return driver.MemsetD8Async(dst, pattern[0], count, q.handle)
	})
}

// setWide repeats a pattern of 8 or 16 bytes, at an address that is a multiple of 8.
func (q *queue) setWide(address uint64, size int, pattern []byte) error {
	const threads, wordsPerThread = 256, 4
	words := size / 8
	even, odd := binary.LittleEndian.Uint64(pattern), binary.LittleEndian.Uint64(pattern[len(pattern)-8:])
	blocks := min((words-1)/(threads*wordsPerThread)+1, q.gpu.info.MaxBlocks.X)
	return q.launchOwn(fillKernel, blocks, threads, address, uint64(words), even, odd)
}
