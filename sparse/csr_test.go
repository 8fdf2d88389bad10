package sparse_test

import (
	"errors"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"

	"github.com/gouda-gpu/gouda/cuda"
	"github.com/gouda-gpu/gouda/sparse"
)

// elements returns a's elements, row by row.
func elements[T sparse.Number](a sparse.CSR[T]) []T {
	all := []T{}
	for i := range a.Rows {
		for j := range a.Cols {
			all = append(all, a.At(i, j))
		}
	}
	return all
}

func TestTripletsAreSortedSummedAndTransposed(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 300 {
		rows, cols := r.IntN(7), r.IntN(7)
		want, wantT := make([]float64, rows*cols), make([]float64, rows*cols)
		var entries []sparse.Triplet[float64]
		for range r.IntN(2*rows*cols + 1) {
			e := sparse.Triplet[float64]{Row: r.IntN(rows), Col: r.IntN(cols), Val: r.NormFloat64()}
			entries = append(entries, e)
			want[e.Row*cols+e.Col] += e.Val
			wantT[e.Col*rows+e.Row] += e.Val
		}
		a, err := sparse.FromTriplets(rows, cols, entries)
		if err := errors.Join(err, a.Validate(), a.Transpose().Validate()); err != nil {
			t.Fatal(err)
		}
		if got := elements(a); !reflect.DeepEqual(got, want) {
			t.Fatalf("%v gave %v, want %v", entries, got, want)
		}
		if got := elements(a.Transpose()); !reflect.DeepEqual(got, wantT) {
			t.Fatalf("the transpose of %v is %v, want %v", entries, got, wantT)
		}
	}
}

func wantInvalid(t *testing.T, err error, text string) {
	t.Helper()
	if !errors.Is(err, cuda.ErrInvalid) || !strings.Contains(err.Error(), text) {
		t.Errorf("got %v, want ErrInvalid with %q", err, text)
	}
}

func TestBadTripletsAreRefused(t *testing.T) {
	for _, c := range []struct {
		rows, cols, i, j int
		want             string
	}{
		{2, 3, 2, 0, "triplet 0 is at (2, 0)"},
		{2, 3, 0, 3, "outside the 2×3"},
		{2, 3, -1, 0, "outside"},
		{2, 3, 0, 1 << 32, "outside"},
		{-1, 3, 0, 0, "negative"},
		{1 << 31, 3, 0, 0, "2147483647"},
		{3, 1 << 31, 0, 0, "2147483647"},
	} {
		_, err := sparse.FromTriplets(c.rows, c.cols, []sparse.Triplet[float32]{{Row: c.i, Col: c.j, Val: 1}})
		wantInvalid(t, err, c.want)
	}
}

func TestValidateNamesTheBrokenRule(t *testing.T) {
	for want, c := range map[string]struct{ start, col []int32 }{
		"RowStart has length 2":   {[]int32{0, 2}, []int32{0, 1}},
		"Col has length 1":        {[]int32{0, 1, 2}, []int32{0}},
		"runs from 1 to 2":        {[]int32{1, 1, 2}, []int32{0, 1}},
		"runs from 0 to 3":        {[]int32{0, 1, 3}, []int32{0, 1}},
		"falls from 9 to 2":       {[]int32{0, 9, 2}, []int32{0, 1}},
		"row 1 has column 2":      {[]int32{0, 1, 2}, []int32{0, 2}},
		"row 0 has column -1":     {[]int32{0, 1, 2}, []int32{-1, 0}},
		"column 1 after column 1": {[]int32{0, 2, 2}, []int32{1, 1}},
	} {
		a := sparse.CSR[float64]{Rows: 2, Cols: 2, RowStart: c.start, Col: c.col, Val: []float64{1, 2}}
		wantInvalid(t, a.Validate(), want)
	}
}

func TestAppendingToARowLeavesTheNextAlone(t *testing.T) {
	a := sparse.CSR[float64]{Rows: 2, Cols: 2, RowStart: []int32{0, 1, 2}, Col: []int32{0, 1}, Val: []float64{1, 2}}
	cols, vals := a.Row(0)
	_, _ = append(cols, 0), append(vals, 9)
	if got := a.At(1, 1); got != 2 {
		t.Errorf("the next row holds %v", got)
	}
}
