package randkernel

import (
	"fmt"
	"slices"
)

// The statements here are the patterns of real kernels, which an optimiser looks for and which
// chance alone would seldom write.

// mix folds a value into one of the variables, so that the order of such values matters.
func (g *generator) mix(x value) {
	v := pick(g, g.variables...)
	if v.typ.float() {
		g.line("%s += %s", v.name, convert(v.typ, x))
	} else {
		g.line("%s = %[1]s*3 + %s", v.name, convert(v.typ, x))
	}
}

func (g *generator) read(s slice, index string) value {
	return value{g.let("x", "%s[%s]", s.name, index), s.elem}
}

// neighbours accesses a run of elements in any order, with other statements between.
func (g *generator) neighbours() {
	s, n := pick(g, g.slices...), pick(g, 2, 4, 4, 8)
	room := s
	if room.length -= n; room.length <= 0 {
		return
	}
	x := pick(g, g.item, g.item, g.affine()).times(pick(g, constantTerm(n), constantTerm(n), constantTerm(1), termM))
	if x.lo < 0 || x.hi >= room.length {
		x = term{fmt.Sprintf("(%s & %d)", g.item.text, 1), 0, 1, false}
	}
	base, order := g.let("j", "%s", x.text), g.rng.Perm(n)
	if g.chance(60) {
		slices.Sort(order)
	}
	writes := pick(g, 0, 50, 100, 100)
	for _, k := range order {
		index := fmt.Sprintf("%s+%d", base, k)
		if s.writable && g.chance(writes) {
			g.update(fmt.Sprintf("%s[%s]", s.name, index), s.elem, g.expression(s.elem, 0))
		} else {
			g.mix(g.read(s, index))
		}
		if g.chance(15) {
			g.store()
		}
	}
}

// stencil reads on both sides of the work item, away from the edges.
func (g *generator) stencil() {
	s, i, reach := pick(g, g.slices...), g.item.text, pick(g, "1", "1", "2", "4", "m")
	limit := pick(g, "len("+s.name+")", "len("+s.name+")", "min(n, len("+s.name+"))")
	if s.length == roomy && g.item.hi < roomy/2 {
		limit = pick(g, limit, "n", "n + 1")
	}
	if s.array {
		limit = "min(n, len(" + s.name + "))"
	}
	if g.chance(50) {
		g.store()
	}
	test := pick(g, "if %[1]s >= %[2]s && %[1]s < %[3]s-%[2]s", "if %[1]s-%[2]s >= 0 && %[1]s+%[2]s < %[3]s", "if %[1]s != 0 && %[1]s >= %[2]s && %[1]s+%[2]s < %[3]s")
	g.block(fmt.Sprintf(test, i, reach, limit), func() {
		for _, index := range []string{i + "-" + reach, i, i + "+" + reach} {
			g.mix(g.read(s, index))
		}
		if g.chance(50) {
			g.store()
		}
	})
	if g.chance(40) {
		g.otherwise(g.store)
	}
}

// clampedTerm chooses between two indexes with an if, and uses the choice.
func (g *generator) clampedTerm() {
	x, y := pick(g, g.affine(), g.smallConstant()), pick(g, g.affine(), g.smallConstant(), termN.minus(constantTerm(1)))
	j := term{g.let("j", "%s", x.text), min(x.lo, y.lo), max(x.hi, y.hi), x.wild || y.wild}
	test := pick(g, g.condition(), fmt.Sprintf("%s %s %s", j.text, pick(g, relations...), y.text))
	g.block("if "+test, func() { g.line("%s = %s", j.text, y.text) })
	g.terms = append(g.terms, j, j)
	s := pick(g, g.slices...)
	g.mix(g.read(s, g.confine(j, s)))
}

func (g *generator) declareFlag() {
	flag := g.let("b", "%s", pick(g, "true", "false", g.condition(), g.condition()))
	next := pick(g, "true", "false", g.condition(), "!"+flag)
	g.block("if "+g.condition(), func() { g.line("%s = %s", flag, next) })
	g.flags = append(g.flags, flag)
	g.branch()
}

