package opt

import (
	"slices"

	"github.com/gouda-gpu/gouda/internal/compiler/ir"
)

// pairBytes takes the minima and maxima of bytes two at a time, in the halves of a word, where four
// results that are made alike are packed together. A median or an erosion of neighbouring pixels is such.
func pairBytes(k *Variant) {
	traces := traceBytes(k.Func)
	p := &pairing{shapes: map[*ir.Value]uint64{}}
	rewriteAll(k.Func, func(b *builder, v *ir.Value) *ir.Value {
		l := traces[v].layout
		if v.Type != ir.I32 || !joinsBits(v) || len(l.words()) != 4 || slices.ContainsFunc(l, func(s byteSource) bool { return s.at != 0 || s.sign }) {
			return nil
		}
		even, odd := bytePair{l[0].of.Resolve(), l[2].of.Resolve()}, bytePair{l[1].of.Resolve(), l[3].of.Resolve()}
		if !p.pays(even, odd) {
			return nil
		}
		p.made = map[bytePair]*ir.Value{}
		first, second := word{of: p.emit(b, even)}, word{of: p.emit(b, odd)}
		return b.assemble(layout{{word: first}, {word: second}, {word: first, at: 2}, {word: second, at: 2}}, ir.I32)
	})
	removeDeadValues(k.Func)
}

// A bytePair is two I32 values below 256, for the low and the high half of a word.
type bytePair [2]*ir.Value

type pairing struct {
	shapes map[*ir.Value]uint64
	made   map[bytePair]*ir.Value
}

const (
	notAByte = iota
	plainByte
)

// shape is the same for bytes that the same tree of minima and maxima makes.
func (p *pairing) shape(v *ir.Value) uint64 {
	s, known := p.shapes[v]
	if known || v.Type != ir.I32 {
		return s
	}
	switch {
	case v.Op.Class() == ir.Extreme:
		if x, y := p.shape(v.Args[0]), p.shape(v.Args[1]); x != notAByte && y != notAByte {
			const odd = 0x9e3779b97f4a7c15
			s = (min(x, y)*odd+max(x, y)+uint64(v.Op))*odd>>1 | 1<<63
		}
	case isUnsignedByte(v):
		s = plainByte
	}
	p.shapes[v] = s
	return s
}

// operands returns the pairs that one instruction makes q from, or nil if q must be packed.
func (p *pairing) operands(q bytePair) []bytePair {
	if q[0].Op != q[1].Op || p.shape(q[0]) == plainByte || p.shape(q[1]) == plainByte {
		return nil
	}
	// Folding has put each one's operands in an order of its own.
	ordered := func(v *ir.Value) (x, y *ir.Value) {
		if x, y = v.Args[0], v.Args[1]; p.shape(x) > p.shape(y) {
			return y, x
		}
		return x, y
	}
	x0, y0 := ordered(q[0])
	x1, y1 := ordered(q[1])
	return []bytePair{{x0, x1}, {y0, y1}}
}

// pays reports whether the pairs take clearly fewer instructions than their bytes do alone.
func (p *pairing) pays(work ...bytePair) bool {
	if slices.ContainsFunc(work, func(q bytePair) bool { return p.shape(q[0]) == notAByte || p.shape(q[1]) == notAByte }) {
		return false
	}
	const maxPairs = 4096
	seen, alone, packings := map[bytePair]bool{}, map[*ir.Value]bool{}, 0
	for ; len(work) > 0 && len(seen) < maxPairs; work = work[1:] {
		q := work[0]
		if seen[q] {
			continue
		}
		operands := p.operands(q)
		seen[q], work = true, append(work, operands...)
		packings += int(truth(operands == nil))
		for _, v := range q {
			if operands != nil || p.shape(v) == plainByte {
				alone[v] = true
			}
		}
	}
	return len(work) == 0 && packings < len(seen) && len(seen)+packings/2 < len(alone)
}

func (p *pairing) emit(b *builder, q bytePair) *ir.Value {
	if p.made[q] != nil {
		return p.made[q]
	}
	if operands := p.operands(q); operands == nil {
		p.made[q] = b.binary(ir.OpOr, q[0], b.withConst(ir.OpShl, q[1], 16))
	} else {
		op := ir.OpMin2
		if q[0].Op == ir.OpUMax || q[0].Op == ir.OpSMax {
			op = ir.OpMax2
		}
		p.made[q] = b.binary(op, p.emit(b, operands[0]), p.emit(b, operands[1]))
	}
	return p.made[q]
}
