package opt

import (
	"slices"

	"github.com/gouda-gpu/gouda/internal/compiler/ir"
)

// pruneBlocks takes settled branches, drops what cannot be reached, and joins
// what is left into as few blocks as it can. It leaves f.Blocks in Order.
func pruneBlocks(f *ir.Func) bool {
	changed := false
	for _, b := range f.Blocks {
		if at := slices.IndexFunc(b.Values, alwaysFails); at >= 0 && (at < len(b.Values)-1 || len(b.Succs) > 0) {
			b.Split(at + 1)
			changed = true
		} else if b.Cond != nil && b.Cond.IsConst() {
			b.RemoveEdge(b.Succs[b.Cond.Int])
			changed = true
		}
	}
	dropUnreachable(f)
	for _, b := range f.Blocks {
		for branchToCheck(b) || absorbSuccessor(b) || bypassEmpty(b) {
			changed = true
		}
	}
	dropUnreachable(f)
	f.Compact()
	return changed
}

func alwaysFails(v *ir.Value) bool { return v.Op == ir.OpCheck && v.Args[0].Is(0) }

// faults reports whether b ends in a certain fault.
func faults(b *ir.Block) bool { return len(b.Values) > 0 && alwaysFails(b.Values[len(b.Values)-1]) }

func dropUnreachable(f *ir.Func) {
	order := f.Order()
	reachable := make([]bool, f.NumBlocks())
	for _, b := range order {
		reachable[b.ID] = true
	}
	for _, b := range f.Blocks {
		for !reachable[b.ID] && len(b.Succs) > 0 {
			b.RemoveEdge(b.Succs[0])
		}
	}
	f.Blocks = order
}

// branchToCheck turns a branch to a bare fault into a check.
func branchToCheck(b *ir.Block) bool {
	if b.Cond == nil || b.Cond.Resolve().Op == ir.OpRangeNext {
		return false
	}
	for i, s := range b.Succs {
		if len(s.Values) != 1 || !faults(s) {
			continue
		}
		check := b.Func.Duplicate(s.Values[0])
		check.Args[0] = b.Cond.Resolve()
		if i == 0 {
			check.Args[0] = atEnd(b).not(check.Args[0])
		}
		b.Append(check)
		b.RemoveEdge(s)
		return true
	}
	return false
}

func absorbSuccessor(b *ir.Block) bool {
	if len(b.Succs) != 1 || len(b.Succs[0].Preds) != 1 || b.Succs[0] == b {
		return false
	}
	next := b.Succs[0]
	for _, v := range next.Values {
		if v.Op == ir.OpPhi {
			v.ReplaceWith(v.Args[0])
		}
		b.Append(v)
	}
	next.Values, next.Preds = nil, nil
	b.TakeSuccs(next)
	return true
}

// bypassEmpty sends b straight to where an empty successor leads.
func bypassEmpty(b *ir.Block) bool {
	for i, empty := range b.Succs {
		if len(empty.Values) > 0 || len(empty.Succs) != 1 {
			continue
		}
		target := empty.Succs[0]
		if len(target.Values) == 0 && len(target.Succs) == 1 {
			continue // target goes first; this also leaves an empty endless loop alone
		}
		from := target.PredIndex(empty)
		if direct := target.PredIndex(b); direct >= 0 {
			differs := func(phi *ir.Value) bool { return phi.Op == ir.OpPhi && phi.Args[from] != phi.Args[direct] }
			if slices.ContainsFunc(target.Phis(), differs) {
				continue
			}
			b.RemoveEdge(b.Succs[i])
			return true
		}
		b.Redirect(empty, target)
		extendPhis(target, from, ir.Mapping{})
		return true
	}
	return false
}

// extendPhis gives b's phis an argument for a new predecessor that is a copy of the one at index like.
func extendPhis(b *ir.Block, like int, m ir.Mapping) {
	for _, phi := range b.Phis() {
		if phi.Op == ir.OpPhi {
			phi.Args = append(phi.Args, m.Value(phi.Args[like]))
		}
	}
}
