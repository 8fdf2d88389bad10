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
	return !slices.Equal(l.Exiting(), []*ir.Block{l.Header}) || dependsInLoop(l, l.Header.Cond, func(v *ir.Value) bool {
		// Which way a branch went reaches a condition through memory too.
		return v == atomic || v.Effect() == ir.Syncs || v.Op == ir.OpLoad && v.Args[0].Root().Op != ir.OpParam
	})
}

// dependsInLoop reports whether v follows from a value of l that is sought, or from which way a branch in l went.
func dependsInLoop(l *ir.Loop, v *ir.Value, sought func(*ir.Value) bool) bool {
	seen := map[*ir.Value]bool{}
	var depends func(v *ir.Value) bool
	depends = func(v *ir.Value) bool {
		if seen[v] || !l.Contains(v.Block) || v.Op == ir.OpRangeNext {
			return false
		}
		seen[v] = true
		return sought(v) || v.Op == ir.OpPhi && v.Block != l.Header || slices.ContainsFunc(v.Args, depends)
	}
	return depends(v)
}
