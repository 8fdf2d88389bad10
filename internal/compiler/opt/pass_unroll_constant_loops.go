package opt

import (
	"slices"

	"github.com/gouda-gpu/gouda/internal/compiler/ir"
)

const (
	maxTrips        = 64
	maxUnrolledSize = 1200
	// In a loop of a few long iterations, one's loads can then overlap another's arithmetic.
	fewTrips, maxUnrolledShortSize = 17, 3600
	// Unrolling a loop that indexes a local array moves the array into registers, which is worth more code.
	maxUnrolledSizeWithLocals = 6000
	// A loop around other loops gains little else from unrolling.
	maxUnrolledNestSize = 200
)

// unrollConstantLoops replaces each short loop of constant length by its iterations.
func unrollConstantLoops(k *Variant) { k.unrollConstant(func(loop) bool { return true }) }

func (k *Variant) unrollConstant(wanted func(loop) bool) {
	// A loop that is copied whole is paid for by going, so this pass may take more of them.
	left, limit := 4*maxCopiedLoops, sizeOf(k.Blocks)+maxGrowth
	for changed := true; changed; {
		changed = false
		nest := shapeLoops(k.Func)
		stale, room := map[*ir.Loop]bool{}, limit-sizeOf(k.Blocks)
		for _, inner := range slices.Backward(nest.Loops) {
			l := loop{inner}
			if !stale[inner] {
				trips, free := constantTrips(nest, l)
				if left == 0 || room <= 0 || trips == 0 || !wanted(l) || l.walksTiles() || trips*(l.size()-free) > unrollingBudget(l, trips) {
					continue
				}
				l.peel(trips)
				changed, left, room = true, left-1, room-(trips-1)*(l.size()-free)
			}
			stale[l.Parent] = true
		}
		Simplify(k.Func)
	}
}

// decidesLengthOf reports whether an inner loop's length follows from l's counter and constants.
func (l loop) decidesLengthOf(inner *ir.Loop) bool {
	var follows func(v *ir.Value, depth int) bool
	follows = func(v *ir.Value, depth int) bool {
		return v.IsConst() || l.isPhi(v) && v.Args[fromEntry].IsConst() ||
			depth > 0 && v.Floats() && len(v.Args) > 0 && !slices.ContainsFunc(v.Args, func(arg *ir.Value) bool { return !follows(arg, depth-1) })
	}
	const maxDepth = 3
	t, ok := loop{inner}.headerTest()
	return ok && follows(t.limit, maxDepth) && follows(t.phi.Args[fromEntry], maxDepth) && (!t.limit.IsConst() || !t.phi.Args[fromEntry].IsConst())
}

// changes reports whether v is computed from one of l's own phis.
func (l loop) changes(v *ir.Value, seen map[*ir.Value]bool) bool {
	if seen[v] || l.invariant(v) || v.Op != ir.OpPhi && !v.Floats() {
		return false
	}
	seen[v] = true
	return l.isPhi(v) || slices.ContainsFunc(v.Args, func(arg *ir.Value) bool { return l.changes(arg, seen) })
}

func unrollingBudget(l loop, trips int) int {
	// An index that only an inner loop changes would still not be constant.
	varies := func(index *ir.Value) bool {
		return !l.invariant(index) && (len(l.Children) == 0 || slices.ContainsFunc(l.Children, l.decidesLengthOf) || l.changes(index, map[*ir.Value]bool{}))
	}
	switch {
	case l.has(func(v *ir.Value) bool {
		return v.Op == ir.OpElem && v.Root().Op == ir.OpAlloca && varies(v.Args[1]) || v.Op == ir.OpLoadParam && varies(v.Args[0])
	}):
		// In a triangular nest the array leaves memory only once each copy of the inner loop is unrolled too.
		if trips > fewTrips && slices.ContainsFunc(l.Children, l.decidesLengthOf) {
			return maxUnrolledSizeWithLocals / (trips / 2)
		}
		return maxUnrolledSizeWithLocals
	case len(l.Children) > 0 && !slices.ContainsFunc(l.Children, l.decidesLengthOf):
		return maxUnrolledNestSize
	case trips <= fewTrips && len(l.Children) == 0:
		return maxUnrolledShortSize
	}
	return maxUnrolledSize
}

// constantTrips runs the loop's constant part, and returns how often the header
// is reached, or 0, and how many of the body's values will fold away.
func constantTrips(nest *ir.Nest, l loop) (trips, free int) {
	var tests []*ir.Block
	for _, b := range l.Exiting() {
		if nest.Dominates(b, l.latch()) {
			tests = append(tests, b)
		}
	}
	var known map[*ir.Value]*ir.Value
	var constant func(v *ir.Value) *ir.Value
	constant = func(v *ir.Value) *ir.Value {
		if v.IsConst() {
			return v
		}
		c, done := known[v]
		if done || l.invariant(v) || !v.Floats() || len(v.Args) == 0 || v.Type.IsFloat() {
			return c
		}
		args := make([]*ir.Value, len(v.Args))
		for i, a := range v.Args {
			if args[i] = constant(a); args[i] == nil {
				known[v] = nil
				return nil
			}
		}
		known[v] = Evaluate(l.Header.Func, v.Op, v.Type, args)
		return known[v]
	}
	known = map[*ir.Value]*ir.Value{}
	for trips, edge := 1, fromEntry; trips <= maxTrips+1; trips, edge = trips+1, fromLatch {
		next := map[*ir.Value]*ir.Value{}
		for _, phi := range l.Header.Phis() {
			next[phi] = constant(phi.Args[edge])
		}
		known = next
		settled := false
		for _, b := range tests {
			c := constant(b.Cond)
			if c != nil && !l.Contains(b.Succs[1-c.Int]) {
				for v := range l.Values {
					settles := (v.Op == ir.OpSelect || v.Op == ir.OpCheck) && constant(v.Args[0]) != nil
					if v.Op != ir.OpPhi && (settles || constant(v) != nil) {
						free++
					}
				}
				return trips, free
			}
			settled = settled || c != nil
		}
		if !settled {
			break
		}
	}
	return 0, 0
}
