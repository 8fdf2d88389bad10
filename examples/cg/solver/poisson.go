package solver

import "github.com/gouda-gpu/gouda/sparse"

// Poisson returns the five-point Laplacian of an n×n grid whose border is held at 0.
func Poisson(n int) sparse.CSR[float64] {
	rows := n * n
	a := sparse.CSR[float64]{
		Rows: rows, Cols: rows,
		RowStart: make([]int32, 1, rows+1), Col: make([]int32, 0, 5*rows), Val: make([]float64, 0, 5*rows),
	}
	add := func(inside bool, col int, val float64) {
		if inside {
			a.Col, a.Val = append(a.Col, int32(col)), append(a.Val, val)
		}
	}
	for i := range rows {
		add(i >= n, i-n, -1)
		add(i%n > 0, i-1, -1)
		add(true, i, 4)
		add(i%n < n-1, i+1, -1)
		add(i+n < rows, i+n, -1)
		a.RowStart = append(a.RowStart, int32(len(a.Val)))
	}
	return a
}
