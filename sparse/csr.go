package sparse

import (
	"cmp"
	"fmt"
	"iter"
	"math"
	"slices"

	"github.com/gouda-gpu/gouda/internal/device"
)

// Number is the type of a matrix's values.
type Number interface {
	float32 | float64 | complex64 | complex128
}

// maxCount bounds rows, columns and stored entries. Indexes take 32 bits
// because a product's time goes into reading them.
const maxCount = math.MaxInt32

// CSR is a matrix in compressed sparse row form. Row i's entries are Val[k],
// in column Col[k], for RowStart[i] <= k < RowStart[i+1]. Within a row the
// columns rise strictly. Indexes count from 0. Rows, columns and entries each
// number at most 2³¹−1.
//
// A kernel may take a CSR as a parameter; see [Matrix.Arg].
type CSR[T Number] struct {
	Rows, Cols int
	RowStart   []int32
	Col        []int32
	Val        []T
}

// Triplet is one entry of a matrix. Indexes count from 0.
type Triplet[T Number] struct {
	Row, Col int
	Val      T
}

// FromTriplets builds a matrix from entries in any order. Entries at the same
// position are summed, in the order given. Zeros stay as stored entries.
func FromTriplets[T Number](rows, cols int, entries []Triplet[T]) (CSR[T], error) {
	if err := checkSize(rows, cols, len(entries)); err != nil {
		return CSR[T]{}, invalid("%w", err)
	}
	end := make([]int32, rows+1)
	for k, e := range entries {
		if e.Row < 0 || e.Row >= rows || e.Col < 0 || e.Col >= cols {
			return CSR[T]{}, invalid("triplet %d is at (%d, %d), outside the %d×%d matrix", k, e.Row, e.Col, rows, cols)
		}
		end[e.Row+1]++
	}
	accumulate(end)
	// Placing a row's entries moves its offset from the row's start to its end.
	byRow := make([]int32, len(entries))
	for k, e := range entries {
		byRow[end[e.Row]] = int32(k)
		end[e.Row]++
	}

	a := CSR[T]{rows, cols, make([]int32, rows+1), make([]int32, 0, len(entries)), make([]T, 0, len(entries))}
	byColumn := func(k, l int32) int { return cmp.Or(entries[k].Col-entries[l].Col, int(k-l)) }
	var start int32
	for i := range rows {
		row := byRow[start:end[i]]
		slices.SortFunc(row, byColumn)
		previous := -1
		for _, k := range row {
			if e := entries[k]; e.Col == previous {
				a.Val[len(a.Val)-1] += e.Val
			} else {
				a.Col, a.Val, previous = append(a.Col, int32(e.Col)), append(a.Val, e.Val), e.Col
			}
		}
		a.RowStart[i+1], start = int32(len(a.Col)), end[i]
	}
	return a, nil
}

// Validate reports the first way in which a breaks the rules of [CSR].
// The other methods expect a valid matrix.
func (a CSR[T]) Validate() error {
	if err := checkSize(a.Rows, a.Cols, len(a.Val)); err != nil {
		return invalid("%w", err)
	}
	switch {
	case len(a.RowStart) != a.Rows+1:
		return invalid("RowStart has length %d; %d rows need %d", len(a.RowStart), a.Rows, a.Rows+1)
	case len(a.Col) != len(a.Val):
		return invalid("Col has length %d but Val has %d", len(a.Col), len(a.Val))
	case a.RowStart[0] != 0 || int(a.RowStart[a.Rows]) != len(a.Val):
		return invalid("RowStart runs from %d to %d, not from 0 to %d", a.RowStart[0], a.RowStart[a.Rows], len(a.Val))
	}
	for i := range a.Rows {
		if a.RowStart[i] > a.RowStart[i+1] {
			return invalid("RowStart falls from %d to %d at row %d", a.RowStart[i], a.RowStart[i+1], i)
		}
	}
	for i := range a.Rows {
		cols, _ := a.Row(i)
		for k, j := range cols {
			if j < 0 || int(j) >= a.Cols {
				return invalid("row %d has column %d, outside the %d×%d matrix", i, j, a.Rows, a.Cols)
			}
			if k > 0 && j <= cols[k-1] {
				return invalid("row %d has column %d after column %d; FromTriplets sorts and merges entries", i, j, cols[k-1])
			}
		}
	}
	return nil
}

// Row returns the columns and values stored in row i, as views into a.
// A kernel may call it.
func (a CSR[T]) Row(i int) (cols []int32, vals []T) {
	lo, hi := a.RowStart[i], a.RowStart[i+1]
	return a.Col[lo:hi:hi], a.Val[lo:hi:hi]
}

// RowDot returns element i of the product of a and x. A kernel may call it.
func (a CSR[T]) RowDot(i int, x []T) T {
	var sum T
	for k, end := int(a.RowStart[i]), int(a.RowStart[i+1]); k < end; k++ {
		sum += a.Val[k] * x[a.Col[k]]
	}
	return sum
}

// At returns the element in row i and column j, which is 0 if none is stored.
// It panics if the position is outside the matrix.
func (a CSR[T]) At(i, j int) T {
	if i < 0 || i >= a.Rows || j < 0 || j >= a.Cols {
		panic("sparse: position outside the matrix")
	}
	cols, vals := a.Row(i)
	if k, found := slices.BinarySearch(cols, int32(j)); found {
		return vals[k]
	}
	return 0
}

// All yields the stored entries, row by row.
func (a CSR[T]) All() iter.Seq[Triplet[T]] {
	return func(yield func(Triplet[T]) bool) {
		for i := range a.Rows {
			cols, vals := a.Row(i)
			for k, j := range cols {
				if !yield(Triplet[T]{i, int(j), vals[k]}) {
					return
				}
			}
		}
	}
}

// Transpose returns the transpose of a, in new memory. It does not conjugate.
func (a CSR[T]) Transpose() CSR[T] {
	t := CSR[T]{a.Cols, a.Rows, make([]int32, a.Cols+1), make([]int32, len(a.Col)), make([]T, len(a.Val))}
	for _, j := range a.Col {
		t.RowStart[int(j)+1]++
	}
	accumulate(t.RowStart)
	next := slices.Clone(t.RowStart)
	for e := range a.All() {
		t.Col[next[e.Col]], t.Val[next[e.Col]] = int32(e.Row), e.Val
		next[e.Col]++
	}
	return t
}

// accumulate turns counts into running totals.
func accumulate(counts []int32) {
	for i := 1; i < len(counts); i++ {
		counts[i] += counts[i-1]
	}
}

func checkSize(rows, cols, entries int) error {
	switch {
	case rows < 0 || cols < 0:
		return fmt.Errorf("the size %d×%d is negative", rows, cols)
	case rows > maxCount || cols > maxCount:
		return fmt.Errorf("the size %d×%d is too large: the limit is %d rows and columns", rows, cols, maxCount)
	case entries > maxCount:
		return fmt.Errorf("%d entries are too many: the limit is %d", entries, maxCount)
	}
	return nil
}

func invalid(format string, args ...any) error {
	return device.Errorf(device.ErrInvalid, "sparse", format, args...)
}
