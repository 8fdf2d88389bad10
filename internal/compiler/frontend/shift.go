package frontend

import (
	"go/types"

	"github.com/gouda-gpu/gouda/internal/compiler/ir"
)

// A shift moves elements a known distance within one run, as copy(a[i+1:], a[i:]) does. Its
// direction needs no comparison of addresses, which would keep a local array in memory.
type shift struct {
	base     *ir.Value
	offset   int64     // from base to the run's element 0
	index    *ir.Value // nil for 0
	from, to int64     // added to the index
}

// shiftBetween reports whether dst and src are elements of this size that are a known distance apart.
func shiftBetween(dst, src *ir.Value, size int64) (shift, bool) {
	split := func(p *ir.Value) (base, index *ir.Value, bytes, elements int64) {
		if base, bytes = p.Base(); base.Op != ir.OpElem || base.Int != size || base.Len != 0 {
			return base, nil, bytes, 0
		}
		elements, index = bytes/size, base.Args[1].Resolve()
		if index.Op == ir.OpAdd && index.Args[1].IsConst() {
			elements, index = elements+index.Args[1].Int, index.Args[0].Resolve()
		}
		inner, offset := base.Args[0].Base()
		return inner, index, offset + bytes%size, elements
	}
	base, index, srcBytes, from := split(src)
	dstBase, dstIndex, dstBytes, to := split(dst)
	if base != dstBase || index != dstIndex || (dstBytes-srcBytes)%size != 0 {
		return shift{}, false
	}
	first := min(srcBytes, dstBytes)
	return shift{base, first, index, from + (srcBytes-first)/size, to + (dstBytes-first)/size}, true
}

// shift moves n elements of type t.
func (l *lowerer) shift(s shift, n *ir.Value, t types.Type) {
	start, first := l.offset(s.base, s.offset), l.int(s.from)
	if s.index != nil {
		first = l.op(ir.OpAdd, s.index, first)
	}
	end := l.op(ir.OpAdd, first, n)
	step := func(i *ir.Value) {
		l.copy(l.elem(start, l.op(ir.OpAdd, i, l.int(s.to-s.from)), t, 0), l.elem(start, i, t, 0), t)
	}
	if s.to <= s.from {
		l.count(first, end, 1, step)
		return
	}
	l.count(l.op(ir.OpSub, end, l.int(1)), l.op(ir.OpSub, first, l.int(1)), -1, step)
}
