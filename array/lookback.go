package array

import (
	"github.com/gouda-gpu/gouda/cuda"
	"github.com/gouda-gpu/gouda/kernel"
)

// This file scans 32-bit integers while reading them only once, by the decoupled look-back of
// Merrill and Garland: each block publishes its tile's sum, and adds up what earlier blocks have
// published. How those sums are grouped depends on timing, so floats cannot be scanned this way.

const (
	// An odd count puts the runs of neighbouring threads in different banks.
	runLength    = 23
	lookBackTile = blockThreads * runLength
)

// A tile's status is a sum and one of these, in one word so that one load sees both. It starts as 0.
const (
	ownSum   = 1 << 32 // of the tile alone
	totalSum = 2 << 32 // of the tile and all before it
)

func scanInOnePass(w *workspace, dst, src cuda.Buffer[uint32], exclusive bool) error {
	tiles := ceilDiv(src.Len(), lookBackTile)
	state, err := temporaryBuffer[uint64](w, tiles+1)
	if err == nil {
		err = state.Fill(w.stream, 0)
	}
	if err != nil {
		return err
	}
	return launchScanTiles(w.stream, cuda.Over(tiles*blockThreads), dst, src, state.Slice(0, tiles), state.Slice(tiles, tiles+1), exclusive)
}

//gouda:kernel block=256
func scanTiles(t kernel.Thread, dst, src []uint32, status, started []uint64, exclusive bool) {
	values := kernel.Shared[[lookBackTile]uint32](t)
	notice := kernel.Shared[uint32](t) // from the first thread: the tile, and later the sum before it
	id := t.ThreadIdx().X

	// Tiles go out in the order in which blocks start, so a block waits only for ones that are running.
	if id == 0 {
		*notice = uint32(kernel.AtomicAdd(&started[0], 1))
	}
	t.SyncBlock()
	tile := int(*notice)
	first := tile*lookBackTile + id
	whole := (tile+1)*lookBackTile <= len(src)

	var loaded [runLength]uint32 // all loads start before the first is waited for
	if whole {
		for i := range loaded {
			loaded[i] = src[first+i*blockThreads]
		}
	} else {
		for i := range loaded {
			if at := first + i*blockThreads; at < len(src) {
				loaded[i] = src[at]
			}
		}
	}
	for i := range loaded { // writing all of values spares the block from zeroing it first
		values[id+i*blockThreads] = loaded[i]
	}
	t.SyncBlock()

	run := id * runLength
	var sum uint32
	for i := range runLength {
		sum += values[run+i]
	}
	before, total := kernel.BlockScanExclusive(t, sum, 0, add)
	if id < kernel.WarpSize {
		if earlier := lookBack(t, status, tile, total); id == 0 {
			*notice = earlier
		}
	}
	for i := range runLength {
		result := before
		if before += values[run+i]; !exclusive {
			result = before
		}
		values[run+i] = result
	}
	t.SyncBlock()

	earlier := *notice
	if whole {
		for i := range runLength {
			dst[first+i*blockThreads] = earlier + values[id+i*blockThreads]
		}
	} else {
		for i := 0; first+i < len(dst); i += blockThreads {
			dst[first+i] = earlier + values[id+i]
		}
	}
}

// lookBack returns the sum of the tiles before this one, and publishes this one's. A whole warp calls it.
func lookBack(t kernel.Thread, status []uint64, tile int, sum uint32) (earlier uint32) {
	lane := t.ThreadIdx().X % kernel.WarpSize
	if lane == 0 {
		kernel.AtomicStore(&status[tile], ownSum|uint64(sum))
	}
	for at := tile - 1 - lane; ; at -= kernel.WarpSize {
		seen := uint64(totalSum) // before the first tile, the total is 0
		if at >= 0 {
			for seen = 0; seen == 0; {
				seen = kernel.AtomicLoad(&status[at])
			}
		}
		totals := t.Ballot(seen >= totalSum)
		if nearer := uint32(1)<<lane - 1; totals&nearer != 0 {
			seen = 0 // a nearer tile's total includes this one
		}
		earlier += kernel.WarpReduce(t, uint32(seen), add)
		if totals != 0 {
			break
		}
	}
	if lane == 0 {
		kernel.AtomicStore(&status[tile], totalSum|uint64(earlier+sum))
	}
	return earlier
}
