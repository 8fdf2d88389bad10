// Volume renders a solid by marching rays through a 3-D texture. One kernel
// lights each voxel once and stores it through a surface; another samples them.
//
//	volume [-size pixels] [-voxels n] [-o volume.png]
package main

//go:generate go tool gouda gen

import (
	"errors"
	"flag"
	"fmt"
	"image"
	"image/png"
	"io"
	"log"
	"math"
	"os"

	"github.com/gouda-gpu/gouda/cuda"
	"github.com/gouda-gpu/gouda/kernel"
)

// The volume spans -1 to 1 along each axis.
//
//gouda:kernel
func illuminate(t kernel.Thread, volume kernel.Surface[[4]kernel.Float16]) {
	n := volume.Size().X
	centre := func(i int) float32 { return float32(2*i+1)/float32(n) - 1 }
	for x, row := range t.Range2D(n, n*n) {
		y, z := row%n, row/n
		var voxel [4]kernel.Float16
		for c, v := range matter(vector{centre(x), centre(y), centre(z)}) {
			voxel[c] = kernel.NewFloat16(v)
		}
		volume.Store3D(x, y, z, voxel)
	}
}

//gouda:kernel
func march(t kernel.Thread, picture kernel.Surface[[4]uint8], volume kernel.Texture[[4]float32]) {
	size := picture.Size()
	for x, y := range t.Range2D(size.X, size.Y) {
		picture.Store2D(x, y, trace(x, y, size.X, size.Y, func(p vector) [4]float32 {
			return volume.Sample3D(p.x/2+0.5, p.y/2+0.5, p.z/2+0.5)
		}))
	}
}

func render(s *cuda.Stream, size, n int) (*image.RGBA, error) {
	voxels, err := cuda.MakeArray[[4]kernel.Float16](s, cuda.ArrayShape{Width: n, Height: n, Depth: n})
	if err != nil {
		return nil, err
	}
	defer voxels.Free()
	writable, err := cuda.NewSurface(voxels, cuda.BoundaryFault)
	if err != nil {
		return nil, err
	}
	defer writable.Close()
	if err := launchIlluminate(s, cuda.Over2D(n, n*n), writable); err != nil {
		return nil, err
	}

	volume, err := cuda.NewTexture[[4]float32](voxels, cuda.Sampling{Filter: cuda.FilterLinear, Normalized: true})
	if err != nil {
		return nil, err
	}
	defer volume.Close()
	pixels, err := cuda.MakeArray[[4]uint8](s, cuda.ArrayShape{Width: size, Height: size})
	if err != nil {
		return nil, err
	}
	defer pixels.Free()
	picture, err := cuda.NewSurface(pixels, cuda.BoundaryFault)
	if err != nil {
		return nil, err
	}
	defer picture.Close()
	if err := launchMarch(s, cuda.Over2D(size, size), picture, volume); err != nil {
		return nil, err
	}
	return cuda.DownloadImage(s, pixels)
}

// meanError compares some pixels with rays through the matter itself, with no voxels.
func meanError(got *image.RGBA) float64 {
	const steps = 16
	size, sum := got.Rect.Dx(), 0.0
	for i := range steps * steps {
		x, y := i%steps*size/steps, i/steps*size/steps
		for c, want := range trace(x, y, size, size, matter) {
			sum += math.Abs(float64(got.Pix[got.PixOffset(x, y)+c]) - float64(want))
		}
	}
	return sum / (3 * steps * steps)
}

func run(out io.Writer, s *cuda.Stream, output string, size, voxels int) error {
	picture, err := render(s, size, voxels)
	if err != nil {
		return err
	}
	// Fewer voxels blur the solid more.
	off := meanError(picture)
	if off > 1+450/float64(voxels) {
		return fmt.Errorf("the picture is off by %.1f of 255 on average", off)
	}
	file, err := os.Create(output)
	if err != nil {
		return err
	}
	if err := errors.Join(png.Encode(file, picture), file.Close()); err != nil {
		return err
	}
	fmt.Fprintf(out, "wrote %s, %d×%[2]d, on average within %.1f of 255 of a render with no voxels\n", output, size, off)
	return nil
}

func main() {
	log.SetFlags(0)
	size := flag.Int("size", 400, "the picture's width and height")
	voxels := flag.Int("voxels", 128, "the volume's width, height and depth")
	output := flag.String("o", "volume.png", "the PNG to write")
	flag.Parse()
	dev, err := cuda.Open("")
	if err == nil {
		err = errors.Join(run(os.Stdout, dev.Stream(), *output, *size, *voxels), dev.Close())
	}
	if err != nil {
		log.Fatal(err)
	}
}
