package opt

import (
	"slices"

	"github.com/gouda-gpu/gouda/internal/compiler/ir"
)

// maxUniformDepth bounds the search behind a value for something that differs between threads.
const maxUniformDepth = 8

// sameInBlock reports whether v is known to be the same for all the threads of a block, whenever they compute it.
func sameInBlock(v *ir.Value, depth int) bool {
	return sameAmong(v, func(*ir.Value) bool { return false }, depth)
}

// sameInWarp is sameInBlock for the lanes of a warp.
func (a *analysis) sameInWarp(v *ir.Value) bool {
	rank := number(0)
	for axis := ir.Special(2); axis >= 0; axis-- {
		rank = rank.times(a.wrapped(a.Special(ir.BlockDim + axis))).plus(a.wrapped(a.Special(ir.ThreadIdx + axis)))
	}
	isWarp := func(v *ir.Value) bool {
		if v.Op != ir.OpUShr || !v.Args[1].Is(5) || v.Type < ir.I32 {
			return false
		}
		apart := a.wrapped(v.Args[0]).minus(rank)
		return apart.isConst() && apart.constant == 0
	}
	return sameAmong(v, isWarp, 2*maxUniformDepth)
}

// sameAmong is sameInBlock for those threads that agree on certain values.
func sameAmong(v *ir.Value, agreed func(*ir.Value) bool, depth int) bool {
	if v.Block == nil {
		return v.Op != ir.OpSpecial || ir.Special(v.Int) >= ir.BlockIdx
	}
	return agreed(v) || depth > 0 && (v.Floats() && v.Op != ir.OpAsm || v.ReadOnly) &&
		!slices.ContainsFunc(v.Args, func(arg *ir.Value) bool { return !sameAmong(arg, agreed, depth-1) })
}
