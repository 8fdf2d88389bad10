package opt

import (
	"slices"

	"github.com/gouda-gpu/gouda/internal/abi"
	"github.com/gouda-gpu/gouda/internal/compiler/ir"
)

// CountsOf returns abi.Kernel's Counts for a kernel that still has its Range loops.
func CountsOf(f *ir.Func, traits Traits) (counts []abi.Expr) {
	if !traits.hasRange {
		return nil
	}
	a := analyse(newVariant(f.Clone(), traits, Plain))
	origins := a.FindOrigins()
	for v := range a.Values {
		if v.Op != ir.OpRangeBegin {
			continue
		}
		var known []abi.Expr
		for _, extent := range v.Args {
			if e := a.hostExpr(extent); e != nil {
				known = append(known, e)
			}
		}
		// A count that the launcher cannot work out from the arguments is a view's, in all
		// likelihood, and 0 if the view is empty. An elastic kernel can be run to find out.
		if len(known) < len(v.Args) && !traits.Elastic && !readsBuffers(v, origins, map[*ir.Value]bool{}) {
			for _, s := range f.Slices {
				known = append(known, argument(ir.I64, s.Offset+8))
			}
		}
		count := literal(1)
		for i, e := range known {
			if i > 0 {
				e = apply(abi.Min, count, e)
			}
			count = e
		}
		if !slices.ContainsFunc(counts, func(e abi.Expr) bool { return slices.Equal(e, count) }) {
			counts = append(counts, count)
		}
	}
	return counts
}

// readsBuffers reports whether v is computed from memory other than the thread's own.
func readsBuffers(v *ir.Value, origins ir.Origins, seen map[*ir.Value]bool) bool {
	if seen[v] {
		return false
	}
	seen[v] = true
	return isAccess(v) && origins.Of(v.Args[0]).Space() != ir.Local ||
		slices.ContainsFunc(v.Args, func(a *ir.Value) bool { return readsBuffers(a, origins, seen) })
}
