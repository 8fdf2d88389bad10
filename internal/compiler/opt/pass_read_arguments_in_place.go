package opt

import "github.com/gouda-gpu/gouda/internal/compiler/ir"

// readArgumentsInPlace indexes an array among the arguments where it is, so that no thread
// copies it to local memory, however often the source passes it on by value.
func readArgumentsInPlace(k *Variant) {
	k.readOriginals(func(c *arrayCopy, _ *ir.Nest) bool {
		return c.kind == inArguments || c.kind == inMemory && c.pointer.Root().Op == ir.OpAlloca
	})
}
