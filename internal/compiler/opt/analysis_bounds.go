package opt

import (
	"math/bits"

	"github.com/gouda-gpu/gouda/internal/abi"
	"github.com/gouda-gpu/gouda/internal/compiler/ir"
)

// analysis answers questions about a variant's integers. Its answers hold
// wherever a value is defined; a prover adds what branches have shown.
type analysis struct {
	*Variant
	nest      *ir.Nest
	counters  map[*ir.Loop]*counter
	intervals map[*ir.Value]interval
	polys     map[*ir.Value]poly
	hostExprs map[*ir.Value]abi.Expr
}

// analyse shapes the variant's loops and starts an analysis.
func analyse(k *Variant) *analysis {
	return &analysis{k, shapeLoops(k.Func), map[*ir.Loop]*counter{}, map[*ir.Value]interval{},
		map[*ir.Value]poly{}, map[*ir.Value]abi.Expr{}}
}

// headerLoop returns the loop that v is a header phi of.
func (a *analysis) headerLoop(v *ir.Value) (loop, bool) {
	l := a.nest.LoopOf(v.Block)
	return loop{l}, l != nil && loop{l}.isPhi(v)
}

// Limits of the hardware.
const (
	maxBlockThreads = 1024
	maxSharedBytes  = 1 << 24
	maxSliceLength  = 1 << 62
)

// intervalOf bounds an integer, read as signed.
func (a *analysis) intervalOf(v *ir.Value) interval {
	v = v.Resolve()
	if x, known := a.intervals[v]; known {
		return x
	}
	if x, assumed := a.assumed[v]; assumed {
		return x
	}
	all := everyValue(v.Type)
	a.intervals[v] = all // a cycle learns nothing from itself
	x := a.computeInterval(v, all)
	if x.lo < all.lo || x.hi > all.hi {
		x = all
	}
	a.intervals[v] = x
	return x
}

func (a *analysis) computeInterval(v *ir.Value, all interval) interval {
	switch op := v.Op; {
	case op == ir.OpConst:
		return point(v.Int)
	case op == ir.OpParam && a.isLength(v):
		return interval{0, maxSliceLength}
	case op == ir.OpSpecial:
		return specialInterval(ir.Special(v.Int))
	case op == ir.OpRangeIndex:
		return interval{0, max(a.intervalOf(v.Args[0].Args[v.Int]).hi-1, 0)}
	case op == ir.OpPhi:
		return a.phiInterval(v, all)
	case op == ir.OpSelect:
		return a.intervalOf(v.Args[1]).union(a.intervalOf(v.Args[2]))
	case op == ir.OpSExt, op == ir.OpNarrow:
		return a.intervalOf(v.Args[0])
	case op == ir.OpZExt:
		if x := a.intervalOf(v.Args[0]); x.lo >= 0 {
			return x
		}
		return interval{0, 1<<v.Args[0].Type.Bits() - 1}
	case op == ir.OpLeadingZeros, op == ir.OpOnesCount:
		return interval{0, v.Type.Bits()}
	case op.IsInteger() && len(v.Args) == 2:
		return binaryInterval(op, v.Type, a.intervalOf(v.Args[0]), a.intervalOf(v.Args[1]))
	}
	return all
}

func (k *Variant) isLength(param *ir.Value) bool {
	for _, s := range k.Slices {
		if param.Int == s.Offset+8 && param.Type == ir.I64 {
			return true
		}
	}
	return false
}

func specialInterval(s ir.Special) interval {
	switch s - s%3 {
	case ir.ThreadIdx:
		return interval{0, maxBlockThreads - 1}
	case ir.BlockDim:
		return interval{1, maxBlockThreads}
	case ir.BlockIdx:
		return interval{0, int64(abi.MaxBlocks[s%3]) - 1}
	case ir.GridDim:
		return interval{1, int64(abi.MaxBlocks[s%3])}
	}
	return interval{0, maxSharedBytes}
}

