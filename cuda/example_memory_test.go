package cuda_test

import (
	"errors"
	"fmt"
	"log"

	"github.com/gouda-gpu/gouda/cuda"
)

func ExampleMakePinned() {
	dev, err := cuda.Open("")
	if err != nil {
		log.Fatal(err)
	}
	defer dev.Close()
	s := dev.Stream()

	host, err := cuda.MakePinned[int32](dev, 3)
	if err != nil {
		log.Fatal(err)
	}
	onDevice, err := cuda.Upload(s, []int32{1, 2, 3})
	if err != nil {
		log.Fatal(err)
	}
	// Copy only queues, so the slice is ready after Sync and not before.
	if err := errors.Join(cuda.Copy(s, host, onDevice), s.Sync()); err != nil {
		log.Fatal(err)
	}
	fmt.Println(host.Kind(), host.Host())
	// Output: pinned [1 2 3]
}

func ExamplePitched() {
	dev, err := cuda.Open("")
	if err != nil {
		log.Fatal(err)
	}
	defer dev.Close()
	s := dev.Stream()

	image, err := cuda.MakePitched[int32](s, cuda.Dim3{X: 4, Y: 2})
	if err != nil {
		log.Fatal(err)
	}
	middle, err := image.Region(cuda.Dim3{X: 1}, cuda.Dim3{X: 2, Y: 2})
	if err != nil {
		log.Fatal(err)
	}
	pixels := make([]int32, 4*2)
	if err := errors.Join(middle.Fill(s, 9), image.CopyTo(s, pixels, cuda.Strides{})); err != nil {
		log.Fatal(err)
	}
	fmt.Println(image.Strides().Row, pixels)
	// Output: 128 [0 9 9 0 0 9 9 0]
}
