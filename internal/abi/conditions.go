package abi

import (
	"encoding/binary"
	"math"
	"slices"
)

// conditions is some guards in the form that is quickest to test. Most only compare one argument
// with a constant, and evaluating dozens of those would cost a third as much as the launch.
type conditions struct {
	bounds []bound
	others []Expr
	apart  [][]Buffer
}

// A bound is the values that the int64 argument at an offset may have.
type bound struct{ offset, least, most int64 }

func (c *conditions) add(g Guard) {
	if g.Kind == GuardOverlap {
		c.apart = append(c.apart, g.Buffers)
	} else if b, ok := asBound(g.Expr); !ok {
		c.others = append(c.others, g.Expr)
	} else if i := slices.IndexFunc(c.bounds, func(known bound) bool { return known.offset == b.offset }); i >= 0 {
		c.bounds[i] = bound{b.offset, max(b.least, c.bounds[i].least), min(b.most, c.bounds[i].most)}
	} else {
		c.bounds = append(c.bounds, b)
	}
}

// asBound returns where x, c+x or c-x is at least 0 and does not overflow, if e is one of those.
func asBound(e Expr) (bound, bool) {
	if len(e) == 1 && e[0].Op == ArgI64 {
		return bound{e[0].N, 0, math.MaxInt64}, true
	}
	if len(e) != 3 || e[0].Op != Literal || e[1].Op != ArgI64 {
		return bound{}, false
	}
	switch c, offset := e[0].N, e[1].N; {
	case e[2].Op == Add && c != math.MinInt64:
		return bound{offset, -c, math.MaxInt64 - max(c, 0)}, true
	case e[2].Op == Sub:
		return bound{offset, max(c, -1) - math.MaxInt64, c}, true
	}
	return bound{}, false
}

func (c *conditions) hold(args []byte, grid *Grid, processors int) bool {
	for _, b := range c.bounds {
		if x := int64(binary.LittleEndian.Uint64(args[b.offset:])); x < b.least || x > b.most {
			return false
		}
	}
	for _, buffers := range c.apart {
		if _, _, found := findOverlap(buffers, args); found {
			return false
		}
	}
	for _, e := range c.others {
		if n, ok := e.Eval(args, grid, processors); !ok || n < 0 {
			return false
		}
	}
	return true
}
