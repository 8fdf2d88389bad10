package opt

import (
	"slices"

	"github.com/gouda-gpu/gouda/internal/compiler/ir"
)

// permuteBytes replaces the shifts, masks and conversions that only move whole bytes by the
// instruction that picks any four from two words, and pairs of shifts that rotate by rotations.
func permuteBytes(k *Variant) {
	t := tracer{uses: k.UseCounts(), traces: map[*ir.Value]trace{}}
	for _, block := range k.Order() {
		for _, v := range block.Values {
			if tr, ok := t.trace(v); ok {
				t.traces[v] = tr
			}
		}
	}
	rewriteAll(k.Func, func(b *builder, v *ir.Value) *ir.Value {
		switch tr, traced := t.traces[v]; {
		case !traced:
		case v.Type < ir.I64 && tr.cost() < tr.instructions:
			return b.assemble(tr.layout, v.Type)
		case v.Type == ir.I64 && joinsBits(v) && tr.layout[:4].cost()+tr.layout[4:].cost() < tr.instructions:
			half := func(l layout) *ir.Value { return b.op(ir.OpZExt, ir.I64, b.assemble(l, ir.I32)) }
			return b.binary(ir.OpOr, half(tr.layout[:4]), b.withConst(ir.OpShl, half(tr.layout[4:]), 32))
		}
		return b.rotation(v)
	})
	removeDeadValues(k.Func)
}

// A word is a value, or one half of an I64.
type word struct {
	of   *ir.Value
	high bool
}

// A byteSource is a byte of a word, or eight copies of its top bit. With no word it is 0.
type byteSource struct {
	word
	at   int64
	sign bool
}

// A layout says where each byte of a value comes from, lowest first.
type layout []byteSource

// A trace is a value's layout, and how many instructions make it now.
type trace struct {
	layout
	instructions int
}

type tracer struct {
	uses   []int
	traces map[*ir.Value]trace
}

// joinsBits reports whether v is the union of its operands, if they have no bits in common.
func joinsBits(v *ir.Value) bool {
	return v.Op == ir.OpOr || v.Op == ir.OpXor || v.Op == ir.OpAdd && !v.Args[1].IsConst() // a constant may join an address
}

// operand looks into v, unless it is put together anyway for another use.
func (t *tracer) operand(v *ir.Value) trace {
	if tr, ok := t.traces[v]; ok && (t.uses[v.ID] == 1 || len(tr.words()) <= 1) {
		return trace{slices.Clone(tr.layout), tr.instructions}
	}
	l := make(layout, v.Type.Size())
	for i := range l {
		if !v.IsConst() || byte(v.Int>>(8*i)) != 0 {
			l[i] = byteSource{word: word{v, i >= 4}, at: int64(i % 4)}
		}
	}
	return trace{layout: l}
}

func (t *tracer) trace(v *ir.Value) (trace, bool) {
	converts := v.Op == ir.OpSExt || v.Op == ir.OpZExt || v.Op == ir.OpNarrow
	if !converts && !v.Op.IsInteger() || !v.Args[0].Type.IsInt() {
		return trace{}, false
	}
	x, y, size := t.operand(v.Args[0]), v.Args[len(v.Args)-1], int(v.Type.Size())
	var fill byteSource
	if top := x.layout[len(x.layout)-1]; top.of != nil && (v.Op == ir.OpSExt || v.Op == ir.OpSShr) {
		fill, fill.sign = top, true
	}
	filled := func(l layout) layout { return append(l, slices.Repeat(layout{fill}, size)...)[:size] }
	free := v.Op == ir.OpNarrow || v.Op == ir.OpZExt && y.Type == ir.I32 // they only rename registers
	switch bytes := int(y.Int / 8); {
	case converts:
		x.layout = filled(x.layout)
	case v.Op.Class() == ir.Shift && y.IsConst() && y.Int%8 == 0 && 0 <= bytes && bytes < size:
		if free = bytes == 4 && v.Op != ir.OpSShr; v.Op == ir.OpShl {
			x.layout = append(make(layout, bytes), x.layout[:size-bytes]...)
		} else {
			x.layout = filled(x.layout[bytes:])
		}
	case v.Op == ir.OpAnd && y.IsConst():
		for i := range x.layout {
			switch mask := byte(y.Int >> (8 * i)); {
			case mask == 0:
				x.layout[i] = byteSource{}
			case mask != 0xff:
				return trace{}, false
			}
		}
	case joinsBits(v):
		other := t.operand(y)
		for i, source := range other.layout {
			if source.of != nil && x.layout[i].of != nil {
				return trace{}, false
			}
			if source.of != nil {
				x.layout[i] = source
			}
		}
		x.instructions += other.instructions
	default:
		return trace{}, false
	}
	const plenty = 100
	x.instructions = min(x.instructions+int(truth(!free)), plenty)
	return x, true
}

