package opt

import (
	"math/bits"
	"slices"

	"github.com/gouda-gpu/gouda/internal/compiler/ir"
)

// maxMergeDistance bounds how many effects an access is moved across.
const maxMergeDistance = 128

// neighbours are loads, or stores, at constant distances from each other.
type neighbours struct {
	address          // that the members' offsets count from
	members []member // in the block's order
}

type merger struct {
	*analysis
	origins ir.Origins
	effects []*ir.Value
	// The arguments whose alignment is promised for vectors along a loop, and for others.
	loopPromises, otherPromises []*ir.Value
	merges                      map[*ir.Value]func(*builder) // by the access whose place the merged one takes
}

// mergeAccesses replaces adjacent loads, and adjacent stores, by vectors of up
// to 16 bytes. A vector must be aligned; from the Aligned level on the launcher sees to that.
func mergeAccesses(k *Variant) {
	m := &merger{analysis: analyse(k), origins: k.FindOrigins()}
	for _, block := range k.Blocks {
		m.merges = map[*ir.Value]func(*builder){}
		for _, group := range m.findNeighbours(block) {
			m.planGroup(group)
		}
		if len(m.merges) > 0 {
			rewrite(block, func(b *builder, v *ir.Value) *ir.Value {
				if merge := m.merges[v]; merge != nil {
					merge(b)
				}
				return nil
			})
		}
	}
	k.alignedRows = len(m.otherPromises) > 0 && slices.ContainsFunc(m.loopPromises, func(param *ir.Value) bool { return !slices.Contains(m.otherPromises, param) })
	Simplify(k.Func)
}

func (m *merger) findNeighbours(block *ir.Block) (groups []*neighbours) {
	type key struct {
		op    ir.Op
		root  *ir.Value
		shape string
	}
	byKey := map[key]*neighbours{}
	m.effects = nil
	for _, v := range block.Values {
		if v.Effect() == ir.Pure {
			continue
		}
		m.effects = append(m.effects, v)
		if t := accessType(v); v.Op != ir.OpLoad && v.Op != ir.OpStore || t == ir.Ptr {
			continue
		}
		at := m.addressOf(v.Args[0])
		id := key{v.Op, at.root, at.bytes.shape()}
		if byKey[id] == nil {
			start := poly{terms: at.bytes.terms}
			for _, t := range start.terms {
				_, remainder := m.alignmentOf(t)
				start.constant -= remainder
			}
			byKey[id] = &neighbours{address: address{at.root, start}}
			groups = append(groups, byKey[id])
		}
		byKey[id].members = append(byKey[id].members, member{v, at.bytes.constant - byKey[id].bytes.constant, len(m.effects) - 1})
	}
	return groups
}

func (m *merger) planGroup(g *neighbours) {
	taken := map[*ir.Value]bool{}
	for bytes := int64(vectorBytes); bytes > 1; bytes /= 2 {
		for i, first := range g.members {
			if taken[first.Value] || first.size() >= bytes {
				continue
			}
			v := &vector{start: first.offset &^ (bytes - 1), bytes: bytes}
			for _, other := range g.members[i:min(i+maxMergeDistance, len(g.members))] {
				if !taken[other.Value] {
					v.take(other)
				}
			}
			if !v.isWorthwhile() {
				continue
			}
			anchor := v.parts[0]
			if first.Op == ir.OpStore {
				anchor = v.parts[len(v.parts)-1]
			}
			if !m.canGather(v.parts, anchor) || !m.aligned(g, bytes) {
				continue
			}
			for _, p := range v.parts {
				taken[p.Value], m.effects[p.place] = true, nil
			}
			// Later merges see the whole vector at the anchor's place.
			whole := m.NewValue(ir.OpLoadVector, ir.Tuple, anchor.Args[0])
			if first.Op == ir.OpStore {
				whole.Op = ir.OpStoreVector
			}
			m.effects[anchor.place] = whole
			m.merges[anchor.Value] = func(b *builder) { b.merge(v, b.offset(anchor.Args[0], v.start-anchor.offset), anchor.ReadOnly) }
		}
	}
}

// canGather reports whether every part can move to the anchor: loads up, stores down.
func (m *merger) canGather(parts []member, anchor member) bool {
	for _, p := range parts {
		from, to := min(p.place, anchor.place), max(p.place, anchor.place)
		if to-from > maxMergeDistance || from < to && slices.ContainsFunc(m.effects[from+1:to], func(v *ir.Value) bool { return v != nil && m.blocks(v, p.Value) }) {
			return false
		}
	}
	return true
}

