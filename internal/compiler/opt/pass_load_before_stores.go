package opt

import (
	"slices"

	"github.com/gouda-gpu/gouda/internal/compiler/ir"
)

// maxEarlyBytes bounds the registers that a block's early loads tie up.
const maxEarlyBytes = 96

// loadBeforeStores moves a load above the stores to other buffers before it, as where several arrays are updated
// in turn. The assembler cannot tell that they are apart, and would wait for memory once for each array.
func loadBeforeStores(k *Variant) {
	origins := k.FindOrigins()
	for _, b := range k.Blocks {
		room := int64(maxEarlyBytes)
		for i := 0; i < len(b.Values); i++ {
			load := b.Values[i]
			if load.Op != ir.OpLoad || origins.Of(load.Args[0]).Space() != ir.Global || room <= 0 {
				continue
			}
			if to, moving := k.earliestPlace(b.Values[:i], load, origins); to < i {
				slices.SortStableFunc(b.Values[to:i+1], func(v, w *ir.Value) int { return int(truth(moving[w]) - truth(moving[v])) })
				room -= max(load.Type.Size(), wordBytes)
			}
		}
	}
}

// earliestPlace returns the first of the stores that a load can pass, or the end; and what must move with it.
func (k *Variant) earliestPlace(before []*ir.Value, load *ir.Value, origins ir.Origins) (place int, moving map[*ir.Value]bool) {
	const farthest = 400
	place, moving = len(before), map[*ir.Value]bool{load: true, load.Args[0]: true}
	for i := len(before) - 1; i >= max(len(before)-farthest, 0); i-- {
		switch v := before[i]; {
		case moving[v] && v.Floats() && !canTrap(v):
			for _, arg := range v.Args {
				moving[arg] = true
			}
		case moving[v]:
			return place, moving
		case isStore(v) && (load.ReadOnly || !k.mayOverlap(origins.Of(v.Args[0]), origins.Of(load.Args[0]))):
			place = i
		case !v.Floats() && !isLoad(v):
			return place, moving
		}
	}
	return place, moving
}
