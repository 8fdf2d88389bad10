package opt

import (
	"slices"

	"github.com/gouda-gpu/gouda/internal/compiler/ir"
)

// A search is a small counted loop that changes no memory and may leave early, and that looks up what it loads, as a walk over neighbours does.
type search struct {
	loop
	counter *counter
	always  map[*ir.Block]bool // every iteration that goes on runs these
	exit    *ir.Block          // where the early ways out lead, if that is one place
	bounds  []interval         // of the header's phis

	streams map[*ir.Value]ir.Slice  // the loads that walk along a slice
	lengths map[*ir.Value]*ir.Value // for the others, what their index must be below
}

// speculateSearches puts before a search a loop that runs several of its iterations with no branch, past the one that leaves.
// Their loads then overlap, and a warp stays together. If a check would fail among them, the search itself takes them again.
func speculateSearches(k *Variant) {
	a, origins := analyse(k), k.FindOrigins()
	var plans []*search
	for _, l := range a.nest.Loops {
		if s := a.planSearch(loop{l}, origins); s != nil && len(plans) < maxCopiedLoops/shortStep {
			plans = append(plans, s)
		}
	}
	for _, s := range slices.Backward(plans) {
		s.runAhead(k)
	}
	Simplify(k.Func)
}

func (a *analysis) planSearch(l loop, origins ir.Origins) *search {
	const largest = 48
	if len(l.Children) > 0 || len(l.Exiting()) < 2 || l.size() > largest || l.Header.Rolled || a.nest.Irreducible || a.widened && isLeftOver(l.Loop) {
		return nil
	}
	c := a.counterOf(l)
	if c == nil || !c.countsUp() || a.likelyTrips(l) < 2*shortStep || a.limitMayBeExtreme(c) || !a.intervalOf(c.init).inside(interval{-maxSliceLength, maxSliceLength}) {
		return nil
	}
	s := &search{loop: l, counter: c, always: map[*ir.Block]bool{}, streams: map[*ir.Value]ir.Slice{}, lengths: map[*ir.Value]*ir.Value{}}
	var exits []*ir.Block
	for _, b := range l.Blocks {
		s.always[b] = a.nest.Dominates(b, l.latch())
		for _, to := range b.Succs {
			if b != l.Header && !l.Contains(to) && !slices.Contains(exits, to) {
				exits = append(exits, to)
			}
		}
	}
	if len(exits) == 1 {
		s.exit = exits[0]
	}
	sure := true // nothing so far can end an iteration
	for v := range l.Values {
		switch sure = sure && !isCheck(v) && (v.Block == l.Header || v.Block == c.test.body); {
		case v.Op == ir.OpPhi || isCheap(v):
		case v.Block == l.Header:
			return nil
		case isCheck(v):
		case v.Op != ir.OpLoad || !canReadZeros(v, origins) || !a.boundLoad(s, v, sure, origins):
			return nil
		}
	}
	// A loop that only walks along waits less than it computes, and this would add to that.
	if !l.has(l.isGather) {
		return nil
	}
	for _, phi := range l.Header.Phis() {
		s.bounds = append(s.bounds, a.intervalOf(phi))
	}
	return s
}

// boundLoad finds how to keep a load within its slice or table. It takes nothing from the checks, which a way out may have made needless.
func (a *analysis) boundLoad(s *search, load *ir.Value, sure bool, origins ir.Origins) bool {
	// An integer of fewer bits may wrap in the iterations past a way out.
	origin, whole := origins.Of(load.Args[0]), func(v *ir.Value) bool { return s.invariant(v) || s.knownAtHeader(v) && v.Type == ir.I64 }
	if stride, ok := a.strideAlong(s.loop, s.counter, load); ok && sure && len(origin.Roots) == 1 && origin.Roots[0].Op == ir.OpParam && !origin.Nil {
		if slice := (ir.Slice{Offset: origin.Roots[0].Int, ElemSize: stride}); stride > 0 && slices.Contains(a.Slices, slice) && isPolynomialOf(load.Args[0], whole, maxOperandDepth) {
			s.streams[load] = slice
			return true
		}
	}
	_, s.lengths[load] = a.boundOf(load)
	return s.lengths[load] != nil
}

// limit returns the counter's, or less where a stream's slice ends. A stream starts in its slice if the loop runs at all.
func (s *search) limit() *ir.Value {
	b, limit := atEnd(s.preheader()), s.counter.limit.Resolve()
	t, _ := s.headerTest()
	low := func(p *ir.Value) *ir.Value { return b.resize(b.op(ir.OpBitcast, ir.I64, p), ir.I32) }
	for v := range s.Values {
		if slice, ok := s.streams[v]; ok {
			end := b.elem(b.Param(ir.Ptr, slice.Offset), b.Param(ir.I64, slice.Offset+8), slice.ElemSize)
			bytes := b.binary(ir.OpSub, low(end), low(s.atFirstIteration(v.Args[0], b.add))) // modulo 2³², so never too many
			room := b.withConst(ir.OpUMin, b.withConst(ir.OpUDiv, bytes, min(slice.ElemSize, maxSmall)), maxSmall)
			limit = b.binary(ir.OpSMin, limit, b.binary(ir.OpAdd, t.phi.Args[fromEntry], b.op(ir.OpZExt, ir.I64, room)))
		}
	}
	return limit
}

