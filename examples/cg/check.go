package main

import (
	"errors"
	"fmt"
	"math"

	"github.com/gouda-gpu/gouda/sparse"
)

var errIndefinite = errors.New("the matrix is not positive definite")

// check names what the entries of a show to be wrong with it. Its messages
// count rows and columns from 1, as the file does.
func check(a sparse.CSR[float64]) error {
	if a.Rows != a.Cols {
		return fmt.Errorf("the matrix is not square: it has %d rows and %d columns", a.Rows, a.Cols)
	}
	if a.Rows == 0 {
		return errors.New("the matrix is empty: there is nothing to solve")
	}
	root := make([]float64, a.Rows) // of the diagonal
	for i := range root {
		root[i] = math.Sqrt(math.Abs(a.At(i, i)))
	}
	for e := range a.All() {
		if math.IsNaN(e.Val) || math.IsInf(e.Val, 0) {
			return fmt.Errorf("the matrix is not finite: entry (%d, %d) is %v", e.Row+1, e.Col+1, e.Val)
		}
	}
	for e := range a.All() {
		// Whatever assembled the matrix may have rounded the two halves differently.
		if mirror := a.At(e.Col, e.Row); math.Abs(e.Val-mirror) > 1e-12*root[e.Row]*root[e.Col] {
			return fmt.Errorf("the matrix is not symmetric: entry (%d, %d) is %v but (%[2]d, %[1]d) is %[4]v", e.Row+1, e.Col+1, e.Val, mirror)
		}
	}
	for i := range a.Rows {
		if d := a.At(i, i); d <= 0 {
			return fmt.Errorf("%w: diagonal entry (%d, %[2]d) is %v", errIndefinite, i+1, d)
		}
	}
	for e := range a.All() {
		if e.Row != e.Col && math.Abs(e.Val) >= root[e.Row]*root[e.Col] {
			return fmt.Errorf("%w: entry (%d, %d) is %v, too large for the diagonal entries of its row and column", errIndefinite, e.Row+1, e.Col+1, e.Val)
		}
	}
	return nil
}

// dominant reports whether the diagonal outweighs the rest of every row,
// which rules out negative eigenvalues.
func dominant(a sparse.CSR[float64]) bool {
	for i := range a.Rows {
		_, vals := a.Row(i)
		rest := -a.At(i, i)
		for _, v := range vals {
			rest += math.Abs(v)
		}
		if rest > a.At(i, i) {
			return false
		}
	}
	return true
}
