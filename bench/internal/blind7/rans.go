package blind7

import (
	"math"
	"math/bits"
	"math/rand/v2"
	"slices"

	h "github.com/gouda-gpu/gouda/bench/internal/harness"
	"github.com/gouda-gpu/gouda/kernel"
)

const (
	scaleBits  = 12      // the frequencies add up to 2 to this power
	leastState = 1 << 16 // a coder's state stays between this and 2³²
	header     = 1 + 2*kernel.WarpSize
)

// A span is the slots that stand for a symbol.
type span struct{ start, frequency uint16 }

// rans compresses chunks of size bytes, a multiple of 32, with asymmetric numeral systems, as is done to tensors before they are sent.
// A warp takes a chunk, and its lanes' coders write to one stream. A chunk gets header+size words: the stream's length, the
// last states, and the stream, which a decoder reads backwards.
//
//gouda:kernel
func rans(t kernel.Thread, out []uint16, data []uint8, spans []span, size int) {
	table := kernel.Shared[[256]span](t)
	for symbol := t.ThreadIdx().X; symbol < len(table); symbol += t.BlockDim().X {
		table[symbol] = spans[symbol]
	}
	t.SyncBlock()
	lane := t.Lane()
	for chunk := range t.RangeWarps(len(data) / size) {
		src, dst := data[chunk*size:(chunk+1)*size], out[chunk*(header+size):(chunk+1)*(header+size)]
		state, written := uint32(leastState), 0
		for i := 0; i < size; i += kernel.WarpSize {
			s := table[src[i+lane]]
			frequency := uint32(s.frequency)
			full := state>>(32-scaleBits) >= frequency
			writers := t.Ballot(full)
			if full {
				dst[header+written+bits.OnesCount32(writers&(1<<lane-1))] = uint16(state)
				state >>= 16
			}
			written += bits.OnesCount32(writers)
			state = state/frequency<<scaleBits + state%frequency + uint32(s.start)
		}
		dst[1+2*lane], dst[2+2*lane] = uint16(state), uint16(state>>16)
		if lane == 0 {
			dst[0] = uint16(written)
		}
	}
}

// The bytes are like quantised weights: a bell curve round 128.
func setupRANS(e *h.Env) h.Pair {
	const spread = 12
	chunks, size := e.Size(1<<15, 10), e.Size(4096, 256)
	frequencies, spare := make([]uint16, 256), uint16(1<<scaleBits)
	for symbol := range frequencies {
		z := float64(symbol-128) / spread
		frequencies[symbol] = 1 + uint16((1<<scaleBits-256)*math.Exp(-z*z/2)/(spread*math.Sqrt(2*math.Pi)))
		spare -= frequencies[symbol]
	}
	frequencies[128] += spare
	var next uint16
	model := h.Tabulate(256, func(symbol int) span {
		next += frequencies[symbol]
		return span{next - frequencies[symbol], frequencies[symbol]}
	})
	data := h.RandomOf(e, chunks*size, func(r *rand.Rand) uint8 { return uint8(min(max(128.5+spread*r.NormFloat64(), 0), 255)) })
	out, spans, grid := h.Make[uint16](e, chunks*(header+size)), h.Upload(e, model), h.Linear((chunks+7)/8, 256)
	return h.Pair{
		Go:   func() error { return launchRans(e.Stream, grid, out, data, spans, size) },
		Peer: e.Twin("rans", grid, out, data, spans, size, chunks),
		Check: h.Answer[uint16]{Out: out, Plain: func() (want []uint16) {
			for chunk := range slices.Chunk(h.Download(e, data), size) {
				states := slices.Repeat([]uint64{leastState}, kernel.WarpSize)
				var stream []uint16
				for i, symbol := range chunk {
					x, f := &states[i%len(states)], uint64(model[symbol].frequency)
					if *x/f<<scaleBits > math.MaxUint32 {
						stream, *x = append(stream, uint16(*x)), *x>>16
					}
					*x += *x/f*(1<<scaleBits-f) + uint64(model[symbol].start)
				}
				want = append(want, uint16(len(stream)))
				for _, x := range states {
					want = append(want, uint16(x), uint16(x>>16))
				}
				want = append(append(want, stream...), make([]uint16, size-len(stream))...)
			}
			return want
		}}.Check(e),
	}
}
