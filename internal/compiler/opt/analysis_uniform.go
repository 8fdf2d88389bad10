package opt

import (
	"slices"

	"github.com/gouda-gpu/gouda/internal/compiler/ir"
)

// maxUniformDepth bounds the search behind a value for something that differs between threads.
const maxUniformDepth = 8

// sameInBlock reports whether v is known to be the same for all the threads of a block, whenever they compute it.
func sameInBlock(v *ir.Value, depth int) bool {
	if v.Block == nil {
		return v.Op != ir.OpSpecial || ir.Special(v.Int) >= ir.BlockIdx
	}
	return depth > 0 && (v.Floats() && v.Op != ir.OpAsm || v.ReadOnly) &&
		!slices.ContainsFunc(v.Args, func(arg *ir.Value) bool { return !sameInBlock(arg, depth-1) })
}
