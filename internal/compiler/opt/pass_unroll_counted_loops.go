package opt

import (
	"slices"
	"strings"

	"github.com/gouda-gpu/gouda/internal/compiler/ir"
)

// shortStep is how many iterations run together in a loop that may be short.
const shortStep = 4

// largestUnrolled bounds a loop that is unrolled far enough to fill a vector.
const largestUnrolled = 900

// unrolling is the plan for one loop.
type unrolling struct {
	loop
	steps   []int      // iterations that run together, falling
	extreme bool       // taking some steps off the limit may wrap
	natural bool       // the counter is never negative
	bounds  []interval // of the header's phis
	assumed map[*ir.Value]interval
	ifLast  []test // how the tests for the last iteration go in the others
	ahead   *readAhead
}

// unrollCountedLoops runs several iterations of an inner loop for each test of its counter, so
// that their loads overlap. What is left over goes in shorter steps, and last in the loop itself.
func unrollCountedLoops(k *Variant) {
	a := analyse(k)
	var plans []unrolling
	room := maxGrowth / 2 // no array leaves memory for it
	for _, inner := range a.nest.Loops {
		l := loop{inner}
		c := a.counterOf(l)
		if c == nil || l.Header.Rolled || k.widened && isLeftOver(inner) || !a.intervalOf(c.step).inside(interval{-maxSmall, maxSmall}) {
			continue
		}
		u := unrolling{l, []int{a.unrollFactor(l, c)}, a.limitMayBeExtreme(c), a.intervalOf(c.phi).lo >= 0, nil, k.assumed, a.testsForLast(l, c), nil}
		for _, phi := range l.Header.Phis() {
			u.bounds = append(u.bounds, a.intervalOf(phi))
		}
		if u.extreme && (c.test.down || c.test.inclusive && !finite(a.intervalOf(c.init).lo)) {
			continue // no earlier limit would keep out the least integer
		}
		streams := a.streamsOf(l, c)
		if times := l.affordable(toFillStreams(streams)); u.steps[0] > 1 && times >= u.steps[0] && a.mostTrips(l) >= int64(times) {
			if k.missedVectors = true; k.Level >= Aligned {
				if u.steps[0] = times; l.mayStopEarly() {
					u.ahead = l.newReadAhead(c, streams)
				}
			}
		}
		if u.ahead != nil {
			if u.steps[0] > shortStep {
				u.steps = append(u.steps, shortStep)
			}
		} else if k.Level >= Fast && !k.Checked && len(l.Exiting()) == 1 && len(l.Children) == 0 && a.loadsIn(l) > 0 {
			if u.steps[0] > shortStep {
				u.steps = append(u.steps, shortStep)
			}
			// Each thread of a warp may need other steps where the data sets the length, and the warp would run them all.
			if a.onHost(c.limit) && (u.steps[0] == shortStep || !c.step.IsConst() && u.steps[0] > shortStep) {
				u.steps = append(u.steps, shortStep/2)
			}
		}
		if u.steps[0] > 1 && len(plans) < maxCopiedLoops && room > 0 {
			plans = append(plans, u)
			for _, times := range u.steps {
				room -= times * l.size()
			}
		}
	}
	// Unrolling a loop mends the uses after it, which would spoil the shape of a loop that is still to come.
	for _, u := range slices.Backward(plans) {
		k.remainders[u.Header] = true
		for i, times := range u.steps {
			u.unroll(times, u.earlierLimit(times+min(len(u.ifLast), 1)), i > 0 && 2*times == u.steps[i-1])
		}
	}
	Simplify(k.Func)
}

// affordable returns so many iterations, or half as many if those would be too large together; or 0.
func (l loop) affordable(times int) int {
	if times > 2*shortStep && times*l.size() > largestUnrolled {
		times /= 2
	}
	if times*l.size() > largestUnrolled {
		return 0
	}
	return times
}

