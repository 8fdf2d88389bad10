package kernel_test

import (
	"testing"

	"github.com/gouda-gpu/gouda/cuda"
	"github.com/gouda-gpu/gouda/internal/test/devtest"
	"github.com/gouda-gpu/gouda/kernel"
)

// stored has a texel of each size.
type stored interface {
	uint8 | [2]int8 | float32 | [4]kernel.Float16 | [4]uint32
}

// exchange swaps each value with the texel at its place.
//
//gouda:kernel
func exchange[T stored](t kernel.Thread, f form, surface kernel.Surface[T], places []kernel.Dim3, values []T) {
	for i := range t.Range(len(values)) {
		p, v := places[i], values[i]
		switch f {
		case row:
			values[i] = surface.Load1D(p.X)
			surface.Store1D(p.X, v)
		case rectangle:
			values[i] = surface.Load2D(p.X, p.Y)
			surface.Store2D(p.X, p.Y, v)
		case volume:
			values[i] = surface.Load3D(p.X, p.Y, p.Z)
			surface.Store3D(p.X, p.Y, p.Z, v)
		case rows:
			values[i] = surface.Load1DLayer(p.X, p.Z)
			surface.Store1DLayer(p.X, p.Z, v)
		default:
			values[i] = surface.Load2DLayer(p.X, p.Y, p.Z)
			surface.Store2DLayer(p.X, p.Y, p.Z, v)
		}
	}
}

func runExchange[T stored](t *testing.T, s *cuda.Stream, f form, a cuda.Array[T], mode cuda.BoundaryMode, places []cuda.Dim3, values ...T) cuda.Buffer[T] {
	t.Helper()
	surface, err := cuda.NewSurface(a, mode)
	check(t, err)
	defer surface.Close()
	b := upload(t, s, values)
	check(t, launchExchange(s, cuda.Over(len(values)), f, surface, upload(t, s, places), b))
	return b
}

func texelsOf[T kernel.Texel](t *testing.T, s *cuda.Stream, a cuda.Array[T]) []T {
	t.Helper()
	texels := make([]T, a.Size().X*a.Size().Y*a.Size().Z)
	check(t, a.CopyTo(s, texels))
	return texels
}

func testEveryTexel[T stored](t *testing.T, s *cuda.Stream) {
	for f, shape := range shapes {
		next := randomBits[T](uint64(f))
		shape.Levels = 1 + f%2
		a, err := filledArray(t, s, shape, next).Levels(shape.Levels-1, shape.Levels)
		check(t, err)
		before, size := texelsOf(t, s, a), a.Size()
		places, values := make([]cuda.Dim3, len(before)), make([]T, len(before))
		for i := range places {
			places[i], values[i] = cuda.Dim3{X: i % size.X, Y: i / size.X % size.Y, Z: i / size.X / size.Y}, next()
		}
		expect(t, "loaded", download(t, s, runExchange(t, s, form(f), a, cuda.BoundaryFault, places, values...)), before...)
		expect(t, "stored", texelsOf(t, s, a), values...)
	}
}

func TestSurfacesReachEveryTexel(t *testing.T) {
	devtest.Each(t, func(t *testing.T, dev *cuda.Device) {
		for _, test := range []func(*testing.T, *cuda.Stream){
			testEveryTexel[uint8], testEveryTexel[[2]int8], testEveryTexel[float32], testEveryTexel[[4]kernel.Float16], testEveryTexel[[4]uint32],
		} {
			test(t, dev.Stream())
		}
	})
}

func TestSurfaceBoundaries(t *testing.T) {
	devtest.Each(t, func(t *testing.T, dev *cuda.Device) {
		s := dev.Stream()
		a := arrayOf[float32](t, s, cuda.ArrayShape{Width: 2, Height: 2}, 1, 2, 3, 4)
		outside := []cuda.Dim3{{X: 1 << 32}, {X: -1, Y: 2}}
		expect(t, "loaded as zero", download(t, s, runExchange(t, s, rectangle, a, cuda.BoundaryZero, outside, 8, 9)), 0, 0)
		expect(t, "loaded when clamped", download(t, s, runExchange(t, s, rectangle, a, cuda.BoundaryClamp, outside, 6, 7)), 2, 3)
		runExchange(t, s, rectangle, a, cuda.BoundaryFault, []cuda.Dim3{{X: 1, Y: 5}}, 0)
		wantFault(t, s, "surface_test.go", "index out of range [5] with length 2")
		runExchange(t, s, volume, a, cuda.BoundaryZero, []cuda.Dim3{{}}, 0)
		wantFault(t, s, "surface_test.go", "surface used as a shape that it does not have")
		expect(t, "stored", texelsOf(t, s, a), 1, 6, 7, 4)
	})
}
