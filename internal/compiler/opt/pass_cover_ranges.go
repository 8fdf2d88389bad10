package opt

import (
	"slices"

	"github.com/gouda-gpu/gouda/internal/abi"
	"github.com/gouda-gpu/gouda/internal/compiler/ir"
)

// coverRanges has the launcher start a thread for each index of an elastic
// kernel's Range loops, which then are no loops at all.
func coverRanges(k *Variant) {
	if !k.traits.Elastic {
		return
	}
	a := analyse(k)
	cover, loops := a.coverOf()
	if cover == nil {
		return
	}
	if k.tableBytes != nil {
		k.Cover = k.fewerThreads(cover)
		return
	}
	k.Cover, k.KeepsWidth = cover, len(cover) == 2 && slices.ContainsFunc(a.nest.Loops, endsByData)
	if k.longIterations {
		// There are few threads, so registers to overlap the lanes' work are worth more than occupancy.
		k.MaxThreads, k.MinBlocks = abi.CoverThreads, 2
	}
	entry := atEnd(k.Entry())
	rest := entry.block.Split(0)
	entry.block.Jump(rest)
	var indexes []*ir.Value
	for axis := range ir.Special(len(cover)) {
		block := entry.binary(ir.OpMul, k.Special(ir.BlockIdx+axis), k.Special(ir.BlockDim+axis))
		indexes = append(indexes, entry.binary(ir.OpAdd, block, k.Special(ir.ThreadIdx+axis)))
		k.assumed[indexes[axis]] = interval{0, maxSmall + maxBlockThreads}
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
			inside := k.Bool(true)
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
		if l.Loop == nil || l.Header.Cond != v || l.Contains(v.Args[0].Block) || cover != nil && len(cover) != len(extents) {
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