// testsForLast finds where a loop asks whether its counter has come to its last value.
func (a *analysis) testsForLast(l loop, c *counter) (tests []test) {
	if !c.step.Is(1) || c.test.inclusive {
		return nil
	}
	toGo := a.wrapped(c.limit).minus(atom(c.phi)).with(-1)
	for v := range l.Values {
		for i, x := range v.Args {
			if base, offset := plusConst(x); v.Block == l.Header || !v.ComparesIntegers() || base != c.phi || offset < 0 || offset > 1 {
				continue
			}
			if d := a.wrapped(v.Args[1-i]).minus(a.wrapped(x)).minus(toGo); !d.isConst() || d.constant != 0 {
				continue
			}
			// Before the last iteration, x is the less of the two.
			switch v.Op {
			case ir.OpEq, ir.OpNe:
				tests = append(tests, test{v, v.Op == ir.OpNe})
			case ir.OpSLt, ir.OpSLe:
				tests = append(tests, test{v, i == 0})
			}
		}
	}
	return tests
}

// staysInWarp reports whether v works with other threads only by exchanging values in a warp. Those may meet at different copies of it.
func staysInWarp(v *ir.Value) bool {
	return v.Op == ir.OpAsm && (strings.HasPrefix(v.Asm.Template, "shfl.sync") || strings.HasPrefix(v.Asm.Template, "vote.sync"))
}

func (a *analysis) unrollFactor(l loop, c *counter) int {
	const tiny, small, medium, large = 10, 32, 100, 240
	const fewLoads, plentyOfLoads = 4, 16
	waits := l.has(func(v *ir.Value) bool {
		return synchronises(v) && !staysInWarp(v) || v.Op == ir.OpPoll || v.Op == ir.OpPrint
	})
	// A loop whose length is in the data, that may leave early, or that threads share out, is often short.
	long := a.onHost(c.init) && a.onHost(c.limit) && len(l.Exiting()) == 1 && a.Level >= Fast
	switch size, loads, vector := l.size()-l.renamings(), a.loadsIn(l), a.toFillVector(l, c); {
	case !waits && len(l.Children) > 0:
		return a.toFillStore(l, c)
	case waits || loads >= plentyOfLoads || c.phi.Type != ir.I64:
		return 1
	case l.has(synchronises):
		if long && size <= large && l.has(func(v *ir.Value) bool { return v.ReadOnly }) {
			return 2
		}
		return 1
	case a.likelyTrips(l) < shortStep:
		if size <= small && len(l.Blocks) <= 3 && l.has(func(v *ir.Value) bool { return v.ReadOnly }) {
			return 2
		}
		return 1
	case size > large, size > medium && (loads == 0 || loads > fewLoads || len(l.Blocks) > 3):
		return a.toFillStore(l, c)
	case a.sharesSmallElements(l, c) && size <= medium/2:
		return 2 * shortStep
	case size > small && !c.step.IsConst():
		return 2 // threads that each take a vector at a time soon reach a row's end
	case long && size <= tiny, long && a.longIterations && loads == 1 && size <= 2*small: // there are few threads to hide a load
		return 16
	case long && vector > shortStep && size*vector <= largestUnrolled:
		return vector
	case long && vector > 2*shortStep && size*vector <= 2*largestUnrolled:
		return vector / 2
	case long && size <= small:
		return 8
	}
	return shortStep
}

// sharesSmallElements reports whether threads share out a long row and each loads less than a word at a time. It takes many such loads to keep memory busy.
func (a *analysis) sharesSmallElements(l loop, c *counter) bool {
	var bytes int64
	for v := range l.Values {
		if isLoad(v) && v.ReadOnly {
			bytes += accessBytes(v)
		}
	}
	return a.Level >= Fast && !a.Checked && 0 < bytes && bytes < wordBytes && !c.step.IsConst() && a.onHost(c.limit) && len(l.Exiting()) == 1
}

// renamings counts the values that cut a number to 32 bits and extend it again, which will cost nothing.
func (l loop) renamings() (n int) {
	for v := range l.Values {
		if v.Op == ir.OpSExt && v.Args[0].Op == ir.OpNarrow && v.Args[0].Type == ir.I32 {
			n += 2
		}
	}
	return n
}

