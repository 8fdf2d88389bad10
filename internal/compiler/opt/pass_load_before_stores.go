package opt

import (
	"slices"

	"github.com/gouda-gpu/gouda/internal/compiler/ir"
)

// maxEarlyBytes bounds the registers that a block's early loads tie up.
const maxEarlyBytes = 96

// loadBeforeStores moves a load above the stores to other places before it, as where several arrays are updated in
// turn, and a read-only one above barriers. The assembler cannot tell that it may, and would wait for memory each time.
func loadBeforeStores(k *Variant) {
	a, origins, users := analyse(k), k.FindOrigins(), k.Users()
	for _, b := range k.Blocks {
		room := int64(maxEarlyBytes)
		for i := 0; i < len(b.Values); i++ {
			load := b.Values[i]
			if load.Op != ir.OpLoad || origins.Of(load.Args[0]).Space() != ir.Global || room <= 0 {
				continue
			}
			// What is only copied may become a cp.async, which must stay behind its barrier.
			passesBarriers := load.ReadOnly && !slices.ContainsFunc(users[load.ID], isStore)
			if to, moving := a.earliestPlace(b.Values[:i], load, origins, passesBarriers); to < i {
				if slices.ContainsFunc(b.Values[to:i], func(v *ir.Value) bool { return v.Op == ir.OpBarrier }) {
					load.ReadOnly = false // or the assembler would move it back
				}
				slices.SortStableFunc(b.Values[to:i+1], func(v, w *ir.Value) int { return int(truth(moving[w]) - truth(moving[v])) })
				room -= max(load.Type.Size(), wordBytes)
			}
		}
	}
	pruneBlocks(k.Func)
}

// areApart reports whether a store cannot touch what a load reads, as in two rounds of a loop with a positive stride.
func (a *analysis) areApart(store, load *ir.Value, origins ir.Origins) bool {
	if load.ReadOnly || !a.mayOverlap(origins.Of(store.Args[0]), origins.Of(load.Args[0])) {
		return true
	}
	to, from := a.addressOf(store.Args[0]), a.addressOf(load.Args[0])
	distance := from.bytes.minus(to.bytes)
	if to.root != from.root || distance.tooBig || distance.isConst() || !distance.all(a.ofLaunch) {
		return false // the assembler sees a constant distance for itself
	}
	d := distance.bounds(a.intervalOf)
	return d.fits(ir.I64) && (d.lo >= accessType(store).Size() || d.hi <= -load.Type.Size())
}

// earliestPlace returns the first of the stores and barriers that a load can pass, or the end; and what must move with it.
func (a *analysis) earliestPlace(before []*ir.Value, load *ir.Value, origins ir.Origins, passesBarriers bool) (place int, moving map[*ir.Value]bool) {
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
		case v.Op == ir.OpStore && a.areApart(v, load, origins), v.Op == ir.OpBarrier && passesBarriers:
			place = i
		case !v.Floats() && !isLoad(v):
			return place, moving
		}
	}
	return place, moving
}