// runAhead adds the loop with no branches.
func (s *search) runAhead(k *Variant) {
	t, _ := s.headerTest()
	s.counter.limit = t.limit // mending the uses of another loop may have changed it
	before, limit := s.preheader(), atEnd(s.preheader()).withConst(ir.OpAdd, s.limit(), 1-shortStep)
	header, body, sound, latch, rest := k.NewBlock(), k.NewBlock(), k.NewBlock(), k.NewBlock(), k.NewBlock()
	header.Rolled, s.Header.Rolled, k.remainders[s.Header] = true, true, true
	before.Succs = nil
	before.Jump(header)
	var phis []*ir.Value
	for i, old := range s.Header.Phis() {
		if phis = append(phis, header.NewPhi(old.Type, old.Args[fromEntry])); old.Type.IsInt() && i < len(s.bounds) {
			k.assumed[phis[i]], k.assumed[old] = s.bounds[i], s.bounds[i]
		}
	}
	counter := phis[slices.Index(s.Header.Phis(), t.phi)]
	header.Branch(header.Emit(ir.OpSLt, ir.Bool, counter, limit), body, rest)

	p, next := &speculation{search: s, builder: atEnd(body), sound: k.Bool(true)}, phis
	for range shortStep {
		next = p.iterate(next)
	}
	leaves := k.Bool(false)
	for _, w := range p.ways {
		leaves = p.binary(ir.OpOr, leaves, w.taken)
	}
	if s.exit == nil {
		body.Branch(p.binary(ir.OpAnd, p.sound, p.not(leaves)), sound, rest)
		sound.Jump(latch)
	} else {
		body.Branch(p.sound, sound, rest)
		p.block = k.NewBlock()
		sound.Branch(leaves, p.block, latch)
	}
	latch.Jump(header)
	for i, phi := range phis {
		if phi == counter {
			next[i] = atEnd(latch).withConst(ir.OpAdd, counter, shortStep)
		}
		phi.Args = append(phi.Args, next[i])
	}
	enter(s.Header, rest, phis)
	if s.exit != nil {
		p.leave()
	}
}

// A speculation computes iterations of a search in one block.
type speculation struct {
	*search
	*builder
	sound *ir.Value // no check has failed
	ways  []way
}

// A way out of a search is from one of its blocks, in one iteration.
type way struct {
	taken  *ir.Value
	from   *ir.Block
	values ir.Mapping
}

// iterate computes an iteration from the values of the header's phis, and returns those for the next.
func (p *speculation) iterate(phis []*ir.Value) []*ir.Value {
	m, taken := ir.Mapping{Values: map[*ir.Value]*ir.Value{}}, map[[2]*ir.Block]*ir.Value{}
	value := func(v *ir.Value) *ir.Value { return m.Value(v.Resolve()) }
	for i, phi := range p.Header.Phis() {
		m.Values[phi] = phis[i]
	}
	for _, b := range p.search.Blocks {
		reached := p.Bool(p.always[b])
		for i := 0; !p.always[b] && i < len(b.Preds); i++ {
			reached = p.binary(ir.OpOr, reached, taken[[2]*ir.Block{b.Preds[i], b}])
		}
		for _, v := range b.Values {
			if v.Op != ir.OpPhi {
				m.Values[v] = p.compute(v, reached, value)
			} else if b != p.Header {
				m.Values[v] = value(v.Args[0])
				for i, from := range b.Preds[1:] {
					m.Values[v] = p.choose(taken[[2]*ir.Block{from, b}], value(v.Args[i+1]), m.Values[v])
				}
			}
		}
		for i, to := range b.Succs {
			cond := reached
			if b.Cond != nil && b != p.Header && p.Contains(b.Succs[1-i]) {
				cond = p.binary(ir.OpAnd, reached, p.withConst(ir.OpXor, value(b.Cond), int64(i)))
			}
			if taken[[2]*ir.Block{b, to}] = cond; b != p.Header && !p.Contains(to) {
				p.ways = append(p.ways, way{cond, b, m})
			}
		}
	}
	var next []*ir.Value
	for _, phi := range p.Header.Phis() {
		next = append(next, value(phi.Args[fromLatch]))
	}
	return next
}

func (p *speculation) compute(v, reached *ir.Value, value func(*ir.Value) *ir.Value) *ir.Value {
	require := func(cond *ir.Value) { p.sound = p.binary(ir.OpAnd, p.sound, p.binary(ir.OpOr, p.not(reached), cond)) }
	if isCheck(v) {
		require(value(v.Args[0]))
		return nil
	}
	c := p.Duplicate(v)
	for i, arg := range c.Args {
		c.Args[i] = value(arg)
	}
	if length := p.lengths[v]; length != nil {
		elem, _ := v.Args[0].Base()
		inside := p.binary(ir.OpULt, value(elem.Args[1]), length)
		require(inside)
		c.Args[0] = p.pointerIf(p.binary(ir.OpAnd, reached, inside), c)
	}
	return p.add(c)
}

// leave goes to the exit with the values that the first way to be taken would have brought.
func (p *speculation) leave() {
	first := func(of func(way) *ir.Value) *ir.Value {
		var chosen *ir.Value
		for _, w := range slices.Backward(p.ways) {
			if x := w.values.Value(of(w).Resolve()); chosen == nil {
				chosen = x
			} else {
				chosen = p.choose(w.taken, x, chosen)
			}
		}
		return chosen
	}
	for _, phi := range p.exit.Phis() {
		phi.Args = append(phi.Args, first(func(w way) *ir.Value { return phi.Args[p.exit.PredIndex(w.from)] }))
	}
	copies := map[*ir.Value][]*ir.Value{}
	for v := range p.search.Values {
		if v.Type != ir.Void {
			copies[v] = []*ir.Value{p.block.Emit(ir.OpCopy, v.Type, first(func(way) *ir.Value { return v }))}
		}
	}
	p.block.Jump(p.exit)
	repairUses(p.Func, copies, func(_ *ir.Value, user *ir.Block) bool { return p.Contains(user) })
}
