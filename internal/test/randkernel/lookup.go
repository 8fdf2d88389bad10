package randkernel

import (
	"fmt"
	"math"
)

// The statements here look up places that the data gives. The optimiser starts such loads before their checks.

// neighbourLoop goes through some of idx, whose numbers w may be outside the slice s.
func (g *generator) neighbourLoop(body func(s slice, j, w string)) {
	if g.trips*3*maxSmall > maxTrips {
		return
	}
	idx, j, w := g.parameter(sliceIdx, false), g.newName("j"), g.newName("x")
	first := g.let("j", "min(%s & 15, len(%s))", g.item.text, idx.name)
	count := pick(g, "3*p", "2*p+m", "23")
	g.block(fmt.Sprintf("for %s, %s := range %s[%s:min(%[4]s+%s, len(%[3]s))]", j, w, idx.name, first, count), func() {
		g.line("_ = %s", j)
		body(g.input(), j, g.let("j", pick(g, "int(%s)&15", "int(%s)&15", "int(%s)&31 + q", "int(%s)"), w))
	})
}

// neighbourSearch may leave in several ways, with values from the iteration that does.
func (g *generator) neighbourSearch() {
	found, sum := g.let("j", "-1"), g.let("j", "0")
	g.neighbourLoop(func(s slice, j, w string) {
		if g.chance(30) {
			g.block(fmt.Sprintf("if %s >= len(%s)", w, s.name), func() { g.line("%s", pick(g, "break", "continue")) })
		}
		x := g.read(s, w)
		for range g.between(1, 2) {
			test := pick(g, x.name+" == "+g.constant(s.elem), x.name+" > "+g.constant(s.elem), w+" == q", sum+" > 9*m")
			g.block(fmt.Sprintf("if %s && %s != %s", test, convert(intType, x), j), func() {
				g.line(pick(g, "%[1]s = %[2]s; break", "%[1]s = %[3]s; break", "%[1]s++; continue", "_, _ = %[1]s, %[2]s; break"), found, j, w)
			})
		}
		g.line("%s += %s", sum, pick(g, w, "1", "1 << ("+w+"-1)"))
	})
	g.mix(value{found, intType})
	g.mix(value{sum, intType})
}

// neighbourCounts keeps a small histogram of what it looks up.
func (g *generator) neighbourCounts() {
	t, n, name := pick(g, intType, intType, g.anyType()), pick(g, 16, 33, 48), g.newName("l")
	g.line("var %s [%d]%s", name, n, t)
	g.neighbourLoop(func(s slice, _, w string) {
		bin := g.let("j", pick(g, "%s & 15", "min(%s & 63, m + q)"), convert(intType, g.read(s, w)))
		g.line("%s[%s] += %s", name, bin, pick(g, "1", "1", "3", fmt.Sprintf("%s(m<<26)", t), g.leaf(t)))
	})
	counts := slice{name: name, elem: t, length: n, longest: n, writable: true, array: true}
	g.mix(g.read(counts, g.affine().text+" & 15"))
	g.slices = append(g.slices, counts)
}

// corners reads around a place in a picture whose size is data, and takes a constant for what is outside.
func (g *generator) corners() {
	s, idx := g.input(), g.parameter(sliceIdx, false)
	number := func(mask string) string {
		return g.let("j", "int(%s)%s", g.read(idx, g.confine(g.affine(), idx)).name, mask)
	}
	width, x, y := number(pick(g, "&3", "%4", "")), number(pick(g, "&3 - 1", "%3", "")), number(pick(g, "&1 - 1", "%2", ""))
	scale := pick(g, "s", "q", "(q&1)")
	var parts []value
	for corner := range 4 {
		column, row := fmt.Sprintf("(%s+%d)", x, corner%2), fmt.Sprintf("(%s+%d)", y, corner/2)
		part := value{g.let("x", "%s(%s)", s.elem, pick(g, "0", "0", g.constant(s.elem))), s.elem}
		g.block(fmt.Sprintf("if %s >= 0 && %[1]s < %s && %s >= 0 && %[3]s < 2", column, width, row), func() {
			index := fmt.Sprintf("(%s*%s + %s)*%s", row, width, column, scale)
			g.line("%s = %s[%s]%s", part.name, s.name, index, pick(g, "", "", fmt.Sprintf(" + %s[%s+1]", s.name, index)))
		})
		parts = append(parts, part)
	}
	for _, part := range parts {
		g.mix(part)
	}
}

