package randkernel

import (
	"fmt"
	"strings"
)

// maxTrips bounds the product of the trip counts of nested loops.
const maxTrips = 12000

type loop struct {
	label   string
	used    bool // the label is
	isRange bool // a t.Range, which may be continued and not left
}

// repeat writes a loop that runs up to trips times.
func (g *generator) repeat(head string, trips int, isRange bool, body func()) {
	l, at := &loop{label: g.newName("L"), isRange: isRange}, len(g.lines)
	g.block("for "+head, func() {
		g.trips *= max(trips, 1)
		g.loops = append(g.loops, l)
		g.inRange = g.inRange || isRange
		body()
	})
	if l.used {
		g.lines[at] = strings.Replace(g.lines[at], "for ", l.label+": for ", 1)
	}
}

func (g *generator) count(j term) {
	g.item, g.terms = j, append(g.terms, j)
}

// bound returns a term that is never huge, and small enough for one more loop.
func (g *generator) bound() term {
	x := pick(g, termM, termP, termM, termN, recent(g, g.terms), g.affine(), constantTerm(pick(g, 1, 2, 3, 4, 7, 8, 16, 17, 33)))
	if x.wild || g.trips*max(x.hi, -x.lo) > maxTrips {
		return pick(g, termM, termP, constantTerm(3))
	}
	return x
}

func (g *generator) countedLoop() {
	if g.trips*maxSmall > maxTrips {
		return
	}
	lo, hi := pick(g, constantTerm(0), constantTerm(0), constantTerm(0), constantTerm(1), g.bound()), g.bound()
	switch {
	case g.chance(12):
		row := g.affine()
		lo, hi = g.loadedTerm(row), g.loadedTerm(row.plus(constantTerm(1)))
	case lo.hi > 1 && g.chance(60):
		hi = lo.plus(pick(g, termM, termP, g.smallConstant()))
	}
	j := term{g.newName("j"), lo.lo, max(hi.hi, lo.lo), false}
	step := pick(g, "1", "1", "1", "1", "2", "3", "max(s, 1)")
	var head string
	switch kind := g.rng.IntN(12); {
	case kind < 3 && lo.text == "0":
		head = fmt.Sprintf("%s := range %s", j.text, hi.text)
	case kind < 7:
		head = fmt.Sprintf("%s := %s; %[1]s < %[3]s; %[1]s += %[4]s", j.text, lo.text, hi.text, step)
	case kind < 8:
		head = fmt.Sprintf("%s := %s; %[1]s <= %[3]s; %[1]s += %[4]s", j.text, lo.text, hi.text, step)
	case kind < 10:
		head = fmt.Sprintf("%s := %[3]s - 1; %[1]s >= %[2]s; %[1]s -= %[4]s", j.text, lo.text, hi.text, step)
	case kind < 11:
		head, j.lo = fmt.Sprintf("%s := 1; %[1]s < %s; %[1]s *= 2", j.text, hi.text), min(j.lo, 1)
	default:
		counter, t := j.text, pick(g, "int32", "int32", "int16", "uint32", "uint")
		if t[0] == 'u' {
			hi.text = "max(" + hi.text + ", 0)"
		}
		head = fmt.Sprintf("%s := %s(%s); %[1]s < %[2]s(%[4]s); %[1]s += %[2]s(%[5]s)", counter, t, lo.text, hi.text, step)
		j.text = "int(" + counter + ")"
	}
	g.repeat(head, j.hi-j.lo, false, func() {
		g.line("_ = %s", j.text)
		g.count(j)
		g.some()
	})
	if g.chance(15) {
		g.cursorLoop(hi)
	}
}

// cursorLoop advances a second index alongside the counter, and leaves it for later statements.
func (g *generator) cursorLoop(hi term) {
	if g.trips*hi.hi > maxTrips {
		return
	}
	start, step := g.affine(), pick(g, termS, termQ, constantTerm(1), constantTerm(2))
	cursor := start.plus(term{"", 0, max(hi.hi, 0), false}.times(step))
	cursor.text = g.let("j", "%s", start.text)
	g.terms = append(g.terms, cursor)
	g.repeat("range "+hi.text, hi.hi, false, func() {
		g.item = cursor
		g.some()
		if g.chance(70) {
			g.line("%s += %s", cursor.text, step.text)
		} else {
			g.block("if "+g.condition(), func() { g.line("%s += %s", cursor.text, step.text) })
		}
	})
}

