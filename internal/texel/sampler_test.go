package texel

import (
	"math"
	"testing"
	"unsafe"
)

// The expected values here are an H200's answers, so that CI holds them without a GPU.

func linearOver(shape Shape, texels []float32) *Sampler {
	format := Format{Float, 32, 1}
	image := DenseImage(shape, format)
	image.Data = unsafe.Slice((*byte)(unsafe.Pointer(&texels[0])), 4*len(texels))
	return &Sampler{Sampling{Format: format, Linear: true}, shape.Geometry(), []Image{image}}
}

func TestWeightsAreRoundedAsOnTheGPU(t *testing.T) {
	for at, want := range map[[3]float32][8]float32{ // all in 256ths
		{131, 246, 8}:   {5, 5, 116, 122, 0, 0, 4, 4},
		{175, 8, 89}:    {51, 110, 2, 4, 27, 59, 1, 2},
		{86, 164, 112}:  {35, 17, 61, 31, 27, 14, 47, 24},
		{21, 16, 78}:    {153, 14, 10, 1, 68, 6, 4, 0},
		{182, 72, 199}:  {12, 29, 4, 12, 42, 101, 16, 40},
		{244, 196, 88}:  {2, 37, 6, 123, 1, 20, 3, 64},
		{68, 112, 49}:   {86, 31, 66, 24, 20, 7, 16, 6},
		{188, 237, 82}:  {3, 9, 43, 119, 2, 4, 20, 56},
		{69, 224, 91}:   {15, 5, 106, 39, 8, 3, 58, 22},
		{145, 108, 182}: {19, 24, 13, 18, 46, 60, 33, 43},
	} {
		var got [8]float32
		for corner := range got {
			var texels [8]float32
			texels[corner] = one
			s := linearOver(Shape{Width: 2, Height: 2, Depth: 2}, texels[:])
			got[corner] = math.Float32frombits(s.Sample(0.5+at[0]/one, 0.5+at[1]/one, 0.5+at[2]/one, 0, 0)[0])
		}
		if got != want {
			t.Errorf("at %v: got %v, want %v", at, got, want)
		}
	}
}

func TestExtremeCoordinatesGoWhereTheyDoOnTheGPU(t *testing.T) {
	inf := float32(math.Inf(1))
	points := [...]float32{inf - inf, inf, -inf, 3e9, 70000.3, -70000.3, -1e-20, 1}
	for mode, want := range map[Address][len(points)]float32{
		Clamp:  {1, 16, 1, 16, 16, 1, 1, 16},
		Wrap:   {8.5, 8.5, 8.5, 8.5, 1.984375, 8.125, 8.5, 8.5},
		Mirror: {1, 1, 1, 1, 1.984375, 1.984375, 1, 16},
		Border: {50.5, 100, 100, 100, 100, 100, 50.5, 58},
	} {
		s := linearOver(Shape{Width: 5}, []float32{1, 2, 4, 8, 16})
		s.Normalized, s.Address[0], s.Border[0] = true, mode, math.Float32bits(100)
		for i, x := range points {
			if got := math.Float32frombits(s.Sample(x, 0, 0, 0, 0)[0]); got != want[i] {
				t.Errorf("mode %d at %v: got %v, want %v", mode, x, got, want[i])
			}
		}
	}
}
