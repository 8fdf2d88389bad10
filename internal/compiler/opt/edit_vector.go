package opt

import (
	"cmp"
	"math/bits"
	"slices"

	"github.com/gouda-gpu/gouda/internal/compiler/ir"
)

// A member is a load or a store among its neighbours.
type member struct {
	*ir.Value
	offset int64
	place  int // among the block's effects
}

func (p member) size() int64 { return accessType(p.Value).Size() }

// A vector is the aligned bytes from start, and the accesses that lie in them, in the block's order.
type vector struct {
	start, bytes int64
	parts        []member
	wanted       uint32 // a bit for each byte of those
}

// mask has a bit for each of the vector's bytes among so many from offset.
func (v *vector) mask(offset, bytes int64) uint32 {
	below := func(end int64) uint32 { return 1<<min(max(end-v.start, 0), v.bytes) - 1 }
	return below(offset+bytes) &^ below(offset)
}

func (v *vector) take(p member) {
	if at, mask := p.offset-v.start, v.mask(p.offset, p.size()); 0 <= at && at+p.size() <= v.bytes && at%p.size() == 0 && v.wanted&mask == 0 {
		v.parts, v.wanted = append(v.parts, p), v.wanted|mask
	}
}

// isWorthwhile reports whether the parts fill the vector. Loads may leave small gaps, within the elements that they read.
func (v *vector) isWorthwhile() bool {
	readable := v.wanted
	for _, p := range v.parts {
		if element, offset := p.Args[0].Base(); p.Op == ir.OpLoad && element.Op == ir.OpElem && offset >= 0 && offset+p.size() <= element.Int {
			readable |= v.mask(p.offset-offset, element.Int)
		}
	}
	return len(v.parts) > 1 && readable == v.mask(v.start, v.bytes) && 4*int64(bits.OnesCount32(v.wanted)) >= 3*v.bytes
}

func (v *vector) byOffset() []member {
	return slices.SortedFunc(slices.Values(v.parts), func(p, q member) int { return cmp.Compare(p.offset, q.offset) })
}

// wordType is what the vector is made of. Small integers travel packed in words, and so do parts that differ in size.
func (v *vector) wordType() ir.Type {
	first := v.byOffset()[0]
	if first.size() < wordBytes || slices.ContainsFunc(v.parts, func(p member) bool { return p.size() != first.size() }) {
		return ir.IntOfSize(min(wordBytes, v.bytes))
	}
	return accessType(first.Value)
}

// merge emits one access, at p, in place of the vector's parts.
func (b *builder) merge(v *vector, p *ir.Value, readOnly bool) {
	if v.parts[0].Op == ir.OpStore {
		b.storeParts(v, p)
	} else {
		b.loadParts(v, p, readOnly)
	}
}

func (b *builder) storeParts(v *vector, p *ir.Value) {
	t := v.wordType()
	words := make([]*ir.Value, v.bytes/t.Size())
	for _, part := range v.byOffset() {
		x, i, shift := part.Args[1].Resolve(), (part.offset-v.start)/t.Size(), (part.offset-v.start)%t.Size()*8
		if x.Type.IsFloat() && x.Type != t {
			x = b.op(ir.OpBitcast, ir.IntOfSize(part.size()), x)
		}
		switch {
		case part.size() > t.Size():
			words[i], words[i+1] = b.resize(x, t), b.resize(b.withConst(ir.OpUShr, x, t.Bits()), t)
		case shift > 0:
			words[i] = b.binary(ir.OpOr, words[i], b.withConst(ir.OpShl, b.reinterpret(x, t, ir.OpZExt), shift))
		default:
			words[i] = b.reinterpret(x, t, ir.OpZExt)
		}
		part.Remove()
	}
	op := ir.OpStoreVector
	if len(words) == 1 {
		op = ir.OpStore
	}
	b.op(op, ir.Void, append([]*ir.Value{p}, words...)...)
}

func (b *builder) loadParts(v *vector, p *ir.Value, readOnly bool) {
	t := v.wordType()
	words := make([]*ir.Value, v.bytes/t.Size())
	load := b.block.Emit(ir.OpLoad, t, p)
	load.ReadOnly, load.Pos, words[0] = readOnly, b.pos, load
	if len(words) > 1 {
		load.Op, load.Type, load.Int, load.Len = ir.OpLoadVector, ir.Tuple, int64(t), int64(len(words))
		for i := range words {
			words[i] = b.block.Emit(ir.OpExtract, t, load)
			words[i].Int = int64(i)
		}
	}
	for _, part := range v.byOffset() {
		i, shift := (part.offset-v.start)/t.Size(), (part.offset-v.start)%t.Size()*8
		x := words[i]
		switch {
		case part.size() > t.Size():
			x = b.binary(ir.OpOr, b.op(ir.OpZExt, ir.I64, x), b.withConst(ir.OpShl, b.op(ir.OpZExt, ir.I64, words[i+1]), t.Bits()))
		case part.Type == ir.Bool:
			x = b.withConst(ir.OpNe, b.withConst(ir.OpAnd, x, 0xff<<shift), 0)
		case shift > 0:
			x = b.withConst(ir.OpUShr, x, shift)
		}
		part.ReplaceWith(b.reinterpret(x, part.Type, ir.OpNarrow))
	}
}

// reinterpret gives v's bits the type t, through resize if the sizes differ.
func (b *builder) reinterpret(v *ir.Value, t ir.Type, resize ir.Op) *ir.Value {
	switch {
	case v.Type == t:
		return v
	case v.Type.Size() == t.Size():
		return b.op(ir.OpBitcast, t, v)
	}
	return b.op(resize, t, v)
}
