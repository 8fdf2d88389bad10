package blind1

import (
	"slices"

	h "github.com/gouda-gpu/gouda/bench/internal/harness"
	"github.com/gouda-gpu/gouda/cuda"
	"github.com/gouda-gpu/gouda/kernel"
)

// median removes speckles. It sorts a pixel's neighbourhood as far as the middle.
//
//gouda:kernel
func median(t kernel.Thread, dst, src []byte, width, height int) {
	for x, y := range t.Range2D(width, height) {
		var v [9]byte
		for k := range v {
			col, row := min(max(x+k%3-1, 0), width-1), min(max(y+k/3-1, 0), height-1)
			v[k] = src[row*width+col]
		}
		for i := range 5 {
			for j := i + 1; j < len(v); j++ {
				v[i], v[j] = min(v[i], v[j]), max(v[i], v[j])
			}
		}
		dst[y*width+x] = v[4]
	}
}

func setupMedian(e *h.Env) h.Pair {
	width, height := e.Size(8192, 36), e.Size(4096, 7)
	dst, src := h.Make[byte](e, width*height), h.Random[byte](e, width*height, 0, 256)
	return h.Pair{
		Go:   func() error { return launchMedian(e.Stream, cuda.Over2D(width, height), dst, src, width, height) },
		Peer: e.TwinOver2D("median", width/4, height, dst, src, width, height),
		Check: h.Answer[byte]{Out: dst, Plain: func() []byte {
			src := h.Download(e, src)
			return h.Tabulate(len(src), func(i int) byte {
				var near []byte
				for _, y := range []int{max(i/width-1, 0), i / width, min(i/width+1, height-1)} {
					row := src[y*width:]
					near = append(near, row[max(i%width-1, 0)], row[i%width], row[min(i%width+1, width-1)])
				}
				slices.Sort(near)
				return near[4]
			})
		}}.Check(e),
	}
}
