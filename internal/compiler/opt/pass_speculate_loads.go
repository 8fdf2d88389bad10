package opt

import (
	"slices"

	"github.com/gouda-gpu/gouda/internal/abi"
	"github.com/gouda-gpu/gouda/internal/compiler/ir"
)

// speculateLoads moves the loads of a Range's own element above the tests of data that they stand
// behind, as in "if keep[i] { sum += x[i] }". Neighbouring elements can then be loaded together.
// The launcher promises that they are in range for every index. The tests are kept in
// neededIf, so that a group of elements can skip a load that none of them needs.
func speculateLoads(k *Variant) {
	p := newProver(k)
	p.betting = true
	promises := newPromises(p, abi.GuardIndex)
	candidates := map[*ir.Block][]*ir.Value{}
	for v := range k.Values {
		if to := p.beforeTestsOfData(v); to != nil {
			candidates[to] = append(candidates[to], v)
		}
	}
	var moves []func()
	p.walk(func(*ir.Value) {}, func(to *ir.Block) {
		known := func(v *ir.Value) bool { return v.Block == nil || p.nest.Dominates(v.Block, to) }
		for _, load := range candidates[to] {
			if !followsFrom(load.Args[0], known, maxOperandDepth) || !promises.add(p.rough(p.inSlice(load, known)), load, false) {
				continue
			}
			moves = append(moves, func() {
				early := k.Duplicate(load)
				place := func(operand **ir.Value) {
					for _, v := range recompute(nil, operand, known) {
						to.Append(v)
					}
				}
				for _, t := range p.testsBetween(to, load.Block) {
					if followsFrom(t.cond, known, maxOperandDepth) {
						place(&t.cond)
						k.neededIf[early] = append(k.neededIf[early], t)
					}
				}
				place(&early.Args[0])
				early.Int = int64(early.ID) // so that no other load is taken for this one
				load.ReplaceWith(to.Append(early))
			})
		}
	})
	promises.commit()
	for _, move := range moves {
		move()
	}
	Simplify(k.Func)
}

// test is a condition and the way that it went.
type test struct {
	cond  *ir.Value
	holds bool
}

// testsBetween returns the branches that lead from a block to one that it dominates.
func (a *analysis) testsBetween(from, to *ir.Block) (tests []test) {
	for b := to; b != from; b = a.nest.Parent(b) {
		if cond, holds := entryCondition(b); cond != nil {
			tests = append(tests, test{cond, holds})
		}
	}
	return tests
}

// beforeTestsOfData returns the block in which to make a load of a Range's body instead, or nil.
func (p *prover) beforeTestsOfData(load *ir.Value) (to *ir.Block) {
	l := loop{p.nest.LoopOf(load.Block)}
	if load.Op != ir.OpLoad || !load.ReadOnly || l.Loop == nil || !l.isRange() || len(l.Children) > 0 {
		return nil
	}
	for b := load.Block; b != l.Header; b = p.nest.Parent(b) {
		if cond := p.nest.Parent(b).Cond; cond != nil && len(b.Preds) == 1 && p.sourceOf(cond) != fromData {
			break
		} else if cond != nil && !p.nest.Dominates(b, l.latch()) {
			to = p.nest.Parent(b)
		}
	}
	return to
}

// inSlice returns a condition under which a load that moves with the Range's index is within its slice.
func (p *prover) inSlice(load *ir.Value, known func(*ir.Value) bool) *condition {
	elem, offset := load.Args[0].Base()
	if elem.Op != ir.OpElem || elem.Args[0].Op != ir.OpParam || offset < 0 || offset+load.Type.Size() > elem.Int {
		return nil
	}
	start := elem.Args[0].Int
	if !slices.Contains(p.Slices, ir.Slice{Offset: start, ElemSize: elem.Int}) {
		return nil
	}
	index := p.wrapped(elem.Args[1])
	if index.all(p.onHost) || !index.all(func(v *ir.Value) bool { return p.onHost(v) || v.Op == ir.OpRangeIndex && known(v) }) {
		return nil
	}
	return p.meets([]poly{index, atom(p.Param(ir.I64, start+8)).minus(index).with(-1)}, p.onHost)
}
