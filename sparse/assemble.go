package sparse

import (
	"cmp"
	"slices"
	"unsafe"

	"github.com/gouda-gpu/gouda/internal/device"
)

// FromTriplets builds a matrix from entries in any order. Entries at the same
// position are summed, in the order given. Zeros stay as stored entries.
func FromTriplets[T Number](rows, cols int, entries []Triplet[T]) (CSR[T], error) {
	if err := checkRoom[T](rows, cols, len(entries)); err != nil {
		return CSR[T]{}, err
	}
	for k, e := range entries {
		if e.Row < 0 || e.Row >= rows || e.Col < 0 || e.Col >= cols {
			return CSR[T]{}, invalid("triplet %d is at (%d, %d), outside the %d×%d matrix", k, e.Row, e.Col, rows, cols)
		}
	}
	return assemble(rows, cols, func(visit func(entry[T])) {
		for _, e := range entries {
			visit(entry[T]{int32(e.Row), int32(e.Col), e.Val})
		}
	}), nil
}

// checkRoom refuses a matrix that the format or the process's memory cannot hold.
func checkRoom[T Number](rows, cols, entries int) error {
	if err := checkSize(rows, cols, entries); err != nil {
		return invalid("%w", err)
	}
	return device.CheckHostMemory("sparse", 4*(rows+1)+(4+int(unsafe.Sizeof(T(0))))*entries)
}

// An entry is a Triplet in less memory.
type entry[T Number] struct {
	row, col int32
	val      T
}

// assemble builds a matrix in the memory of the result. It calls each twice, to visit the entries.
func assemble[T Number](rows, cols int, each func(visit func(entry[T]))) CSR[T] {
	a := CSR[T]{Rows: rows, Cols: cols, RowStart: make([]int32, rows+1)}
	// A row's element of next is first its count, then its start, and in the end the next row's start.
	next := a.RowStart[1:]
	each(func(e entry[T]) { next[e.row]++ })
	var n int32
	for i, count := range next {
		next[i], n = n, n+count
	}
	a.Col, a.Val = make([]int32, n), make([]T, n)
	each(func(e entry[T]) {
		a.Col[next[e.row]], a.Val[next[e.row]] = e.col, e.val
		next[e.row]++
	})
	a.sortRows()
	a.sumRepeats()
	return a
}

// sortRows puts each row in the order of its columns, and keeps the order of repeats.
func (a *CSR[T]) sortRows() {
	type element struct {
		col, at int32
		val     T
	}
	var row []element
	for i := range a.Rows {
		cols, vals := a.Row(i)
		if slices.IsSorted(cols) {
			continue
		}
		row = slices.Grow(row[:0], len(cols))
		for k, col := range cols {
			row = append(row, element{col, int32(k), vals[k]})
		}
		slices.SortFunc(row, func(p, q element) int { return int(cmp.Or(p.col-q.col, p.at-q.at)) })
		for k, e := range row {
			cols[k], vals[k] = e.col, e.val
		}
	}
}

// sumRepeats leaves one entry for each position, in sorted rows.
func (a *CSR[T]) sumRepeats() {
	var k, kept int32
	for i, end := range a.RowStart[1:] {
		for ; k < end; kept++ {
			first := k
			for k < end && a.Col[k] == a.Col[first] {
				k++
			}
			a.Col[kept], a.Val[kept] = a.Col[first], sumInOrder(a.Val[first:k])
		}
		a.RowStart[i+1] = kept
	}
	a.Col, a.Val = a.Col[:kept], a.Val[:kept]
}

// sumInOrder adds a few values in turn, and many by halves, so that the error stays small.
func sumInOrder[T Number](vals []T) T {
	if len(vals) > plainTerms {
		return sumInOrder(vals[:len(vals)/2]) + sumInOrder(vals[len(vals)/2:])
	}
	sum := vals[0]
	for _, v := range vals[1:] {
		sum += v
	}
	return sum
}
