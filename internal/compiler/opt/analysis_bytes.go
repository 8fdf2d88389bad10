package opt

import (
	"slices"

	"github.com/gouda-gpu/gouda/internal/compiler/ir"
)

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
	bytes  map[*ir.Value]bool // the minima and maxima that are below 256
}

// traceBytes returns the trace of each value that only moves bytes.
func traceBytes(f *ir.Func) map[*ir.Value]trace {
	t := tracer{uses: f.UseCounts(), traces: map[*ir.Value]trace{}, bytes: map[*ir.Value]bool{}}
	for _, block := range f.Order() {
		for _, v := range block.Values {
			if tr, ok := t.trace(v); ok {
				t.traces[v] = tr
			}
			if v.Op.Class() == ir.Extreme && !slices.ContainsFunc(v.Args, func(a *ir.Value) bool { return !t.bytes[a] && !isUnsignedByte(a) }) {
				t.bytes[v] = true
			}
		}
	}
	return t.traces
}

// isUnsignedByte reports whether v is a constant or a field from 0 to 255.
func isUnsignedByte(v *ir.Value) bool {
	return v.IsConst() && v.Int == int64(uint8(v.Int)) || fieldOf(v).fits(ir.I8, false)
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
		if isZero := v.IsConst() && byte(v.Int>>(8*i)) == 0 || t.bytes[v] && i > 0; !isZero {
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