// words lists the words that l takes bytes from.
func (l layout) words() (words []word) {
	for _, source := range l {
		if source.of != nil && !slices.Contains(words, source.word) {
			words = append(words, source.word)
		}
	}
	return words
}

// inPlace reports whether l is the low bytes of one word.
func (l layout) inPlace() bool {
	for i, source := range l {
		if source != (byteSource{word: l[0].word, at: int64(i)}) {
			return false
		}
	}
	return l[0].of != nil
}

// cost is how many instructions assemble takes.
func (l layout) cost() int {
	words := len(l.words())
	if words == 0 || l.inPlace() {
		return 0
	}
	return max(words-1+int(truth(slices.Contains(l, byteSource{}))), 1)
}

// assemble makes a t, of at most 32 bits, with this layout.
func (b *builder) assemble(l layout, t ir.Type) *ir.Value {
	words := l.words()
	switch {
	case len(words) == 0:
		return b.Const(t, 0)
	case l.inPlace():
		return b.resize(b.wordValue(words[0]), t)
	}
	if pair := b.halvesInOne(l); pair != nil {
		return pair
	}
	if len(words) == 1 || slices.Contains(l, byteSource{}) {
		words = append(words, word{}) // the zeros
	}
	// Each step adds one word's bytes to those gathered so far, which stay where they are.
	result := b.wordValue(words[0])
	for step, next := range words[1:] {
		result = b.op(ir.OpPermute, t, result, b.wordValue(next))
		for i, source := range l {
			selector := source.at | truth(source.sign)<<3
			switch {
			case source.word == next:
				selector += 4
			case step > 0:
				selector = int64(i)
			case source.word != words[0]:
				selector = 0 // a later step fills it
			}
			result.Int |= selector << (4 * i)
		}
	}
	return result
}

func (b *builder) wordValue(w word) *ir.Value {
	if w.of == nil {
		return b.Const(ir.I32, 0)
	}
	v := w.of.Resolve()
	if w.high {
		v = b.withConst(ir.OpUShr, v, 32)
	}
	return b.resize(v, min(v.Type, ir.I32))
}

// halvesInOne rounds two floats to 16 bits with one instruction, if l is the two results.
func (b *builder) halvesInOne(l layout) *ir.Value {
	if len(l) != 4 || !l[:2].inPlace() || !l[2:].inPlace() {
		return nil
	}
	low, high := l[0].of.Resolve(), l[2].of.Resolve()
	if low.Op != high.Op || low.Op != ir.OpToFloat16s && low.Op != ir.OpToBFloat16s {
		return nil
	}
	return b.op(low.Op, ir.I32, low.Args[0].Resolve(), high.Args[0].Resolve())
}

// rotation returns v as a rotation, if it is x<<n | x>>(width-n).
func (b *builder) rotation(v *ir.Value) *ir.Value {
	if !joinsBits(v) || v.Type < ir.I32 {
		return nil
	}
	left, right, width := v.Args[0], v.Args[1], v.Type.Bits()
	if left.Op == ir.OpUShr {
		left, right = right, left
	}
	if left.Op != ir.OpShl || right.Op != ir.OpUShr || left.Args[0] != right.Args[0] {
		return nil
	}
	up, down := unconverted(left.Args[1]), unconverted(right.Args[1])
	// The assembler finds constant rotations of 32 bits by itself, and can merge them with a sum.
	constant := v.Type == ir.I64 && up.IsConst() && down.IsConst() && up.Int > 0 && down.Int > 0 && up.Int+down.Int == width
	variable := v.Type == ir.I32 && (complements(up, down, width) || complements(down, up, width))
	if !constant && !variable {
		return nil
	}
	return b.op(ir.OpRotate, v.Type, left.Args[0], b.resize(up, ir.I32))
}

// complements reports whether n is masked to less than width, and rest is width - n.
func complements(n, rest *ir.Value, width int64) bool {
	return n.Op == ir.OpAnd && n.Args[1].Is(width-1) && rest.Op == ir.OpSub && rest.Args[0].Is(width) && unconverted(rest.Args[1]) == n
}

// unconverted strips the conversions between integers, which keep a small count as it is.
func unconverted(v *ir.Value) *ir.Value {
	for (v.Op == ir.OpSExt || v.Op == ir.OpZExt || v.Op == ir.OpNarrow) && v.Args[0].Type.IsInt() {
		v = v.Args[0]
	}
	return v
}
