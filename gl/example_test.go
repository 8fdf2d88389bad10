package gl_test

import (
	"errors"
	"fmt"
	"log"

	"github.com/gouda-gpu/gouda/cuda"
	"github.com/gouda-gpu/gouda/gl"
)

// A program shares a buffer with OpenGL where it can, and learns here that it cannot.
func Example() {
	dev, err := cuda.Open("cpu")
	if err != nil {
		log.Fatal(err)
	}
	defer dev.Close()

	const name = 1 // from glGenBuffers, and given storage by glBufferData
	colours, err := gl.RegisterBuffer[[4]uint8](dev, name)
	if errors.Is(err, errors.ErrUnsupported) || errors.Is(err, gl.ErrNoContext) {
		fmt.Println("copy with cuda.Download and glBufferSubData instead")
		return
	}
	if err != nil {
		log.Fatal(err)
	}
	defer colours.Close()

	// Once a frame, before drawing:
	s := dev.Stream()
	err = colours.Map(s, gl.ReadWrite, func(b cuda.Buffer[[4]uint8]) error {
		return launchTriple(s, cuda.Over(b.Len()), b)
	})
	if err != nil {
		log.Fatal(err)
	}
	// Output: copy with cuda.Download and glBufferSubData instead
}
