package kernels

import "github.com/gouda-gpu/gouda/kernel"

// spmv multiplies x by a matrix in compressed sparse rows.
//
//gouda:kernel
func spmv(t kernel.Thread, y []float64, rowStart, column []int32, value, x []float64) {
	for row := range t.Range(len(y)) {
		var sum float64
		for k := rowStart[row]; k < rowStart[row+1]; k++ {
			sum += value[k] * x[column[k]]
		}
		y[row] = sum
	}
}

const unvisited = -1

// expand is one level of a breadth-first search. It gives the unvisited neighbours of the
// frontier their depth and appends them to next, whose length is kept in found[0].
//
//gouda:kernel
func expand(t kernel.Thread, depth, next, found, frontier, edgeStart, edges []int32, level int32) {
	for i := range t.Range(len(frontier)) {
		v := frontier[i]
		for _, w := range edges[edgeStart[v]:edgeStart[v+1]] {
			if kernel.AtomicCompareAndSwap(&depth[w], unvisited, level) {
				next[kernel.AtomicAdd(&found[0], 1)] = w
			}
		}
	}
}
