package opt

import (
	"slices"

	"github.com/gouda-gpu/gouda/internal/compiler/ir"
)

// shortStep is how many iterations run together in a loop that may be short.
const shortStep = 4

// unrolling is the plan for one loop.
type unrolling struct {
	loop
	steps   []int      // iterations that run together, falling
	extreme bool       // taking some steps off the limit may wrap
	natural bool       // the counter is never negative
	bounds  []interval // of the header's phis
	assumed map[*ir.Value]interval
}

// unrollCountedLoops runs several iterations of an inner loop for each test of its counter, so
// that their loads overlap. What is left over goes in shorter steps, and last in the loop itself.
func unrollCountedLoops(k *Variant) {
	a := analyse(k)
	var plans []unrolling
	for _, inner := range a.nest.Loops {
		l := loop{inner}
		c := a.counterOf(l)
		if c == nil || l.Header.Rolled || len(l.Children) > 0 || !a.intervalOf(c.step).inside(interval{-maxSmall, maxSmall}) {
			continue
		}
		u := unrolling{l, []int{a.unrollFactor(l, c)}, a.limitMayBeExtreme(c), a.intervalOf(c.phi).lo >= 0, nil, k.assumed}
		for _, phi := range l.Header.Phis() {
			u.bounds = append(u.bounds, a.intervalOf(phi))
		}
		if u.extreme && (c.test.down || c.test.inclusive && !finite(a.intervalOf(c.init).lo)) {
			continue // no earlier limit would keep out the least integer
		}
		if k.Level >= Fast && !k.Checked && len(l.Exiting()) == 1 && a.loadsIn(l) > 0 {
			if u.steps[0] > shortStep {
				u.steps = append(u.steps, shortStep)
			}
			// Each thread of a warp may need other steps where the data sets the length, and the warp would run them all.
			if a.onHost(c.limit) && u.steps[0] == shortStep {
				u.steps = append(u.steps, shortStep/2)
			}
		}
		if u.steps[0] > 1 && len(plans) < maxCopiedLoops {
			plans = append(plans, u)
		}
	}
	// Unrolling a loop mends the uses after it, which would spoil the shape of a loop that is still to come.
	for _, u := range slices.Backward(plans) {
		k.remainders[u.Header] = true
		for i, times := range u.steps {
			u.unroll(times, u.earlierLimit(times), i > 0 && 2*times == u.steps[i-1])
		}
	}
	Simplify(k.Func)
}

func (a *analysis) unrollFactor(l loop, c *counter) int {
	const tiny, small, medium, large, largest = 10, 32, 100, 240, 900
	const fewLoads, plentyOfLoads = 4, 16
	waits := l.has(func(v *ir.Value) bool {
		return synchronises(v) || v.Op == ir.OpPoll || v.Op == ir.OpPrint
	})
	// A loop whose length is in the data, that may leave early, or that threads share out, is often short.
	long := a.onHost(c.init) && a.onHost(c.limit) && len(l.Exiting()) == 1 && a.Level >= Fast
	switch size, loads, vector := l.size(), a.loadsIn(l), a.toFillVector(l, c); {
	case waits || loads >= plentyOfLoads || c.phi.Type != ir.I64:
		return 1
	case a.likelyTrips(l) < shortStep:
		if size <= small && len(l.Blocks) <= 3 && l.has(func(v *ir.Value) bool { return v.ReadOnly }) {
			return 2
		}
		return 1
	case size > large, size > medium && (loads == 0 || loads > fewLoads || len(l.Blocks) > 3):
		return 1
	case size > small && !c.step.IsConst():
		return 2 // threads that each take a vector at a time soon reach a row's end
	case long && size <= tiny:
		return 16
	case long && vector > shortStep && size*vector <= largest:
		return vector
	case long && size <= small:
		return 8
	}
	return shortStep
}

