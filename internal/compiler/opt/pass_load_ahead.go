package opt

import (
	"slices"

	"github.com/gouda-gpu/gouda/internal/abi"
	"github.com/gouda-gpu/gouda/internal/compiler/ir"
)

// loadAhead moves to the start of an inner loop's body the read-only loads that
// every iteration makes behind some branch. Unrolled, they then go out together.
func loadAhead(k *Variant) {
	nest, origins := shapeLoops(k.Func), k.FindOrigins()
	for _, inner := range nest.Loops {
		l := loop{inner}
		t, tested := l.headerTest()
		if !tested || len(l.Children) > 0 || len(l.Exiting()) > 1 || len(t.body.Preds) > 1 || l.has(l.mayGuardAnyLoad) {
			continue
		}
		var ahead []*ir.Value
		loads := 0
		for v := range l.Values {
			if v.Op == ir.OpLoad && v.ReadOnly && v.Block != l.Header && loads < maxLoadsInFlight &&
				nest.Dominates(v.Block, l.latch()) && l.knownAtStart(v.Args[0]) {
				ahead = l.withOperands(ahead, v)
				loads++
			}
		}
		for _, v := range ahead {
			v.Block.Values = slices.DeleteFunc(v.Block.Values, func(w *ir.Value) bool { return w == v })
			v.Block = t.body
		}
		t.body.Values = slices.Insert(t.body.Values, len(t.body.Phis()), ahead...)
		k.gatherAhead(l, t.body, ahead, nest, origins)
	}
	Simplify(k.Func)
}

// gatherAhead puts after the values that have moved ahead the lookups that follow from them, if more than their checks holds
// those back. Each tests its own index, and reads zeros if its check is going to fail.
func (k *Variant) gatherAhead(l loop, body *ir.Block, ahead []*ir.Value, nest *ir.Nest, origins ir.Origins) {
	const maxGathers = 8
	known := func(v *ir.Value) bool { return l.invariant(v) || v.Block == l.Header || slices.Contains(ahead, v) }
	var gathers []*ir.Value
	held, barred := false, false
	for v := range l.Values {
		switch {
		case v.Block == l.Header:
		case v.Op == ir.OpLoad && canReadZeros(v, origins) && l.isGather(v) && nest.Dominates(v.Block, l.latch()) && followsFrom(v.Args[0], known, maxOperandDepth):
			if index, _ := k.boundOf(v); index != nil {
				gathers, held = append(gathers, v), held || barred || v.Block != body
			}
		case isCheck(v):
			barred = barred || !followsFrom(v.Args[0], known, maxOperandDepth)
		case v.Effect() > ir.Reads:
			barred = true
		}
	}
	if !held || len(gathers) < 2 || len(gathers) > maxGathers {
		return
	}
	at := len(body.Phis()) + len(ahead)
	later := slices.Clone(body.Values[at:])
	body.Values = body.Values[:at]
	b := atEnd(body)
	for _, gather := range gathers {
		early := k.Duplicate(gather)
		for _, v := range recompute(nil, &early.Args[0], known) {
			body.Append(v)
		}
		index, length := k.boundOf(early)
		early.Args[0] = b.pointerIf(b.binary(ir.OpULt, index, length), early)
		gather.ReplaceWith(body.Append(early))
	}
	body.Values = append(body.Values, later...)
}

// isGather reports whether v loads from a buffer at a place that this iteration has loaded.
func (l loop) isGather(v *ir.Value) bool {
	return isLoad(v) && v.Args[0].Root().Op == ir.OpParam && l.dependsOnMemory(v.Args[0], maxOperandDepth+2)
}

// knownAtStart reports whether v follows, by arithmetic alone, from what the header knows.
func (l loop) knownAtStart(v *ir.Value) bool {
	const maxOperands = 64
	left := maxOperands
	var known func(v *ir.Value) bool
	known = func(v *ir.Value) bool {
		left--
		return l.invariant(v) || v.Block == l.Header ||
			left > 0 && v.Floats() && !canTrap(v) && !slices.ContainsFunc(v.Args, func(a *ir.Value) bool { return !known(a) })
	}
	return known(v)
}

// mayGuardAnyLoad reports whether v may end the thread, unless it is the check of an
// index that comes from memory, which says nothing of an address that does not.
func (l loop) mayGuardAnyLoad(v *ir.Value) bool {
	if v.Op != ir.OpCheck {
		return v.Op == ir.OpPoll
	}
	cond := v.Args[0]
	if v.Site.Kind != abi.Index || v.Int == reliedOn || cond.Op != ir.OpULt || !l.invariant(cond.Args[1]) {
		return true
	}
	return !l.dependsOnMemory(cond.Args[0], maxOperandDepth+2)
}

// dependsOnMemory reports whether v is made from something that this iteration loads.
func (l loop) dependsOnMemory(v *ir.Value, depth int) bool {
	return depth > 0 && !l.invariant(v) && v.Block != l.Header &&
		(v.Effect() != ir.Pure || slices.ContainsFunc(v.Args, func(arg *ir.Value) bool { return l.dependsOnMemory(arg, depth-1) }))
}

// withOperands appends v to list, after those of its operands that are in the loop's body.
func (l loop) withOperands(list []*ir.Value, v *ir.Value) []*ir.Value {
	if l.invariant(v) || v.Block == l.Header || slices.Contains(list, v) {
		return list
	}
	for _, a := range v.Args {
		list = l.withOperands(list, a)
	}
	return append(list, v)
}
