package harness

import (
	"cmp"
	"fmt"
	"sync"
	"unsafe"

	"github.com/gouda-gpu/gouda/cuda"
)

// A judge is shown a run of wanted values, and returns the test for those that are not equal to Go's.
// That is nil if they must be equal.
type judge[T any] func(want []T) (same func(got, want T) bool)

// compare works on the host, a piece at a time, so that it rests on no kernel. The fraction stray of the values may differ.
func compare[T comparable](e *Env, got, want cuda.Buffer[T], source string, stray float64, judge judge[T]) error {
	var zero T
	n, piece := want.Len(), 32<<20/int(unsafe.Sizeof(zero))
	if got.Len() != n {
		return fmt.Errorf("the answer has %d values from Go and %d from %s", got.Len(), n, source)
	}
	var (
		mu      sync.Mutex
		differ  int
		example string
		nonzero bool
	)
	gotPiece, wantPiece := make([]T, min(n, piece)), make([]T, min(n, piece))
	for lo := 0; lo < n; lo += piece {
		hi := min(lo+piece, n)
		g, w := gotPiece[:hi-lo], wantPiece[:hi-lo]
		if err := cmp.Or(got.Slice(lo, hi).CopyTo(e.Stream, g), want.Slice(lo, hi).CopyTo(e.Stream, w)); err != nil {
			return err
		}
		Parallel(hi-lo, func(from, to int) {
			same, count, last, written := judge(w[from:to]), 0, 0, false
			for i := from; i < to; i++ {
				written = written || w[i] != zero
				if g[i] != w[i] && (same == nil || !same(g[i], w[i])) { // NaN fails both
					count, last = count+1, i
				}
			}
			mu.Lock()
			defer mu.Unlock()
			differ, nonzero = differ+count, nonzero || written
			if count > 0 {
				example = fmt.Sprintf("[%d], where Go has %v and %s %v", lo+last, g[last], source, w[last])
			}
		})
	}
	if float64(differ) > stray*float64(n) {
		return fmt.Errorf("%d of %d values differ, such as %s", differ, n, example)
	}
	if !nonzero {
		return fmt.Errorf("all %d values are zero", n)
	}
	return nil
}
