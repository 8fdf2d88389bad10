package blind3

import (
	h "github.com/gouda-gpu/gouda/bench/internal/harness"
	"github.com/gouda-gpu/gouda/cuda"
	"github.com/gouda-gpu/gouda/kernel"
)

const filterThreads, filterRows = 256, 8 // in a block, and for a thread

// filter lists the rows whose value is in [lo, hi). A block reserves room for its rows with one atomic addition.
//
//gouda:kernel
func filter(t kernel.Thread, rows, count []int32, column []float32, lo, hi float32) {
	reserved := kernel.Shared[int32](t)
	first := t.Global().X * filterRows
	var keep [filterRows]bool
	var kept int32
	for k := range keep {
		if first+k < len(column) && column[first+k] >= lo && column[first+k] < hi {
			keep[k] = true
			kept++
		}
	}
	at, total := kernel.BlockScanExclusive(t, kept, 0, func(a, b int32) int32 { return a + b })
	if t.ThreadIdx().X == 0 {
		*reserved = kernel.AtomicAdd(&count[0], total)
	}
	t.SyncBlock()
	at += *reserved
	for k := range keep {
		if keep[k] {
			rows[at] = int32(first + k)
			at++
		}
	}
}

func setupFilter(e *h.Env) h.Pair {
	const lo, hi float32 = 30, 40
	n := e.Size(1<<27, 3001)
	rows, count, column := h.Make[int32](e, n/8), h.Make[int32](e, 1), h.Random[float32](e, n, 0, 100)
	grid := cuda.Cover(cuda.Dim3{X: (n + filterRows - 1) / filterRows}, cuda.Dim3{X: filterThreads})
	// Row 0 cannot be told from unused room, so it is left out.
	asBits := func(rows []int32) []int32 {
		set := make([]int32, n/32+1)
		for _, row := range rows {
			set[row/32] += min(row, 1) << (row % 32)
		}
		return set
	}
	return h.Pair{
		Go:    func() error { return launchFilter(e.Stream, grid, rows, count, column, lo, hi) },
		Peer:  e.Twin("filter", grid, rows, count, column, n, lo, hi),
		Reset: func() error { return count.Fill(e.Stream, 0) },
		Check: h.Answer[int32]{Out: rows, Order: asBits, Plain: func() []int32 {
			var rows []int32
			for i, v := range h.Download(e, column) {
				if lo <= v && v < hi {
					rows = append(rows, int32(i))
				}
			}
			return asBits(rows)
		}}.Check(e),
		Bytes: 4*n + 4*n/10,
	}
}
