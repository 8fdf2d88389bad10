package nvrtc_test

import (
	"fmt"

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

// With a GPU and NVRTC this prints [3 6 9].
func Example() {
	dev, err := cuda.Open("gpu")
	if err != nil {
		fmt.Println(err)
		return
	}
	defer dev.Close()
	values := []float32{1, 2, 3}
	if err := triple(dev, values); err != nil {
		fmt.Println(err)
		return
	}
	fmt.Println(values)
}
