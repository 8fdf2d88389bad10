package opt

import (
	"slices"

	"github.com/gouda-gpu/gouda/internal/compiler/ir"
)

// placed is a pointer that has been computed.
type placed struct {
	address
	pointer *ir.Value
	block   *ir.Block
}

// reduceAddresses makes addresses cheap. One that is near an earlier one is
// computed from it, and one that moves with a loop's counter gets a pointer
// that steps along.
func reduceAddresses(k *Variant) {
	a := analyse(k)
	addresses, origins := map[*ir.Value]address{}, k.FindOrigins()
	least := map[*ir.Value]int64{}
	for v := range k.Values {
		if isAccess(v) {
			addresses[v], least[v] = a.addressOf(v.Args[0]), a.leastShortStride(origins.Of(v.Args[0]))
		} else if v.Op == ir.OpElem {
			least[v] = a.leastShortStride(origins.Of(v))
		}
	}
	earlier := map[*ir.Value][]placed{}
	var walks []func()
	for _, block := range a.nest.Order {
		rewrite(block, func(b *builder, v *ir.Value) *ir.Value {
			at, ok := addresses[v]
			if !ok {
				return nil
			}
			p := a.nearby(stepper{b, least[v], a}, at, earlier[at.root])
			if p == nil {
				var start func()
				if p, start = a.walkingPointer(v, at, least[v]); p != nil {
					walks = append(walks, start)
				} else {
					p = stepper{b, least[v], a}.offsetLast(v.Args[0])
				}
			}
			v.Args[0], earlier[at.root] = p, append(earlier[at.root], placed{at, p, block})
			return nil
		})
	}
	for _, start := range walks {
		start()
	}
	rewriteAll(k.Func, func(b *builder, v *ir.Value) *ir.Value {
		if v.Op == ir.OpElem && 0 < least[v] && least[v] < infinity {
			v.Args[1] = b.resize(v.Args[1], ir.I32)
		}
		return nil
	})
	Simplify(k.Func)
}

// leastShortStride returns the fewest bytes that an index must count, for every
// distance within an object of this origin to be a small one; or infinity.
func (a *analysis) leastShortStride(o ir.Origin) int64 {
	least := int64(1)
	for _, root := range o.Roots {
		at := slices.IndexFunc(a.Slices, func(s ir.Slice) bool { return root.Op == ir.OpParam && s.Offset == root.Int })
		switch {
		case at >= 0 && a.Slices[at].ElemSize <= maxSmall && a.intervalOf(a.Param(ir.I64, root.Int+8)).hi <= maxSmall:
			least = max(least, a.Slices[at].ElemSize)
		case root.Object == nil || root.Object.Size > maxSmall:
			return infinity
		}
	}
	if o.Unknown {
		return infinity
	}
	return least
}

// stepper computes addresses that are valid wherever they are used. The distance between
// two of them then fits in 32 bits, if it is counted in strides of at least least bytes.
type stepper struct {
	*builder
	least int64
	a     *analysis
}

// step adds an index to p that is within slack of such a distance.
func (b stepper) step(p, index *ir.Value, stride, slack int64, short bool) *ir.Value {
	const maxSlack = (1<<31 - maxSmall) / 2
	if short && -maxSlack < slack && slack < maxSlack {
		index = b.resize(index, ir.I32)
	}
	return b.elem(p, index, stride)
}

// nearby returns the address as a short distance from an earlier one, or nil.
func (a *analysis) nearby(b stepper, at address, earlier []placed) *ir.Value {
	const maxSearched = 16
	l := a.nest.LoopOf(b.block)
	var best *placed
	var distance poly
	for i := len(earlier) - 1; i >= max(len(earlier)-maxSearched, 0); i-- {
		e := &earlier[i]
		if a.nest.LoopOf(e.block) != l || !a.nest.Dominates(e.block, b.block) {
			continue
		}
		d := at.bytes.minus(e.bytes)
		steady := d.isConst() || len(d.terms) == 1 && len(at.bytes.terms) > 1 && d.all(func(v *ir.Value) bool { return v.Block == nil || l != nil && !l.Contains(v.Block) })
		if steady && (best == nil || len(d.terms) < len(distance.terms)) {
			best, distance = e, d
		}
	}
	if best == nil {
		return nil
	}
	return b.advance(best.pointer, distance)
}

