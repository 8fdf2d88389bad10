package opt

import (
	"math"

	"github.com/gouda-gpu/gouda/internal/abi"
	"github.com/gouda-gpu/gouda/internal/compiler/ir"
)

// interval holds the integers from lo to hi. The extremes of int64 stand for the infinities.
type interval struct{ lo, hi int64 }

const (
	minusInfinity = math.MinInt64
	infinity      = math.MaxInt64
)

func point(n int64) interval { return interval{n, n} }

// everyValue returns the signed values of a type.
func everyValue(t ir.Type) interval {
	if t == ir.Bool {
		return interval{0, 1}
	}
	return interval{minusInfinity >> (64 - t.Bits()), infinity >> (64 - t.Bits())}
}

func finite(n int64) bool { return n != minusInfinity && n != infinity }

func (x interval) fits(t ir.Type) bool {
	all := everyValue(t)
	return finite(x.lo) && finite(x.hi) && all.lo <= x.lo && x.hi <= all.hi
}

func (x interval) inside(y interval) bool { return y.lo <= x.lo && x.hi <= y.hi }

func (x interval) union(y interval) interval { return interval{min(x.lo, y.lo), max(x.hi, y.hi)} }

// within returns the part of x that is in y. If there is none the code cannot be reached, and any answer will do.
func (x interval) within(y interval) interval {
	if z := (interval{max(x.lo, y.lo), min(x.hi, y.hi)}); z.lo <= z.hi {
		return z
	}
	return x
}

func (x interval) plus(y interval) interval {
	add := func(a, b, overflow int64) int64 {
		if sum, ok := abi.Add.Apply(a, b); ok && finite(a) && finite(b) {
			return sum
		}
		return overflow
	}
	return interval{add(x.lo, y.lo, minusInfinity), add(x.hi, y.hi, infinity)}
}

func (x interval) times(y interval) interval {
	multiply := func(a, b int64) int64 {
		switch product, ok := abi.Mul.Apply(a, b); {
		case a == 0 || b == 0:
			return 0
		case ok && finite(a) && finite(b):
			return product
		case (a < 0) != (b < 0):
			return minusInfinity
		}
		return infinity
	}
	p, q, r, s := multiply(x.lo, y.lo), multiply(x.lo, y.hi), multiply(x.hi, y.lo), multiply(x.hi, y.hi)
	return interval{min(p, q, r, s), max(p, q, r, s)}
}

func (x interval) negated() interval { return x.times(point(-1)) }
