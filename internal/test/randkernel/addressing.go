package randkernel

import (
	"fmt"
	"math/bits"
)

// The statements here address memory as real kernels do, so that a buffer of just the needed
// length ends where only the index's stride, residue or clamp says that it may.

// named declares a variable for x.
func (g *generator) named(x term) term {
	x.text = g.let("j", "%s", x.text)
	return x
}

// split returns x's quotient and remainder by a power of two.
func (g *generator) split(x term, by int) (quotient, remainder term) {
	quotient = term{fmt.Sprintf("%s / %d", x.text, by), min(x.lo, 0), max(x.hi, 0) / by, x.wild}
	remainder = term{fmt.Sprintf("%s %% %d", x.text, by), min(max(x.lo, 1-by), 0), by - 1, false}
	if g.chance(50) {
		quotient.text, remainder.text = fmt.Sprintf("%s >> %d", x.text, bits.TrailingZeros(uint(by))), fmt.Sprintf("%s & %d", x.text, by-1)
	}
	return g.named(quotient), g.named(remainder)
}

// residue rounds x to a multiple, wraps it round, or pairs it with a neighbour.
func (g *generator) residue(x term) term {
	k := pick(g, 2, 3, 4, 8, 32)
	power := 1 << bits.Len(uint(k-1))
	if x.lo < 0 {
		return term{fmt.Sprintf("(%s & %d)", x.text, power-1), 0, power - 1, false}
	}
	size := pick(g, termN, termN, termM)
	wrapped := func(format string) term { return term{g.let("d", format, x.text, size.text), 0, size.hi - 1, true} }
	near := func(format string, k int) term { return term{fmt.Sprintf(format, x.text, k), 0, x.hi + power, x.wild} }
	switch g.rng.IntN(8) {
	case 0:
		return wrapped("(%s + 1) %% %s")
	case 1:
		return wrapped("(%s + %s - 1) %% %[2]s")
	case 2:
		return wrapped("%s & (%s - 1)")
	case 3:
		return near("(%s - %[1]s%%%[2]d)", k)
	case 4:
		return near("(%s / %d * %[2]d)", k)
	case 5:
		return near("((%s + %d - 1) &^ (%[2]d - 1))", power)
	}
	return near(pick(g, "(%s ^ %d)", "(%s | %d)"), pick(g, power/2, power-1))
}

func (g *generator) residueAccess() {
	s := pick(g, g.slices...)
	x := g.residue(pick(g, g.item, g.item, g.affine()))
	if g.chance(40) {
		x = g.residue(recent(g, g.terms)).times(pick(g, termM, termP)).plus(x)
	}
	g.use(s, g.confine(x, s))
}

// use reads an element, or updates it if it may.
func (g *generator) use(s slice, index string) {
	if s.writable && g.chance(40) {
		g.update(fmt.Sprintf("%s[%s]", s.name, index), s.elem, g.expression(s.elem, 0))
	} else {
		g.mix(g.read(s, index))
	}
}

// laneLoop has some lanes share a row, and each take runs of chunk elements from it in turn.
func (g *generator) laneLoop(lane, columns term, lanes, chunk int, body func(column term)) {
	j := term{g.newName("j"), lane.lo * chunk, columns.hi - 1, false}
	head := fmt.Sprintf("%s := %d * %s; %[1]s < %[4]s; %[1]s += %[5]d", j.text, chunk, lane.text, columns.text, chunk*lanes)
	g.block("for "+head, func() {
		g.trips *= columns.hi/(chunk*lanes) + 1
		if chunk == 1 {
			body(j)
			return
		}
		k := term{g.newName("j"), 0, chunk - 1, false}
		g.block(fmt.Sprintf("for %s := range %d", k.text, chunk), func() {
			g.trips *= chunk
			body(j.plus(k))
		})
	})
}

// stridedRow reads a row as a warp does in a matrix-vector product.
func (g *generator) stridedRow() {
	s, lanes, chunk := pick(g, g.slices...), pick(g, 2, 4, 32), pick(g, 1, 1, 2, 4, 4, 8)
	columns := pick(g, termM, termN, termN, termP.times(constantTerm(chunk)))
	if g.trips*(columns.hi/lanes+chunk) > maxTrips {
		return
	}
	row, lane := g.split(g.item, lanes)
	if (row.hi+1)*columns.hi+chunk >= s.length {
		row = term{pick(g, "("+row.text+" & 7)", "min("+row.text+", 7)", "(p - 1)"), 0, 7, true}
	}
	base := g.named(row.times(columns))
	if s.length == roomy && g.chance(30) {
		s.name = g.let("s", pick(g, "%[1]s[%[2]s:]", "%s[%s : %[2]s+%[3]s]", "%s[%s:][:%s]"), s.name, base.text, columns.text)
		base = constantTerm(0)
	}
	g.laneLoop(lane, columns, lanes, chunk, func(column term) {
		g.use(s, g.confine(base.plus(column), s))
		if other := pick(g, g.slices...); g.chance(50) {
			g.use(other, g.confine(column, other))
		}
	})
}

