package opt

import (
	"slices"

	"github.com/gouda-gpu/gouda/internal/compiler/ir"
)

// loadFieldsTogether moves the load of a field up to an earlier load of the same small element, as in
// "if e.key == key { return e.value }". One vector then brings both, and the second need not be waited for.
func loadFieldsTogether(k *Variant) {
	type chunk struct {
		element *ir.Value
		index   int64
	}
	dom, earlier := k.Dominators(), map[chunk][]*ir.Value{}
	for _, b := range dom.Order {
		for _, v := range slices.Clone(b.Values) {
			if v.Op != ir.OpLoad || !v.ReadOnly || v.Int != 0 {
				continue
			}
			element, offset := v.Args[0].Base()
			size := element.Int
			// A constant index is an offset too, but may lead to another element.
			if element.Op != ir.OpElem || size&(size-1) != 0 && size%vectorBytes != 0 || offset < 0 || offset+v.Type.Size() > size {
				continue
			}
			key := chunk{element, offset / vectorBytes}
			at := slices.IndexFunc(earlier[key], func(first *ir.Value) bool { return dom.Dominates(first.Block, b) })
			if at < 0 {
				earlier[key] = append(earlier[key], v)
			} else if first := earlier[key][at]; first.Block != b {
				pointer, moved := k.NewValue(ir.OpOffset, ir.Ptr, element), k.Duplicate(v)
				pointer.Int, pointer.Block, moved.Args[0], moved.Block = offset, first.Block, pointer, first.Block
				first.Block.Values = slices.Insert(first.Block.Values, slices.Index(first.Block.Values, first)+1, pointer, moved)
				v.ReplaceWith(moved)
			}
		}
	}
	Simplify(k.Func)
}
