package array_test

import (
	"fmt"
	"log"

	"github.com/gouda-gpu/gouda/array"
	"github.com/gouda-gpu/gouda/cuda"
)

func Example() {
	dev, err := cuda.Open("")
	if err != nil {
		log.Fatal(err)
	}
	defer dev.Close()
	s := dev.Stream()

	a, err := array.Upload(s, []float32{1, 2, 3, 4, 5, 6.5}, 2, 3)
	if err != nil {
		log.Fatal(err)
	}
	columns, err := array.Make[float32](s, 3)
	if err != nil {
		log.Fatal(err)
	}
	if err := array.SumInto(s, columns, a, 0); err != nil {
		log.Fatal(err)
	}
	for _, view := range []array.Array[float32]{a.T().Slice(0, 1, 3), columns} {
		text, err := array.Sprint(s, view)
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(text)
	}
	fmt.Println(array.ArgMax(s, a))
	// Output:
	// [[2.  5. ]
	//  [3.  6.5]]
	// [5.  7.  9.5]
	// 5 <nil>
}
