package blind10

import (
	"cmp"
	"slices"
	"sort"

	h "github.com/gouda-gpu/gouda/bench/internal/harness"
	"github.com/gouda-gpu/gouda/cuda"
	"github.com/gouda-gpu/gouda/kernel"
)

const (
	mergeThreads = 256
	rowsEach     = 7 // odd, so that the threads' rows start in different banks
	tileRows     = mergeThreads * rowsEach
)

type row struct{ key, id uint32 }

// mergePath returns how many of the first n rows of a stable merge come from a.
func mergePath(a, b []row, n int) int {
	least := max(0, n-len(b))
	return least + sort.Search(min(n, len(a))-least, func(k int) bool { return b[n-1-least-k].key < a[least+k].key })
}

// mergeSplits finds where in a each tile of the output starts.
//
//gouda:kernel
func mergeSplits(t kernel.Thread, splits []int32, a, b []row) {
	for i := range t.Range(len(splits)) {
		splits[i] = int32(mergePath(a, b, min(i*tileRows, len(a)+len(b))))
	}
}

// merge joins two sorted runs by merge paths, as Thrust does for cuDF. A block takes a tile of the output, and a thread a few rows of it.
//
//gouda:kernel block=256
func merge(t kernel.Thread, out, a, b []row, splits []int32) {
	tile := kernel.Shared[[tileRows]row](t)
	me, block := t.ThreadIdx().X, t.BlockIdx().X
	first, from, to := block*tileRows, int(splits[block]), int(splits[block+1])
	n := min(tileRows, len(out)-first)
	left, right := tile[:to-from], tile[to-from:n]
	for k := me; k < n; k += mergeThreads {
		if k < len(left) {
			tile[k] = a[from+k]
		} else {
			tile[k] = b[first+k-to]
		}
	}
	t.SyncBlock()
	start := min(me*rowsEach, n)
	i := mergePath(left, right, start)
	j := start - i
	var mine [rowsEach]row
	for k := range mine {
		switch {
		case j < len(right) && (i == len(left) || right[j].key < left[i].key):
			mine[k] = right[j]
			j++
		case i < len(left):
			mine[k] = left[i]
			i++
		}
	}
	t.SyncBlock()
	copy(tile[me*rowsEach:], mine[:])
	t.SyncBlock()
	for k := me; k < n; k += mergeThreads {
		out[first+k] = tile[k]
	}
}

func setupMerge(e *h.Env) h.Pair {
	size, r := e.Size(1<<24, 1000), e.Rand()
	runs := h.Tabulate(2, func(run int) []row {
		var key uint32
		return h.Tabulate(size, func(i int) row {
			key += r.Uint32N(16)
			return row{key, uint32(run*size + i)}
		})
	})
	tiles := (2*size + tileRows - 1) / tileRows
	out, a, b, splits := h.Make[row](e, 2*size), h.Upload(e, runs[0]), h.Upload(e, runs[1]), h.Make[int32](e, tiles+1)
	grid := h.Linear(tiles, mergeThreads)
	var peer func() error
	if split := e.TwinOver("mergeSplits", tiles+1, splits, a, b, size, size, tiles+1); split != nil {
		join := e.Twin("merge", grid, out, a, b, splits, 2*size)
		peer = func() error { return cmp.Or(split(), join()) }
	}
	return h.Pair{
		Go: func() error {
			return cmp.Or(launchMergeSplits(e.Stream, cuda.Over(tiles+1), splits, a, b), launchMerge(e.Stream, grid, out, a, b, splits))
		},
		Peer:  peer,
		Bytes: 2 * 8 * 2 * size,
		Check: h.Answer[row]{Out: out, Plain: func() []row {
			return slices.SortedStableFunc(slices.Values(slices.Concat(runs...)), func(x, y row) int { return cmp.Compare(x.key, y.key) })
		}}.Check(e),
	}
}