// toFillStore returns how many iterations of a large loop store a vector between them, as the steps
// of a path do; or 1. Any inner loops must have no counter, or they are the ones to unroll.
func (a *analysis) toFillStore(l loop, c *counter) int {
	const largest = 400
	if a.Level < Fast || a.Checked || l.size() > largest || len(l.Exiting()) > 1 || !c.step.Is(1) || l.has(synchronises) ||
		slices.ContainsFunc(l.Children, func(inner *ir.Loop) bool { return len(inner.Children) > 0 || a.counterOf(loop{inner}) != nil }) {
		return 1
	}
	stored := map[*ir.Value]int64{} // so far, of an element's fields
	for v := range l.Values {
		if v.Op != ir.OpStore || a.nest.LoopOf(v.Block) != l.Loop || !a.nest.Dominates(v.Block, l.latch()) {
			continue
		}
		root := v.Args[0].Root()
		stored[root] += accessType(v).Size()
		if stride, ok := a.strideAlong(l, c, v); ok && stride == stored[root] && vectorBytes%stride == 0 && root.Op == ir.OpParam {
			return min(int(vectorBytes/stride), shortStep)
		}
	}
	return 1
}

// strideAlong returns how many bytes an access moves for each 1 of a loop's counter, if that is constant.
func (a *analysis) strideAlong(l loop, c *counter, access *ir.Value) (int64, bool) {
	at := a.addressOf(access.Args[0])
	stride, rest, ok := at.bytes.split(c.phi)
	return stride.constant, ok && stride.isConst() && l.invariant(at.root) && rest.all(l.invariant)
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
	type key struct {
		root  *ir.Value
		shape string
		place int64
	}
	vectors := map[key]bool{}
	for v := range l.Values {
		if isLoad(v) {
			at := a.addressOf(v.Args[0])
			if a.Level < Aligned {
				at.bytes.constant *= vectorBytes
			}
			vectors[key{at.root, at.bytes.shape(), at.bytes.constant &^ (vectorBytes - 1)}] = true
		}
	}
	return len(vectors)
}

// earlierLimit is the limit that a counter must be within to have so many iterations left.
func (u unrolling) earlierLimit(iterations int) *ir.Value {
	t, _ := u.headerTest()
	b, step, limit := atEnd(u.preheader()), u.stepOf(t.phi), t.limit
	if u.ahead != nil {
		limit = u.ahead.limit
	}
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
func (u unrolling) unroll(times int, limit *ir.Value, once bool) []ir.Mapping {
	l := u.loop
	t, _ := l.headerTest()
	step := atEnd(l.preheader()).withConst(ir.OpMul, l.stepOf(t.phi), int64(times))
	copies := l.chain(times)
	first, last := copies[0], copies[times-1]
	header, latch := first.Blocks[l.Header], last.Blocks[l.latch()]
	for _, m := range copies {
		m.Blocks[l.Header].RemoveEdge(t.exit)
		for _, last := range u.ifLast {
			// Comparing a number with itself gives the outcome, and keeps the value for the uses that are still to be mended.
			c := m.Values[last.cond]
			if c.Op, c.Args[1] = ir.OpNe, c.Args[0]; last.holds {
				c.Op = ir.OpEq
			}
		}
	}

	// The new test comes before all else in the header, which the remainder would repeat.
	phis := header.Phis()
	body, start, remainder := header.Split(len(phis)), header.Func.NewBlock(), header.Func.NewBlock()
	start.Jump(body)
	test := ir.OpSLt
	if t.inclusive {
		test = ir.OpSLe
	}
	operands := []*ir.Value{first.Values[t.phi], limit}
	if t.down {
		slices.Reverse(operands)
	}
	header.Branch(header.Emit(test, ir.Bool, operands...), start, remainder)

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
	if u.ahead != nil {
		u.ahead.load(start, first.Values[t.phi], copies)
	}
	return copies
}
