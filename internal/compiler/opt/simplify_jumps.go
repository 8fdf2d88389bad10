package opt

import (
	"slices"

	"github.com/gouda-gpu/gouda/internal/compiler/ir"
)

// maxThreadedValues bounds the work, besides phis, that is copied to skip one branch.
const maxThreadedValues = 8

// threadJumps sends a predecessor past a branch whose outcome it has settled,
// as an inlined "return true" does for its caller's if.
func threadJumps(f *ir.Func) bool {
	rank := make([]int, f.NumBlocks())
	for i, b := range f.Blocks {
		rank[b.ID] = i
	}
	touched := map[*ir.Block]bool{}
	isTouched := func(b *ir.Block) bool { return touched[b] }
	copies := map[*ir.Value][]*ir.Value{}
	var copied []*ir.Block
	for _, b := range slices.Clone(f.Blocks) {
		if touched[b] || !canThread(b) || slices.ContainsFunc(b.Preds, isTouched) ||
			slices.ContainsFunc(b.Preds, func(p *ir.Block) bool { return rank[p.ID] >= rank[b.ID] }) {
			continue
		}
		for _, p := range slices.Clone(b.Preds) {
			cond := valueFrom(b.Cond, b, b.PredIndex(p))
			if cond == nil || len(b.Preds) == 1 {
				continue
			}
			c := copyForPred(b, p, copies)
			c.Cond = cond
			copied = append(copied, c)
			touched[b], touched[c], touched[b.Succs[0]], touched[b.Succs[1]] = true, true, true, true
		}
	}
	if len(copied) == 0 {
		return false
	}
	for _, c := range copied {
		c.RemoveEdge(c.Succs[c.Cond.Int])
	}
	repairUses(f, copies, inOwnBlock)
	dropUnreachable(f)
	return true
}

func canThread(b *ir.Block) bool {
	phis := len(b.Phis())
	return b.Cond != nil && b.Cond.Block == b && phis > 0 && len(b.Values)-phis <= maxThreadedValues &&
		!slices.ContainsFunc(b.Values[phis:], func(v *ir.Value) bool { return !v.Floats() || v.Type == ir.Tuple })
}

// valueFrom returns the constant that v is when b is entered from its pred'th predecessor, or nil.
func valueFrom(v *ir.Value, b *ir.Block, pred int) *ir.Value {
	if v.Block == b && v.Op == ir.OpPhi {
		v = v.Args[pred]
	} else if v.Block == b && len(v.Args) > 0 {
		args := make([]*ir.Value, len(v.Args))
		for i, a := range v.Args {
			if args[i] = valueFrom(a, b, pred); args[i] == nil {
				return nil
			}
		}
		return Evaluate(b.Func, v.Op, v.Type, args)
	}
	if v.IsConst() {
		return v
	}
	return nil
}

// copyForPred gives pred a copy of b of its own, and records the copied values for repairUses.
func copyForPred(b, pred *ir.Block, copies map[*ir.Value][]*ir.Value) *ir.Block {
	from := b.PredIndex(pred)
	m := b.Func.CopyBlocks([]*ir.Block{b})
	c := m.Blocks[b]
	c.Preds = nil
	for _, v := range b.Values {
		copies[v] = append(copies[v], m.Values[v])
		if v.Op == ir.OpPhi {
			m.Values[v].Args = []*ir.Value{v.Args[from]}
		}
	}
	pred.Redirect(b, c)
	for _, s := range b.Succs {
		extendPhis(s, s.PredIndex(b), m)
		s.Preds = append(s.Preds, c)
	}
	return c
}
