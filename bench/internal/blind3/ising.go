package blind3

import (
	"math"
	"math/rand/v2"

	h "github.com/gouda-gpu/gouda/bench/internal/harness"
	"github.com/gouda-gpu/gouda/cuda"
	"github.com/gouda-gpu/gouda/kernel"
	"github.com/gouda-gpu/gouda/kernel/math32"
)

// chance hashes a site and a sweep to a number in [0, 1).
func chance(site int, sweep uint32) float32 {
	x := uint32(site) + sweep*0x9e3779b9
	x = (x ^ x>>16) * 0x7feb352d
	x = (x ^ x>>15) * 0x846ca68b
	return float32((x^x>>16)>>8) / (1 << 24)
}

// ising is a Metropolis sweep over the black squares of a periodic chessboard of spins.
// Each colour is stored by itself, width to a row.
//
//gouda:kernel
func ising(t kernel.Thread, next, black, white []int8, width, height int, beta float32, sweep uint32) {
	for x, y := range t.Range2D(width, height) {
		up, down, side := (y+height-1)%height, (y+1)%height, (x+1)%width
		if y%2 == 0 {
			side = (x + width - 1) % width
		}
		site := y*width + x
		around := white[up*width+x] + white[down*width+x] + white[site] + white[y*width+side]
		spin := black[site]
		if chance(site, sweep) < math32.Exp(-2*beta*float32(spin*around)) {
			spin = -spin
		}
		next[site] = spin
	}
}

func setupIsing(e *h.Env) h.Pair {
	const beta, sweep = float32(0.44), uint32(7)
	width, height := e.Size(8192, 24), e.Size(8192, 6)
	n, spin := width*height, func(r *rand.Rand) int8 { return int8(2*r.IntN(2) - 1) }
	next, black, white := h.Make[int8](e, n), h.RandomOf(e, n, spin), h.RandomOf(e, n, spin)
	return h.Pair{
		Go: func() error {
			return launchIsing(e.Stream, cuda.Over2D(width, height), next, black, white, width, height, beta, sweep)
		},
		Peer: e.TwinOver2D("ising", width/8, height, next, black, white, width, height, beta, sweep),
		Check: h.Answer[int8]{Out: next, Stray: 1e-6, Plain: func() []int8 {
			black, white := h.Download(e, black), h.Download(e, white)
			board := func(x, y int) int8 { return white[(y+height)%height*width+(x+2*width)%(2*width)/2] }
			return h.Tabulate(n, func(i int) int8 {
				x, y := 2*(i%width)+i/width%2, i/width
				cost := 2 * black[i] * (board(x-1, y) + board(x+1, y) + board(x, y-1) + board(x, y+1))
				if math.Log(float64(chance(i, sweep))) < -float64(beta)*float64(cost) {
					return -black[i]
				}
				return black[i]
			})
		}}.Check(e),
	}
}
