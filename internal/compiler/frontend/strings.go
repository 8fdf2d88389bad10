package frontend

import (
	"go/types"

	"golang.org/x/tools/go/ssa"

	"github.com/gouda-gpu/gouda/internal/compiler/ir"
)

// stringPool holds the bytes of every string in a kernel.
type stringPool struct {
	*ir.Object
	offsets map[string]int64
}

func newStringPool() stringPool {
	return stringPool{&ir.Object{Name: "strings", Space: ir.Constant, Align: 1}, map[string]int64{}}
}

func (p stringPool) add(s string) int64 {
	offset, ok := p.offsets[s]
	if !ok {
		offset = p.Size
		p.offsets[s] = offset
		p.Init = append(p.Init, s...)
		p.Size += int64(len(s))
	}
	return offset
}

func (l *lowerer) str(s string) value {
	if s == "" {
		return value{l.null(), l.int(0)}
	}
	return value{l.offset(l.f.Addr(l.pool.Object), l.pool.add(s)), l.int(int64(len(s)))}
}

// text returns a string's contents, if they are known.
func (l *lowerer) text(s value) (string, bool) {
	base, start := s[0].Base()
	n := s[1].Int
	switch {
	case s[1].Is(0):
		return "", true
	case !s[1].IsConst() || base.Object != l.pool.Object || start < 0 || n < 0 || n > l.pool.Size-start:
		return "", false
	}
	return string(l.pool.Init[start : start+n]), true
}

func (l *lowerer) equalStrings(x, y value) *ir.Value {
	known := func(args value) (equal, ok bool) {
		a, okA := l.text(args[:2])
		b, okB := l.text(args[2:])
		return a == b, okA && okB
	}
	return l.await(value{x[0], x[1], y[0], y[1]}, wait{
		results:  []ir.Type{ir.Bool},
		optional: true,
		ready: func(args value) bool {
			_, ok := known(args)
			return ok
		},
		emit: func(args value) value {
			if equal, ok := known(args); ok {
				return value{l.f.Bool(equal)}
			}
			return l.support("Equal", args[:2], args[2:])
		},
	})[0]
}

// nextRune steps a range over a string, whose state is the string and the address of an offset.
func (b *body) nextRune(v *ssa.Next) value {
	results := v.Type().(*types.Tuple)
	if !v.IsString {
		b.at.pos = v.Iter.Pos()
		return b.refuse(noMaps, b.shape(results))
	}
	state, intType := b.value(v.Iter), types.Typ[types.Int]
	at := b.view(state[2], intType)
	more := b.cmp(ir.OpSLt, at[0], state[1])
	decoded := b.choose(more,
		func() value { return b.support("Decode", state[:2], at) },
		func() value { return b.zeros([]ir.Type{ir.I32, ir.I64}) })
	b.store(state[2], intType, value{b.op(ir.OpAdd, at[0], decoded[1])})
	next := value{more}
	for i, part := range []*ir.Value{at[0], decoded[0]} {
		if len(b.shape(results.At(1+i).Type())) > 0 { // an unused part has no type
			next = append(next, part)
		}
	}
	return next
}