// toFillVector returns how many iterations it takes for a loop that walks along small elements to access a whole vector.
func (a *analysis) toFillVector(l loop, c *counter) int {
	iterations := 1
	for v := range l.Values {
		if (v.Op == ir.OpLoad || v.Op == ir.OpStore) && a.Level >= Aligned && c.step.Is(1) {
			if stride, _, ok := a.addressOf(v.Args[0]).bytes.split(c.phi); ok && stride.isConst() && stride.constant == accessType(v).Size() {
				iterations = max(iterations, int(vectorBytes/stride.constant))
			}
		}
	}
	return iterations
}

// loadsIn counts the loads that one iteration will have, once neighbours are merged into vectors.
func (a *analysis) loadsIn(l loop) int {
	type vector struct {
		root  *ir.Value
		shape string
		place int64
	}
	vectors := map[vector]bool{}
	for v := range l.Values {
		if isLoad(v) {
			at := a.addressOf(v.Args[0])
			if a.Level < Aligned {
				at.bytes.constant *= vectorBytes
			}
			vectors[vector{at.root, at.bytes.shape(), at.bytes.constant &^ (vectorBytes - 1)}] = true
		}
	}
	return len(vectors)
}

// earlierLimit is the limit that a counter must be within to have so many iterations left.
func (u unrolling) earlierLimit(iterations int) *ir.Value {
	t, _ := u.headerTest()
	b, step, limit := atEnd(u.preheader()), u.stepOf(t.phi), t.limit
	span := b.withConst(ir.OpMul, step, int64(iterations-1))
	if u.extreme {
		limit = b.binary(ir.OpSMax, limit, b.withConst(ir.OpAdd, span, minusInfinity))
	}
	limit = b.binary(ir.OpSub, limit, span)
	// A limit that is not negative lets 32 bits hold a counter's long last step.
	if u.natural && !step.IsConst() && !t.inclusive && !t.down {
		return b.withConst(ir.OpSMax, limit, 0)
	}
	return limit
}

// limitMayBeExtreme reports whether taking some steps off a counter's limit may wrap.
func (a *analysis) limitMayBeExtreme(c *counter) bool {
	if c.test.down {
		return a.intervalOf(c.limit).hi > infinity/2
	}
	return a.intervalOf(c.limit).lo < minusInfinity/2
}

// unroll puts before the loop another, which runs so many iterations at a time while the
// counter is within the limit. With once it goes round no more than once.
func (u unrolling) unroll(times int, limit *ir.Value, once bool) {
	l := u.loop
	t, _ := l.headerTest()
	step := atEnd(l.preheader()).withConst(ir.OpMul, l.stepOf(t.phi), int64(times))
	copies := l.chain(times)
	first, last := copies[0], copies[times-1]
	header, latch := first.Blocks[l.Header], last.Blocks[l.latch()]
	for _, m := range copies {
		m.Blocks[l.Header].RemoveEdge(t.exit)
	}

	// The new test comes before all else in the header, which the remainder would repeat.
	phis := header.Phis()
	body, remainder := header.Split(len(phis)), header.Func.NewBlock()
	test := ir.OpSLt
	if t.inclusive {
		test = ir.OpSLe
	}
	operands := []*ir.Value{first.Values[t.phi], limit}
	if t.down {
		slices.Reverse(operands)
	}
	header.Branch(header.Emit(test, ir.Bool, operands...), body, remainder)

	after, left := header, slices.Clone(phis)
	if once {
		after = remainder
	}
	latch.Succs = nil
	latch.Jump(after)
	for i, next := range phiArgs(l.Header, fromLatch, last) {
		if phis[i] == first.Values[t.phi] {
			next = atEnd(latch).binary(ir.OpAdd, phis[i], step)
		}
		if once {
			left[i] = remainder.NewPhi(next.Type, phis[i], next)
		} else {
			phis[i].Args = append(phis[i].Args, next)
		}
		// Each loop takes up where the last left off, which their own bounds would not show.
		if next.Type.IsInt() && i < len(u.bounds) { // unrolling an earlier loop may have added phis
			u.assumed[left[i]], u.assumed[l.Header.Values[i]] = u.bounds[i], u.bounds[i]
		}
	}
	enter(l.Header, remainder, left)
	header.Rolled, l.Header.Rolled = !once, true
	l.repairExits(copies...)
}