// mismatches counts the places where the bytes of two words pass a test, and keeps the largest of some.
func (g *generator) mismatches() {
	word := func() string {
		return g.let("x", "uint32(%s) & %s", g.scrambled(int32Type), pick(g, "0x83818081", "0x01030103"))
	}
	x, y, t := word(), word(), pick(g, typeFor[uint8](), typeFor[int8]())
	n, most := g.let("j", "%s", pick(g, "0", "m")), g.let("x", "%s(%s)", t, g.constant(t))
	test := pick(g, "%s != %s", "%s == %s", "%s&%s == 0", "%s|%s == 1", "%[1]s == byte(m&3) || %[2]s == 9", "%[1]s != byte(m&1)")
	for _, k := range g.rng.Perm(4)[:pick(g, 3, 4, 4)] {
		g.block("if "+fmt.Sprintf(test, fmt.Sprintf("byte(%s>>%d)", x, 8*k), fmt.Sprintf("byte(%s>>%d)", y, 8*k)), func() { g.line("%s%s", n, pick(g, "++", "++", "++", "++", "--")) })
	}
	g.block("for k := range p", func() { g.line("%s = %s(%[1]s, %[3]s((%[4]s^%[5]s)>>k))", most, pick(g, "min", "max"), t, x, y) })
	g.mix(value{n, intType})
	g.mix(value{most, t})
}

// wordAt puts together adjacent elements from a place that the data gives, as a hash or a decoder does.
func (g *generator) wordAt() {
	s, idx, n := g.input(), g.parameter(sliceIdx, false), pick(g, 4, 4, 8, 9)
	at := g.let("j", pick(g, "int(%[1]s)&15", "int(%[1]s)&7 + len(%[2]s) - 16"), g.read(idx, g.confine(g.item, idx)).name, s.name)
	g.block(fmt.Sprintf("if %s >= 0 && %[1]s+%d <= len(%s)", at, n, s.name), func() {
		word := "uint64(0)"
		for _, k := range g.rng.Perm(n) {
			word += fmt.Sprintf(" ^ %s<<%d", convert(typeFor[uint64](), value{fmt.Sprintf("%s[%s+%d]", s.name, at, k), s.elem}), 7*k)
		}
		g.mix(value{g.let("x", "%s", word), typeFor[uint64]()})
	})
}

// wrappingIndexes reads around a small integer near the end of its type, where only a check or a way out shows that a sum does not wrap.
func (g *generator) wrappingIndexes() {
	const room = 5
	s, t, first := g.input(), "int8", pick(g, math.MaxInt8-room, math.MinInt8)
	if g.chance(30) {
		t, first = "uint8", first-math.MinInt8
	}
	if g.chance(40) {
		g.neighbourLoop(func(_ slice, j, _ string) {
			x := g.read(g.parameter(sliceIdx, false), fmt.Sprintf("int(%s(%s+(%d))) - (%d)", t, j, first, first))
			g.block(fmt.Sprintf("if %s == %s", g.read(s, fmt.Sprintf("int(%s)&7", x.name)).name, g.constant(s.elem)), func() { g.line("break") })
			g.block(fmt.Sprintf("if %s >= %d", j, room), func() { g.line("break") })
		})
		return
	}
	j := g.let("x", "%s((%d) + %s&7%s)", t, first, g.item.text, pick(g, "", " - q&1", " + 1"))
	for range g.between(2, 4) {
		step := pick(g, "", "+1", "-1", "+2")
		g.mix(g.read(s, fmt.Sprintf(pick(g, "int(%s%s) - (%d)", "int(%s)%s - (%d)"), j, step, first)))
	}
}
