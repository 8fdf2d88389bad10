package opt

import (
	"slices"

	"github.com/gouda-gpu/gouda/internal/compiler/ir"
)

// A sparing is the shared variables that need no zeroing in blocks of certain shapes.
type sparing struct {
	objects []*ir.Object
	shapes  []shape
	axes    [3]bool // of a shape, that matter
}

var countingBarrier = &ir.Asm{Template: "bar.red.popc.u32 $0, 0, $1;", Results: []ir.Type{ir.I32}, Effect: ir.Syncs}

// spareShared finds the shared variables that a kernel writes before it reads them. That depends on
// the block's shape, so it tries the likely ones.
//
// A thread that faults leaves its part unwritten. Where one may, the next barrier counts the
// threads, and if some are missing and the launch has faulted, the others leave too.
func spareShared(k *Variant) {
	objects := zeroedObjects(k.Func)
	if k.Unchecked || len(objects) == 0 {
		return
	}
	var barriers []*ir.Value
	k.spared, barriers = newSharedTrace(k.Func, objects).best()
	for _, barrier := range barriers {
		b := atEnd(barrier.Block)
		after, missing := b.block.Split(slices.Index(b.block.Values, barrier)+1), k.NewBlock()
		barrier.Op, barrier.Type, barrier.Asm, barrier.Args = ir.OpAsm, ir.I32, countingBarrier, []*ir.Value{k.Bool(true)}
		b.block.Branch(b.binary(ir.OpEq, barrier, b.blockStride().step), after, missing)
		missing.Emit(ir.OpPoll, ir.Void).Int = ir.EveryTime
		missing.Jump(after)
	}
}
