package opt

import (
	"slices"

	"github.com/gouda-gpu/gouda/internal/compiler/ir"
)

// pollInWaits makes each loop that may be waiting on an atomic watch the fault
// record too. The thread it waits for may have faulted and gone.
func pollInWaits(k *Variant) {
	nest, uses, origins := k.FindLoops(), k.UseCounts(), k.FindOrigins()
	for _, b := range k.Blocks {
		for i := 0; i < len(b.Values); i++ {
			v := b.Values[i]
			if !v.Op.IsAtomic() || uses[v.ID] == 0 || origins.Of(v.Args[0]).Space() == ir.Local {
				continue
			}
			waits := nest.Irreducible
			for l := nest.LoopOf(b); l != nil && !waits; l = l.Parent {
				waits = mayWait(l, v)
			}
			if waits {
				poll := k.NewValue(ir.OpPoll, ir.Void)
				poll.Block = b
				i++
				b.Values = slices.Insert(b.Values, i, poll)
			}
		}
	}
}

// mayWait reports whether how long l runs may depend on atomic's result.
func mayWait(l *ir.Loop, atomic *ir.Value) bool {
	seen := map[*ir.Value]bool{}
	var depends func(v *ir.Value) bool
	depends = func(v *ir.Value) bool {
		if seen[v] || !l.Contains(v.Block) || v.Op == ir.OpRangeNext {
			return false
		}
		seen[v] = true
		// Which way a branch went reaches a condition through a phi or through memory.
		viaControl := v.Op == ir.OpPhi && (v.Block != l.Header || len(v.Args) > 2) || v.Op == ir.OpLoad && v.Args[0].Root().Op != ir.OpParam
		return v == atomic || viaControl || v.Effect() == ir.Syncs || slices.ContainsFunc(v.Args, depends)
	}
	exiting := l.Exiting()
	if len(exiting) == 1 && exiting[0] == l.Header || len(exiting) == 1 && slices.Contains(exiting[0].Succs, l.Header) {
		return depends(exiting[0].Cond)
	}
	return true
}
