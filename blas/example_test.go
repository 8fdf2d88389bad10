package blas_test

import (
	"fmt"
	"log"

	"github.com/gouda-gpu/gouda/array"
	"github.com/gouda-gpu/gouda/blas"
	"github.com/gouda-gpu/gouda/cuda"
)

func Example() {
	dev, err := cuda.Open("cpu") // or "gpu", with cuBLAS installed
	if err != nil {
		log.Fatal(err)
	}
	defer dev.Close()
	s := dev.Stream()

	a, err := array.Upload(s, []float32{1, 2, 3, 4, 5, 6}, 2, 3)
	if err != nil {
		log.Fatal(err)
	}
	c, err := array.Make[float32](s, 2, 2)
	if err != nil {
		log.Fatal(err)
	}
	if err := blas.Gemm(s, c, 1, a, a.T(), 0); err != nil {
		log.Fatal(err)
	}
	fmt.Println(array.Download(s, c))
	// Output: [14 32 32 77] <nil>
}
