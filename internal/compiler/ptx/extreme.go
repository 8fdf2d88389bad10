package ptx

import (
	"slices"

	"github.com/gouda-gpu/gouda/internal/compiler/ir"
)

// For sm_90 and sm_100, NVIDIA's assembler joins two of min.s32 or max.s32 into one instruction,
// and loses the sign of an operand that it has found to be a negation: max(max(a, -b), c) comes out
// as max(a, b, c). A comparison and a selection are safe. Seen in CUDA 13.0 and driver 580.

// extremeBySelection writes a signed min or max of 32 bits without that instruction.
func (w *writer) extremeBySelection(v *ir.Value) string {
	x, y, test := w.extended(v.Args[0], true), w.extended(v.Args[1], true), "setp.lt.s32"
	if v.Op == ir.OpSMax {
		test = "setp.gt.s32"
	}
	return w.compute(bits32, "selp.b32", x, y, w.compute(predicate, test, x, y))
}

// mayNegate reports whether the assembler's own folding might leave a negation as an operand of v.
func mayNegate(v *ir.Value) bool {
	const maxSearched = 64
	seen := map[*ir.Value]bool{}
	var search func(v *ir.Value) bool
	search = func(v *ir.Value) bool {
		if seen[v] || !v.Type.IsInt() {
			return false
		}
		seen[v] = true
		switch v.Op {
		case ir.OpMul:
			if by := v.Args[1]; !by.IsConst() || by.Int < 0 {
				return true
			}
		case ir.OpSub, ir.OpSDiv, ir.OpSRem, ir.OpXor, ir.OpAsm:
			return true
		case ir.OpSMin, ir.OpSMax:
			return len(seen) == 1 && slices.ContainsFunc(v.Args, search) // another sees to its own operands
		}
		return len(seen) > maxSearched || slices.ContainsFunc(v.Args, search)
	}
	return search(v)
}
