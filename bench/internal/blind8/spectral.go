package blind8

import (
	"math/rand/v2"

	h "github.com/gouda-gpu/gouda/bench/internal/harness"
	"github.com/gouda-gpu/gouda/cuda"
	"github.com/gouda-gpu/gouda/kernel"
)

const (
	order = 8 // an element's nodes along each axis
	nodes = order * order * order
)

// A metric is the symmetric matrix that holds an element's shape and the quadrature's weight at a node.
type metric struct{ rr, rs, rt, ss, st, tt float64 }

// spectral applies the Laplacian's stiffness matrix to each spectral element, which takes most of the time in Nek5000's pressure
// solve. A block takes an element, with a thread for each node. derivative differentiates along one axis.
//
//gouda:kernel block=8x8x8
func spectral(t kernel.Thread, w, u []float64, metrics []metric, derivative []float64) {
	type cube [order][order][order]float64
	d, field, flux := kernel.Shared[[order][order]float64](t), kernel.Shared[cube](t), kernel.Shared[[3]cube](t)
	i, j, k := t.ThreadIdx().X, t.ThreadIdx().Y, t.ThreadIdx().Z
	if k == 0 {
		d[j][i] = derivative[j*order+i]
	}
	for element := range t.RangeBlocks(len(u) / nodes) {
		node := element*nodes + (k*order+j)*order + i
		field[k][j][i] = u[node]
		t.SyncBlock()
		var ur, us, ut float64
		for l := range order {
			ur += d[i][l] * field[k][j][l]
			us += d[j][l] * field[k][l][i]
			ut += d[k][l] * field[l][j][i]
		}
		g := metrics[node]
		flux[0][k][j][i] = g.rr*ur + g.rs*us + g.rt*ut
		flux[1][k][j][i] = g.rs*ur + g.ss*us + g.st*ut
		flux[2][k][j][i] = g.rt*ur + g.st*us + g.tt*ut
		t.SyncBlock()
		var sum float64
		for l := range order {
			sum += d[l][i]*flux[0][k][j][l] + d[l][j]*flux[1][k][l][i] + d[l][k]*flux[2][l][j][i]
		}
		w[node] = sum
	}
}

// lobattoDerivative returns the matrix that differentiates a polynomial from its values at the Gauss–Lobatto points.
func lobattoDerivative() []float64 {
	x := [order]float64{-1, -0.8717401485096066, -0.5917001814331423, -0.2092992179024789, 0.2092992179024789, 0.5917001814331423, 0.8717401485096066, 1}
	products := h.Tabulate(order, func(i int) float64 {
		product := 1.0
		for j := range x {
			if j != i {
				product *= x[i] - x[j]
			}
		}
		return product
	})
	d := make([]float64, order*order)
	for i := range x {
		for j := range x {
			if j != i {
				d[i*order+j] = products[i] / products[j] / (x[i] - x[j])
				d[i*order+i] -= d[i*order+j]
			}
		}
	}
	return d
}

func setupSpectral(e *h.Env) h.Pair {
	elements, d := e.Size(1<<15, 2), lobattoDerivative()
	n := elements * nodes
	w, u, derivative := h.Make[float64](e, n), h.Random[float64](e, n, -1, 1), h.Upload(e, d)
	metrics := h.RandomOf(e, n, func(r *rand.Rand) metric {
		along, skew := func() float64 { return 1 + r.Float64() }, func() float64 { return 0.4 * (r.Float64() - 0.5) }
		return metric{along(), skew(), skew(), along(), skew(), along()}
	})
	grid := cuda.Grid{Blocks: cuda.Dim3{X: elements}, Threads: cuda.Dim3{X: order, Y: order, Z: order}}
	return h.Pair{
		Go:    func() error { return launchSpectral(e.Stream, grid, w, u, metrics, derivative) },
		Peer:  e.Twin("spectral", grid, w, u, metrics, derivative),
		Bytes: 8 * 8 * n,
		Check: h.Answer[float64]{Out: w, Same: h.Within(1e-11, 10.0), Plain: func() []float64 {
			values, want := h.Download(e, u), make([]float64, n)
			for node, g := range h.Download(e, metrics) {
				eachTerm := func(f func(axis, other int, weight float64)) {
					for axis, stride := range []int{1, order, order * order} {
						at := node / stride % order
						for l := range order {
							f(axis, node+(l-at)*stride, d[at*order+l])
						}
					}
				}
				var gradient [3]float64
				eachTerm(func(axis, other int, weight float64) { gradient[axis] += weight * values[other] })
				matrix := [3][3]float64{{g.rr, g.rs, g.rt}, {g.rs, g.ss, g.st}, {g.rt, g.st, g.tt}}
				eachTerm(func(axis, other int, weight float64) {
					for c, slope := range gradient {
						want[other] += weight * matrix[axis][c] * slope
					}
				})
			}
			return want
		}}.Check(e),
	}
}
