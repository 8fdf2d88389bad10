package blind9

import (
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"strconv"

	h "github.com/gouda-gpu/gouda/bench/internal/harness"
	"github.com/gouda-gpu/gouda/cuda"
	"github.com/gouda-gpu/gouda/kernel"
)

const (
	null      = math.MinInt64
	precision = 18
)

// parseDecimal returns a number times 10 to the scale, with halves rounded away from zero. It is null if the text is malformed or has too many digits.
func parseDecimal(text []byte, scale int) int64 {
	negative := false
	if len(text) > 0 && (text[0] == '-' || text[0] == '+') {
		negative, text = text[0] == '-', text[1:]
	}
	var value int64
	whole, places, point, up := 0, 0, false, false
	for _, c := range text {
		switch {
		case c == '.' && !point:
			point = true
		case c < '0' || c > '9':
			return null
		case !point:
			value = 10*value + int64(c-'0')
			whole++
		default:
			if places < scale {
				value = 10*value + int64(c-'0')
			} else if places == scale {
				up = c >= '5'
			}
			places++
		}
	}
	if whole+places == 0 || whole+scale > precision {
		return null
	}
	for ; places < scale; places++ {
		value *= 10
	}
	if up {
		value++
	}
	if negative {
		return -value
	}
	return value
}

// decimals casts an Arrow column of strings to fixed point, as Spark and cuDF do when they load prices from text.
//
//gouda:kernel
func decimals(t kernel.Thread, out []int64, offsets []int32, text []byte, scale int) {
	for i := range t.Range(len(out)) {
		out[i] = parseDecimal(text[offsets[i]:offsets[i+1]], scale)
	}
}

// The column cycles through a prime number of prices, a few of them malformed. It ends in padding, so that it can be read as words.
func setupDecimals(e *h.Env) h.Pair {
	const scale = 2
	n := e.Size(1<<24, 200)
	prices := h.Draw(e, e.Size(65521, 199), func(i int, r *rand.Rand) string {
		if i%32 == 0 {
			return []string{"", "N/A", "-", "1.2.3", "+.5"}[i/32%5]
		}
		return strconv.FormatFloat(1e5*(r.Float64()-0.1), 'f', r.IntN(5), 64)
	})
	starts, column := make([]int32, n+1), make([]byte, 0, 9*n)
	for i := range n {
		column = append(column, prices[i%len(prices)]...)
		starts[i+1] = int32(len(column))
	}
	out, offsets, text := h.Make[int64](e, n), h.Upload(e, starts), h.Upload(e, append(column, make([]byte, 8)...))
	return h.Pair{
		Go: func() error { return launchDecimals(e.Stream, cuda.Over(n), out, offsets, text, scale) },
		Peer: e.Fastest([]int{1, 4}, func(each int) func() error {
			return e.TwinOver(fmt.Sprint("decimals", each), n, out, offsets, text, scale, n)
		}),
		Check: h.Answer[int64]{Out: out, Plain: func() []int64 {
			return h.Tabulate(n, func(i int) int64 {
				exact, ok := new(big.Rat).SetString(prices[i%len(prices)])
				if !ok {
					return null
				}
				cents, err := strconv.ParseInt(exact.Mul(exact, big.NewRat(100, 1)).FloatString(0), 10, 64)
				e.Fail(err)
				return cents
			})
		}}.Check(e),
	}
}
