package opt

import "github.com/gouda-gpu/gouda/internal/compiler/ir"

// Simplify keeps locals in registers, folds what is constant and removes what
// is dead, until nothing changes. It keeps the shape of Range loops.
func Simplify(f *ir.Func) {
	f.Compact()
	pruneBlocks(f)
	for changed := true; changed; {
		changed = fold(f)
		changed = pruneBlocks(f) || changed
		changed = removeRedundantPhis(f) || changed
		removeDeadValues(f)
		changed = promoteLocals(f) || changed
		changed = changed || threadJumps(f)
	}
}
