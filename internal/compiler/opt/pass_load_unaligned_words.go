package opt

import (
	"cmp"
	"slices"

	"github.com/gouda-gpu/gouda/internal/compiler/ir"
)

// funnelShift gives the word that starts so many bits, modulo 32, into two others.
var funnelShift = &ir.Asm{Template: "shf.r.wrap.b32 $0, $1, $2, $3;", Results: []ir.Type{ir.I32}}

// A byteRun is loads of adjacent bytes of a slice, in order of address, that can all be made at the first one's place.
type byteRun struct {
	loads []member
	slice ir.Slice
}

// loadUnalignedWords fetches bytes that start anywhere, as binary.LittleEndian.Uint32 reads them, by the aligned words around them.
// Near the ends of the slice, where those would reach outside it, it still loads bytes.
func loadUnalignedWords(k *Variant) {
	const longest = 8 * wordBytes
	m, divergence := &merger{analysis: analyse(k), origins: k.FindOrigins()}, k.FindDivergence()
	var runs []byteRun
	for _, block := range k.usualBlocks() {
		for _, g := range m.findNeighbours(block) {
			slice, ok := m.byteSliceOf(g.members[0].Args[0])
			loads := slices.DeleteFunc(g.members, func(p member) bool { return p.Op != ir.OpLoad || p.Type != ir.I8 || !p.ReadOnly })
			if !ok || len(loads) < wordBytes || !m.scattersBytes(g.address, divergence) {
				continue
			}
			slices.SortStableFunc(loads, func(p, q member) int { return cmp.Compare(p.offset, q.offset) })
			for len(loads) >= wordBytes && len(runs) < maxCopiedLoops {
				n := 1
				for n < min(len(loads), longest) && loads[n].offset == loads[0].offset+int64(n) {
					n++
				}
				if run := (byteRun{loads[:n], slice}); n >= wordBytes && m.canGather(run.loads, run.first()) {
					runs = append(runs, run)
				}
				loads = loads[n:]
			}
		}
	}
	for _, run := range runs {
		run.loadWords()
	}
	Simplify(k.Func)
}

// byteSliceOf returns the one small slice of bytes that p points into.
func (m *merger) byteSliceOf(p *ir.Value) (ir.Slice, bool) {
	origin := m.origins.Of(p)
	if len(origin.Roots) != 1 || origin.Unknown || origin.Nil || origin.Roots[0].Op != ir.OpParam {
		return ir.Slice{}, false
	}
	slice := ir.Slice{Offset: origin.Roots[0].Int, ElemSize: 1}
	return slice, slices.Contains(m.Slices, slice) && m.intervalOf(m.Param(ir.I64, slice.Offset+8)).hi <= maxSmall
}

// scattersBytes reports whether the lanes' addresses are likely to be in many cache lines, so that each load is dear.
func (a *analysis) scattersBytes(at address, divergence *ir.Divergence) bool {
	byThread := func(v *ir.Value) bool { return divergence.Value(v)&ir.ByThread != 0 }
	if stride, _, ok := at.bytes.split(a.Special(ir.ThreadIdx)); ok && stride.isConst() && stride.constant != 0 {
		return max(stride.constant, -stride.constant) > vectorBytes
	}
	return byThread(at.root) || !at.bytes.all(func(v *ir.Value) bool { return !byThread(v) })
}

func (r byteRun) first() member {
	return slices.MinFunc(r.loads, func(p, q member) int { return cmp.Compare(p.place, q.place) })
}

func (r byteRun) loadWords() {
	first, bytes := r.first(), int64(len(r.loads))
	b := atEnd(first.Block)
	b.pos = first.Pos
	after, inside, atEdge := b.block.Split(slices.Index(b.block.Values, first.Value)), b.NewBlock(), b.NewBlock()
	p := b.offset(first.Args[0], r.loads[0].offset-first.offset)
	low := func(p *ir.Value) *ir.Value { return b.resize(b.op(ir.OpBitcast, ir.I64, p), ir.I32) }
	// The words take up to three bytes before the run, and six after it.
	place := b.binary(ir.OpSub, low(p), b.withConst(ir.OpAdd, low(b.Param(ir.Ptr, r.slice.Offset)), wordBytes-1))
	places := b.withConst(ir.OpSMax, b.withConst(ir.OpAdd, b.low(b.Param(ir.I64, r.slice.Offset+8)), -2*wordBytes-bytes), 0)
	b.block.Branch(b.binary(ir.OpULt, place, places), inside, atEdge)
	load := func(t ir.Type, p *ir.Value, offset int64) *ir.Value {
		v := b.NewValue(ir.OpLoad, t, b.offset(p, offset))
		v.ReadOnly = true
		return b.add(v)
	}

	b.block = inside
	aligned := b.elem(p, b.binary(ir.OpSub, b.Const(ir.I64, 0), b.op(ir.OpZExt, ir.I64, b.withConst(ir.OpAnd, low(p), wordBytes-1))), 1)
	shift, word := b.withConst(ir.OpShl, low(p), 3), load(ir.I32, aligned, 0)
	var words []*ir.Value
	for at := int64(wordBytes); at < bytes+wordBytes; at += wordBytes {
		next := word // which has a last byte on its own
		if at < bytes+wordBytes-1 {
			next = load(ir.I32, aligned, at)
		}
		joined := inside.Emit(ir.OpAsm, ir.I32, word, next, shift)
		joined.Asm, word, words = funnelShift, next, append(words, joined)
	}
	inside.Jump(after)
	atEdge.Jump(after)

	rest := slices.Clone(after.Values)
	after.Values = nil
	b.block = atEdge
	for i := range words {
		packed := b.Const(ir.I32, 0)
		for j := range min(wordBytes, bytes-int64(i)*wordBytes) {
			packed = b.binary(ir.OpOr, packed, b.withConst(ir.OpShl, b.op(ir.OpZExt, ir.I32, load(ir.I8, p, int64(i)*wordBytes+j)), 8*j))
		}
		words[i] = after.NewPhi(ir.I32, words[i], packed)
	}
	b.block = after
	for i, part := range r.loads {
		part.ReplaceWith(b.resize(b.withConst(ir.OpUShr, words[i/wordBytes], int64(i%wordBytes*8)), ir.I8))
	}
	after.Values = append(after.Values, rest...)
}
