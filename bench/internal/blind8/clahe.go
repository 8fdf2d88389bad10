package blind8

import (
	"fmt"
	"math"
	"math/rand/v2"

	h "github.com/gouda-gpu/gouda/bench/internal/harness"
	"github.com/gouda-gpu/gouda/cuda"
	"github.com/gouda-gpu/gouda/kernel"
	"github.com/gouda-gpu/gouda/kernel/math32"
)

// A curve maps a tile's shades to equalised ones.
type curve [256]uint8

// tilesAround returns the two tiles whose centres a pixel lies between on one axis, and the weight of the second.
func tilesAround(pixel, tiles int, perPixel float32) (first, second int, weight float32) {
	at := (float32(pixel)+0.5)*perPixel - 0.5
	whole := math32.Floor(at)
	return max(int(whole), 0), min(int(whole)+1, tiles-1), at - whole
}

func lerp(a, b, weight float32) float32 { return a + (b-a)*weight }

// clahe is the last step of contrast-limited adaptive histogram equalisation, as used on X-rays and aerial pictures.
// It blends the curves of the four tiles around each pixel. perPixel is the reciprocal of a tile's side.
//
//gouda:kernel
func clahe(t kernel.Thread, out, gray []uint8, curves []curve, width, height, across, down int, perPixel float32) {
	for x, y := range t.Range2D(width, height) {
		left, right, wx := tilesAround(x, across, perPixel)
		top, bottom, wy := tilesAround(y, down, perPixel)
		shade := gray[y*width+x]
		mapped := func(column, row int) float32 { return float32(curves[row*across+column][shade]) }
		upper, lower := lerp(mapped(left, top), mapped(right, top), wx), lerp(mapped(left, bottom), mapped(right, bottom), wx)
		out[y*width+x] = uint8(lerp(upper, lower, wy) + 0.5)
	}
}

// equalise returns the curve for a histogram, whose peaks it first clips and spreads evenly.
func equalise(counts [256]float64, pixels float64) (c curve) {
	limit, excess, sum := 4*pixels/256, 0.0, 0.0
	for _, n := range counts {
		excess += max(n-limit, 0)
	}
	for shade, n := range counts {
		sum += min(n, limit) + excess/256
		c[shade] = uint8(math.Round(255 * sum / pixels))
	}
	return c
}

// The picture is slow waves of light, with noise.
func setupCLAHE(e *h.Env) h.Pair {
	across, down, side := e.Size(16, 4), e.Size(8, 3), e.Size(1024, 8)
	width, height, perPixel := across*side, down*side, 1/float32(side)
	wave := h.Tabulate(width+height, func(i int) int { return int(50 + 50*math.Sin(2.3*float64(i)/float64(side))) })
	pixels, tables := make([]uint8, width*height), make([]curve, across*down)
	h.Parallel(len(tables), func(lo, hi int) {
		for tile := lo; tile < hi; tile++ {
			var counts [256]float64
			noise, left, top := rand.NewPCG(1, uint64(tile)), tile%across*side, tile/across*side
			for y := top; y < top+side; y++ {
				for x := left; x < left+side; x++ {
					shade := uint8(wave[x] + wave[y+x/2] + int(noise.Uint64()%32))
					pixels[y*width+x] = shade
					counts[shade]++
				}
			}
			tables[tile] = equalise(counts, float64(side*side))
		}
	})
	out, gray, curves := h.Make[uint8](e, len(pixels)), h.Upload(e, pixels), h.Upload(e, tables)
	return h.Pair{
		Go: func() error {
			return launchClahe(e.Stream, cuda.Over2D(width, height), out, gray, curves, width, height, across, down, perPixel)
		},
		Peer: e.Fastest([]int{4, 16}, func(each int) func() error {
			return e.TwinOver2D(fmt.Sprint("clahe", each), width/each, height, out, gray, curves, width/each, height, across, down, perPixel)
		}),
		Bytes: 2 * len(pixels),
		Check: h.Answer[uint8]{Out: out, Stray: 0.001, Plain: func() []uint8 {
			tent := func(pixel, tile, tiles int) float64 {
				at := min(max((float64(pixel)+0.5)/float64(side)-0.5, 0), float64(tiles-1))
				return max(1-math.Abs(at-float64(tile)), 0)
			}
			return h.Tabulate(len(pixels), func(i int) uint8 {
				var sum float64
				for tile, c := range tables {
					sum += tent(i%width, tile%across, across) * tent(i/width, tile/across, down) * float64(c[pixels[i]])
				}
				return uint8(math.Round(sum))
			})
		}}.Check(e),
	}
}