// openLoop has its test in its body, at the start or at the end.
func (g *generator) openLoop() {
	if g.trips*maxSmall > maxTrips {
		return
	}
	hi, t, step := g.bound(), pick(g, "int", "int", "int32"), g.between(1, 2)
	counter := g.let("j", "%s(0)", t)
	j := term{"int(" + counter + ")", 0, max(hi.hi, 0) + step, false}
	test := pick(g, "if %[1]s >= %[2]s(%[3]s)", "if %[2]s(%[3]s) < %[1]s", "if !(%[1]s < %[2]s(%[3]s))")
	stop := func() { g.block(fmt.Sprintf(test, counter, t, hi.text), func() { g.line("break") }) }
	atStart := g.chance(50)
	// The loop is not in scope for a continue, which would skip the step.
	g.block("for", func() {
		g.trips *= j.hi
		if atStart {
			stop()
		}
		g.count(j)
		g.some()
		g.line("%s += %d", counter, step)
		if !atStart {
			stop()
		}
	})
}

// wrappingLoop counts past the end of its type.
func (g *generator) wrappingLoop() {
	if g.trips*maxSmall > maxTrips {
		return
	}
	t, j, fuel := pick(g, intType, int32Type, pick(g, integers...)), g.newName("j"), g.let("f", "0")
	edge := fmt.Sprintf("%s(1<<%d - 1)", t, t.Bits())
	if t.signed() {
		edge = fmt.Sprintf("%s(1<<%d - 1)", t, t.Bits()-1)
	}
	head := pick(g, "%s := %s - %s(m); %[1]s <= %[2]s - %[3]s(q&1); %[1]s++", "%s := %s - %s(m); %[1]s < %[2]s - %[3]s(q&1); %[1]s += 3",
		"%s := ^%s + %s(m); %[1]s > ^%[2]s + %[3]s(q&1); %[1]s -= 3")
	g.repeat(fmt.Sprintf(head, j, edge, t), maxSmall, false, func() {
		g.block(fmt.Sprintf("if %s++; %[1]s > 10", fuel), func() { g.line("break") })
		g.mix(value{j, t})
		g.terms = append(g.terms, term{"int(" + j + ")", -far, far, true})
		g.some()
	})
}

// dotProduct is the inner loop of a matrix product.
func (g *generator) dotProduct() {
	count := pick(g, termM, termP, termN, constantTerm(pick(g, 4, 5, 70)))
	if g.trips*count.hi > maxTrips {
		return
	}
	k := term{g.newName("j"), 0, count.hi - 1, false}
	row, column := recent(g, g.terms), pick(g, g.item, recent(g, g.terms))
	a, b, v := pick(g, g.slices...), pick(g, g.slices...), pick(g, g.variables...)
	if g.chance(50) {
		v = g.place()
	}
	g.block(fmt.Sprintf("for %s := range %s", k.text, count.text), func() {
		x := g.read(a, g.confine(pick(g, row.times(count).plus(k), k), a))
		y := g.read(b, g.confine(k.times(pick(g, termM, termP, constantTerm(1), constantTerm(4))).plus(column), b))
		g.line("%s += %s(%s * %s)", v.name, v.typ, convert(v.typ, x), convert(v.typ, y))
	})
}

// eitherSlice makes a slice that may be one of two.
func (g *generator) eitherSlice() {
	x, y := pick(g, g.slices...), pick(g, g.slices...)
	if x.elem != y.elem {
		return
	}
	s := slice{
		name: g.let("s", "%s[:]", x.name), elem: x.elem,
		length: min(x.length, y.length), longest: max(x.longest, y.longest), writable: x.writable && y.writable,
	}
	other := s
	other.name = g.let("s", "%s[:]", y.name)
	swap := func() { g.line("%s, %s = %[2]s, %[1]s", s.name, other.name) }
	g.slices = append(g.slices, s, other, s)
	if g.chance(50) || g.trips*maxSmall > maxTrips {
		g.block("if "+g.condition(), swap)
		return
	}
	g.repeat("range "+pick(g, "m", "3"), maxSmall, false, func() { swap(); g.some() })
}

