package blind13

import (
	h "github.com/gouda-gpu/gouda/bench/internal/harness"
	"github.com/gouda-gpu/gouda/cuda"
	"github.com/gouda-gpu/gouda/kernel"
)

const returnFlags, lineStatuses = 3, 2

// lineItems is a table by columns. Prices are in cents, discounts and taxes in percent, and dates in days.
// Flags and statuses are codes of a dictionary.
type lineItems struct {
	price                            []int64
	quantity, discount, tax, shipped []int32
	flag, status                     []byte
}

type summary struct{ quantity, price, discounted, charged, discount, count int64 }

// pricingSummary is query 1 of TPC-H: it totals the items that were shipped by a date, for each return flag and line status.
//
//gouda:kernel
func pricingSummary(t kernel.Thread, groups []summary, items lineItems, cutoff int32) {
	for i := range t.Range(len(items.price)) {
		if items.shipped[i] > cutoff {
			continue
		}
		g := &groups[int(items.flag[i])*lineStatuses+int(items.status[i])]
		discounted := items.price[i] * int64(100-items.discount[i])
		kernel.AtomicAdd(&g.quantity, int64(items.quantity[i]))
		kernel.AtomicAdd(&g.price, items.price[i])
		kernel.AtomicAdd(&g.discounted, discounted)
		kernel.AtomicAdd(&g.charged, discounted*int64(100+items.tax[i]))
		kernel.AtomicAdd(&g.discount, int64(items.discount[i]))
		kernel.AtomicAdd(&g.count, 1)
	}
}

func setupPricingSummary(e *h.Env) h.Pair {
	const cutoff = 2436
	n := e.Size(1<<25, 400)
	column := func(lo, hi float64) cuda.Buffer[int32] { return h.Random[int32](e, n, lo, hi) }
	price, quantity, discount, tax, shipped := h.Random[int64](e, n, 9e4, 1e7), column(1, 51), column(0, 11), column(0, 9), column(0, 2526)
	flag, status := h.Random[byte](e, n, 0, returnFlags), h.Random[byte](e, n, 0, lineStatuses)
	items := lineItemsArg{price: price, quantity: quantity, discount: discount, tax: tax, shipped: shipped, flag: flag, status: status}
	groups := h.Make[summary](e, returnFlags*lineStatuses)
	return h.Pair{
		Go: func() error { return launchPricingSummary(e.Stream, e.Device.FullGrid(), groups, items, cutoff) },
		Peer: e.Fastest([]int{0, 1}, func(form int) func() error {
			return e.Fastest([]int{4, 5, 20}, func(perProcessor int) func() error {
				grid := h.Linear(e.Device.FullGrid().Blocks.X*perProcessor/8, 128) // a full grid has 8 blocks on each multiprocessor
				name := []string{"pricingShared", "pricingRegisters"}[form]
				return e.Twin(name, grid, groups, price, quantity, discount, tax, shipped, flag, status, cutoff, n/4)
			})
		}),
		Reset: func() error { return groups.Fill(e.Stream, summary{}) },
		Bytes: 26 * n,
		Check: h.Answer[summary]{Out: groups, Plain: func() []summary {
			prices, quantities, discounts, taxes := h.Download(e, price), h.Download(e, quantity), h.Download(e, discount), h.Download(e, tax)
			dates, flags, statuses := h.Download(e, shipped), h.Download(e, flag), h.Download(e, status)
			return h.Tabulate(groups.Len(), func(g int) (s summary) {
				for i, p := range prices {
					if dates[i] <= cutoff && int(flags[i]) == g/lineStatuses && int(statuses[i]) == g%lineStatuses {
						d := int64(discounts[i])
						net := 100*p - d*p
						s = summary{s.quantity + int64(quantities[i]), s.price + p, s.discounted + net, s.charged + 100*net + int64(taxes[i])*net, s.discount + d, s.count + 1}
					}
				}
				return s
			})
		}}.Check(e),
	}
}
