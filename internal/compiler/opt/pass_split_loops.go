package opt

import (
	"slices"

	"github.com/gouda-gpu/gouda/internal/compiler/ir"
)

// A split is a loop with a branch that goes one way while the counter is below some number, and the other way from there on.
type split struct {
	loop
	branch    *ir.Block
	at        *ir.Value
	inclusive bool // the first way is also for at itself
	first     bool // the branch's condition until then
}

// splitLoops makes two loops of a long one that loads only before or after some iteration, as where a sliding window has filled.
// Neither needs the test, so their loads can be merged once they are unrolled.
func splitLoops(k *Variant) {
	a := analyse(k)
	var splits []split
	for _, l := range a.nest.Loops {
		if s, ok := a.planSplit(loop{l}); ok && len(splits) < maxCopiedLoops {
			splits = append(splits, s)
		}
	}
	for _, s := range slices.Backward(splits) {
		t, _ := s.headerTest()
		b := atEnd(s.preheader())
		start := b.binary(ir.OpSMax, t.phi.Args[fromEntry], b.withConst(ir.OpAdd, s.at, truth(s.inclusive)))
		head := s.runFirstUntil(b.binary(ir.OpSMin, start, t.limit))
		// The second loop starts there if it runs at all, and may then know its alignment.
		head.Blocks[s.Header].Rolled, t.phi.Args[fromEntry] = false, start
		head.Blocks[s.branch].Cond, s.branch.Cond = k.Bool(s.first), k.Bool(!s.first)
	}
	Simplify(k.Func)
}

func (a *analysis) planSplit(l loop) (split, bool) {
	const largest, leastTrips = 150, 32
	c := a.counterOf(l)
	if c == nil || !c.countsUp() || len(l.Children) > 0 || isLeftOver(l.Loop) || a.nest.Irreducible || l.size() > largest || a.likelyTrips(l) < leastTrips ||
		len(l.Exiting()) > 1 || len(l.Header.Values) > len(l.Header.Phis())+1 || l.has(synchronises) {
		return split{}, false
	}
	loads := func(arm *ir.Block) bool { return len(arm.Preds) == 1 && slices.ContainsFunc(arm.Values, isLoad) }
	for _, b := range l.Blocks[1:] {
		if b.Cond == nil || b.Cond.Op != ir.OpSLt && b.Cond.Op != ir.OpSLe || !slices.ContainsFunc(b.Succs, loads) {
			continue
		}
		i := slices.Index(b.Cond.Args, c.phi)
		if i < 0 {
			continue
		}
		// Threads that split at different places would wait for each other twice.
		if at := b.Cond.Args[1-i]; at.Block == nil && a.ofLaunch(at) && a.intervalOf(at).hi < infinity && !l.outlives(c.phi) && !l.outlives(l.Header.Cond) {
			return split{l, b, at, (b.Cond.Op == ir.OpSLe) == (i == 0), i == 0}, true
		}
	}
	return split{}, false
}

// outlives reports whether one of the loop's values is used after it.
func (l loop) outlives(v *ir.Value) bool {
	return slices.ContainsFunc(l.Header.Func.Blocks, func(b *ir.Block) bool {
		return !l.Contains(b) && (b.Cond == v || slices.ContainsFunc(b.Values, func(user *ir.Value) bool { return slices.Contains(user.Args, v) }))
	})
}
