package opt

import (
	"slices"

	"github.com/gouda-gpu/gouda/internal/compiler/ir"
)

// pollInWaits makes each loop that may be waiting on an atomic watch the fault
// record too. The thread it waits for may have faulted and gone.
func pollInWaits(k *Variant) {
	nest, uses, origins := shapeLoops(k.Func), k.UseCounts(), k.FindOrigins()
	var polling []*ir.Block
	for v := range k.Values {
		if !v.Op.IsAtomic() || uses[v.ID] == 0 || origins.Of(v.Args[0]).Space() == ir.Local {
			continue
		}
		if nest.Irreducible {
			polling = append(polling, v.Block)
		}
		for l := nest.LoopOf(v.Block); l != nil; l = l.Parent {
			if latch := (loop{l}).latch(); !slices.Contains(polling, latch) && mayWait(l, v) {
				polling = append(polling, latch)
			}
		}
	}
	for _, b := range polling {
		b.Emit(ir.OpPoll, ir.Void)
	}
	k.Polls = len(polling) > 0
	pruneBlocks(k.Func)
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
		viaControl := v.Op == ir.OpPhi && v.Block != l.Header || v.Op == ir.OpLoad && v.Args[0].Root().Op != ir.OpParam
		return v == atomic || viaControl || v.Effect() == ir.Syncs || slices.ContainsFunc(v.Args, depends)
	}
	return !slices.Equal(l.Exiting(), []*ir.Block{l.Header}) || depends(l.Header.Cond)
}
