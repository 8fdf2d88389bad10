package opt

import (
	"slices"

	"github.com/gouda-gpu/gouda/internal/abi"
	"github.com/gouda-gpu/gouda/internal/compiler/ir"
)

// maxSeparatePairs bounds the overlap tests that the launcher makes.
const maxSeparatePairs = 64

// markReadOnly finds the loads from memory that the launch never writes. From
// the Fast level on, the launcher promises that what is written overlaps nothing else.
func markReadOnly(k *Variant) {
	origins := k.FindOrigins()
	used, written := map[*ir.Value]bool{}, map[*ir.Value]bool{}
	unknown, published := false, false
	for v := range k.Values {
		// After a fence a kernel may read what another launch has just written.
		published = published || ordersMemory(v) && v.Effect() != ir.Syncs
		for i, p := range v.Args {
			if p.Type != ir.Ptr || v.Op != ir.OpAsm && (i > 0 || !isAccess(v)) {
				continue
			}
			o := origins.Of(p)
			unknown = unknown || o.Unknown
			for _, root := range o.Roots {
				used[root], written[root] = true, written[root] || !isLoad(v)
			}
		}
	}
	if k.Level >= Fast && !unknown {
		k.assumeSeparate(used, written)
	}
	for v := range k.Values {
		if v.Op != ir.OpLoad {
			continue
		}
		o := origins.Of(v.Args[0])
		v.ReadOnly = !o.Unknown && !slices.ContainsFunc(o.Roots, func(root *ir.Value) bool {
			if root.Op == ir.OpParam {
				return !k.separate || written[root] || published
			}
			return root.Object.Space != ir.Constant
		})
	}
}

func (k *Variant) assumeSeparate(used, written map[*ir.Value]bool) {
	// gap is at least 0 where s ends before t starts.
	gap := func(s, t ir.Slice) abi.Expr {
		bytes := apply(abi.Mul, argument(ir.I64, s.Offset+8), literal(s.ElemSize))
		return apply(abi.Sub, apply(abi.Sub, argument(ir.I64, t.Offset), argument(ir.I64, s.Offset)), bytes)
	}
	var guards []abi.Guard
	for i, s := range k.Slices {
		for _, t := range k.Slices[:i] {
			if p, q := k.Param(ir.Ptr, s.Offset), k.Param(ir.Ptr, t.Offset); used[p] && used[q] && (written[p] || written[q]) {
				guards = append(guards, abi.Guard{Kind: abi.GuardOverlap, Expr: apply(abi.Max, gap(s, t), gap(t, s))})
			}
		}
	}
	if k.separate = len(guards) <= maxSeparatePairs; k.separate {
		k.Guards = append(k.Guards, guards...)
	}
}
