package opt

import (
	"slices"

	"github.com/gouda-gpu/gouda/internal/abi"
	"github.com/gouda-gpu/gouda/internal/compiler/ir"
)

// A relation says that an index is so far from an earlier one.
type relation struct {
	index, earlier *ir.Value
	distance       poly
}

// relateIndexes computes a checked index that needs 64 bits from an earlier one, where the distance takes fewer
// products, as between the neighbours of a place that the data gives. Each such product is three instructions.
func relateIndexes(k *Variant) {
	if k.Find(ir.OpCheck) == nil {
		return
	}
	relations := analyse(k).findRelations(outsideArm)
	for _, r := range relations {
		leaveArm(r.earlier)
		leaveArm(r.index)
	}
	if len(relations) > 0 {
		// What held of an index under its if may no longer.
		byIndex := map[*ir.Value]relation{}
		for _, r := range analyse(k).findRelations(func(v *ir.Value) *ir.Block { return v.Block }) {
			byIndex[r.index] = r
		}
		rewriteAll(k.Func, func(b *builder, v *ir.Value) *ir.Value {
			if r, ok := byIndex[v]; ok {
				return b.withConst(ir.OpAdd, b.binary(ir.OpAdd, r.earlier.Resolve(), b.compute(poly{terms: r.distance.terms})), r.distance.constant)
			}
			return nil
		})
	}
	Simplify(k.Func)
}

// findRelations takes each earlier index to be computed in the block that home gives.
func (a *analysis) findRelations(home func(*ir.Value) *ir.Block) (relations []relation) {
	const maxSearched, maxTerms = 16, 2
	var recent []*ir.Value
	needed := map[*ir.Value]bool{} // the products of the indexes that stay as they are
	for _, block := range a.nest.Order {
		l := loop{a.nest.LoopOf(block)}
		changes := func(v *ir.Value) bool { return v.Block != nil && (l.Loop == nil || !l.invariant(v)) }
		for _, check := range block.Values {
			if !isCheck(check) || check.Site.Kind != abi.Index || check.Args[0].Op != ir.OpULt {
				continue
			}
			index, _ := plusConst(check.Args[0].Args[0])
			products := a.longProducts(index, index.Block, 2*maxOperandDepth)
			if len(products) == 0 || slices.Contains(recent, index) || a.nest.LoopOf(index.Block) != l.Loop {
				continue
			}
			products = slices.DeleteFunc(products, func(p *ir.Value) bool { return needed[p] })
			best, least := relation{index: index}, len(products)
			for _, other := range slices.Backward(recent) {
				d, cost := a.wrapped(index).minus(a.wrapped(other)), 0
				for _, t := range d.terms {
					if slices.ContainsFunc(t.atoms(), changes) {
						cost += len(t.atoms()) - 1
					}
				}
				before := a.nest.Dominates(home(other), index.Block) && (other.Block != index.Block || a.siteOf(other).place < a.siteOf(index).place)
				expanded := !d.tooBig && d.all(func(v *ir.Value) bool { return v != index })
				if before && cost < least && len(d.terms) <= maxTerms && expanded && a.nest.LoopOf(other.Block) == l.Loop {
					best, least = relation{index, other, d}, cost
				}
			}
			if best.earlier != nil {
				relations = append(relations, best)
			} else {
				for _, p := range products {
					needed[p] = true
				}
			}
			recent = append(recent[max(len(recent)-maxSearched, 0):], index)
		}
	}
	return relations
}

// longProducts returns the longest chain of products of 64 bits by which a block makes v.
func (a *analysis) longProducts(v *ir.Value, block *ir.Block, depth int) []*ir.Value {
	if depth == 0 || v.Block != block || block == nil || v.Type != ir.I64 || v.Op.Class() != ir.Arithmetic || a.intervalOf(v).fits(ir.I32) {
		return nil
	}
	chain := a.longProducts(v.Args[0], block, depth-1)
	if other := a.longProducts(v.Args[1], block, depth-1); len(other) > len(chain) {
		chain = other
	}
	if v.Op == ir.OpMul && !v.Args[1].IsConst() && (!a.intervalOf(v.Args[0]).fits(ir.I32) || !a.intervalOf(v.Args[1]).fits(ir.I32)) {
		chain = append(chain, v)
	}
	return chain
}

// outsideArm returns the block before the if that v is under, if v can be computed there, and else v's own.
func outsideArm(v *ir.Value) *ir.Block {
	arm := v.Block
	if len(arm.Preds) == 1 && len(arm.Succs) == 1 && slices.Contains(arm.Preds[0].Succs, arm.Succs[0]) &&
		followsFrom(v, func(w *ir.Value) bool { return w.Block != arm }, 2*maxOperandDepth) {
		return arm.Preds[0]
	}
	return arm
}

// leaveArm moves v, with its operands, to outsideArm.
func leaveArm(v *ir.Value) {
	arm, to := v.Block, outsideArm(v)
	if to == arm {
		return
	}
	needed, _ := operandsAmong(v, arm.Values)
	arm.Values = slices.DeleteFunc(arm.Values, func(w *ir.Value) bool {
		if w == v || needed[w] {
			to.Append(w)
		}
		return w.Block == to
	})
}
