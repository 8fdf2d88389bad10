package launch_test

import (
	"fmt"
	"log"

	"github.com/gouda-gpu/gouda/cuda"
	"github.com/gouda-gpu/gouda/kernel"
)

//gouda:kernel
func double(t kernel.Thread, x []int) {
	for i := range t.Range(len(x)) {
		x[i] *= 2
	}
}

// A program never calls this package. It calls a launcher, here launchDouble,
// which gouda gen wrote and which does.
func Example() {
	dev, err := cuda.Open("")
	if err != nil {
		log.Fatal(err)
	}
	defer dev.Close()
	s := dev.Stream()

	x, err := cuda.Upload(s, []int{1, 2, 3})
	if err != nil {
		log.Fatal(err)
	}
	if err := launchDouble(s, cuda.Over(x.Len()), x); err != nil {
		log.Fatal(err)
	}
	fmt.Println(cuda.Download(s, x))
	// Output: [2 4 6] <nil>
}