func binaryInterval(op ir.Op, t ir.Type, x, y interval) interval {
	all, natural := everyValue(t), x.lo >= 0 && y.lo >= 0
	unlessWrapped := func(r interval) interval {
		if r.fits(t) {
			return r
		}
		return all
	}
	switch {
	case op == ir.OpAdd:
		return unlessWrapped(x.plus(y))
	case op == ir.OpSub:
		return unlessWrapped(x.plus(y.negated()))
	case op == ir.OpMul:
		return unlessWrapped(x.times(y))
	case op == ir.OpShl && y.lo >= 0 && y.hi < 62:
		return unlessWrapped(x.times(interval{1 << y.lo, 1 << y.hi}))
	case (op == ir.OpSShr || op == ir.OpUShr && x.lo >= 0) && y.lo >= 0:
		return interval{min(x.lo>>y.lo, x.lo>>y.hi), max(x.hi>>y.lo, x.hi>>y.hi)}
	case op == ir.OpUShr && y.lo >= 1:
		return interval{0, all.hi >> (y.lo - 1)}
	case op == ir.OpSDiv && y.lo >= 0, op == ir.OpUDiv && natural:
		return interval{min(x.lo/max(y.lo, 1), 0), max(x.hi/max(y.lo, 1), 0)}
	case op == ir.OpSRem && y.lo >= 0:
		return interval{min(max(x.lo, 1-y.hi), 0), max(min(x.hi, y.hi-1), 0)}
	case op == ir.OpURem && y.lo >= 0:
		return interval{0, max(y.hi-1, 0)}
	case op == ir.OpSMin, op == ir.OpUMin && natural:
		return interval{min(x.lo, y.lo), min(x.hi, y.hi)}
	case op == ir.OpSMax, op == ir.OpUMax && natural:
		return interval{max(x.lo, y.lo), max(x.hi, y.hi)}
	case op == ir.OpAnd && natural:
		return interval{0, min(x.hi, y.hi)}
	case (op == ir.OpAnd || op == ir.OpUMin) && x.lo >= 0:
		return interval{0, x.hi}
	case (op == ir.OpAnd || op == ir.OpUMin) && y.lo >= 0:
		return interval{0, y.hi}
	case (op == ir.OpOr || op == ir.OpXor) && natural:
		return interval{0, 1<<bits.Len64(uint64(x.hi|y.hi)) - 1}
	}
	return all
}

func (a *analysis) phiInterval(phi *ir.Value, all interval) interval {
	if l, ok := a.headerLoop(phi); ok {
		if c := a.counterOf(l); c != nil && c.phi == phi {
			return c.values
		}
		if x, ok := a.geometricInterval(l, phi); ok {
			return x
		}
	}
	x := a.intervalOf(phi.Args[0])
	for _, arg := range phi.Args[1:] {
		if x == all {
			break
		}
		x = x.union(a.intervalOf(arg))
	}
	return x
}

// geometricInterval bounds a phi that starts at 0 or more and halves, or doubles up to a limit.
func (a *analysis) geometricInterval(l loop, phi *ir.Value) (interval, bool) {
	init, next := a.intervalOf(phi.Args[fromEntry]), phi.Args[fromLatch]
	if x, _, ok := quotient(next); ok && x == phi {
		return interval{0, init.hi}, init.lo >= 0
	}
	t, tested := l.headerTest()
	if !tested || t.phi != phi || t.down || next.Op != ir.OpMul && next.Op != ir.OpShl || next.Args[0] != phi || !next.Args[1].IsConst() {
		return init, false
	}
	grown := binaryInterval(next.Op, phi.Type, interval{init.lo, max(init.lo, a.intervalOf(t.limit).hi)}, point(next.Args[1].Int))
	return init.union(grown), init.lo >= 0 && grown.lo >= init.lo
}

// quotient recognises a division by a positive constant, which for x of 0 or more rounds down.
func quotient(v *ir.Value) (x *ir.Value, divisor int64, ok bool) {
	switch v.Op {
	case ir.OpSDiv, ir.OpUDiv:
		return v.Args[0], v.Args[1].Int, v.Args[1].IsConst() && v.Args[1].Int > 0
	case ir.OpSShr, ir.OpUShr:
		if n := v.Args[1]; n.IsConst() && unsigned(n) < 62 {
			return v.Args[0], 1 << n.Int, true
		}
	}
	return nil, 0, false
}
