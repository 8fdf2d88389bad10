package blind11

import (
	"fmt"
	"math"

	h "github.com/gouda-gpu/gouda/bench/internal/harness"
	"github.com/gouda-gpu/gouda/cuda"
	"github.com/gouda-gpu/gouda/kernel"
	"github.com/gouda-gpu/gouda/kernel/math32"
)

func sigmoid(x float32) float32 { return 1 / (1 + math32.Exp(-x)) }

// lstm is the part of an LSTM's step that follows its two matrix products, as in PyTorch's fused cell.
// A row of either product holds the input, forget, cell and output gates in turn.
//
//gouda:kernel
func lstm(t kernel.Thread, nextHidden, nextCell, cell, fromInput, fromHidden, bias []kernel.Float16, units, batch int) {
	for unit, row := range t.Range2D(units, batch) {
		gate := func(g int) float32 {
			at := (4*row+g)*units + unit
			return fromInput[at].Float32() + fromHidden[at].Float32() + bias[g*units+unit].Float32()
		}
		i := row*units + unit
		c := sigmoid(gate(1))*cell[i].Float32() + sigmoid(gate(0))*math32.Tanh(gate(2))
		nextHidden[i] = kernel.NewFloat16(sigmoid(gate(3)) * math32.Tanh(c))
		nextCell[i] = kernel.NewFloat16(c)
	}
}

func setupLSTM(e *h.Env) h.Pair {
	units, batch := e.Size(1024, 16), e.Size(32768, 3)
	n := units * batch
	random := func(n int) cuda.Buffer[kernel.Float16] { return h.Halves(e, n, -2, 2, kernel.NewFloat16) }
	cell, fromInput, fromHidden, bias := random(n), random(4*n), random(4*n), random(4*units)
	next := h.Make[kernel.Float16](e, 2*n)
	nextHidden, nextCell := next.Slice(0, n), next.Slice(n, 2*n)
	return h.Pair{
		Go: func() error {
			return launchLstm(e.Stream, cuda.Over2D(units, batch), nextHidden, nextCell, cell, fromInput, fromHidden, bias, units, batch)
		},
		Peer: e.Fastest([]int{2, 4, 8}, func(each int) func() error {
			return e.TwinOver2D(fmt.Sprint("lstm", each), units/each, batch, nextHidden, nextCell, cell, fromInput, fromHidden, bias, units/each, batch)
		}),
		Bytes: 2 * 11 * n,
		Check: h.Answer[kernel.Float16]{Out: next, Same: h.HalvesWithin[kernel.Float16](2e-3, 0.01), Plain: func() []kernel.Float16 {
			old, x, y, b := h.Download(e, cell), h.Download(e, fromInput), h.Download(e, fromHidden), h.Download(e, bias)
			sums := h.Tabulate(4*n, func(i int) float64 { return float64(x[i].Float32() + y[i].Float32() + b[i%len(b)].Float32()) })
			open := func(v float64) float64 { return (1 + math.Tanh(v/2)) / 2 }
			want := make([]kernel.Float16, 2*n)
			for i := range n {
				gates := sums[i/units*4*units+i%units:]
				c := open(gates[units])*float64(old[i].Float32()) + open(gates[0])*math.Tanh(gates[2*units])
				want[i], want[n+i] = kernel.NewFloat16(float32(open(gates[3*units])*math.Tanh(c))), kernel.NewFloat16(float32(c))
			}
			return want
		}}.Check(e),
	}
}
