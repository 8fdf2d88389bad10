package opt

import (
	"slices"

	"github.com/gouda-gpu/gouda/internal/compiler/ir"
)

// maxRemembered bounds the accesses that forwardLoads compares each new one with.
const maxRemembered = 32

// remembered is what memory is known to hold at a pointer.
type remembered struct{ pointer, value *ir.Value }

// forwardLoads replaces a load by the value that was last loaded or stored
// there, along paths with no join.
func forwardLoads(k *Variant) {
	origins := k.FindOrigins()
	atEnd := map[*ir.Block][]remembered{}
	for _, b := range k.Order() {
		var known []remembered
		if len(b.Preds) == 1 {
			known = slices.Clone(atEnd[b.Preds[0]])
		}
		for _, v := range b.Values {
			resolveArgs(v)
			switch {
			case v.Op == ir.OpLoad:
				i := slices.IndexFunc(known, func(r remembered) bool { return r.pointer == v.Args[0] && r.value.Type == v.Type })
				if i >= 0 {
					v.ReplaceWith(known[i].value)
				} else {
					known = append(known, remembered{v.Args[0], v})
				}
			case v.Op == ir.OpStore:
				known = append(slices.DeleteFunc(known, func(r remembered) bool { return k.mayOverwrite(v, r, origins) }), remembered{v.Args[0], v.Args[1]})
			case v.Effect() >= ir.Writes && v.Op != ir.OpCheck:
				known = nil
			}
			known = known[max(len(known)-maxRemembered, 0):]
		}
		atEnd[b] = known
	}
	Simplify(k.Func)
}

func (k *Variant) mayOverwrite(store *ir.Value, r remembered, origins ir.Origins) bool {
	base, at := store.Args[0].Base()
	if otherBase, other := r.pointer.Base(); base == otherBase {
		return span{at, at + accessType(store).Size()}.overlaps(span{other, other + r.value.Type.Size()})
	}
	return k.mayOverlap(origins.Of(store.Args[0]), origins.Of(r.pointer))
}
