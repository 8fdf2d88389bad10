package randkernel

import (
	"fmt"
	"slices"
)

type optionalStatement struct {
	percent int // of kernels that may have it
	write   func(*generator)
}

func optionalStatements() []optionalStatement {
	return []optionalStatement{
		{75, (*generator).countedLoop}, {40, (*generator).countedLoop}, {25, (*generator).sliceLoop}, {25, (*generator).wildLoop},
		{40, (*generator).branch}, {35, (*generator).guardedAccess}, {35, (*generator).leave}, {10, (*generator).choose},
		{25, (*generator).declareTerm}, {15, (*generator).declareVariable}, {25, (*generator).subslice},
		{15, (*generator).localArray}, {10, (*generator).bulk}, {10, (*generator).atomic}, {8, (*generator).pointer},
		{5, (*generator).raise}, {8, (*generator).halfArithmetic}, {8, (*generator).narrowing},
		{15, (*generator).byteSum}, {10, (*generator).byteShuffle}, {5, (*generator).rotation}, {5, (*generator).halves},
		{8, (*generator).viaFloat64}, {3, (*generator).swapLoop}, {6, (*generator).byteNetwork}, {6, (*generator).fieldAsFloat}, {10, (*generator).floatIndex},
		{25, (*generator).neighbours}, {25, (*generator).stencil}, {10, (*generator).wrappingLoop}, {12, (*generator).eitherSlice}, {10, (*generator).record},
		{15, (*generator).geometricLoop}, {15, (*generator).searchLoop}, {10, (*generator).consumingLoop}, {5, (*generator).tangle},
		{15, (*generator).dotProduct}, {25, (*generator).clampedTerm}, {20, (*generator).declareFlag}, {15, (*generator).openLoop},
		{25, (*generator).stridedRow}, {20, (*generator).residueAccess}, {20, (*generator).window}, {12, (*generator).tiledLoop},
		{15, (*generator).copied}, {10, (*generator).byValue}, {10, (*generator).sortedList}, {8, (*generator).stack},
		{15, (*generator).recurrence}, {12, (*generator).scores}, {15, (*generator).scan}, {12, (*generator).scanRow}, {10, (*generator).ends}, {8, (*generator).descend},
		{10, (*generator).fillRun}, {15, (*generator).foldedWindow}, {12, (*generator).flatNeighbours}, {8, (*generator).turn}, {8, (*generator).smallSum},
		{15, (*generator).copyRun}, {8, (*generator).border}, {8, (*generator).plane}, {6, (*generator).inRangeOf}, {6, (*generator).threshold}, {10, (*generator).stridedUpdate},
		{15, (*generator).neighbourSearch}, {12, (*generator).neighbourCounts}, {10, (*generator).corners}, {5, (*generator).onesSum}, {15, (*generator).wordAt},
		{6, (*generator).wrappingIndexes},
		{8, (*generator).mismatches}, {10, (*generator).slidingWindow},
		{6, (*generator).appended}, {6, (*generator).deferredCall}, {6, (*generator).recursive}, {5, (*generator).text}, {6, (*generator).variableRead},
		{6, (*generator).called}, {4, (*generator).grown}, {4, (*generator).chosen},
		{10, (*generator).streamed}, {6, (*generator).timed}, {4, (*generator).slept}, {8, (*generator).inlinePTX},
	}
}

// some writes a few statements, and then one with an effect, so that they are seldom dead.
func (g *generator) some() {
	for n := g.between(0, 4); n > 0 && g.size > 0; n-- {
		g.size--
		pick(g, g.statements...)(g)
	}
	if g.chance(60) {
		g.assign()
	} else {
		g.store()
	}
}

func (g *generator) update(target string, t numeric, x string) {
	op := pick(g, "=", "+=", "+=", "-=")
	if !t.float() && g.chance(20) {
		op = pick(g, "^=", "*=", "|=")
	}
	g.line("%s %s %s", target, op, x)
}

func (g *generator) assign() {
	if len(g.sums) > 0 && g.chance(40) {
		g.accumulate(pick(g, g.sums...))
		return
	}
	v := pick(g, g.variables...)
	g.update(v.name, v.typ, g.expression(v.typ, g.between(0, 3)))
}

func (g *generator) accumulate(s sum) {
	x := g.expression(s.typ, g.between(0, 2))
	switch s.op {
	case "Add":
		g.line("%s += %s", s.name, x)
	case "Xor":
		g.line("%s ^= %s", s.name, x)
	default:
		g.line("%s = max(%[1]s, %s)", s.name, x)
	}
}

// place returns an element that the thread may write, or else a variable.
func (g *generator) place() value {
	cells := slices.DeleteFunc(slices.Clone(g.cells), func(c cell) bool { return !c.writable })
	if s, ok := g.writableSlice(); ok && (len(cells) == 0 || g.chance(50)) {
		return value{fmt.Sprintf("%s[%s]", s.name, g.index(s)), s.elem}
	}
	if len(cells) == 0 {
		return pick(g, g.variables...)
	}
	return pick(g, cells...).value
}

func (g *generator) writableSlice() (slice, bool) {
	all := slices.DeleteFunc(slices.Clone(g.slices), func(s slice) bool { return !s.writable })
	if len(all) == 0 {
		return slice{}, false
	}
	return pick(g, all...), true
}

func (g *generator) store() {
	p := g.place()
	g.update(p.name, p.typ, g.expression(p.typ, g.between(0, 2)))
}

func (g *generator) pointer() {
	p, other := g.place(), pick(g, g.variables...)
	name := g.let("ptr", "&%s", p.name)
	if other.typ == p.typ && g.chance(50) {
		g.block("if "+g.condition(), func() { g.line("%s = &%s", name, other.name) })
	}
	g.cells = append(g.cells, cell{value{"*" + name, p.typ}, true})
	g.store()
}

