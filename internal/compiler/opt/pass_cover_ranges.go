package opt

import (
	"slices"

	"github.com/gouda-gpu/gouda/internal/abi"
	"github.com/gouda-gpu/gouda/internal/compiler/ir"
)

// coverRanges has the launcher start a thread, a warp or a block for each index of a
// kernel's Range loops, which then are no loops at all.
func coverRanges(k *Variant) {
	if !k.traits.Elastic && !k.traits.AnyBlocks {
		return
	}
	a := analyse(k)
	switch cover, loops := a.coverOf(); {
	case cover == nil:
	case k.tableBytes != nil:
		k.Cover = k.fewerThreads(cover)
	case k.traits.Elastic:
		a.coverWithThreads(cover, loops)
	case len(cover) == 1 && !k.Combined:
		k.coverWithBlocks(cover[0], loops)
	}
}

func (a *analysis) coverWithThreads(cover []abi.Expr, loops []loop) {
	a.Cover, a.KeepsWidth = cover, len(cover) == 2 && slices.ContainsFunc(a.nest.Loops, endsByData)
	if a.longIterations {
		// There are few threads, so registers to overlap the lanes' work are worth more than occupancy.
		// A small kernel would only spend them on starting all its loads at once.
		const small = 160
		if a.MaxThreads, a.MinBlocks = abi.CoverThreads, 2; sizeOf(a.Blocks) <= small {
			a.MinBlocks = 4
		}
	}
	entry := a.prologue()
	var indexes []*ir.Value
	for axis := range ir.Special(len(cover)) {
		block := entry.binary(ir.OpMul, a.Special(ir.BlockIdx+axis), a.Special(ir.BlockDim+axis))
		indexes = append(indexes, entry.binary(ir.OpAdd, block, a.Special(ir.ThreadIdx+axis)))
	}
	a.runOnce(loops, indexes, a.Bool(true))
}

// coverWithBlocks keeps the block's shape, which the kernel may know.
func (k *Variant) coverWithBlocks(count abi.Expr, loops []loop) {
	lanes, entry := loops[0].Header.Cond.Args[0].Int, k.prologue()
	if k.CoverBlocks = count; lanes != ir.EachBlock {
		each := apply(abi.Div, blockThreads, literal(max(lanes, 1)))
		k.CoverBlocks = apply(abi.Div, apply(abi.Add, count, apply(abi.Sub, each, literal(1))), each)
	}
	inBlock, whole := groupStride(entry, lanes)
	k.runOnce(loops, []*ir.Value{entry.binary(ir.OpAdd, entry.binary(ir.OpMul, k.Special(ir.BlockIdx), inBlock.step), inBlock.first)}, whole)
	for _, b := range k.Blocks {
		last, next := len(b.Values)-1, b
		if len(b.Succs) == 1 && len(b.Succs[0].Values) == 0 {
			next = b.Succs[0]
		}
		if last >= 0 && b.Values[last].Op == ir.OpBarrier && len(next.Succs) == 0 {
			b.Values = b.Values[:last] // no iteration follows
		}
	}
}

var blockThreads = product([]abi.Expr{{{Op: abi.Threads}}, {{Op: abi.Threads, N: 1}}, {{Op: abi.Threads, N: 2}}})

// rankInCover numbers the threads of a block that the launcher has shaped, which has at most two axes.
func (b *builder) rankInCover() *ir.Value {
	return b.binary(ir.OpAdd, b.Special(ir.ThreadIdx), b.binary(ir.OpMul, b.Special(ir.ThreadIdx+1), b.Special(ir.BlockDim)))
}

// prologue returns a builder of code that runs before all else.
func (k *Variant) prologue() *builder {
	entry := k.Entry()
	entry.Jump(entry.Split(0))
	return atEnd(entry)
}

// runOnce makes each loop run its body at the given indexes alone, in the threads that take any.
func (k *Variant) runOnce(loops []loop, indexes []*ir.Value, takes *ir.Value) {
	for _, i := range indexes {
		k.assumed[i] = interval{0, maxSmall + maxBlockThreads}
	}
	for _, l := range loops {
		l.peel(1)
		l.Header.Cond.ReplaceWith(k.Bool(false))
	}
	var begins []*ir.Value
	rewriteAll(k.Func, func(b *builder, v *ir.Value) *ir.Value {
		switch v.Op {
		case ir.OpRangeBegin:
			begins = append(begins, v)
		case ir.OpRangeIndex:
			return indexes[v.Int]
		case ir.OpRangeNext:
			inside := takes
			for axis, extent := range v.Args[0].Args {
				inside = b.binary(ir.OpAnd, inside, b.binary(ir.OpSLt, indexes[axis], extent))
			}
			return inside
		}
		return nil
	})
	for _, v := range begins {
		v.Remove()
	}
	Simplify(k.Func)
}

// endsByData reports whether a loop's length depends on what it loads, or on floats that it computes.
func endsByData(l *ir.Loop) bool {
	isData := func(v *ir.Value) bool { return v.Effect() != ir.Pure || v.Type.IsFloat() }
	return slices.ContainsFunc(l.Exiting(), func(b *ir.Block) bool { return b.Cond != nil && dependsInLoop(l, b.Cond, isData) })
}

// coverOf returns the largest extent on each axis, or nil unless the launcher knows them all.
func (a *analysis) coverOf() (cover []abi.Expr, loops []loop) {
	for v := range a.Values {
		if v.Op != ir.OpRangeNext {
			continue
		}
		l, extents := loop{a.nest.LoopOf(v.Block)}, v.Args[0].Args
		if l.Loop == nil || l.Header.Cond != v || l.Contains(v.Args[0].Block) ||
			cover != nil && (len(cover) != len(extents) || v.Args[0].Int != loops[0].Header.Cond.Args[0].Int) {
			return nil, nil
		}
		loops = append(loops, l)
		for axis, extent := range extents {
			e := a.hostExpr(extent)
			switch {
			case e == nil || a.intervalOf(extent).hi > maxSmall:
				return nil, nil
			case axis == len(cover):
				cover = append(cover, e)
			case !slices.Equal(cover[axis], e):
				cover[axis] = apply(abi.Max, cover[axis], e)
			}
		}
	}
	return cover, loops
}
