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
	addresses := map[*ir.Value]address{}
	for v := range k.Values {
		if isAccess(v) {
			addresses[v] = a.addressOf(v.Args[0])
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
			p := a.nearby(b, at, earlier[at.root])
			if p == nil {
				var start func()
				if p, start = a.walkingPointer(block, at); p != nil {
					walks = append(walks, start)
				} else {
					p = b.offsetLast(v.Args[0])
				}
			}
			v.Args[0], earlier[at.root] = p, append(earlier[at.root], placed{at, p, block})
			return nil
		})
	}
	for _, start := range walks {
		start()
	}
	Simplify(k.Func)
}

// nearby returns the address as a short distance from an earlier one, or nil.
func (a *analysis) nearby(b *builder, at address, earlier []placed) *ir.Value {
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
func (b *builder) advance(p *ir.Value, bytes poly) *ir.Value {
	p, offset := p.Base()
	offset, bytes.constant = offset+bytes.constant, 0
	var stride int64
	for _, t := range bytes.terms {
		for n := max(t.factor, -t.factor); n > 0; {
			stride, n = n, stride%n
		}
	}
	if index, ok := bytes.over(max(stride, 1)); ok {
		p = b.elem(p, b.compute(index), max(stride, 1))
	} else {
		p = b.elem(p, b.compute(bytes), 1)
	}
	return b.offset(p, offset)
}

// offsetLast moves the constants in p's indexes to its end, where an access adds them for nothing.
func (b *builder) offsetLast(p *ir.Value) *ir.Value {
	base, offset := p.Base()
	if base.Op != ir.OpElem || base.Root().Op == ir.OpAlloca {
		return p
	}
	inner, innerOffset := b.offsetLast(base.Args[0]).Base()
	index, c := plusConst(base.Args[1].Resolve())
	return b.offset(b.elem(inner, index, base.Int), offset+innerOffset+c*base.Int)
}

// walkingPointer returns a pointer phi for an address that is affine in an inner loop's
// counter. The phi is placed by start, once nothing is rewriting the loop's blocks.
func (a *analysis) walkingPointer(block *ir.Block, at address) (p *ir.Value, start func()) {
	l := loop{a.nest.LoopOf(block)}
	if l.Loop == nil || len(l.Children) > 0 || at.root.Op == ir.OpAlloca || !l.invariant(at.root) || !a.nest.Dominates(block, l.latch()) {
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
		phi.Args = []*ir.Value{atEnd(l.preheader()).advance(at.root, first), atEnd(l.latch()).advance(phi, step)}
		phi.Block, l.Header.Values = l.Header, slices.Insert(l.Header.Values, 0, phi)
	}
}
