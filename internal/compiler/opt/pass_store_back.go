package opt

import (
	"slices"

	"github.com/gouda-gpu/gouda/internal/compiler/ir"
)

// storeBack makes "if v < x[i] { x[i] = v }" store either v or what it has just loaded, so that
// neighbouring elements can be stored together. No other thread may be writing what this one
// reads, so nothing can tell. The test is kept in neededIf, for a group that fails it to skip the store.
func storeBack(k *Variant) {
	a := analyse(k)
	for _, arm := range a.nest.Order {
		cond, holds := entryCondition(arm)
		l := loop{a.nest.LoopOf(arm)}
		if cond == nil || l.Loop == nil || !l.isRange() || len(arm.Succs) != 1 {
			continue
		}
		b := arm.Preds[0]
		store := onlyStore(arm)
		if store == nil || !slices.Contains(b.Succs, arm.Succs[0]) {
			continue
		}
		old := lastLoadOf(b, store)
		if old == nil || !k.traits.Elastic || !a.isOwnElement(l, store) {
			continue
		}
		for _, v := range arm.Values {
			if v != store {
				b.Append(v)
			}
		}
		arm.Values = nil
		values := []*ir.Value{store.Args[1], old}
		if !holds {
			slices.Reverse(values)
		}
		store.Args[1] = b.Emit(ir.OpSelect, old.Type, cond, values[0], values[1])
		k.neededIf[b.Append(store)] = []test{{cond, holds}}
	}
	Simplify(k.Func)
}

// isOwnElement reports whether an address follows from all the indexes of a Range, and from nothing else that varies.
func (a *analysis) isOwnElement(l loop, access *ir.Value) bool {
	at, axes := a.addressOf(access.Args[0]), map[int64]bool{}
	return l.invariant(at.root) && at.bytes.all(func(v *ir.Value) bool {
		if v.Op == ir.OpRangeIndex {
			axes[v.Int] = true
		}
		return v.Op == ir.OpRangeIndex || l.invariant(v)
	}) && len(axes) == len(l.Header.Cond.Args[0].Args)
}

// onlyStore returns the store of a block that otherwise only computes a little, or nil.
func onlyStore(b *ir.Block) *ir.Value {
	rest := slices.DeleteFunc(slices.Clone(b.Values), isCheap)
	if len(b.Values) > maxSpeculatedInLanes || len(rest) != 1 || rest[0].Op != ir.OpStore {
		return nil
	}
	return rest[0]
}

// lastLoadOf returns a load in b of the place that store writes, if nothing is written after it.
func lastLoadOf(b *ir.Block, store *ir.Value) *ir.Value {
	for _, v := range slices.Backward(b.Values) {
		switch {
		case v.Op == ir.OpLoad && v.Args[0] == store.Args[0] && v.Type == accessType(store):
			return v
		case v.Effect() >= ir.Writes && v.Op != ir.OpCheck:
			return nil
		}
	}
	return nil
}
