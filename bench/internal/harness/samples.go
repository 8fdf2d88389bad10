package harness

import (
	"math/rand/v2"

	"github.com/gouda-gpu/gouda/cuda"
)

// Halves returns a buffer of random numbers in [lo, hi), as round makes them.
func Halves[T any](e *Env, n int, lo, hi float32, round func(float32) T) cuda.Buffer[T] {
	return RandomOf(e, n, func(r *rand.Rand) T { return round(Uniform(r, lo, hi)) })
}

// Bases returns a buffer of random letters from ACGT.
func Bases(e *Env, n int) cuda.Buffer[byte] {
	return RandomOf(e, n, func(r *rand.Rand) byte { return "ACGT"[r.IntN(4)] })
}

// Graph returns a directed graph in compressed rows. The degrees are spread exponentially about degree.
// A vertex's neighbours are sorted and distinct, and are among the reach vertices nearest to it.
func Graph(e *Env, vertices, degree, reach int) (start, edges []int32) {
	start = make([]int32, vertices+1)
	r := e.Rand()
	for v := range vertices {
		start[v+1] = start[v] + int32(min(1+int(r.ExpFloat64()*float64(degree-1)+0.5), reach))
	}
	edges = make([]int32, start[vertices])
	Each(e, vertices, func(v int, r *rand.Rand) {
		list, first := edges[start[v]:start[v+1]], min(max(v-reach/2, 0), vertices-reach)
		gap := reach / len(list)
		for j := range list {
			list[j] = int32(first + j*gap + r.IntN(gap))
		}
	})
	return start, edges
}
