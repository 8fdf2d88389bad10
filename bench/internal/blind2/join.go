package blind2

import (
	"math/rand/v2"
	"slices"

	h "github.com/gouda-gpu/gouda/bench/internal/harness"
	"github.com/gouda-gpu/gouda/cuda"
	"github.com/gouda-gpu/gouda/kernel"
)

// An entry with a key of 0 is empty.
type entry struct{ key, row int64 }

func hash(key int64) int { return int(uint64(key) * 0x9e3779b97f4a7c15 >> 33) }

func lookup(table []entry, key int64) (row int64, found bool) {
	for at := hash(key) % len(table); table[at].key != 0; at = (at + 1) % len(table) {
		if table[at].key == key {
			return table[at].row, true
		}
	}
	return 0, false
}

// join is the probe of a left hash join. It gives the row that has each key, or -1.
//
//gouda:kernel
func join(t kernel.Thread, rows []int64, table []entry, keys []int64) {
	for i := range t.Range(len(keys)) {
		row, found := lookup(table, keys[i])
		if !found {
			row = -1
		}
		rows[i] = row
	}
}

// The table is half full, and holds half of the keys that are sought.
func setupJoin(e *h.Env) h.Pair {
	n, built := e.Size(1<<24, 100), e.Size(1<<19, 20)
	all := h.Draw(e, 2*built, func(_ int, r *rand.Rand) int64 { return r.Int64() | 1 })
	entries := make([]entry, 2*built+1)
	for row, key := range all[:built] {
		at := hash(key) % len(entries)
		for entries[at].key != 0 {
			at = (at + 1) % len(entries)
		}
		entries[at] = entry{key, int64(row)}
	}
	rows, table, keys := h.Make[int64](e, n), h.Upload(e, entries), h.RandomOf(e, n, func(r *rand.Rand) int64 { return all[r.IntN(len(all))] })
	return h.Pair{
		Go:   func() error { return launchJoin(e.Stream, cuda.Over(n), rows, table, keys) },
		Peer: e.TwinOver("join", n, rows, table, keys, n, len(entries)),
		Check: h.Answer[int64]{Out: rows, Plain: func() []int64 {
			keys := h.Download(e, keys)
			return h.Tabulate(n, func(i int) int64 { return int64(slices.Index(all[:built], keys[i])) })
		}}.Check(e),
	}
}
