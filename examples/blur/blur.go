package main

import (
	"image"
	"math"

	"github.com/gouda-gpu/gouda/cuda"
	"github.com/gouda-gpu/gouda/kernel"
)

// A tap reads two neighbouring pixels at once: sampled at the right place
// between them, the texture unit weights them itself.
type tap struct{ offset, weight float32 }

// blurAlong blurs in the direction (dx, dy). The texture's address mode takes
// care of the edges.
//
//gouda:kernel
func blurAlong(t kernel.Thread, dst kernel.Surface[[4]uint8], src kernel.Texture[[4]float32], taps []tap, dx, dy float32) {
	for x, y := range t.Range2D(dst.Size().X, dst.Size().Y) {
		var sum [4]float32
		for _, tap := range taps {
			for c, v := range src.Sample2D(float32(x)+0.5+dx*tap.offset, float32(y)+0.5+dy*tap.offset) {
				sum[c] += tap.weight * v
			}
		}
		var pixel [4]uint8
		for c, v := range sum {
			pixel[c] = uint8(255*v + 0.5)
		}
		dst.Store2D(x, y, pixel)
	}
}

// gaussian returns the weight of a pixel at each distance.
func gaussian(sigma float64) []float64 {
	weights, total := make([]float64, int(3*sigma)+1), -1.0
	for d := range weights {
		weights[d] = math.Exp(-math.Pow(float64(d)/sigma, 2) / 2)
		total += 2 * weights[d]
	}
	for d := range weights {
		weights[d] /= total
	}
	return weights
}

func pairUp(weights []float64) []tap {
	taps := []tap{{0, float32(weights[0])}}
	weights = append(weights, 0)
	for d := 1; d+1 < len(weights); d += 2 {
		both := weights[d] + weights[d+1]
		offset := float32(float64(d) + weights[d+1]/both)
		taps = append(taps, tap{offset, float32(both)}, tap{-offset, float32(both)})
	}
	return taps
}

// blur goes across the picture into a second array, and then down it back into the first.
func blur(s *cuda.Stream, src image.Image, sigma float64) (*image.RGBA, error) {
	picture, err := cuda.UploadImage(s, src)
	if err != nil {
		return nil, err
	}
	defer picture.Free()
	between, err := cuda.MakeArray[[4]uint8](s, picture.Shape())
	if err != nil {
		return nil, err
	}
	defer between.Free()
	taps, err := cuda.Upload(s, pairUp(gaussian(sigma)))
	if err != nil {
		return nil, err
	}
	defer taps.Free()

	if err := pass(s, between, picture, taps, 1, 0); err != nil {
		return nil, err
	}
	if err := pass(s, picture, between, taps, 0, 1); err != nil {
		return nil, err
	}
	return cuda.DownloadImage(s, picture)
}

func pass(s *cuda.Stream, dst, src cuda.Array[[4]uint8], taps cuda.Buffer[tap], dx, dy float32) error {
	texture, err := cuda.NewTexture[[4]float32](src, cuda.Sampling{Filter: cuda.FilterLinear})
	if err != nil {
		return err
	}
	defer texture.Close()
	surface, err := cuda.NewSurface(dst, cuda.BoundaryFault)
	if err != nil {
		return err
	}
	defer surface.Close()
	return launchBlurAlong(s, cuda.Over2D(dst.Size().X, dst.Size().Y), surface, texture, taps, dx, dy)
}
