package opt

import (
	"slices"

	"github.com/gouda-gpu/gouda/internal/compiler/ir"
)

// maxSelectedBytes is the largest array that is picked from in registers faster than it is loaded from memory.
const maxSelectedBytes = 16

// readOriginalsInPlace indexes an array that was copied from a buffer or shared memory where it
// came from, and makes a table of one that holds only constants. It is the last to need OpCopied.
func readOriginalsInPlace(k *Variant) {
	if k.Level >= General {
		k.readOriginals(func(c *arrayCopy, nest *ir.Nest) bool {
			return (c.kind != inLiteral || c.Size > maxSelectedBytes) && !c.isReusedFromRegisters(nest)
		})
	}
	for v := range k.Values {
		if v.Op == ir.OpCopied {
			v.Remove()
		}
	}
	k.Compact()
}

// isReusedFromRegisters reports whether the copy will be in registers, and a loop reads known elements of it.
func (c *arrayCopy) isReusedFromRegisters(nest *ir.Nest) bool {
	return c.Size <= maxRegisterArrayBytes && c.selectsAreCheaper(nest) && slices.ContainsFunc(c.accesses, func(v *ir.Value) bool {
		l := nest.LoopOf(v.Block)
		return isLoad(v) && l != nil && !l.Contains(c.made.Block) && len(c.elementOf(v).subscripts) == 0
	})
}
