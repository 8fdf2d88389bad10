// Blur applies a Gaussian blur to a PNG or JPEG, reading it through a texture
// and writing it through a surface. With no file it blurs a test card.
//
//	blur [-sigma pixels] [-o blurred.png] [picture]
package main

//go:generate go tool gouda gen

import (
	"errors"
	"flag"
	"fmt"
	"image"
	"image/color"
	_ "image/jpeg"
	"image/png"
	"io"
	"log"
	"math"
	"os"

	"github.com/gouda-gpu/gouda/cuda"
)

const maxSigma = 100

func main() {
	log.SetFlags(0)
	sigma := flag.Float64("sigma", 3, "the blur's standard deviation in pixels")
	output := flag.String("o", "blurred.png", "the PNG to write")
	flag.Parse()
	if flag.NArg() > 1 {
		log.Fatal("blur takes one picture, after its flags")
	}
	dev, err := cuda.Open("")
	if err == nil {
		err = errors.Join(run(os.Stdout, dev.Stream(), flag.Arg(0), *output, *sigma), dev.Close())
	}
	if err != nil {
		log.Fatal(err)
	}
}

func run(out io.Writer, s *cuda.Stream, input, output string, sigma float64) error {
	if !(sigma > 0 && sigma <= maxSigma) {
		return fmt.Errorf("-sigma is %v; want more than 0 and at most %d", sigma, maxSigma)
	}
	src, err := read(input)
	if err != nil {
		return err
	}
	dst, err := blur(s, src, sigma)
	if err != nil {
		return err
	}
	worst := largestError(dst, src, sigma)
	if worst > 2 {
		return fmt.Errorf("the blur is off by %.1f of 255", worst)
	}
	file, err := os.Create(output)
	if err != nil {
		return err
	}
	if err := errors.Join(png.Encode(file, dst), file.Close()); err != nil {
		return err
	}
	fmt.Fprintf(out, "wrote %s, %d×%d, within %.1f of 255 of an exact blur\n", output, dst.Rect.Dx(), dst.Rect.Dy(), worst)
	return nil
}

func read(name string) (image.Image, error) {
	if name == "" {
		return testCard(), nil
	}
	file, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	picture, _, err := image.Decode(file)
	if err != nil {
		return nil, fmt.Errorf("%s is not a whole PNG or JPEG: %w", name, err)
	}
	return picture, nil
}

func testCard() image.Image {
	card := image.NewRGBA(image.Rect(0, 0, 256, 160))
	for y := range card.Rect.Dy() {
		for x := range card.Rect.Dx() {
			square := uint8(255 * ((x/32 + y/32) % 2))
			card.SetRGBA(x, y, color.RGBA{square, uint8(x), 255 - square, 255})
		}
	}
	return card
}

// largestError compares some pixels, the corners among them, with a blur in float64.
func largestError(got *image.RGBA, src image.Image, sigma float64) (worst float64) {
	const steps = 4
	bounds, weights := src.Bounds(), gaussian(sigma)
	radius, last := len(weights)-1, bounds.Size().Sub(image.Pt(1, 1))
	for i := range (steps + 1) * (steps + 1) {
		x, y := i%(steps+1)*last.X/steps, i/(steps+1)*last.Y/steps
		var want [4]float64
		for dy := -radius; dy <= radius; dy++ {
			for dx := -radius; dx <= radius; dx++ {
				r, g, b, a := src.At(bounds.Min.X+min(max(x+dx, 0), last.X), bounds.Min.Y+min(max(y+dy, 0), last.Y)).RGBA()
				for c, v := range [4]uint32{r, g, b, a} {
					want[c] += float64(v>>8) * weights[max(dx, -dx)] * weights[max(dy, -dy)]
				}
			}
		}
		for c, v := range got.Pix[got.PixOffset(x, y):][:4] {
			worst = max(worst, math.Abs(float64(v)-want[c]))
		}
	}
	return worst
}
