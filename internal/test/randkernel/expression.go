package randkernel

import (
	"fmt"
	"reflect"
	"slices"
)

// expression returns a value of type t that is not a constant and cannot panic. Any part that can
// is written first, as a statement.
func (g *generator) expression(t numeric, depth int) string {
	if depth <= 0 {
		return g.leaf(t)
	}
	x := g.expression(t, depth-g.between(1, 2))
	y := func() string {
		if g.chance(30) {
			return g.constant(t)
		}
		return g.expression(t, depth-g.between(1, 2))
	}
	switch kind := g.rng.IntN(20); {
	case kind == 0:
		return fmt.Sprintf("%s(%s, %s)", pick(g, "min", "max"), x, y())
	case kind == 3 && t.float():
		return fmt.Sprintf("%s(%s)", pick(g, "root", "abs", "floor"), x)
	case kind == 1:
		return fmt.Sprintf("(-%s)", x)
	case kind == 2:
		from := pick(g, numerics...)
		return convert(t, value{convert(from, value{x, t}), from})
	case kind < 10:
		return fmt.Sprintf("(%s %s %s)", x, pick(g, "+", "+", "-"), y())
	case t.float():
		product := fmt.Sprintf("(%s %s %s)", x, pick(g, "*", "*", "*", "/"), y())
		if g.strict {
			return product
		}
		return t.String() + product // the conversion forbids fusing
	case kind < 13:
		return fmt.Sprintf("(%s * %s)", x, y())
	case kind < 16:
		return fmt.Sprintf("(%s %s %s)", x, pick(g, "&", "|", "^", "&^"), y())
	case kind < 18:
		return g.shift(x, t)
	}
	divisor := y()
	if !g.chance(g.reckless) {
		divisor = fmt.Sprintf("(%s | 1)", divisor)
	}
	return g.let("d", "%s %s %s", x, pick(g, "/", "%"), pick(g, divisor, divisor, fmt.Sprint(pick(g, 2, 3, 7, 8, 10, 64))))
}

func (g *generator) shift(x string, t numeric) string {
	op := pick(g, "<<", ">>")
	if g.chance(50) {
		return fmt.Sprintf("(%s %s %d)", x, op, pick(g, 1, 2, g.rng.IntN(t.Bits()), t.Bits()-1, t.Bits()))
	}
	count := g.leaf(pick(g, integers...))
	if !g.chance(g.reckless) {
		count = fmt.Sprintf("(%s & %d)", count, pick(g, 7, 31, 63, 127))
	}
	return g.let("d", "%s %s %s", x, op, count)
}

// constant returns a constant of type t that is not zero.
func (g *generator) constant(t numeric) string {
	if t.float() {
		return pick(g, "1", "2", "0.5", "0.1", "-1", "3", "1e-3")
	}
	v := reflect.New(t.Type).Elem()
	for v.IsZero() {
		set(v, g.rng.Uint64())
	}
	return fmt.Sprint(v)
}

func convert(to numeric, v value) string {
	switch {
	case v.typ == to:
		return v.name
	case v.typ.float() && !to.float():
		return fmt.Sprintf("%s(toInt(%s))", to, v.name)
	}
	return fmt.Sprintf("%s(%s)", to, v.name)
}

func (g *generator) leaf(t numeric) string {
	switch kind := g.rng.IntN(10); {
	case kind < 4:
		return convert(t, g.load())
	case kind < 5 && len(g.cells) > 0:
		c := pick(g, g.cells...)
		return convert(t, value{g.let("x", "%s", c.name), c.typ})
	case kind < 6:
		return convert(t, value{recent(g, g.terms).text, intType})
	}
	return convert(t, recent(g, slices.Concat(g.values, g.variables)))
}

func (g *generator) load() value {
	s := pick(g, g.slices...)
	switch {
	case g.chance(6):
		return value{g.let("x", "atOrZero(%s[:], %s)", s.name, g.anyTerm().text), s.elem}
	case g.chance(4):
		return value{g.let("x", "at(%s[:], %s)", s.name, g.intIndex(s)), s.elem}
	}
	return value{g.let("x", "%s[%s]", s.name, g.index(s)), s.elem}
}

var relations = []string{"<", "<=", ">", ">=", "==", "!="}

func (g *generator) condition() string {
	switch kind := g.rng.IntN(10); {
	case len(g.flags) > 1 && g.chance(40):
		flag := recent(g, g.flags)
		return pick(g, flag, "!"+flag, flag+" == "+pick(g, g.flags...), flag+" != "+pick(g, g.flags...))
	case kind < 4 && g.chance(g.thin):
		return fmt.Sprintf("%s(%s) %s %[1]s(%[4]s)", pick(g, "int32", "uint32"), g.affine().text, pick(g, relations...), recent(g, g.terms).text)
	case kind < 4:
		return fmt.Sprintf("%s %s %s", g.affine().text, pick(g, relations...), pick(g, recent(g, g.terms), g.smallConstant()).text)
	case kind < 5 && g.chance(30):
		return pick(g, "on", "!on", fmt.Sprintf("%s %s len(%s)", g.affine().text, pick(g, relations...), pick(g, g.slices...).name))
	case kind < 5:
		return fmt.Sprintf("%s%%%d == %d", g.affine().text, g.between(2, 5), g.between(0, 1))
	case kind < 6:
		return fmt.Sprintf("%s(%s %s %s)", pick(g, "", "!"), g.condition(), pick(g, "&&", "||"), g.condition())
	}
	t := g.anyType()
	x := g.expression(t, g.between(0, 1))
	if g.chance(50) {
		return fmt.Sprintf("%s %s %s", x, pick(g, relations...), pick(g, "0", g.constant(t)))
	}
	return fmt.Sprintf("%s %s %s", x, pick(g, relations...), g.leaf(t))
}
