package blind12

import (
	"math"
	"math/rand/v2"

	h "github.com/gouda-gpu/gouda/bench/internal/harness"
	"github.com/gouda-gpu/gouda/cuda"
	"github.com/gouda-gpu/gouda/kernel"
)

const (
	patchRadius  = 1
	searchRadius = 3
	margin       = patchRadius + searchRadius
	weightShift  = 5   // from a distance to its place in the table
	weightCount  = 256 // the last is zero
)

// nlMeans removes noise as OpenCV's and FFmpeg's non-local means do: a pixel becomes the mean of those near it, weighted by a table
// of how much their patches differ from its own. The source has a margin on every side.
//
//gouda:kernel
func nlMeans(t kernel.Thread, dst, src []uint8, weights []int32, width, height int) {
	at := func(x, y int) int { return int(src[(y+margin)*(width+2*margin)+x+margin]) }
	for x, y := range t.Range2D(width, height) {
		sum, total := 0, 0
		for dy := -searchRadius; dy <= searchRadius; dy++ {
			for dx := -searchRadius; dx <= searchRadius; dx++ {
				distance := 0
				for py := -patchRadius; py <= patchRadius; py++ {
					for px := -patchRadius; px <= patchRadius; px++ {
						d := at(x+px, y+py) - at(x+dx+px, y+dy+py)
						distance += d * d
					}
				}
				weight := int(weights[min(distance>>weightShift, weightCount-1)])
				sum += weight * at(x+dx, y+dy)
				total += weight
			}
		}
		dst[y*width+x] = uint8((sum + total/2) / total)
	}
}

// The picture is flat patches with noise.
func setupNLMeans(e *h.Env) h.Pair {
	width, height := e.Size(2560, 12), e.Size(1440, 5)
	stride := width + 2*margin
	pixels := h.Draw(e, stride*(height+2*margin), func(i int, r *rand.Rand) uint8 {
		return uint8(30 + (i%stride/17*37+i/stride/11*59)%170 + r.IntN(24))
	})
	table := h.Tabulate(weightCount, func(i int) int32 { return int32(4096 * math.Exp(-float64(i)/30)) })
	dst, src, weights := h.Make[uint8](e, width*height), h.Upload(e, pixels), h.Upload(e, table)
	return h.Pair{
		Go: func() error {
			return launchNlMeans(e.Stream, cuda.Over2D(width, height), dst, src, weights, width, height)
		},
		Peer: e.TwinOver2D("nlMeans", width/4, height, dst, src, weights, width/4, height),
		Check: h.Answer[uint8]{Out: dst, Plain: func() []uint8 {
			return h.Tabulate(width*height, func(i int) uint8 {
				centre := (i/width+margin)*stride + i%width + margin
				var sum, total float64
				for k := range 49 {
					other, distance := centre+(k/7-3)*stride+k%7-3, 0.0
					for p := range 9 {
						step := (p/3-1)*stride + p%3 - 1
						distance += math.Pow(math.Abs(float64(pixels[centre+step])-float64(pixels[other+step])), 2)
					}
					if place := int(distance) / 32; place < len(table) {
						sum, total = sum+float64(table[place])*float64(pixels[other]), total+float64(table[place])
					}
				}
				return uint8(math.Round(sum / total))
			})
		}}.Check(e),
	}
}
