package cuda_test

import (
	"errors"
	"fmt"
	"log"

	"github.com/gouda-gpu/gouda/cuda"
)

// launchIncrement is generated from a kernel that adds 1 to each element.
func Example() {
	dev, err := cuda.Open("") // a GPU if there is one, else the CPU
	if err != nil {
		log.Fatal(err)
	}
	defer dev.Close()
	s := dev.Stream()

	x, err := cuda.Upload(s, []int32{1, 2, 3})
	if err != nil {
		log.Fatal(err)
	}
	if err := launchIncrement(s, cuda.Over(x.Len()), x); err != nil {
		log.Fatal(err)
	}
	fmt.Println(cuda.Download(s, x))
	// Output: [2 3 4] <nil>
}

func ExampleDevice_Record() {
	dev, err := cuda.Open("")
	if err != nil {
		log.Fatal(err)
	}
	defer dev.Close()
	s := dev.Stream()

	x, err := cuda.Make[int32](s, 4)
	if err != nil {
		log.Fatal(err)
	}
	step, err := dev.Record(func(s *cuda.Stream) error {
		branch, err := s.Fork() // the two halves may run at once
		if err != nil {
			return err
		}
		return errors.Join(launchIncrement(s, cuda.Over(2), x.Slice(0, 2)), x.Slice(2, 4).Fill(branch, 7))
	})
	if err != nil {
		log.Fatal(err)
	}
	for range 3 {
		if err := step.Launch(s); err != nil {
			log.Fatal(err)
		}
	}
	fmt.Println(cuda.Download(s, x))
	// Output: [3 3 7 7] <nil>
}
