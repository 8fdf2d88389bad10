package nvrtc_test

import (
	"errors"
	"fmt"
	"log"

	"github.com/gouda-gpu/gouda/cuda"
	"github.com/gouda-gpu/gouda/nvrtc"
)

const scaleSource = `
template <class T>
__global__ void scale(T a, T *x, int n) {
	int i = blockIdx.x * blockDim.x + threadIdx.x;
	if (i < n) x[i] *= a;
}`

func triple(dev *cuda.Device, values []float32) error {
	m, err := nvrtc.Load(dev, scaleSource, nvrtc.Options{Names: []string{"scale<float>"}})
	if err != nil {
		return err
	}
	defer m.Close()
	scale, err := m.Function("scale<float>")
	if err != nil {
		return err
	}
	s := dev.Stream()
	x, err := cuda.Upload(s, values)
	if err != nil {
		return err
	}
	defer x.Free()
	if err := scale.Launch(s, cuda.Over(x.Len()), float32(3), x, int32(x.Len())); err != nil {
		return err
	}
	return x.CopyTo(s, values)
}

// The C++ runs where there is a GPU and NVRTC, and Go stands in elsewhere.
func Example() {
	dev, err := cuda.Open("")
	if err != nil {
		log.Fatal(err)
	}
	defer dev.Close()
	values := []float32{1, 2, 3}
	err = triple(dev, values)
	if errors.Is(err, errors.ErrUnsupported) || errors.Is(err, cuda.ErrNotInstalled) {
		for i := range values {
			values[i] *= 3
		}
	} else if err != nil {
		log.Fatal(err)
	}
	fmt.Println(values)
	// Output: [3 6 9]
}
