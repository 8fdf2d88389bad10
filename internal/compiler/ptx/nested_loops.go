package ptx

import (
	"slices"

	"github.com/gouda-gpu/gouda/internal/compiler/ir"
)

// loopSeparator does nothing, since its mask names no event, but ptxas may neither drop it nor move it into a loop.
//
// Where nothing stands between the top of one loop and a loop inside it, ptxas 13.0 can make one loop of the two and
// still keep the outer counter in a register that a warp shares. A lane that ends the inner loop early then counts for all.
const loopSeparator = "pmevent.mask 0"

// findLoopsToSeparate returns the inner loops, by their headers, that need a loopSeparator before them.
func findLoopsToSeparate(nest *ir.Nest, origins ir.Origins) map[*ir.Block]*ir.Loop {
	found := map[*ir.Block]*ir.Loop{}
	for _, l := range nest.Loops {
		if l.Parent != nil && !followsWork(nest, l, origins) && !lanesLeaveTogether(nest, l) {
			found[l.Header] = l
		}
	}
	return found
}

// followsWork reports whether another loop, a barrier or an access to memory is sure to stay between l and the top of its parent.
// What comes before a way out of the parent does not count, as ptxas may move it to the end.
func followsWork(nest *ir.Nest, l *ir.Loop, origins ir.Origins) bool {
	outer := l.Parent
	stays := func(v *ir.Value) bool {
		if v.Op != ir.OpLoad && v.Op != ir.OpStore {
			return v.Op == ir.OpBarrier || v.Op.IsAtomic()
		}
		space := origins.Of(v.Args[0]).Space()
		return (space == ir.Global || space == ir.Shared) && outer.Contains(v.Args[0].Block)
	}
	for b := nest.Parent(l.Header); outer.Contains(b); b = nest.Parent(b) {
		switch {
		case nest.LoopOf(b) != outer:
			return true
		case slices.ContainsFunc(b.Succs, func(s *ir.Block) bool { return !outer.Contains(s) }):
			return false
		case slices.ContainsFunc(b.Values, stays):
			return true
		}
	}
	return false
}

// lanesLeaveTogether reports whether the lanes that enter l together are sure to go round it equally often.
// ir.Divergence would doubt every loop under a test such as i < n.
func lanesLeaveTogether(nest *ir.Nest, l *ir.Loop) bool {
	seen := map[*ir.Value]bool{}
	var differs func(v *ir.Value) bool
	differs = func(v *ir.Value) bool {
		if seen[v] || v.Block == nil {
			return v.Op == ir.OpSpecial && ir.Special(v.Int) < ir.BlockIdx
		}
		seen[v] = true
		follows := v.Floats() && v.Op != ir.OpAsm || v.ReadOnly
		if own := nest.LoopOf(v.Block); v.Op == ir.OpPhi {
			follows = own != nil && own.Header == v.Block && own.Contains(l.Header) && hasOneStartAndStep(own, v)
		}
		return !follows || slices.ContainsFunc(v.Args, differs)
	}
	return !slices.ContainsFunc(l.Exiting(), func(b *ir.Block) bool {
		skipped := slices.ContainsFunc(l.Header.Preds, func(p *ir.Block) bool { return l.Contains(p) && !nest.Dominates(b, p) })
		return skipped || differs(b.Cond)
	})
}

// hasOneStartAndStep reports whether a phi of l's header is the same whichever way a lane enters l, or goes round it.
func hasOneStartAndStep(l *ir.Loop, phi *ir.Value) bool {
	given := map[bool]*ir.Value{}
	for i, p := range l.Header.Preds {
		if other := given[l.Contains(p)]; other != nil && other != phi.Args[i] {
			return false
		}
		given[l.Contains(p)] = phi.Args[i]
	}
	return true
}

// target is the label at which control that comes from one block goes on in another.
func (w *writer) target(from, to *ir.Block) string {
	if l := w.separated[to]; l != nil && l.Contains(from) {
		return againLabel(to)
	}
	return blockLabel(to)
}

func againLabel(header *ir.Block) string { return blockLabel(header) + "again" }
