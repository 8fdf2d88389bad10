package blind1

import (
	"math/rand/v2"

	h "github.com/gouda-gpu/gouda/bench/internal/harness"
	"github.com/gouda-gpu/gouda/cuda"
	"github.com/gouda-gpu/gouda/kernel"
)

const frame = 128 // values that share a base

// unpack decodes a column of bit-packed differences from a base, as Parquet and Lucene store them.
// A spare word follows the last.
//
//gouda:kernel
func unpack(t kernel.Thread, values, packed, bases []uint32, width int) {
	for i := range t.Range(len(values)) {
		bit := i * width
		window := uint64(packed[bit/32]) | uint64(packed[bit/32+1])<<32
		values[i] = bases[i/frame] + uint32(window>>(bit%32))&(1<<width-1)
	}
}

func setupUnpack(e *h.Env) h.Pair {
	n, width := e.Size(1<<26, 3*frame), 11
	values, packed, bases := h.Make[uint32](e, n), h.RandomOf(e, n*width/32+1, (*rand.Rand).Uint32), h.Random[uint32](e, n/frame, 0, 1e9)
	return h.Pair{
		Go:   func() error { return launchUnpack(e.Stream, cuda.Over(n), values, packed, bases, width) },
		Peer: e.TwinOver("unpack", n/4, values, packed, bases, n/4, width),
		Check: h.Answer[uint32]{Out: values, Plain: func() []uint32 {
			packed, bases := h.Download(e, packed), h.Download(e, bases)
			return h.Tabulate(n, func(i int) uint32 {
				v := bases[i/frame]
				for k := range width {
					bit := i*width + k
					v += packed[bit/32] >> (bit % 32) & 1 << k
				}
				return v
			})
		}}.Check(e),
		Bytes: n * (32 + width) / 8,
	}
}
