package ptx_test

import (
	"strings"
	"testing"

	"github.com/gouda-gpu/gouda/internal/abi"
	"github.com/gouda-gpu/gouda/internal/test/kerneltest"
	"github.com/gouda-gpu/gouda/kernel"
)

//gouda:kernel block=32x1x1
func repeatsARange(t kernel.Thread, out []uint, w, h, times int) {
	for range times {
		for x, y := range t.Range2D(w, h) {
			out[y*w+x] += uint(y + 1)
		}
	}
}

//gouda:kernel unchecked
func repeatsAWalk(t kernel.Thread, out []uint, w, h, times int) {
	for ; times > 0; times >>= 1 {
		for i := t.Global().X; ; i += 32 {
			for range i & 7 {
				out[i] += 3
			}
			if i < h {
				out[i]++
				break
			}
			if i >= w*h-32 {
				break
			}
			if out[i] > 5 {
				out[i] += uint(i)
			}
		}
	}
}

//gouda:kernel
func repeatsInStep(t kernel.Thread, out []uint, w, _, times int) {
	i := t.Global().X
	for range times {
		for k := range w {
			out[i] = 3*out[i] + uint(k)
		}
	}
}

// Only a GPU shows the wrong counts, so the test also looks for the separator.
func TestLanesThatLeaveAnInnerLoopEarlyKeepTheirOwnCount(t *testing.T) {
	for name, c := range map[string]struct {
		kernel    func(kernel.Thread, []uint, int, int, int)
		separated bool
	}{"range": {repeatsARange, true}, "walk": {repeatsAWalk, true}, "in step": {repeatsInStep, false}} {
		t.Run(name, func(t *testing.T) {
			kerneltest.Check(t, c.kernel, kerneltest.Blocks(1, 32), make([]uint, 8*12), 8, 12, 5)
			for i, entry := range strings.Split(kerneltest.Compiled(t, c.kernel).Optimised.PTX(abi.SM90a), ".entry")[1:] {
				variant, _, _ := strings.Cut(entry, "(")
				if best := i == 0; (best || strings.HasSuffix(variant, "fast")) && strings.Contains(entry, "pmevent") != c.separated {
					t.Errorf("want a separator: %v, in%s", c.separated, entry)
				}
			}
		})
	}
}
