package blind11

import (
	"math/rand/v2"
	"slices"
	"sort"

	h "github.com/gouda-gpu/gouda/bench/internal/harness"
	"github.com/gouda-gpu/gouda/cuda"
	"github.com/gouda-gpu/gouda/kernel"
)

// asOf joins each trade to its symbol's latest quote, as kdb+'s aj and DuckDB's ASOF JOIN do. It gives the quote's row, or -1 if none
// is within tolerance. Quotes are sorted by symbol and then by time, and starts has each symbol's first row.
//
//gouda:kernel
func asOf(t kernel.Thread, rows, symbols []int32, times []int64, starts []int32, quoteTimes []int64, tolerance int64) {
	for i := range t.Range(len(rows)) {
		symbol, when := symbols[i], times[i]
		first := starts[symbol]
		quotes := quoteTimes[first:starts[symbol+1]]
		later := sort.Search(len(quotes), func(k int) bool { return quotes[k] > when })
		if later > 0 && when-quotes[later-1] <= tolerance {
			rows[i] = first + int32(later-1)
		} else {
			rows[i] = -1
		}
	}
}

// Trades are in order of time, and a few symbols have most of the trades and quotes.
func setupAsOf(e *h.Env) h.Pair {
	const day = 23_400_000_000_000 // a market's, in nanoseconds
	n, listed, busiest := e.Size(1<<23, 70), e.Size(1024, 5), e.Size(1<<21, 100)
	tolerance := int64(day / e.Size(4000, 40))
	spread := func(i, of int, r *rand.Rand) int64 { return int64(i)*(day/int64(of)) + r.Int64N(day/int64(of)) }
	quotes := h.Tabulate(listed, func(symbol int) []int64 {
		count := busiest / (symbol + 8) * 5 / 6
		return h.Draw(e, count, func(i int, r *rand.Rand) int64 { return spread(i, count, r) })
	})
	offsets := h.Offsets(quotes)
	symbols := h.RandomOf(e, n, func(r *rand.Rand) int32 {
		after, _ := slices.BinarySearch(offsets, 1+r.Int32N(offsets[listed]))
		return int32(after - 1)
	})
	clock := h.Draw(e, n, func(i int, r *rand.Rand) int64 { return spread(i, n, r) })
	rows, times, starts, quoteTimes := h.Make[int32](e, n), h.Upload(e, clock), h.Upload(e, offsets), h.Upload(e, slices.Concat(quotes...))
	return h.Pair{
		Go: func() error {
			return launchAsOf(e.Stream, cuda.Over(n), rows, symbols, times, starts, quoteTimes, tolerance)
		},
		Peer: e.TwinOver("asOf", n, rows, symbols, times, starts, quoteTimes, tolerance, n),
		Check: h.Answer[int32]{Out: rows, Plain: func() []int32 {
			want := slices.Repeat([]int32{-1}, n)
			for i, symbol := range h.Download(e, symbols) {
				for k, at := range quotes[symbol] {
					if age := clock[i] - at; age >= 0 && age <= tolerance {
						want[i] = offsets[symbol] + int32(k)
					}
				}
			}
			return want
		}}.Check(e),
	}
}
