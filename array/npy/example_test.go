package npy_test

import (
	"bytes"
	"fmt"
	"log"

	"github.com/gouda-gpu/gouda/array"
	"github.com/gouda-gpu/gouda/array/npy"
	"github.com/gouda-gpu/gouda/cuda"
)

func Example() {
	dev, err := cuda.Open("")
	if err != nil {
		log.Fatal(err)
	}
	defer dev.Close()
	s := dev.Stream()

	a, err := array.Upload(s, []int32{1, 2, 3, 4, 5, 6}, 2, 3)
	if err != nil {
		log.Fatal(err)
	}
	var file bytes.Buffer // or an *os.File, for numpy.load
	if err := npy.Write(s, &file, a.T()); err != nil {
		log.Fatal(err)
	}
	b, err := npy.Read[int32](s, &file)
	if err != nil {
		log.Fatal(err)
	}
	text, err := array.Sprint(s, b)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(text)
	// Output:
	// [[1 4]
	//  [2 5]
	//  [3 6]]
}
