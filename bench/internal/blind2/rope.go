package blind2

import (
	"math"
	"math/cmplx"

	h "github.com/gouda-gpu/gouda/bench/internal/harness"
	"github.com/gouda-gpu/gouda/cuda"
	"github.com/gouda-gpu/gouda/kernel"
)

// rope turns each pair of a head's features, half a head apart, by an angle that depends on the token's position.
//
//gouda:kernel
func rope(t kernel.Thread, out, in []kernel.Float16, positions []int32, cos, sin []float32, heads, dim int) {
	half := dim / 2
	for pair, token := range t.Range2D(heads*half, len(positions)) {
		head, j := pair/half, pair%half
		at, angle := (token*heads+head)*dim+j, int(positions[token])*half+j
		a, b := in[at].Float32(), in[at+half].Float32()
		out[at] = kernel.NewFloat16(a*cos[angle] - b*sin[angle])
		out[at+half] = kernel.NewFloat16(b*cos[angle] + a*sin[angle])
	}
}

func setupRope(e *h.Env) h.Pair {
	tokens, heads, dim, longest := e.Size(16384, 5), e.Size(32, 3), e.Size(128, 32), e.Size(4096, 9)
	n, half := tokens*heads*dim, dim/2
	turn := func(position, j int) complex128 {
		return cmplx.Rect(1, float64(position)*math.Pow(1e4, -float64(j)/float64(half)))
	}
	turns := h.Tabulate(longest*half, func(i int) complex128 { return turn(i/half, i%half) })
	cos := h.Upload(e, h.Tabulate(len(turns), func(i int) float32 { return float32(real(turns[i])) }))
	sin := h.Upload(e, h.Tabulate(len(turns), func(i int) float32 { return float32(imag(turns[i])) }))
	out, in, positions := h.Make[kernel.Float16](e, n), h.Halves(e, n, -1, 1, kernel.NewFloat16), h.Random[int32](e, tokens, 0, float64(longest))
	return h.Pair{
		Go: func() error {
			return launchRope(e.Stream, cuda.Over2D(heads*half, tokens), out, in, positions, cos, sin, heads, dim)
		},
		Peer: e.TwinOver2D("rope", heads*half/8, tokens, out, in, positions, cos, sin, tokens, heads, half/8),
		Check: h.Answer[kernel.Float16]{Out: out, Same: h.HalvesWithin[kernel.Float16](1e-3, 0.01), Plain: func() []kernel.Float16 {
			x, positions := h.Download(e, in), h.Download(e, positions)
			for at := 0; at < n; at += dim {
				for j := range half {
					a, b := &x[at+j], &x[at+half+j]
					z := complex(a.Float32(), b.Float32()) * complex64(turn(int(positions[at/dim/heads]), j))
					*a, *b = kernel.NewFloat16(real(z)), kernel.NewFloat16(imag(z))
				}
			}
			return x
		}}.Check(e),
		Bytes: 4 * n,
	}
}
