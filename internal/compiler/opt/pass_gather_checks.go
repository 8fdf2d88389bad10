package opt

import (
	"slices"

	"github.com/gouda-gpu/gouda/internal/compiler/ir"
)

// maxGathered bounds the checks that share a branch, and so the operands that stay in registers.
const maxGathered = 32

// gatherChecks moves each check up to the one before it, if its operands need
// no load in between. It may pass stores, since what a faulting launch has
// written is unspecified, but nothing that another thread could wait for.
func gatherChecks(k *Variant) {
	for _, b := range k.usualBlocks() {
		var done, waiting []*ir.Value // waiting is what stands after the last check
		gathered := 0
		for _, v := range b.Values {
			if v.Op == ir.OpCheck {
				needed, movable := operandsAmong(v, waiting)
				if gathered++; gathered == 1 || gathered > maxGathered || !movable {
					done, waiting, gathered = append(done, waiting...), nil, 1
				}
				waiting = slices.DeleteFunc(waiting, func(w *ir.Value) bool {
					if needed[w] {
						done = append(done, w)
					}
					return needed[w]
				})
				done = append(done, v)
				continue
			}
			if waiting = append(waiting, v); v.Effect() > ir.Reads && !isStore(v) {
				gathered = 0
			}
		}
		b.Values = append(done, waiting...)
	}
}

// operandsAmong returns the values that v depends on, and whether those in the list can all move.
func operandsAmong(v *ir.Value, list []*ir.Value) (needed map[*ir.Value]bool, movable bool) {
	needed = map[*ir.Value]bool{}
	for _, a := range v.Args {
		needed[a] = true
	}
	for _, w := range slices.Backward(list) {
		if !needed[w] {
			continue
		}
		if !w.Floats() || canTrap(w) {
			return nil, false
		}
		for _, a := range w.Args {
			needed[a] = true
		}
	}
	return needed, true
}
