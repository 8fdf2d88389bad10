package blind11

import (
	"math"
	"math/bits"
	"math/rand/v2"
	"slices"

	h "github.com/gouda-gpu/gouda/bench/internal/harness"
	"github.com/gouda-gpu/gouda/cuda"
	"github.com/gouda-gpu/gouda/kernel"
)

// A bitReader takes bits from the top of each word first.
type bitReader struct {
	words []uint64
	at    int
}

// read returns the next n bits, for n from 1 to 64.
func (r *bitReader) read(n int) uint64 {
	word, used := r.at/64, r.at%64
	v := r.words[word] << used
	if used+n > 64 {
		v |= r.words[word+1] >> (64 - used)
	}
	r.at += n
	return v >> (64 - n)
}

// gorilla decodes chunks of time series, in which each value is stored as its XOR with the one before, as in Prometheus.
// The result has a row for each sample and a column for each chunk.
//
//gouda:kernel
func gorilla(t kernel.Thread, values []float64, words []uint64, starts []int32, samples int) {
	chunks := len(starts) - 1
	for chunk := range t.Range(chunks) {
		r := bitReader{words: words[starts[chunk]:starts[chunk+1]]}
		value, width, trailing := r.read(64), 64, 0
		values[chunk] = math.Float64frombits(value)
		for sample := 1; sample < samples; sample++ {
			if r.read(1) == 1 {
				if r.read(1) == 1 {
					leading := int(r.read(5))
					if width = int(r.read(6)); width == 0 {
						width = 64
					}
					trailing = 64 - leading - width
				}
				value ^= r.read(width) << trailing
			}
			values[sample*chunks+chunk] = math.Float64frombits(value)
		}
	}
}

func encodeGorilla(series []float64) []uint64 {
	words, free := make([]uint64, 0, 32), 0
	write := func(v uint64, n int) {
		if n > free {
			if n -= free; free > 0 {
				words[len(words)-1] |= v >> n
			}
			words, free = append(words, 0), 64
		}
		free -= n
		words[len(words)-1] |= v << free
	}
	write(math.Float64bits(series[0]), 64)
	leading, trailing := 64, 64
	for i, v := range series[1:] {
		change := math.Float64bits(v) ^ math.Float64bits(series[i])
		if change == 0 {
			write(0, 1)
			continue
		}
		if above, below := min(bits.LeadingZeros64(change), 31), bits.TrailingZeros64(change); above < leading || below < trailing {
			leading, trailing = above, below
			write(uint64(3<<11|leading<<6|(64-leading-trailing)%64), 13)
		} else {
			write(2, 2)
		}
		write(change>>trailing, 64-leading-trailing)
	}
	return words
}

// The series are counters, gauges that seldom change, and a few noisy ratios.
func setupGorilla(e *h.Env) h.Pair {
	chunks, samples := e.Size(1<<19, 12), e.Size(120, 20)
	series := func(chunk int) []float64 {
		r, s := rand.NewPCG(1, uint64(chunk)), make([]float64, samples)
		level := float64(r.Uint64() % 1e6)
		for i := range s {
			switch draw := r.Uint64(); {
			case chunk%8 == 0:
				level = float64(draw%2000)/1000 - 0.1
			case chunk%8 < 4:
				level += float64(draw % 100)
			case draw%8 == 0:
				level = float64(draw >> 52)
			}
			s[i] = level
		}
		return s
	}
	encoded := h.Draw(e, chunks, func(chunk int, _ *rand.Rand) []uint64 { return encodeGorilla(series(chunk)) })
	padding := make([]uint64, 2) // for a reader that fetches ahead
	values, words, starts := h.Make[float64](e, chunks*samples), h.Upload(e, slices.Concat(append(encoded, padding)...)), h.Upload(e, h.Offsets(encoded))
	return h.Pair{
		Go:   func() error { return launchGorilla(e.Stream, cuda.Over(chunks), values, words, starts, samples) },
		Peer: e.TwinOver("gorilla", chunks, values, words, starts, samples, chunks),
		Check: h.Answer[float64]{Out: values, Plain: func() []float64 {
			return h.Tabulate(chunks*samples, func(i int) float64 { return series(i % chunks)[i/chunks] })
		}}.Check(e),
	}
}
