package locals

import (
	"math/rand/v2"

	h "github.com/gouda-gpu/gouda/bench/internal/harness"
	"github.com/gouda-gpu/gouda/cuda"
	"github.com/gouda-gpu/gouda/kernel"
)

type curve struct{ table [256]float32 }

func (c curve) at(level uint8) float32 { return c.table[level] }

// tone maps an image through a curve, which is passed by value to the kernel and to its method.
//
//gouda:kernel
func tone(t kernel.Thread, out []float32, image []uint8, c curve) {
	for i := range t.Range(len(out)) {
		out[i] = c.at(image[i])
	}
}

func setupTone(e *h.Env) h.Pair {
	n := e.Size(1<<26, 100)
	var c curve
	for i := range c.table {
		c.table[i] = float32(i*i + 1)
	}
	// As in a photograph, neighbours have nearly the same level.
	image := h.Upload(e, h.Draw(e, n, func(i int, r *rand.Rand) uint8 { return uint8(i/512 + r.IntN(4)) }))
	out, table := h.Make[float32](e, n), h.Upload(e, c.table[:])
	return h.Pair{
		Go:   func() error { return launchTone(e.Stream, cuda.Over(n), out, image, c) },
		Peer: e.Twin("tone", cuda.Over(n/4), out, image, table, n/4),
		Check: h.Answer[float32]{Out: out, Plain: func() []float32 {
			levels := h.Download(e, image)
			return h.Tabulate(n, func(i int) float32 { return c.table[levels[i]] })
		}}.Check(e),
		Bytes: 5 * n,
	}
}
