package opt

import (
	"slices"

	"github.com/gouda-gpu/gouda/internal/compiler/ir"
)

// A packing is a loop that stores bytes one after another.
type packing struct {
	loop
	store   *ir.Value
	rereads []*ir.Value // the loads that may see what it has stored
	bounds  []interval  // of the header's phis
}

// packByteStores makes a loop that writes bytes from a place that the data sets, as a decoder's copies and
// runs do, store whole words. Each store of a thread's own costs a trip to the second-level cache.
func packByteStores(k *Variant) {
	a, origins := analyse(k), k.FindOrigins()
	var plans []*packing
	for _, l := range a.nest.Loops {
		if p := a.planPacking(loop{l}, origins); p != nil && len(plans) < maxCopiedLoops {
			plans = append(plans, p)
		}
	}
	for _, p := range slices.Backward(plans) {
		p.pack(k)
	}
	Simplify(k.Func)
}

func (a *analysis) planPacking(l loop, origins ir.Origins) *packing {
	c := a.wordCounter(l)
	if c == nil || !a.intervalOf(c.init).inside(interval{-maxSliceLength, maxSliceLength}) {
		return nil
	}
	p := &packing{loop: l}
	for v := range l.Values {
		switch {
		case v.Op == ir.OpStore && p.store == nil:
			p.store = v
		case v.Effect() > ir.Pure && v.Op != ir.OpLoad && !isCheck(v):
			return nil
		}
	}
	if p.store == nil || accessType(p.store) != ir.I8 || !a.nest.Dominates(p.store.Block, l.latch()) || !a.movesByOne(l, p.store) ||
		origins.Of(p.store.Args[0]).Space() != ir.Global {
		return nil
	}
	for v := range l.Values {
		if v.Op == ir.OpLoad && !v.ReadOnly && a.mayOverlap(origins.Of(v.Args[0]), origins.Of(p.store.Args[0])) {
			if v.Type != ir.I8 || !a.movesByOne(l, v) || v.Block != p.store.Block || a.siteOf(v).place > a.siteOf(p.store).place {
				return nil
			}
			p.rereads = append(p.rereads, v)
		}
	}
	// Where the launcher can promise alignment, the stores become whole vectors.
	at := a.addressOf(p.store.Args[0])
	if start := at.bytes.minus(atom(c.phi)).plus(a.wrapped(c.init)); at.root.Op == ir.OpParam && !a.startsByData(start) {
		return nil
	}
	for _, phi := range l.Header.Phis() {
		p.bounds = append(p.bounds, a.intervalOf(phi))
	}
	return p
}

// movesByOne reports whether each iteration makes an access at the byte after the last one's.
func (a *analysis) movesByOne(l loop, access *ir.Value) bool {
	at := a.addressOf(access.Args[0])
	var stride int64
	for _, t := range at.bytes.terms {
		switch x := t.monomial[0]; {
		case !slices.ContainsFunc(t.atoms(), func(v *ir.Value) bool { return !l.invariant(v) }):
		case len(t.atoms()) == 1 && x.Type == ir.I64 && l.isPhi(x) && l.stepOf(x) != nil && l.stepOf(x).IsConst():
			stride += t.factor * l.stepOf(x).Int
		default:
			return false
		}
	}
	return stride == 1 && !at.bytes.tooBig && l.invariant(at.root) && followsFrom(access.Args[0], l.knownAtHeader, maxOperandDepth)
}

// pack runs single iterations as far as a word's boundary, then four at a time, then the rest.
func (p *packing) pack(k *Variant) {
	t, _ := p.headerTest()
	b := atEnd(p.preheader())
	address := func(access *ir.Value) *ir.Value {
		return b.op(ir.OpBitcast, ir.I64, p.atFirstIteration(access.Args[0], b.add))
	}
	to := address(p.store)
	lead := b.withConst(ir.OpAnd, b.binary(ir.OpSub, b.Const(ir.I64, 0), to), wordBytes-1)
	stop := b.binary(ir.OpSMin, t.limit, b.binary(ir.OpAdd, t.phi.Args[fromEntry], lead))
	for _, load := range p.rereads {
		// A load that follows less than a word behind needs each byte as soon as it is made.
		behind := b.withConst(ir.OpAdd, b.binary(ir.OpSub, to, address(load)), -1)
		stop = b.choose(b.withConst(ir.OpULt, behind, wordBytes-1), t.limit, stop)
	}
	p.runFirstUntil(stop)

	u := unrolling{loop: p.loop, extreme: true, bounds: p.bounds, assumed: k.assumed}
	copies := u.unroll(wordBytes, u.earlierLimit(wordBytes), false)
	v := &vector{bytes: wordBytes}
	for i, m := range copies {
		v.take(member{Value: m.Values[p.store], offset: int64(i)})
	}
	first, last := v.parts[0].Args[0], v.parts[wordBytes-1].Value
	rewrite(last.Block, func(b *builder, w *ir.Value) *ir.Value {
		if w == last {
			b.storeParts(v, first)
		}
		return nil
	})
	k.Compact()
}
