package opt

import (
	"slices"

	"github.com/gouda-gpu/gouda/internal/compiler/ir"
)

// permuteBytes replaces the shifts, masks and conversions that only move whole bytes by the
// instruction that picks any four from two words, and pairs of shifts that rotate by rotations.
func permuteBytes(k *Variant) {
	traces := traceBytes(k.Func)
	fields := map[*ir.Value]field{} // which need not be taken from a byte that is taken from a word
	for v := range k.Values {
		if v.Op == ir.OpAnd && v.Type == ir.I32 {
			if f := fieldOf(v); f.word.Type == ir.I32 && f.width < 8 && !f.signed {
				fields[v] = f
			}
		}
	}
	rewriteAll(k.Func, func(b *builder, v *ir.Value) *ir.Value {
		switch tr, traced := traces[v]; {
		case !traced:
		case v.Type < ir.I64 && tr.cost() < tr.instructions:
			return b.assemble(tr.layout, v.Type)
		case v.Type == ir.I64 && joinsBits(v) && tr.layout[:4].cost()+tr.layout[4:].cost() < tr.instructions:
			half := func(l layout) *ir.Value { return b.op(ir.OpZExt, ir.I64, b.assemble(l, ir.I32)) }
			return b.binary(ir.OpOr, half(tr.layout[:4]), b.withConst(ir.OpShl, half(tr.layout[4:]), 32))
		}
		if f := fields[v]; f.word != nil {
			return b.withConst(ir.OpAnd, b.withConst(ir.OpUShr, f.word.Resolve(), f.low), 1<<f.width-1)
		}
		return b.rotation(v)
	})
	removeDeadValues(k.Func)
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
