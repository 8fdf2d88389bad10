package idioms

import (
	"sync"

	h "github.com/gouda-gpu/gouda/bench/internal/harness"
	"github.com/gouda-gpu/gouda/cuda"
	"github.com/gouda-gpu/gouda/kernel"
)

const groups = 6

type total struct {
	sum   float64
	count int64
}

//gouda:kernel
func groupBy(t kernel.Thread, totals []total, group []uint8, value []float64) {
	for i := range t.Range(len(group)) {
		g := &totals[group[i]]
		kernel.AtomicAdd(&g.sum, value[i])
		kernel.AtomicAdd(&g.count, 1)
	}
}

func sameTotal(got, want total) bool {
	return got.count == want.count && h.Within(1e-9, 1.0)(got.sum, want.sum)
}

// groupByLoop gives each core sums of its own.
func groupByLoop(group []uint8, value []float64) []total {
	var mu sync.Mutex
	totals := make([]total, groups)
	h.Parallel(len(group), func(lo, hi int) {
		var own [groups]total
		for i := lo; i < hi; i++ {
			own[group[i]].sum += value[i]
			own[group[i]].count++
		}
		mu.Lock()
		defer mu.Unlock()
		for g, part := range own {
			totals[g] = total{totals[g].sum + part.sum, totals[g].count + part.count}
		}
	})
	return totals
}

// A table is the columns of a group-by, and its result.
type table struct {
	totals cuda.Buffer[total]
	group  cuda.Buffer[uint8]
	value  cuda.Buffer[float64]
}

func newTable(e *h.Env, rows int) table {
	return table{h.Make[total](e, groups), h.Random[uint8](e, rows, 0, groups), h.Random[float64](e, rows, 0, 100)}
}

func (t table) against(e *h.Env, peer func() error) h.Pair {
	return h.Pair{
		Go:   func() error { return launchGroupBy(e.Stream, cuda.Over(t.group.Len()), t.totals, t.group, t.value) },
		Peer: peer,
		Check: h.Answer[total]{Out: t.totals, Same: sameTotal, Plain: func() []total {
			return groupByLoop(h.Download(e, t.group), h.Download(e, t.value))
		}}.Check(e),
		Bytes: 9 * t.group.Len(),
	}
}

func setupGroupBy(e *h.Env) h.Pair {
	t, grid := newTable(e, e.Size(50_000_000, 1000)), e.Device.FullGrid()
	grid.SharedBytes = 12 * groups * grid.Threads.X
	return t.against(e, e.Twin("groupBy", grid, t.totals, t.group, t.value, t.group.Len()/4, groups))
}

func setupGroupByLoop(e *h.Env) h.Pair {
	t := newTable(e, e.Size(5_000_000, 1000))
	group, value := h.Download(e, t.group), h.Download(e, t.value)
	return t.against(e, func() error { return t.totals.CopyFrom(e.Stream, groupByLoop(group, value)) })
}
