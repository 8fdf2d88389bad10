package sparse

import (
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

// Validate reports the first way in which a breaks the rules of [CSR].
// The other methods expect a valid matrix.
func (a CSR[T]) Validate() error {
	if err := a.brokenRule(); err != nil {
		return invalid("%w", err)
	}
	return nil
}

func (a CSR[T]) brokenRule() error {
	if err := checkSize(a.Rows, a.Cols, len(a.Val)); err != nil {
		return err
	}
	switch {
	case len(a.RowStart) != a.Rows+1:
		return fmt.Errorf("RowStart has length %d; %d rows need %d", len(a.RowStart), a.Rows, a.Rows+1)
	case len(a.Col) != len(a.Val):
		return fmt.Errorf("the field Col has length %d but Val has %d", len(a.Col), len(a.Val))
	case a.RowStart[0] != 0 || int(a.RowStart[a.Rows]) != len(a.Val):
		return fmt.Errorf("RowStart runs from %d to %d, not from 0 to %d", a.RowStart[0], a.RowStart[a.Rows], len(a.Val))
	}
	for i := range a.Rows {
		if a.RowStart[i] > a.RowStart[i+1] {
			return fmt.Errorf("RowStart falls from %d to %d at row %d", a.RowStart[i], a.RowStart[i+1], i)
		}
	}
	for i := range a.Rows {
		cols, _ := a.Row(i)
		for k, j := range cols {
			if j < 0 || int(j) >= a.Cols {
				return fmt.Errorf("row %d has column %d, outside the %d×%d matrix", i, j, a.Rows, a.Cols)
			}
			if k > 0 && j <= cols[k-1] {
				return fmt.Errorf("row %d has column %d after column %d; FromTriplets sorts and merges entries", i, j, cols[k-1])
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

// RowDot returns element i of the product of a and x. In single precision its rounding error does
// not grow with the row's length. A kernel may call it.
func (a CSR[T]) RowDot(i int, x []T) T { return a.rowDot(i, x, 0, 1) }

// rowDot is RowDot for the vector whose element j is x[first+j·step].
func (a CSR[T]) rowDot(i int, x []T, first, step int) T {
	k, end := int(a.RowStart[i]), int(a.RowStart[i+1])
	// Double precision needs no care, and a kernel that took it would need more registers.
	if one := T(1); one+0x1p-30 != one || end-k <= plainTerms {
		return a.plainDot(k, end, x, first, step)
	}
	var total compensated[T]
	for ; k < end; k += plainTerms {
		total.add(a.plainDot(k, min(k+plainTerms, end), x, first, step))
	}
	return total.sum
}

func (a CSR[T]) plainDot(k, end int, x []T, first, step int) (sum T) {
	for ; k < end; k++ {
		sum += a.Val[k] * x[first+int(a.Col[k])*step]
	}
	return sum
}

// plainTerms is how many single-precision terms of one sign can be added in turn, to within 10⁻⁵.
const plainTerms = 256

// A compensated is a sum that carries its rounding error into the next addition, by Kahan's method.
type compensated[T Number] struct{ sum, excess T }

func (c *compensated[T]) add(v T) {
	v -= c.excess
	next := c.sum + v
	c.sum, c.excess = next, (next-c.sum)-v
	if c.excess-c.excess != 0 { // an infinite sum must not become NaN
		c.excess = 0
	}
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
	return assemble(a.Cols, a.Rows, func(visit func(entry[T])) {
		for e := range a.All() {
			visit(entry[T]{int32(e.Col), int32(e.Row), e.Val})
		}
	})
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
