package robust

import (
	"bytes"
	"errors"
	"io"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/gouda-gpu/gouda/array"
	"github.com/gouda-gpu/gouda/array/npy"
	"github.com/gouda-gpu/gouda/blas"
	"github.com/gouda-gpu/gouda/cuda"
	"github.com/gouda-gpu/gouda/rand"
	"github.com/gouda-gpu/gouda/sparse"
)

func TestLibrariesNameTheFunctionThatWasCalled(t *testing.T) {
	dev := must(cuda.Open("cpu"))
	defer dev.Close()
	s := must(dev.NewStream())
	a, x, y := must(array.Make[float64](s, 1, 1)), must(cuda.Make[float64](s, 1)), must(cuda.Make[float64](s, 1))
	onHost, g := must(sparse.FromTriplets[float64](1, 1, nil)), must(rand.NewPhilox(s, 1))
	m := must(sparse.Upload(s, onHost))
	must(0, s.Close())
	errorOf := func(_ any, err error) error { return err }
	for name, err := range map[string]error{
		"array.Make":         errorOf(array.Make[int](s, 1)),
		"array.Upload":       errorOf(array.Upload(s, []int{1})),
		"array.Download":     errorOf(array.Download(s, a)),
		"array.CopyTo":       a.CopyTo(s, []float64{0}),
		"array.CopyFrom":     a.CopyFrom(s, []float64{0}),
		"array.Fill":         a.Fill(s, 1),
		"array.Sprint":       errorOf(array.Sprint(s, a)),
		"npy.Read":           errorOf(npy.Read[int](s, new(bytes.Buffer))),
		"npy.Write":          npy.Write(s, io.Discard, a),
		"blas.UploadDense":   errorOf(blas.UploadDense[float64](s, mat.NewDense(1, 1, nil))),
		"blas.DownloadDense": errorOf(blas.DownloadDense(s, a)),
		"sparse.Upload":      errorOf(sparse.Upload(s, onHost)),
		"sparse.Download":    errorOf(sparse.Download(s, m)),
		"sparse.MulVec":      sparse.MulVec(s, y, 1, m, x, 0),
		"rand.NewPhilox":     errorOf(rand.NewPhilox(s, 1)),
		"rand.Uniform":       rand.Uniform(s, x, g),
	} {
		if !errors.Is(err, cuda.ErrClosed) || !strings.HasPrefix(err.Error(), name+": ") {
			t.Errorf("%s gave %v", name, err)
		}
	}
}
