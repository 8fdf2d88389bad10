package blind13

import (
	"fmt"
	"math"

	h "github.com/gouda-gpu/gouda/bench/internal/harness"
	"github.com/gouda-gpu/gouda/cuda"
	"github.com/gouda-gpu/gouda/kernel"
	"github.com/gouda-gpu/gouda/kernel/math32"
)

const radius = 512 // of the codes

// lorenzo is the first stage of cuSZ. It rounds a cube of values to steps of twice the error bound, and codes how far each is from
// what the seven before it predict. An outlier gets code 0, and is stored elsewhere.
//
//gouda:kernel
func lorenzo(t kernel.Thread, codes []uint16, field []float32, side int, stepsPerUnit float32) {
	at := func(x, y, z int) int {
		if x < 0 || y < 0 || z < 0 {
			return 0
		}
		return int(math32.RoundToEven(field[(z*side+y)*side+x] * stepsPerUnit))
	}
	for x, row := range t.Range2D(side, side*side) {
		y, z := row%side, row/side
		predicted := at(x-1, y, z) + at(x, y-1, z) + at(x, y, z-1) - at(x-1, y-1, z) - at(x-1, y, z-1) - at(x, y-1, z-1) + at(x-1, y-1, z-1)
		var code uint16
		if miss := at(x, y, z) - predicted; -radius < miss && miss < radius {
			code = uint16(miss + radius)
		}
		codes[row*side+x] = code
	}
}

// The field is noise, of a size that makes a few percent of outliers.
func setupLorenzo(e *h.Env) h.Pair {
	const stepsPerUnit = float32(300)
	side := e.Size(512, 8)
	n := side * side * side
	codes, field := h.Make[uint16](e, n), h.Random[float32](e, n, -0.5, 0.5)
	return h.Pair{
		Go: func() error {
			return launchLorenzo(e.Stream, cuda.Over2D(side, side*side), codes, field, side, stepsPerUnit)
		},
		Peer: e.Fastest([]int{4, 8}, func(planes int) func() error {
			return e.TwinOver2D(fmt.Sprint("lorenzo", planes), side/4, side*side/planes, codes, field, side, stepsPerUnit)
		}),
		Bytes: 6 * n,
		// The miss is the difference along each axis in turn.
		Check: h.Answer[uint16]{Out: codes, Plain: func() []uint16 {
			values := h.Download(e, field)
			misses := h.Tabulate(n, func(i int) float64 { return math.RoundToEven(float64(values[i] * stepsPerUnit)) })
			for stride := 1; stride < n; stride *= side {
				for i := n - 1; i >= 0; i-- {
					if i/stride%side > 0 {
						misses[i] -= misses[i-stride]
					}
				}
			}
			return h.Tabulate(n, func(i int) uint16 {
				if math.Abs(misses[i]) >= radius {
					return 0
				}
				return uint16(misses[i] + radius)
			})
		}}.Check(e),
	}
}
