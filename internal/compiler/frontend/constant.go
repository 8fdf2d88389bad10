package frontend

import (
	"go/constant"
	"go/types"
	"unicode/utf8"

	"github.com/gouda-gpu/gouda/internal/compiler/ir"
)

// constant returns c as a t. A nil c is t's zero value.
func (l *lowerer) constant(c constant.Value, t types.Type) value {
	shape := l.shape(t)
	switch {
	case c == nil:
		return l.zero(t)
	case isString(t):
		return l.str(stringOf(c))
	case isComplex(t):
		return value{l.number(constant.Real(c), shape[0]), l.number(constant.Imag(c), shape[0])}
	case c.Kind() == constant.Bool:
		return value{l.f.Bool(constant.BoolVal(c))}
	}
	return value{l.number(constant.Real(c), shape[0])}
}

func (l *lowerer) zero(t types.Type) value {
	if tuple, ok := t.(*types.Tuple); ok {
		var v value
		for part := range tuple.Variables() {
			v = append(v, l.zero(part.Type())...)
		}
		return v
	}
	if l.layoutOf(t).big {
		return value{l.variable("zero", t)}
	}
	return l.zeros(l.shape(t))
}

// stringOf returns a string constant, or the conversion of an integer one to string.
func stringOf(c constant.Value) string {
	if c.Kind() == constant.String {
		return constant.StringVal(c)
	}
	if r, exact := constant.Int64Val(c); exact && 0 <= r && r <= utf8.MaxRune {
		return string(rune(r))
	}
	return string(utf8.RuneError)
}

func (l *lowerer) number(c constant.Value, t ir.Type) *ir.Value {
	// Adding zero turns a negative constant that underflows into +0, as Go does.
	switch t {
	case ir.F32:
		x, _ := constant.Float32Val(c)
		return l.f.Float(t, float64(x)+0)
	case ir.F64:
		x, _ := constant.Float64Val(c)
		return l.f.Float(t, x+0)
	}
	whole := constant.ToInt(c)
	if whole.Kind() != constant.Int { // T(c) with a type parameter T truncates
		x, _ := constant.Float64Val(c)
		return l.f.Const(t, int64(x))
	}
	if n, exact := constant.Int64Val(whole); exact {
		return l.f.Const(t, n)
	}
	n, _ := constant.Uint64Val(whole)
	return l.f.Const(t, int64(n))
}