// blocks reports whether access may not move across v.
func (m *merger) blocks(v, access *ir.Value) bool {
	switch {
	case v.Op == ir.OpCheck:
		return isLoad(access) // what a faulting launch has stored is unspecified
	case access.ReadOnly || v.ReadOnly:
		return false
	case !isLoad(v) && !isStore(v):
		return true
	case isLoad(v) && isLoad(access) || !m.mayOverlap(m.origins.Of(v.Args[0]), m.origins.Of(access.Args[0])):
		return false
	}
	x, y := m.addressOf(v.Args[0]), m.addressOf(access.Args[0])
	d := y.bytes.minus(x.bytes)
	if x.root != y.root || !d.isConst() {
		return true
	}
	if v.Op == ir.OpLoadVector || v.Op == ir.OpStoreVector {
		return -2*vectorBytes < d.constant && d.constant < 2*vectorBytes
	}
	return -accessType(access).Size() < d.constant && d.constant < accessType(v).Size()
}

// alongLoop reports whether the neighbours come from successive iterations of a loop.
func (m *merger) alongLoop(g *neighbours) bool {
	l := loop{m.nest.LoopOf(g.members[0].Block)}
	return l.Loop != nil && slices.ContainsFunc(g.bytes.terms, func(t term) bool {
		x := t.monomial[0]
		return len(t.atoms()) == 1 && l.isPhi(x) && l.stepOf(x) != nil && l.stepOf(x).IsConst() && l.stepOf(x).Int <= vectorBytes
	})
}

// aligned reports whether the neighbours' address is a multiple of bytes, which may take promises from the launcher.
func (m *merger) aligned(g *neighbours, bytes int64) bool {
	promises, ok := m.promisesFor(g, g.address, bytes, map[*ir.Value]bool{})
	if !ok {
		return false
	}
	if len(promises) > 0 && m.Level < Aligned {
		m.missedVectors = true
		return false
	}
	for _, p := range promises {
		m.assumeMultiple(p.param, p.multiple)
		if p.param.Type != ir.Ptr && m.alongLoop(g) {
			m.loopPromises = append(m.loopPromises, p.param)
		} else if !m.alongLoop(g) {
			m.otherPromises = append(m.otherPromises, p.param)
		}
		m.alignedVectors = true
	}
	return true
}

// A promise is the launcher's, that an argument is a multiple of a power of two.
type promise struct {
	param    *ir.Value
	multiple int64
}

// promisesFor returns those that make an address, which g's follows from, a multiple of bytes.
func (m *merger) promisesFor(g *neighbours, at address, bytes int64, seen map[*ir.Value]bool) (promises []promise, ok bool) {
	switch root := at.root; {
	case root.Op == ir.OpParam:
		promises = append(promises, promise{root, bytes})
	case root.Object != nil || seen[root]:
	case root.Op == ir.OpPhi || root.Op == ir.OpSelect: // as where two buffers change places
		seen[root] = true
		for _, choice := range root.Args {
			if choice.Type != ir.Ptr {
				continue
			}
			more, ok := m.promisesFor(g, m.addressOf(choice), bytes, seen)
			if !ok {
				return nil, false
			}
			promises = append(promises, more...)
		}
	default:
		return nil, false
	}
	over := at.bytes.constant
	for _, t := range at.bytes.terms {
		zeros, remainder := m.alignmentOf(t)
		over += remainder
		if missing := bytes >> min(zeros, 8); missing > 1 {
			i := slices.IndexFunc(t.atoms(), m.isSmallArgument)
			if i < 0 || m.ragged && m.alongLoop(g) {
				return nil, false
			}
			if have := m.multiples[t.monomial[i]]; have != 0 {
				missing *= have
			}
			promises = append(promises, promise{t.monomial[i], missing})
		}
	}
	return promises, over%bytes == 0
}

// alignmentOf returns how many low bits of a term are 0, once a remainder is taken off. An unrolled counter that starts at 2 has one.
func (a *analysis) alignmentOf(t term) (zeros int, remainder int64) {
	zeros = bits.TrailingZeros64(uint64(t.factor))
	if r := a.atomResidue(t.monomial[0], 0); len(t.atoms()) == 1 && r.modulus != 0 && r.remainder != 0 && bits.TrailingZeros64(uint64(r.modulus)) > a.trailingZeros(t.monomial[0], 0) {
		return zeros + bits.TrailingZeros64(uint64(r.modulus)), t.factor * r.remainder % vectorBytes
	}
	for _, x := range t.atoms() {
		zeros += a.trailingZeros(x, 0)
	}
	return zeros, 0
}
