package sparse_test

import (
	"fmt"
	"log"
	"strings"

	"github.com/gouda-gpu/gouda/cuda"
	"github.com/gouda-gpu/gouda/sparse"
)

func Example() {
	const file = `%%MatrixMarket matrix coordinate real symmetric
2 2 2
1 1 4
2 1 -1
`
	onHost, err := sparse.ReadMatrixMarket[float64](strings.NewReader(file))
	if err != nil {
		log.Fatal(err)
	}
	dev, err := cuda.Open("cpu") // or "gpu", with cuSPARSE installed
	if err != nil {
		log.Fatal(err)
	}
	defer dev.Close()
	s := dev.Stream()

	a, err := sparse.Upload(s, onHost)
	if err != nil {
		log.Fatal(err)
	}
	vectors, err := cuda.Upload(s, []float64{1, 2, 0, 0})
	if err != nil {
		log.Fatal(err)
	}
	x, y := vectors.Slice(0, 2), vectors.Slice(2, 4)
	if err := sparse.MulVec(s, y, 1, a, x, 0); err != nil {
		log.Fatal(err)
	}
	fmt.Println(cuda.Download(s, y))
	// Output: [2 -1] <nil>
}