func (g *generator) sliceLoop() { g.loopOver(recent(g, g.slices)) }

func (g *generator) loopOver(s slice) {
	if g.trips*s.longest > maxTrips {
		return
	}
	j, element := term{g.newName("j"), 0, s.longest - 1, false}, value{g.newName("e"), s.elem}
	head := pick(g, "%s, %s := range %s", "%[1]s := range %[3]s", "%[1]s := 0; %[1]s < len(%[3]s); %[1]s++",
		"%[1]s := len(%[3]s) - 1; %[1]s >= 0; %[1]s--")
	g.repeat(fmt.Sprintf(head, j.text, element.name, s.name), s.longest, false, func() {
		g.count(j)
		g.cells = append(g.cells, cell{value{s.name + "[" + j.text + "]", s.elem}, s.writable})
		if strings.HasPrefix(head, "%s, ") {
			g.line("_ = %s", j.text)
		} else {
			g.line("%s := %s[%s]", element.name, s.name, j.text)
		}
		v := pick(g, g.variables...)
		g.update(v.name, v.typ, convert(v.typ, element))
		g.values = append(g.values, element)
		g.some()
	})
}

// wildLoop has a counter that may start anywhere and may overflow. It ends for some other reason.
func (g *generator) wildLoop() {
	if g.trips*maxSmall > maxTrips {
		return
	}
	t := pick(g, intType, intType, pick(g, integers...))
	counter, size := g.newName("j"), pick(g, termM, termP, constantTerm(g.between(1, 8)))
	start := pick(g, termQ, termQ.plus(g.item), termQ.times(g.item))
	first := g.let("j", "%s(%s)", t, start.text)
	j := term{"int(" + counter + ")", start.lo, start.hi + size.hi, true}
	if j.lo < 0 || j.hi>>(t.Bits()-1) != 0 {
		j.lo, j.hi = -far, far
	}
	var head string
	limited := false
	switch g.rng.IntN(4) {
	case 0:
		head = fmt.Sprintf("%s := %s; %[1]s < %[2]s+%s(max(%s, 0)); %[1]s++", counter, first, t, size.text)
	case 1:
		head = fmt.Sprintf("%s := %s; %[1]s != %[2]s+%s(max(%s, 0)); %[1]s++", counter, first, t, size.text)
	case 2:
		head = fmt.Sprintf("%s := %s; %[1]s <= %[2]s+%s(%s); %[1]s += %[5]d", counter, first, t, size.text, g.between(1, 3))
		limited = true
	default:
		head, limited = fmt.Sprintf("%s := %s(0); %[1]s < %[3]s; %[1]s++", counter, t, first), true
	}
	fuel := g.let("f", "0")
	g.repeat(head, maxSmall, false, func() {
		if s := pick(g, g.slices...); limited && t.Bits() >= 32 && g.trips*s.longest < 8*maxTrips && s.length > j.hi {
			g.line("_ = %s[%s]", s.name, counter) // faults in the end
		} else if limited {
			g.block(fmt.Sprintf("if %s++; %[1]s > 10", fuel), func() { g.line("break") })
		}
		g.count(j)
		g.some()
	})
}

// leave writes an early exit.
func (g *generator) leave() {
	var exits []string
	if !g.inRange && len(g.sums) == 0 && (g.shape == serial || g.shape == gridded) {
		exits = append(exits, "return")
	}
	var target *loop
	if len(g.loops) > 0 {
		i := max(g.rng.IntN(len(g.loops)), g.rng.IntN(len(g.loops)))
		for inner, l := range g.loops {
			if l.isRange {
				i = max(i, inner)
			}
		}
		target = g.loops[i]
		exits = append(exits, "continue "+target.label)
		if !target.isRange {
			exits = append(exits, "break "+target.label, "break "+target.label)
		}
	}
	if len(exits) == 0 {
		return
	}
	exit := pick(g, exits...)
	if exit != "return" {
		target.used = true
	}
	g.block("if "+g.condition(), func() { g.line("%s", exit) })
}