// advance adds so many bytes to p, with any constant last.
func (b stepper) advance(p *ir.Value, bytes poly) *ir.Value {
	p, offset := p.Base()
	constant := bytes.constant
	bytes.constant = 0
	var stride int64
	for _, t := range bytes.terms {
		stride = gcd(stride, t.factor)
	}
	stride = max(stride, 1)
	index, _ := bytes.over(stride)
	return b.offset(b.step(p, b.compute(index), stride, constant/stride, stride >= b.least), offset+constant)
}

// offsetLast moves the constants in p's indexes to its end, where an access adds them for nothing.
func (b stepper) offsetLast(p *ir.Value) *ir.Value {
	base, offset := p.Base()
	if base.Op != ir.OpElem || base.Root().Op == ir.OpAlloca {
		return p
	}
	inner, innerOffset := b.offsetLast(base.Args[0]).Base()
	index, c := plusConst(base.Args[1].Resolve())
	if steady, moving := b.splitSteady(index); steady != nil && b.least < infinity {
		inner, index = b.step(inner, steady, base.Int, c, true), moving
	}
	return b.offset(b.step(inner, index, base.Int, c, b.least < infinity), offset+innerOffset+c*base.Int)
}

// splitSteady takes apart an index that adds a small number to one that the loop around it does not change, such as a row's start.
func (b stepper) splitSteady(index *ir.Value) (steady, moving *ir.Value) {
	l := loop{b.a.nest.LoopOf(b.block)}
	for i, x := range index.Args {
		if index.Op != ir.OpAdd || l.Loop == nil {
			break
		}
		if x, y := x.Resolve(), index.Args[1-i].Resolve(); l.invariant(x) && !l.invariant(y) && b.a.intervalOf(y).inside(interval{0, maxSmall}) {
			return x, y
		}
	}
	return nil, nil
}

// firstAddress computes an address as it is when the loop begins, or returns nil.
func (b stepper) firstAddress(l loop, pointer *ir.Value) *ir.Value {
	if !followsFrom(pointer, l.knownAtHeader, 2*maxOperandDepth) {
		return nil
	}
	return l.atFirstIteration(pointer, func(v *ir.Value) *ir.Value {
		if v.Op == ir.OpElem {
			return b.step(v.Args[0], v.Args[1], v.Int, 0, b.least < infinity)
		}
		return b.add(v)
	})
}

// walkingPointer returns a pointer phi for an address that is affine in an inner loop's
// counter. The phi is placed by start, once nothing is rewriting the loop's blocks.
func (a *analysis) walkingPointer(access *ir.Value, at address, least int64) (p *ir.Value, start func()) {
	block, pointer := access.Block, access.Args[0]
	l := loop{a.nest.LoopOf(block)}
	if l.Loop == nil || a.remainders[l.Header] || len(l.Children) > 0 || at.root.Op == ir.OpAlloca || !l.invariant(at.root) || !a.nest.Dominates(block, l.latch()) {
		return nil, nil
	}
	c := a.counterOf(l)
	if c == nil {
		return nil, nil
	}
	stride, rest, ok := at.bytes.split(c.phi)
	first, step := stride.times(a.exact(c.init)).plus(rest), stride.times(a.exact(c.step))
	if !ok || stride.isConst() && stride.constant == 0 || !first.all(l.invariant) || !step.all(l.invariant) {
		return nil, nil
	}
	phi := a.NewValue(ir.OpPhi, ir.Ptr)
	return phi, func() {
		before := stepper{atEnd(l.preheader()), least, a}
		// The program's own expression is factored, and so cheaper than its polynomial.
		start := before.firstAddress(l, pointer)
		if start == nil {
			start = before.advance(at.root, first)
		}
		phi.Args = []*ir.Value{start, stepper{atEnd(l.latch()), least, a}.advance(phi, step)}
		phi.Block, l.Header.Values = l.Header, slices.Insert(l.Header.Values, 0, phi)
	}
}
