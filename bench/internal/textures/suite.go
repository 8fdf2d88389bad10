// Package textures compares a Go kernel that samples a texture with its CUDA C++ twin.
package textures

//go:generate go tool gouda gen

import (
	_ "embed"

	h "github.com/gouda-gpu/gouda/bench/internal/harness"
	"github.com/gouda-gpu/gouda/cuda"
	"github.com/gouda-gpu/gouda/kernel"
)

//go:embed twins.cu
var twins string

// Suite is sampling through the texture units.
var Suite = h.Suite{
	Name:   "textures",
	Title:  "Textures against CUDA C++",
	Source: h.Source{Text: twins},
	Cases: []h.Case{
		{Name: "bilinear-enlarge", Size: "5000² to 12000² float32", Peer: "CUDA C++", Target: 1.05, Setup: bilinear(5000, 12000)},
		{Name: "bilinear-shrink", Size: "12000² to 8000² float32", Peer: "CUDA C++", Target: 1.05, Setup: bilinear(12000, 8000)},
	},
}

//gouda:kernel
func resample(t kernel.Thread, dst []float32, width, height int, src kernel.Texture[float32], scale float32) {
	for x, y := range t.Range2D(width, height) {
		dst[y*width+x] = src.Sample2D((float32(x)+0.5)*scale, (float32(y)+0.5)*scale)
	}
}

func bilinear(from, to int) func(*h.Env) h.Pair {
	return func(e *h.Env) h.Pair {
		from, to := e.Size(from, from/100), e.Size(to, to/100)
		texels, err := cuda.PitchedOf(h.Random[float32](e, from*from, 0, 1), cuda.Dim3{X: from, Y: from}, cuda.Strides{})
		e.Fail(err)
		array, err := cuda.MakeArray[float32](e.Stream, cuda.ArrayShape{Width: from, Height: from})
		e.Fail(err)
		e.Fail(cuda.CopyToArray(e.Stream, array, texels))
		src, err := cuda.NewTexture[float32](array, cuda.Sampling{Filter: cuda.FilterLinear})
		e.Fail(err)
		dst, scale := h.Make[float32](e, to*to), float32(from)/float32(to)
		return h.Pair{
			Go:    func() error { return launchResample(e.Stream, cuda.Over2D(to, to), dst, to, to, src, scale) },
			Peer:  e.Peer("bilinear", e.Ptr(dst), h.Int(to), h.Int(to), h.Arg(src.Handle()), h.Float(float64(scale))),
			Check: h.Agree(e, 0, dst),
			Bytes: 4 * (from*from + to*to),
		}
	}
}
