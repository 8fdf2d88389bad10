package blind1

import (
	h "github.com/gouda-gpu/gouda/bench/internal/harness"
	"github.com/gouda-gpu/gouda/kernel"
)

// lineItems is columns of a table. Days count from 1992, prices are in cents and discounts in percent.
type lineItems struct {
	shipped, quantity, discount []int32
	price                       []int64
}

// revenue is query 6 of TPC-H: a sum over the rows that pass three filters.
//
//gouda:kernel
func revenue(t kernel.Thread, total []int64, items lineItems, from, to, discount, quantity int32) {
	var sum int64
	for i := range t.Range(len(items.price)) {
		if items.shipped[i] >= from && items.shipped[i] < to &&
			items.discount[i] >= discount-1 && items.discount[i] <= discount+1 && items.quantity[i] < quantity {
			sum += items.price[i] * int64(items.discount[i])
		}
	}
	sum = kernel.BlockReduce(t, sum, add)
	if t.ThreadIdx().X == 0 {
		kernel.AtomicAdd(&total[0], sum)
	}
}

func setupRevenue(e *h.Env) h.Pair {
	const from, to, discount, quantity = 730, 1095, 6, 24
	n, grid, total := e.Size(1<<26, 1000), e.Device.FullGrid(), h.Make[int64](e, 1)
	grid.Blocks.X = e.Size(grid.Blocks.X, 2)
	items := lineItemsArg{h.Random[int32](e, n, 0, 2526), h.Random[int32](e, n, 1, 51), h.Random[int32](e, n, 0, 11), h.Random[int64](e, n, 9e4, 1e7)}
	return h.Pair{
		Go:   func() error { return launchRevenue(e.Stream, grid, total, items, from, to, discount, quantity) },
		Peer: e.Twin("revenue", grid, total, items.shipped, items.quantity, items.discount, items.price, n/4, from, to, discount, quantity),
		Check: h.Answer[int64]{Out: total, Plain: func() []int64 {
			shipped, q, d := h.Download(e, items.shipped), h.Download(e, items.quantity), h.Download(e, items.discount)
			var sum int64
			for i, price := range h.Download(e, items.price) {
				if shipped[i]/365 == 2 && q[i] < quantity && (d[i]-discount)*(d[i]-discount) <= 1 {
					sum += price * int64(d[i])
				}
			}
			return []int64{sum}
		}}.Check(e),
	}
}
