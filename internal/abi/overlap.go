package abi

import (
	"cmp"
	"encoding/binary"
	"slices"
)

// Buffer is a slice in the argument block that a kernel uses.
type Buffer struct {
	Offset, ElemSize int64
	Written          bool
}

const (
	sliceBytes = 24
	maxBuffers = MaxArgBytes / sliceBytes
)

// An extent is the memory of one of a list of buffers.
type extent struct {
	start, end uint64
	index      int
}

func extentOf(buffers []Buffer, i int, args []byte) extent {
	slice := args[buffers[i].Offset:]
	start := binary.LittleEndian.Uint64(slice)
	return extent{start, start + binary.LittleEndian.Uint64(slice[8:])*uint64(buffers[i].ElemSize), i}
}

// findOverlap returns two buffers that share memory and of which one is written, if there are any.
func findOverlap(buffers []Buffer, args []byte) (i, j int, found bool) {
	const few = 8
	if len(buffers) > few {
		return findOverlapInOrder(buffers, args)
	}
	var extents [few]extent
	for i := range buffers {
		x := extentOf(buffers, i, args)
		for j, y := range extents[:i] {
			if max(x.start, y.start) < min(x.end, y.end) && (buffers[i].Written || buffers[j].Written) {
				return i, j, true
			}
		}
		extents[i] = x
	}
	return 0, 0, false
}

func findOverlapInOrder(buffers []Buffer, args []byte) (i, j int, found bool) {
	extents := make([]extent, 0, maxBuffers)
	for i := range buffers {
		if x := extentOf(buffers, i, args); x.start < x.end {
			// Few enough to insert. A sort would add 40 kB to every program.
			at, _ := slices.BinarySearchFunc(extents, x, func(x, y extent) int { return cmp.Compare(x.start, y.start) })
			extents = slices.Insert(extents, at, x)
		}
	}
	var furthest, furthestWritten extent // of those that start no later
	for _, x := range extents {
		before := furthestWritten
		if buffers[x.index].Written {
			before, furthestWritten = furthest, x
		}
		if x.start < before.end {
			return x.index, before.index, true
		}
		if x.end > furthest.end {
			furthest = x
		}
	}
	return 0, 0, false
}
