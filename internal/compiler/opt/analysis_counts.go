package opt

import (
	"slices"
	"strings"

	"github.com/gouda-gpu/gouda/internal/abi"
	"github.com/gouda-gpu/gouda/internal/compiler/ir"
)

// CountsOf returns abi.Kernel's Counts for a kernel that still has its Range loops.
// An extent that the launcher cannot work out is taken to be positive.
func CountsOf(f *ir.Func, traits Traits) (counts []abi.Expr) {
	if !traits.hasRange {
		return nil
	}
	a := analyse(newVariant(f.Clone(), traits, Plain))
	views := a.explainCounts()
	for v := range a.Values {
		if v.Op != ir.OpRangeBegin {
			continue
		}
		var count abi.Expr
		for _, extent := range v.Args {
			e := a.hostExpr(extent)
			for _, length := range views {
				if slices.Contains(e, length[0]) { // e is exact only if the view is empty
					e = apply(abi.Max, e, length)
				}
			}
			if count == nil {
				count = e
			} else if e != nil {
				count = apply(abi.Min, count, e)
			}
		}
		if count == nil {
			count = literal(1)
		}
		if !slices.ContainsFunc(counts, func(e abi.Expr) bool { return slices.Equal(e, count) }) {
			counts = append(counts, count)
		}
	}
	return counts
}

// explainCounts teaches hostExpr two usual counts that no guard needs: an unsigned argument, and
// a View's Len. For that it puts the length of the view's data, and it returns those lengths.
func (a *analysis) explainCounts() (views []abi.Expr) {
	clear(a.hostExprs)
	for v := range a.Values {
		if v.Op == ir.OpZExt && v.Args[0].Op == ir.OpParam && v.Args[0].Type.IsInt() {
			x := v.Args[0]
			modulus := literal(1 << (8 * x.Type.Size()))
			a.hostExprs[v] = apply(abi.Rem, apply(abi.Add, argument(x.Type, x.Int), modulus), modulus)
		} else if length := a.viewOfLen(v); length != nil {
			a.hostExprs[v], views = length, append(views, length)
		}
	}
	return views
}

// viewOfLen returns the length of a View argument's data if v is that view's Len, and otherwise nil.
// Len multiplies in a loop up to the last axis, whose number follows the data among the arguments.
func (a *analysis) viewOfLen(v *ir.Value) abi.Expr {
	const lengthOffset, lastAxisOffset = 8, 24
	if v.Op != ir.OpPhi || len(v.Args) != 2 || !v.Args[0].Is(1) {
		return nil
	}
	product := v.Args[1]
	if product.Op != ir.OpMul || product.Block == v.Block || product.Pos == nil ||
		product.Pos.Func != "size" || !strings.HasSuffix(product.Pos.File, "/gouda/array/layout.go") {
		return nil
	}
	goOn := product.Block.Cond
	if goOn == nil || goOn.Op != ir.OpSLt || goOn.Args[1].Op != ir.OpAdd || !slices.Equal(v.Block.Preds[1:], []*ir.Block{product.Block}) {
		return nil
	}
	if skip := v.Block.Preds[0].Cond; skip == nil || skip.Op != ir.OpSLt || !skip.Args[0].Is(0) || skip.Args[1] != goOn.Args[1] {
		return nil // the 1 is not that of a view with no axes
	}
	last := goOn.Args[1].Args[0]
	for _, s := range a.Slices {
		if last.Op == ir.OpParam && last.Int == s.Offset+lastAxisOffset {
			return argument(ir.I64, s.Offset+lengthOffset)
		}
	}
	return nil
}