func (g *generator) declareVariable() {
	t := g.anyType()
	g.variables = append(g.variables, value{g.let("v", "%s", g.expression(t, g.between(0, 1))), t})
}

func (g *generator) declareTerm() {
	x := g.anyTerm()
	x.text = g.let("j", "%s", x.text)
	if g.chance(30) {
		y := g.affine()
		g.block("if "+g.condition(), func() { g.line("%s = %s", x.text, y.text) })
		x.lo, x.hi, x.wild = min(x.lo, y.lo), max(x.hi, y.hi), x.wild || y.wild
	}
	g.terms = append(g.terms, x)
}

// otherwise continues the if statement just written.
func (g *generator) otherwise(body func()) {
	g.lines = g.lines[:len(g.lines)-1]
	g.block("} else", body)
}

func (g *generator) branch() {
	g.block("if "+g.condition(), g.some)
	if g.chance(40) {
		g.otherwise(g.some)
	}
}

func (g *generator) choose() {
	g.block(fmt.Sprintf("switch %s & 3", g.affine().text), func() {
		for _, clause := range []string{"case 0:", "case 1, 3:", "default:"} {
			g.block(clause, g.some)
			if clause != "default:" && g.chance(30) {
				g.line("fallthrough")
			}
		}
	})
}

// guardedAccess tests an index before it uses it. Some of the tests are not enough.
func (g *generator) guardedAccess() {
	s, x := pick(g, g.slices...), g.anyTerm()
	if g.chance(30) {
		x = term{text: "len(" + s.name + ")"}.minus(x)
	}
	i := g.let("j", "%s", x.text)
	test := pick(g, "%[1]s >= 0 && %[1]s < len(%[2]s)", "uint(%s) < uint(len(%s))", "!(%[1]s < 0 || %[1]s >= len(%[2]s))",
		"%[1]s > 0 && %[1]s+1 < len(%[2]s)", "%s < len(%s)")
	if g.chance(10 + g.reckless) {
		test = pick(g, "%[1]s >= 0 && %[1]s <= len(%[2]s)", "%[1]s >= -1 && %[1]s < len(%[2]s)",
			"uint32(%s) < uint32(len(%s))", "%[1]s >= 0 && %[1]s-1 < len(%[2]s)")
	}
	g.block("if "+fmt.Sprintf(test, i, s.name), func() {
		element := fmt.Sprintf("%s[%s]", s.name, i)
		if v := pick(g, g.variables...); !s.writable || g.chance(50) {
			g.update(v.name, v.typ, convert(v.typ, value{element, s.elem}))
		} else {
			g.update(element, s.elem, g.expression(s.elem, 1))
		}
	})
}

func (g *generator) subslice() {
	s := pick(g, g.slices...)
	size := pick(g, termM, termP, constantTerm(g.between(1, 4)))
	if s.length < size.hi && !g.chance(g.reckless) || s.array && size.lo == size.hi && s.length < size.hi {
		return
	}
	room := s
	room.length -= size.hi - 1
	x := g.anyTerm()
	if (x.lo < 0 || x.hi >= room.length) && !g.chance(g.reckless) {
		x.text = fmt.Sprintf("max(0, min(%s, len(%s)-%s))", x.text, s.name, size.text)
	}
	lo := g.let("j", "%s", x.text)
	part := slice{elem: s.elem, length: size.lo, longest: size.hi, writable: s.writable}
	switch g.rng.IntN(5) {
	case 0:
		part.name, part.longest = g.let("s", "%s[%s:]", s.name, lo), s.longest
		part.length = max(size.lo, s.length-max(x.hi, 0))
	case 1:
		part.name = g.let("s", "%s[:%s]", g.let("s", "%s[%s:]", s.name, lo), size.text)
	case 2:
		part.name = g.let("s", "%s[%s : %[2]s+%s : %[2]s+%[3]s]", s.name, lo, size.text)
	default:
		part.name = g.let("s", "%s[%s : %[2]s+%s]", s.name, lo, size.text)
	}
	if !s.writable || g.chance(50) {
		g.slices = append(g.slices, part)
	}
	g.slices = append(g.slices, part)
	if g.chance(60) {
		g.loopOver(part)
	}
}

func (g *generator) localArray() {
	n := pick(g, 2, 3, 4, 8, 9, 16)
	s := slice{name: g.newName("l"), elem: g.anyType(), length: n, longest: n, writable: true, array: true}
	g.line("var %s [%d]%s", s.name, n, s.elem)
	g.block(fmt.Sprintf("for j := range %d", g.between(1, n)), func() {
		g.line("%s[j] = %s + %s(j)", s.name, g.leaf(s.elem), s.elem)
	})
	g.slices = append(g.slices, s, s)
}

// bulk copies or clears a few elements.
func (g *generator) bulk() {
	to, ok := g.writableSlice()
	if !ok {
		return
	}
	front := g.let("s", "%s[:min(len(%[1]s), %s)]", to.name, pick(g, "m", "p", "m+1"))
	if from := pick(g, g.slices...); from.elem == to.elem {
		g.line("copy(%s, %s[%s:])", front, from.name, g.intIndex(from))
	} else {
		g.line("clear(%s)", front)
	}
}

func (g *generator) atomic() {
	g.line("kernel.AtomicAdd%s(&tot[%s&3], %s)", pick(g, "", "", "System"), g.anyTerm().text, g.expression(int64Type, 1))
}

func (g *generator) raise() {
	test := fmt.Sprintf("if %s == %d && %s", g.affine().text, g.between(3, 40), g.condition())
	g.block(test, func() { g.line("panic(%q)", g.newName("stop ")) })
}
