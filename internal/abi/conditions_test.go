package abi

import (
	"encoding/binary"
	"fmt"
	"math"
	"testing"
)

func conditionsOf(all ...Expr) (c conditions) {
	for _, e := range all {
		c.add(Guard{Expr: e})
	}
	return c
}

func TestBoundsAgreeWithTheGuardsThatTheyReplace(t *testing.T) {
	var edges []int64
	for _, near := range []int64{0, 1 << 31, -1 << 31, math.MaxInt64} {
		edges = append(edges, near-2, near-1, near, near+1, near+2, near+3) // the last wrap to the least
	}
	all := []Expr{expr(t, "i64@0"), expr(t, "i64@8"), expr(t, "i32@0"), expr(t, "3 i64@0 *"), expr(t, "i64@0 3 -")}
	for _, c := range edges {
		all = append(all, expr(t, fmt.Sprint(c, " i64@0 +")), expr(t, fmt.Sprint(c, " i64@0 -")))
	}
	for _, a := range all {
		for _, b := range all {
			g := conditionsOf(a, b)
			for _, x := range edges {
				args := binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint64(nil, uint64(x)), uint64(^x))
				holds := func(e Expr) bool {
					n, ok := e.Eval(args, &Grid{}, 1)
					return ok && n >= 0
				}
				if got := g.hold(args, &Grid{}, 1); got != (holds(a) && holds(b)) {
					t.Fatalf("%q and %q give %v for %d", a, b, got, x)
				}
			}
		}
	}
}

func TestGuardsOnOneArgumentBecomeOneBound(t *testing.T) {
	g := conditionsOf(expr(t, "i64@16"), expr(t, "100 i64@16 -"), expr(t, "-1 i64@16 +"))
	if len(g.others) != 0 || len(g.bounds) != 1 || g.bounds[0] != (bound{16, 1, 100}) {
		t.Errorf("got %+v", g)
	}
}
