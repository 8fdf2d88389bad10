package opt

import (
	"slices"

	"github.com/gouda-gpu/gouda/internal/compiler/ir"
)

// reliedOn, in a check's Int, says that other tests were dropped on the strength of it. No load may pass such a check.
const reliedOn = 1

// handOnReliance marks the checks that may stand in for those of the dropped ones that were relied on.
func (a *analysis) handOnReliance(dropped []*ir.Value) {
	for _, check := range slices.Backward(dropped) {
		if check.Int == reliedOn {
			a.relyOnBounds(check.Args[0], a.siteOf(check), map[*ir.Value]bool{})
		}
	}
}

// relyOnBounds marks the checks that bound v, or what it is computed from, at a site.
func (a *analysis) relyOnBounds(v *ir.Value, at site, seen map[*ir.Value]bool) {
	if seen[v] || !a.isOld(v) {
		return
	}
	seen[v] = true
	for _, c := range a.values[v.ID].constraints {
		if c.check != nil && a.inForce(c, at) {
			c.check.Int = reliedOn
		}
	}
	for i := 0; (v.Floats() || v.Op == ir.OpPhi) && i < len(v.Args); i++ {
		a.relyOnBounds(v.Args[i], at, seen)
	}
}
