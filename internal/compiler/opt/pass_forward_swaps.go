package opt

import (
	"slices"

	"github.com/gouda-gpu/gouda/internal/compiler/ir"
)

// forwardSwaps answers an atomic load from the compare-and-swap just before it. Go's reports
// only whether it swapped, so programs load the value that the instruction has already given.
func forwardSwaps(k *Variant) {
	dom := k.Dominators()
	var loads []*ir.Value
	for v := range k.Values {
		if v.Op == ir.OpAtomicLoad {
			loads = append(loads, v)
		}
	}
	for _, load := range loads {
		block, p := load.Block, load.Args[0]
		at := slices.Index(block.Values, load)
		swap, first := swapBefore(load, block, at)
		switch {
		case swap != nil:
			rewrite(block, func(b *builder, v *ir.Value) *ir.Value {
				if v != load {
					return nil
				}
				return b.leftBy(swap, load.Type)
			})
		case first == block && (p.Block == nil || p.Block != block && dom.Dominates(p.Block, block)) &&
			!slices.ContainsFunc(block.Values[:at], func(v *ir.Value) bool { return v.Effect() != ir.Pure }):
			forwardIntoPhi(load)
		}
	}
	if len(loads) > 0 {
		Simplify(k.Func)
	}
}

// swapBefore returns the compare-and-swap of load's variable that is the last write before block.Values[at].
// If there is no write at all, back to a block where paths meet, it returns that block.
func swapBefore(load *ir.Value, block *ir.Block, at int) (swap *ir.Value, first *ir.Block) {
	for {
		for _, v := range slices.Backward(block.Values[:at]) {
			switch {
			case v.Op == ir.OpAtomicCAS && v.Args[0] == load.Args[0] && v.Type.Size() == load.Type.Size() && v.Int == load.Int:
				return v, nil
			case v.Op != ir.OpCheck && v.Op != ir.OpPoll && v.Effect() >= ir.Writes:
				return nil, nil
			}
		}
		if len(block.Preds) != 1 {
			return nil, block
		}
		block = block.Preds[0]
		at = len(block.Values)
	}
}

// forwardIntoPhi serves a load at the head of a retry loop: it is made only on the ways in that come from no swap.
func forwardIntoPhi(load *ir.Value) {
	block := load.Block
	var swaps []*ir.Value
	for _, pred := range block.Preds {
		swap, _ := swapBefore(load, pred, len(pred.Values))
		swaps = append(swaps, swap)
	}
	if !slices.ContainsFunc(swaps, func(swap *ir.Value) bool { return swap != nil }) {
		return
	}
	args := make([]*ir.Value, len(swaps))
	for i, swap := range swaps {
		edge := block.Preds[i].SplitEdge(block)
		if swap != nil {
			args[i] = atEnd(edge).leftBy(swap, load.Type)
			continue
		}
		args[i] = edge.Emit(load.Op, load.Type, load.Args[0])
		args[i].Int, args[i].Pos = load.Int, load.Pos
	}
	load.ReplaceWith(block.NewPhi(load.Type, args...))
}

// leftBy returns what a compare-and-swap left in memory, as a t.
func (b *builder) leftBy(swap *ir.Value, t ir.Type) *ir.Value {
	left := b.choose(b.binary(ir.OpEq, swap, swap.Args[1].Resolve()), swap.Args[2].Resolve(), swap)
	if t != left.Type {
		return b.op(ir.OpBitcast, t, left)
	}
	return left
}
