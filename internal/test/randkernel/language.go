package randkernel

import "fmt"

// appended fills a list within its capacity, and reads it back.
func (g *generator) appended() {
	t := g.anyType()
	list := g.let("l", "make([]%s, 0, 12)", t)
	for range g.between(1, 3) {
		g.block("if "+g.condition(), func() {
			g.line(pick(g, "%s = append(%[1]s, %s)", "%s = append(%[1]s, %s, 3)", "%s = append(append(%[1]s[:len(%[1]s)/2], %[1]s...), %s)[1:]"),
				list, g.expression(t, 1))
		})
	}
	g.block("for k := range "+list, func() { g.mix(g.read(slice{name: list, elem: t}, "k")) })
}

// deferredCall defers updates whose order matters, some of them under a condition.
func (g *generator) deferredCall() {
	v := pick(g, g.variables...)
	g.line("func() {")
	for range g.between(1, 3) {
		g.block("if "+pick(g, "true", g.condition()), func() {
			g.line("defer func(x %s) { %s = x - %[2]s }(%s)", v.typ, v.name, g.expression(v.typ, 1))
			g.line(pick(g, "%s++", "%s++; return"), v.name)
		})
	}
	g.line("}()")
}

func (g *generator) recursive() {
	if g.trips*16 > maxTrips {
		return
	}
	t := g.anyType()
	g.mix(value{g.let("x", "branching(%s&3, %s(%s), func(y %[2]s) %[2]s { return y - %[2]s(%[4]s) })",
		g.let("j", "%s", g.affine().text), t, g.expression(t, 1), g.leaf(t)), t})
}

// text compares and decodes a string of bytes, which it then changes.
func (g *generator) text() {
	x := g.let("j", "%s", g.affine().text)
	bytes := g.let("l", "[3]byte{'a' + byte(%s&1), 0xC3, byte(%[1]s) | 0x80}", x)
	for range g.between(1, 2) {
		g.block(fmt.Sprintf("if s := string(%s[:%s&1+2]); s %s \"a\\xC3\"", bytes, x, pick(g, "!=", ">", "<=")), func() {
			g.block("for _, r := range s", func() { g.mix(value{"r", int32Type}) })
		})
		g.line("%s[%s&1]++", bytes, x)
	}
}

// variableRead reads a table that initialisation computes.
func (g *generator) variableRead() {
	g.mix(g.read(slice{name: pick(g, "spread", "filled"), elem: intType}, fmt.Sprintf("(%s)&15", g.affine().text)))
}
