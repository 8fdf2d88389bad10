package blind10

import (
	"fmt"
	"math"

	h "github.com/gouda-gpu/gouda/bench/internal/harness"
	"github.com/gouda-gpu/gouda/cuda"
	"github.com/gouda-gpu/gouda/kernel"
)

// maxPool halves square images as the stem of ResNet does: it keeps the largest of the 3×3 pixels around every second one.
// The axes are image, row, column and channel.
//
//gouda:kernel
func maxPool(t kernel.Thread, out, in []kernel.Float16, side, channels int) {
	half := side / 2
	for i := range t.Range(len(out)) {
		channel, pixel := i%channels, i/channels
		x, y, image := pixel%half, pixel/half%half, pixel/(half*half)
		largest := kernel.NewFloat16(float32(math.Inf(-1)))
		for dy := -1; dy <= 1; dy++ {
			for dx := -1; dx <= 1; dx++ {
				row, column := 2*y+dy, 2*x+dx
				if row >= 0 && row < side && column >= 0 && column < side {
					largest = largest.Max(in[((image*side+row)*side+column)*channels+channel])
				}
			}
		}
		out[i] = largest
	}
}

func setupMaxPool(e *h.Env) h.Pair {
	images, side, channels := e.Size(256, 2), e.Size(112, 8), e.Size(64, 8)
	half := side / 2
	n := images * half * half * channels
	out, in := h.Make[kernel.Float16](e, n), h.Halves(e, 4*n, -4, 4, kernel.NewFloat16)
	return h.Pair{
		Go: func() error { return launchMaxPool(e.Stream, cuda.Over(n), out, in, side, channels) },
		Peer: e.Fastest([]int{1, 2, 4}, func(rows int) func() error {
			return e.TwinOver(fmt.Sprint("maxPool", rows), n/8/rows, out, in, half, channels/8, n/8/rows)
		}),
		Bytes: 2 * 5 * n,
		// Each input is offered to the windows that hold it.
		Check: h.Answer[kernel.Float16]{Out: out, Same: h.HalvesWithin[kernel.Float16](0, 0), Plain: func() []kernel.Float16 {
			want := h.Tabulate(n, func(int) kernel.Float16 { return kernel.NewFloat16(-5) })
			for i, v := range h.Download(e, in) {
				column, row, image := i/channels%side, i/channels/side%side, i/channels/side/side
				for y := row / 2; y <= min((row+1)/2, half-1); y++ {
					for x := column / 2; x <= min((column+1)/2, half-1); x++ {
						if w := &want[((image*half+y)*half+x)*channels+i%channels]; v.Float32() > w.Float32() {
							*w = v
						}
					}
				}
			}
			return want
		}}.Check(e),
	}
}
