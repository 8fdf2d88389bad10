package workloads

import (
	"math/rand/v2"
	"slices"

	h "github.com/gouda-gpu/gouda/bench/internal/harness"
	"github.com/gouda-gpu/gouda/kernel"
)

const sortTile = 1024

// bitonic sorts each sortTile keys, with a thread for each two, as the CUDA sample does.
//
//gouda:kernel
func bitonic(t kernel.Thread, dst, src []uint32) {
	keys := kernel.Shared[[sortTile]uint32](t)
	id, first := t.ThreadIdx().X, t.BlockIdx().X*sortTile
	keys[id], keys[id+sortTile/2] = src[first+id], src[first+id+sortTile/2]
	for size := 2; size <= sortTile; size *= 2 {
		rising := id&(size/2) == 0
		for stride := size / 2; stride > 0; stride /= 2 {
			t.SyncBlock()
			i := 2*id - id&(stride-1)
			if a, b := keys[i], keys[i+stride]; a > b == rising {
				keys[i], keys[i+stride] = b, a
			}
		}
	}
	t.SyncBlock()
	dst[first+id], dst[first+id+sortTile/2] = keys[id], keys[id+sortTile/2]
}

func setupBitonic(e *h.Env) h.Pair {
	tiles := e.Size(16384, 2)
	dst, src, grid := h.Make[uint32](e, tiles*sortTile), h.RandomOf(e, tiles*sortTile, (*rand.Rand).Uint32), h.Linear(tiles, sortTile/2)
	return h.Pair{
		Go:   func() error { return launchBitonic(e.Stream, grid, dst, src) },
		Peer: e.Twin("bitonic", grid, dst, src),
		Check: h.Answer[uint32]{Out: dst, Plain: func() []uint32 {
			keys := h.Download(e, src)
			for tile := range slices.Chunk(keys, sortTile) {
				slices.Sort(tile)
			}
			return keys
		}}.Check(e),
	}
}
