package workloads

import (
	"math/rand/v2"

	h "github.com/gouda-gpu/gouda/bench/internal/harness"
	"github.com/gouda-gpu/gouda/cuda"
	"github.com/gouda-gpu/gouda/kernel"
)

// A slot with a key of 0 is empty.
type slot struct{ key, count uint32 }

func mix(k uint32) uint32 {
	k = (k ^ k>>16) * 0x85ebca6b
	k = (k ^ k>>13) * 0xc2b2ae35
	return k ^ k>>16
}

// hashCount counts keys in an open-addressed table whose length is a power of 2.
//
//gouda:kernel
func hashCount(t kernel.Thread, table []slot, keys []uint32) {
	mask := len(table) - 1
	for i := range t.Range(len(keys)) {
		key := keys[i]
		for at := int(mix(key)) & mask; ; at = (at + 1) & mask {
			s := &table[at]
			if kernel.AtomicCompareAndSwap(&s.key, 0, key) || kernel.AtomicLoad(&s.key) == key {
				kernel.AtomicAdd(&s.count, 1)
				break
			}
		}
	}
}

// Each key comes about four times, and the table ends half full.
func setupHashCount(e *h.Env) h.Pair {
	slots := e.Size(1<<22, 128)
	n := 2 * slots
	list := h.Draw(e, n, func(_ int, r *rand.Rand) uint32 { return 1 + r.Uint32N(uint32(slots/2)) })
	table, keys, grid := h.Make[slot](e, slots), h.Upload(e, list), cuda.Over(n)
	byKey := func(entries []slot) []slot {
		totals := make([]slot, slots)
		for _, s := range entries {
			totals[s.key] = slot{s.key, totals[s.key].count + s.count}
		}
		return totals
	}
	return h.Pair{
		Go:    func() error { return launchHashCount(e.Stream, grid, table, keys) },
		Peer:  e.Twin("hashCount", grid, table, keys, n, slots),
		Reset: func() error { return table.Fill(e.Stream, slot{}) },
		Check: h.Answer[slot]{Out: table, Order: byKey, Plain: func() []slot {
			return byKey(h.Tabulate(n, func(i int) slot { return slot{list[i], 1} }))
		}}.Check(e),
	}
}
