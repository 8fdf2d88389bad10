package opt

import (
	"github.com/gouda-gpu/gouda/internal/abi"
	"github.com/gouda-gpu/gouda/internal/compiler/ir"
)

// sameAsOthers is true on a GPU, whose assembler drops the check. The interpreter runs the comment too.
var sameAsOthers = &ir.Asm{Template: "mov.pred $0, 1; //ptxsim: same $0, $1, $2, $3;", Results: []ir.Type{ir.Bool}, Effect: ir.Writes}

// compareRanges lets the interpreter fault where threads disagree on a Range because of what they
// read from memory. The front end has refused all other disagreement.
func compareRanges(k *Variant) {
	if k.Unchecked || !k.traits.hasRange {
		return
	}
	divergence := k.FindDivergence()
	var mayBeSkipped *ir.Value
	compare := func(b *builder, loop *ir.Value, place int64, w, h *ir.Value) {
		same := b.NewValue(ir.OpAsm, ir.Bool, k.Const(ir.I64, place), w, h)
		same.Asm = sameAsOthers
		check := b.NewValue(ir.OpCheck, ir.Void, b.add(same))
		check.Site = &abi.Site{Kind: abi.Runtime, Text: unevenRange}
		if loop.Pos != nil {
			check.Site.File, check.Site.Line = loop.Pos.File, loop.Pos.Line
		}
		b.add(check)
	}
	rewriteAll(k.Func, func(b *builder, v *ir.Value) *ir.Value {
		if v.Op != ir.OpRangeBegin || divergence.Value(v)|divergence.Reaching(v.Block) == 0 {
			return nil
		}
		if mayBeSkipped == nil && divergence.Reaching(v.Block) != 0 {
			mayBeSkipped = v
		}
		compare(b, v, 1, b.withConst(ir.OpSMax, v.Args[0], 0), b.withConst(ir.OpSMax, v.Args[len(v.Args)-1], 0))
		return nil
	})
	for _, b := range k.Blocks {
		if zero := k.Const(ir.I64, 0); mayBeSkipped != nil && b.Returns() {
			compare(atEnd(b), mayBeSkipped, 0, zero, zero)
		}
	}
}

// unevenRange is worded as on the CPU device.
const unevenRange = "Range reached by only some of the launch's threads, or with different counts"
