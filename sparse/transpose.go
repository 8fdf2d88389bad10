package sparse

import (
	"cmp"
	"slices"

	"github.com/gouda-gpu/gouda/buffers"
	"github.com/gouda-gpu/gouda/cuda"
	"github.com/gouda-gpu/gouda/internal/device"
	"github.com/gouda-gpu/gouda/kernel"
)

// Transpose returns a new matrix on the device of s that is the transpose of m, not conjugated. It waits for s.
func Transpose[T Number](s *cuda.Stream, m *Matrix[T]) (*Matrix[T], error) {
	t, err := transpose("sparse.Transpose", s, m)
	return t, (*device.Stream)(s).Note(err)
}

func transpose[T Number](op string, s *cuda.Stream, m *Matrix[T]) (*Matrix[T], error) {
	if err := m.check(op); err != nil {
		return nil, err
	}
	a := m.arg
	if err := (*device.Stream)(s).Immediate(op, resource(a.RowStart), resource(a.Col), resource(a.Val)); err != nil {
		return nil, err
	}
	if _, err := m.currentCheck(op, s); err != nil {
		return nil, err
	}
	t := &Matrix[T]{arg: CSRArg[T]{Rows: a.Cols, Cols: a.Rows}}
	var err error
	if t.arg.RowStart, err = cuda.Make[int32](s, a.Cols+1); err == nil {
		if t.arg.Col, err = cuda.Make[int32](s, a.Col.Len()); err == nil {
			t.arg.Val, err = cuda.Make[T](s, a.Val.Len())
		}
	}
	if err == nil {
		err = transposeInto(op, s, t.arg, a)
	}
	if err == nil {
		t.watchIndexes()
		_, err = t.inspect(op, s, 0) // products must know whether it has long rows
	}
	if err != nil {
		_ = t.Free() // the first error is the one to tell
		return nil, device.OnBehalfOf(op, err)
	}
	return t, nil
}

// transposeInto sorts a's entries by column. The sort is stable, so each column's rows stay in order.
func transposeInto[T Number](op string, s *cuda.Stream, t, a CSRArg[T]) error {
	n := a.Col.Len()
	memory, err := device.MakeInternal[int32](op, (*device.Stream)(s), n)
	if err != nil {
		return err
	}
	defer memory.Span().Free(op) //nolint:errcheck // it fails only if the device does, which the stream reports
	order := cuda.Buffer[int32](memory)
	if err := buffers.SortedIndexes(s, order, a.Col); err != nil {
		return err
	}
	return cmp.Or(buffers.Gather(s, t.Val, a.Val, order),
		launchTransposeIndexes(s, cuda.Over(max(n, t.Rows+1)), t.RowStart, t.Col, a.RowStart, a.Col, order))
}

//gouda:kernel
func transposeIndexes(t kernel.Thread, dstRowStart, dstCol, rowStart, col, order []int32) {
	for i := range t.Range(max(len(dstRowStart), len(order))) {
		if i < len(dstRowStart) {
			start, _ := slices.BinarySearchFunc(order, int32(i), func(entry, c int32) int { return cmp.Compare(col[entry], c) })
			dstRowStart[i] = int32(start)
		}
		if i < len(order) {
			row, _ := slices.BinarySearch(rowStart[1:], order[i]+1) // the first that ends after the entry
			dstCol[i] = int32(row)
		}
	}
}
