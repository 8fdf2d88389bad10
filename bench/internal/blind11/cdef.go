package blind11

import (
	"slices"

	h "github.com/gouda-gpu/gouda/bench/internal/harness"
	"github.com/gouda-gpu/gouda/cuda"
	"github.com/gouda-gpu/gouda/kernel"
)

// A grain is the direction along which a block is most even, and how much more so than across it.
type grain struct{ direction, contrast int32 }

// perPixel is 840 over the number of pixels on a line.
var perPixel = [9]int{0, 840, 420, 280, 210, 168, 140, 120, 105}

// cdef finds the direction of each block of 8×8 pixels for AV1's constrained directional enhancement filter, as libaom does.
//
//gouda:kernel
func cdef(t kernel.Thread, grains []grain, luma []uint8, across, down int) {
	for x, y := range t.Range2D(across, down) {
		var lines [8][15]int
		for i := range 8 {
			row := luma[((8*y+i)*across+x)*8:]
			for j := range 8 {
				v := int(row[j]) - 128
				lines[0][i+j] += v
				lines[1][i+j/2] += v
				lines[2][i] += v
				lines[3][3+i-j/2] += v
				lines[4][7+i-j] += v
				lines[5][3-i/2+j] += v
				lines[6][j] += v
				lines[7][i/2+j] += v
			}
		}
		var costs [8]int
		best := 0
		for d := range 8 {
			for k, sum := range lines[d] {
				pixels := 8
				if d%4 == 0 {
					pixels = min(k+1, 15-k)
				} else if d%2 == 1 && k < 11 {
					pixels = 2 * min(k+1, 11-k, 4)
				}
				costs[d] += sum * sum * perPixel[pixels]
			}
			if costs[d] > costs[best] {
				best = d
			}
		}
		grains[y*across+x] = grain{int32(best), int32((costs[best] - costs[(best+4)%8]) >> 10)}
	}
}

func setupCDEF(e *h.Env) h.Pair {
	across, down := e.Size(2048, 5), e.Size(2048, 3)
	grains, luma := h.Make[grain](e, across*down), h.Random[uint8](e, 64*across*down, 16, 236)
	return h.Pair{
		Go:    func() error { return launchCdef(e.Stream, cuda.Over2D(across, down), grains, luma, across, down) },
		Peer:  e.TwinOver2D("cdef", across, down, grains, luma, across, down),
		Bytes: 72 * across * down,
		Check: h.Answer[grain]{Out: grains, Plain: func() []grain {
			pixels := h.Download(e, luma)
			slopes := [8][2]int{{2, 2}, {2, 1}, {2, 0}, {2, -1}, {2, -2}, {-1, 2}, {0, 2}, {1, 2}} // in halves
			return h.Tabulate(across*down, func(block int) grain {
				costs := h.Tabulate(8, func(d int) (cost int) {
					sums, counts := map[int]int{}, map[int]int{}
					for p := range 64 {
						line := p/8*slopes[d][0]/2 + p%8*slopes[d][1]/2
						sums[line] += int(pixels[(block/across*8+p/8)*8*across+block%across*8+p%8]) - 128
						counts[line]++
					}
					for line, sum := range sums {
						cost += 840 * sum * sum / counts[line]
					}
					return cost
				})
				best := slices.Index(costs, slices.Max(costs))
				return grain{int32(best), int32((costs[best] - costs[best^4]) / 1024)}
			})
		}}.Check(e),
	}
}