// record keeps values in an array of structs.
func (g *generator) record() {
	t, u, name := g.anyType(), g.anyType(), g.newName("r")
	g.line("var %s [4]record[%s, %s]", name, t, u)
	for range g.between(1, 3) {
		x, y, z := g.leaf(t), g.leaf(t), g.leaf(u)
		g.line("%s[%s&3] = record[%s, %s]{%s, %s, %s}", name, g.affine().text, t, u, x, y, z)
	}
	copied := g.let("r", "%s[%s&3]", name, g.affine().text)
	g.values = append(g.values, value{copied + ".y", t}, value{copied + ".z", u})
	g.cells = append(g.cells, cell{value{fmt.Sprintf("%s[%s].x", name, g.let("j", "%s & 3", g.affine().text)), t}, true})
}

// geometricLoop halves or doubles a distance, as a tree reduction does.
func (g *generator) geometricLoop() {
	if g.trips*maxSmall > maxTrips {
		return
	}
	top := g.bound()
	j := term{g.newName("j"), 1, max(top.hi, 1), false}
	head := pick(g, "%s := %s; %[1]s > 0; %[1]s /= 2", "%s := %s / 2; %[1]s >= 1; %[1]s >>= 1",
		"%s := 1; %[1]s <= %s; %[1]s <<= 1", "%s := max(s, 1); %[1]s < %s; %[1]s *= 3")
	g.repeat(fmt.Sprintf(head, j.text, top.text), maxSmall, false, func() {
		g.terms = append(g.terms, j, j)
		if g.chance(50) {
			g.item = pick(g, j, g.item.plus(j))
		}
		g.some()
	})
}

// searchLoop leaves its counter to later statements.
func (g *generator) searchLoop() {
	if g.trips*maxSmall > maxTrips {
		return
	}
	lo, hi := g.smallConstant(), g.bound()
	j := term{g.let("j", "%s", lo.text), min(lo.lo, hi.lo) - 1, max(hi.hi, lo.hi) + 2, false}
	head := pick(g, "; %[1]s < %[2]s; %[1]s++", "; %[1]s <= %[2]s; %[1]s += 2", "%[1]s = %[2]s; %[1]s > 0; %[1]s--", "%[1]s = range %[2]s")
	j.lo = max(j.lo, min(hi.lo, 0))
	g.repeat(fmt.Sprintf(head, j.text, hi.text), j.hi, false, func() {
		g.count(j)
		g.leave()
		g.some()
	})
	g.count(j)
}

// consumingLoop takes elements off the front of a slice.
func (g *generator) consumingLoop() {
	s, n := pick(g, g.slices...), pick(g, 1, 2, 4)
	if g.trips*maxSmall > maxTrips {
		return
	}
	rest := slice{name: g.let("s", "%s[:min(len(%[1]s), m+p)]", s.name), elem: s.elem, length: n, longest: 2 * maxSmall, writable: s.writable}
	g.repeat(fmt.Sprintf("; len(%s) >= %d; %[1]s = %[1]s[%[2]d:]", rest.name, n), maxSmall, false, func() {
		g.slices = append(g.slices, rest, rest)
		g.mix(g.read(rest, fmt.Sprint(n-1)))
		g.some()
	})
}

// tangle is a loop with two ways in.
func (g *generator) tangle() {
	if g.trips*maxSmall > maxTrips {
		return
	}
	g.block("", func() {
		j, first, second := term{g.let("j", "0"), 0, maxSmall + 1, false}, g.newName("G"), g.newName("G")
		g.block("if "+g.condition(), func() { g.line("goto %s", second) })
		g.trips *= maxSmall
		g.count(j)
		g.block(first+":", g.some)
		g.block(second+":", g.some)
		g.block(fmt.Sprintf("if %s++; %[1]s < m", j.text), func() { g.line("goto %s", first) })
	})
}