// A rowShape divides rows of work items, each a whole number of chunks, among lanes.
type rowShape struct {
	lanes, chunk int
	columns      term
}

func (g *generator) rowShape() rowShape {
	rows := rowShape{pick(g, 2, 4, 32), pick(g, 1, 1, 2, 4), term{pick(g, "m", "min(n, 17)"), 1, 17, false}}
	if rows.chunk > 1 {
		rows.columns.text = fmt.Sprintf(pick(g, "%d * min(m, 4)", "m &^ (%d - 1)", "m - m%%%d"), rows.chunk)
	}
	return rows
}

// sharedRows writes the work of a thread or element, id, which is one lane of a row of work items.
func (g *generator) sharedRows(id term, rows rowShape, first, second int) {
	columns := g.named(rows.columns)
	row, lane := g.split(id, rows.lanes)
	row.hi = maxSmall - 1
	g.block(fmt.Sprintf("if %s < p", row.text), func() {
		base := g.named(row.times(columns))
		g.terms = append(g.terms, lane, row)
		g.laneLoop(lane, columns, rows.lanes, rows.chunk, func(column term) {
			item := base.plus(column)
			g.trips, item.hi = maxN, maxN-1
			g.workItem(item, first, second)
		})
	})
}

// clamp keeps x between 0 and size-1, in one of the ways that people write that.
func (g *generator) clamp(x, size term) term {
	j := term{"", 0, size.hi - 1, x.wild}
	if g.chance(60) {
		j.text = g.let("j", pick(g, "min(max(%s, 0), %s-1)", "max(min(%s, %s-1), 0)"), x.text, size.text)
		return j
	}
	j.text = g.let("j", "%s", x.text)
	g.block(fmt.Sprintf("if %s < 0", j.text), func() { g.line("%s = 0", j.text) })
	high := func() {
		g.block(fmt.Sprintf("if %s >= %s", j.text, size.text), func() { g.line("%s = %s - 1", j.text, size.text) })
	}
	if g.chance(50) {
		g.otherwise(high)
	} else {
		high()
	}
	return j
}

// window visits the neighbours of the work item in a line or an image, clamped at the edges.
func (g *generator) window() {
	s, radius := pick(g, g.slices...), pick(g, constantTerm(1), constantTerm(2), termP)
	taps := 2*radius.hi + 1
	if g.trips*taps > maxTrips {
		return
	}
	around := func(centre, size term, body func(term)) {
		d := term{g.newName("j"), -radius.hi, radius.hi, false}
		g.block(fmt.Sprintf("for %s := -%s; %[1]s <= %[2]s; %[1]s++", d.text, radius.text), func() { body(g.clamp(centre.plus(d), size)) })
	}
	around(g.item, termN, func(y term) {
		if g.trips*taps*taps > maxTrips || g.chance(50) {
			g.use(s, g.confine(y, s))
			return
		}
		base := g.named(y.times(termM))
		around(recent(g, g.terms), termM, func(x term) { g.use(s, g.confine(base.plus(x), s)) })
	})
}

// tiledLoop walks a line in tiles, the last of which may be short.
func (g *generator) tiledLoop() {
	s, size, hi := pick(g, g.slices...), pick(g, constantTerm(4), constantTerm(16), term{"max(m, 1)", 1, maxSmall, false}), pick(g, termN, termM, termP)
	if g.trips*(hi.hi+size.hi) > maxTrips {
		return
	}
	start, j := term{g.newName("j"), 0, hi.hi - 1, false}, term{g.newName("j"), 0, hi.hi + size.hi, false}
	g.block(fmt.Sprintf("for %s := 0; %[1]s < %[2]s; %[1]s += %[3]s", start.text, hi.text, size.text), func() {
		head := pick(g, "%[1]s := %[2]s; %[1]s < min(%[2]s+%[3]s, %[4]s); %[1]s++", "%[1]s := %[2]s; %[1]s < %[2]s+%[3]s && %[1]s < %[4]s; %[1]s++",
			"%[1]s := %[2]s; %[1]s < %[2]s+%[3]s; %[1]s++")
		g.repeat(fmt.Sprintf(head, j.text, start.text, size.text, hi.text), hi.hi+size.hi, false, func() {
			g.count(j)
			g.use(s, g.confine(j, s))
			g.some()
		})
	})
}
