package opt

import (
	"cmp"
	"slices"

	"github.com/gouda-gpu/gouda/internal/abi"
	"github.com/gouda-gpu/gouda/internal/compiler/ir"
)

// maxLoadsInFlight bounds the registers that overlapLoads ties up. A run's loads are numbered in a uint32.
const maxLoadsInFlight = 24

// overlapLoads issues independent loads before anything waits for one. The
// assembler would, but a check is a branch, and it moves nothing across those.
// Checks keep their order, so a thread still reports its first panic.
func overlapLoads(k *Variant) {
	for _, b := range k.usualBlocks() {
		start, loads := len(b.Phis()), 0
		for i := start; i <= len(b.Values); i++ {
			if i < len(b.Values) && isLoad(b.Values[i]) {
				loads++
			}
			if i == len(b.Values) || loads > maxLoadsInFlight || b.Values[i].Effect() > ir.Pure && !isLoad(b.Values[i]) && b.Values[i].Op != ir.OpCheck {
				sortByWaits(b.Values[start:i])
				start, loads = i+1, 0
			}
		}
	}
}

// waiting says how many loads in a row a value must wait for, and which loads it depends on.
type waiting struct {
	depth int
	loads uint32
}

func sortByWaits(run []*ir.Value) {
	if !slices.ContainsFunc(run, func(v *ir.Value) bool { return v.Op == ir.OpCheck }) {
		return
	}
	issue, result := map[*ir.Value]int{}, map[*ir.Value]waiting{}
	var checks []*ir.Value
	nextLoad := uint32(1)
	for _, v := range run {
		var w waiting
		for _, a := range v.Args {
			w = waiting{max(w.depth, result[a].depth), w.loads | result[a].loads}
		}
		if !v.Floats() || canTrap(v) {
			for _, c := range checks {
				if !isLoad(v) || !guardsOnlyOthers(c, result, w.loads) {
					w.depth = max(w.depth, issue[c])
				}
			}
		}
		issue[v] = w.depth
		if isLoad(v) {
			w = waiting{w.depth + 1, w.loads | nextLoad}
			nextLoad <<= 1
		} else if v.Op == ir.OpCheck {
			checks = append(checks, v)
		}
		result[v] = w
	}
	slices.SortStableFunc(run, func(a, b *ir.Value) int { return cmp.Compare(issue[a], issue[b]) })
}

// guardsOnlyOthers reports whether check is of a loaded index that plays no part in an address made from these loads.
func guardsOnlyOthers(check *ir.Value, result map[*ir.Value]waiting, loads uint32) bool {
	cond := check.Args[0]
	if check.Site.Kind != abi.Index || check.Int == reliedOn || cond.Op != ir.OpULt {
		return false
	}
	index, length := result[cond.Args[0]].loads, result[cond.Args[1]].loads
	return index != 0 && length == 0 && index&loads == 0
}
