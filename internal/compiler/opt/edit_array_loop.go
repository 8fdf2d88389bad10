package opt

import (
	"slices"

	"github.com/gouda-gpu/gouda/internal/compiler/ir"
)

// A short body runs predicated, so many copies at a time. A branch out of each copy would
// part a warp's threads, hold back the next loads, and move the whole array between registers.
const (
	maxPredicatedSize = 60
	predicatedCopies  = 17
)

// unroll puts a copy for each of the counter's values before the loop, which keeps any other value.
func (l arrayLoop) unroll() {
	f, init, from := l.Header.Func, l.counter.Args[fromEntry], l.preheader()
	entering := phiArgs(l.Header, fromEntry, ir.Mapping{})
	short := len(l.Children) == 0 && l.size() <= maxPredicatedSize && !l.has(func(v *ir.Value) bool { return !canPredicate(v) || v.Op.IsSlow() })
	if l.exit != nil {
		l.exit.Jump(l.exit.Split(l.tail))
	}
	copies := l.peel(l.trips)
	blocks := l.blocksWithTails(copies)
	last := copies[l.trips-1].Blocks[l.latch()]
	never := f.NewBlock()
	if !init.IsConst() {
		from.RemoveEdge(blocks[0][0])
		b, choice := atEnd(from), from
		from = f.NewBlock()
		choice.Cond = b.withConst(ir.OpULt, b.withConst(ir.OpMul, b.withConst(ir.OpAdd, init, -l.first), l.step), int64(l.trips))
		choice.Jump(from)
		jumpWith(choice, l.Header, entering)
		// A chain of tests finds the copy to start at.
		for i, m := range copies {
			test, header, value := f.NewBlock(), m.Blocks[l.Header], f.Const(init.Type, l.first+int64(i)*l.step)
			from.Jump(test)
			test.Cond = test.Emit(ir.OpEq, ir.Bool, init, value)
			jumpWith(test, header, entering)
			m.Values[l.counter].ReplaceWith(value)
			from, blocks[i] = test, slices.Insert(blocks[i], 0, test)
		}
		from.Jump(never)
	}
	if l.Header.Rolled = !l.bounded; l.bounded {
		l.latch().RemoveEdge(l.Header)
		last.RemoveEdge(l.Header)
	}
	if !short || !init.IsConst() && l.trips > 2*predicatedCopies {
		return
	}
	if !init.IsConst() {
		blocks = [][]*ir.Block{slices.Concat(blocks...)} // a later run would have two ways in
	}
	for run := range slices.Chunk(blocks, predicatedCopies) {
		predicate(slices.Concat(run...), never)
	}
}

func jumpWith(from, to *ir.Block, values []*ir.Value) {
	from.Jump(to)
	for i, phi := range to.Phis() {
		phi.Args = append(phi.Args, values[i])
	}
}

// blocksWithTails lists each copy's blocks in order, after giving each way out its own copy of the tail.
func (l arrayLoop) blocksWithTails(copies []ir.Mapping) [][]*ir.Block {
	blocks, tails := make([][]*ir.Block, len(copies)), map[*ir.Value][]*ir.Value{}
	for i, m := range copies {
		for _, b := range l.Blocks {
			if blocks[i] = append(blocks[i], m.Blocks[b]); slices.Contains(b.Succs, l.exit) {
				blocks[i] = append(blocks[i], copyForPred(l.exit, m.Blocks[b], tails))
			}
		}
	}
	repairUses(l.Header.Func, tails, inOwnBlock)
	return blocks
}
