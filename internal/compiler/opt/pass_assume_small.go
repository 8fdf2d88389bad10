package opt

import (
	"github.com/gouda-gpu/gouda/internal/abi"
	"github.com/gouda-gpu/gouda/internal/compiler/ir"
)

// maxSmall leaves room below 2³¹ for a counter's last step.
const maxSmall = 1<<31 - 1<<16

// assumeSmall has the launcher promise that lengths, and the arguments that
// indexes are made from, lie between 0 and about 2³¹. Their products then cannot wrap.
func assumeSmall(k *Variant) {
	a := analyse(k)
	seen := map[*ir.Value]bool{}
	var visit func(v *ir.Value)
	visit = func(v *ir.Value) {
		if seen[v] || !v.Type.IsInt() {
			return
		}
		seen[v] = true
		args := v.Args
		switch v.Op {
		case ir.OpParam:
			if v.Type >= ir.I32 {
				a.assumeSmall(v)
			}
			return
		case ir.OpSRem, ir.OpURem, ir.OpAnd:
			args = args[1:] // what is being reduced may be a hash
		case ir.OpAdd, ir.OpSub, ir.OpMul, ir.OpSDiv, ir.OpSShr, ir.OpShl, ir.OpSMin, ir.OpSMax, ir.OpSExt, ir.OpZExt, ir.OpPhi, ir.OpSelect:
		default:
			return
		}
		for _, arg := range args {
			visit(arg)
		}
	}
	var extents []*ir.Value
	for v := range k.Values {
		switch {
		case v.Op == ir.OpElem:
			visit(v.Args[1])
		case v.Op == ir.OpCheck && (v.Args[0].Op == ir.OpULt || v.Args[0].Op == ir.OpULe):
			visit(v.Args[0].Args[0])
			visit(v.Args[0].Args[1])
		case v.Op == ir.OpRangeBegin:
			extents = append(extents, v.Args...)
		}
	}
	for _, l := range a.nest.Loops {
		if t, ok := (loop{l}).headerTest(); ok && !t.down {
			visit(t.limit)
		}
	}
	for _, extent := range extents {
		visit(extent)
	}
	for _, extent := range extents {
		if a.onHost(extent) && !extent.IsConst() {
			a.assumeSmall(extent)
		}
	}
}

func (a *analysis) assumeSmall(v *ir.Value) {
	if _, done := a.assumed[v]; done {
		return
	}
	e := a.hostExpr(v)
	if v.Op != ir.OpParam || !a.isLength(v) {
		a.guard(abi.GuardSize, e)
	}
	a.guard(abi.GuardSize, apply(abi.Sub, literal(maxSmall), e))
	a.assumed[v], a.evaluatedExactly[v] = interval{0, maxSmall}, true
	delete(a.intervals, v)
}
