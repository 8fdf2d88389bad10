package randkernel

import "fmt"

// The statements here move data in other sizes than the optimiser will.

// copyRun writes a run of elements at a place that the data gives, as a decoder does. It may read what it has just written.
func (g *generator) copyRun() {
	to, ok := g.writableSlice()
	if !ok || g.trips*3*maxSmall > maxTrips {
		return
	}
	indexes := g.parameter(sliceIdx, false)
	at, j := g.let("j", "int(%s)&15", g.read(indexes, g.confine(g.item, indexes)).name), g.newName("j")
	from, back := pick(g, to, to, g.input()), pick(g, "1", "3", "4", "q", "p", "-1")
	x := pick(g, g.leaf(to.elem), convert(to.elem, value{fmt.Sprintf("%s[%s+%s-(%s)]", from.name, at, j, back), from.elem}))
	g.block(fmt.Sprintf("if %s >= %s && %[1]s+3*p < min(len(%[3]s), len(%[4]s))", at, back, to.name, from.name), func() {
		g.block(fmt.Sprintf("for %s := range %s", j, pick(g, "3*p", "2*p+m", "5*p")), func() {
			g.line("%s[%s+%s] = %s", to.name, at, j, g.let("x", "%s", x))
		})
	})
}

// stridedUpdate changes elements a stride apart, and reads one that an earlier round may have changed.
func (g *generator) stridedUpdate() {
	s, ok := g.writableSlice()
	if !ok || g.trips*20 > maxTrips {
		return
	}
	j, stride := g.newName("j"), pick(g, "max(m&7, 1)", "(s&3 + 1)", "(q&1 + 2)")
	g.block(fmt.Sprintf("for %[1]s := 0; %[1]s < min(len(%[2]s), 20); %[1]s += %[3]s", j, s.name, stride), func() {
		x := g.read(s, pick(g, j, j, "0", j+"/2"))
		g.line("%s[%s] = %s + %s", s.name, j, x.name, g.leaf(s.elem))
	})
}

// border takes neighbouring elements, or constants in their place.
func (g *generator) border() {
	s, n := g.input(), pick(g, 2, 3, 4)
	var parts []value
	for range n {
		parts = append(parts, value{g.let("x", "%s(%s)", s.elem, g.constant(s.elem)), s.elem})
	}
	base := g.let("j", "(%s & 7) * 4", g.item.text)
	g.block("if "+g.condition(), func() {
		g.line("_ = %s[%s+%d]", s.name, base, n-1)
		for i, part := range parts {
			g.line("%s = %s[%s+%d]", part.name, s.name, base, i)
		}
	})
	for _, part := range parts {
		g.mix(part)
	}
}

// plane indexes by two floats, as interpolation does. They may be small, or far beyond 32 bits.
func (g *generator) plane() {
	t, s := pick(g, float32Type, float64Type), g.input()
	coordinate := func() string {
		f := g.let("f", "bounded(%s * %s)", g.leaf(t), pick(g, "0.1", "1", "1", "300", "1e12"))
		return g.let("j", pick(g, "int(%s)", "int(floor(%s))", "int(abs(%s))"), f)
	}
	x, y, width := coordinate(), coordinate(), pick(g, "m", "m", "n", "s")
	for _, corner := range [][2]int{{0, 0}, {1, 0}, {0, 1}, {1, 1}} {
		column, row := fmt.Sprintf("(%s+%d)", x, corner[0]), fmt.Sprintf("(%s+%d)", y, corner[1])
		index := g.let("j", pick(g, "%s*%s + %s", "2*(%s*%s + %s) + 1", "min(%s, p)*%s + %s"), row, width, column)
		test := pick(g, "uint(%s) < uint(len(%s))", "%s >= 0 && %[1]s < len(%s)", "!(%s < 0 || %[1]s >= len(%s))")
		g.block("if "+fmt.Sprintf(test, index, s.name), func() { g.mix(g.read(s, index)) })
	}
}

// inRangeOf tests a number against two constants, as a parser does a digit.
func (g *generator) inRangeOf() {
	t := pick(g, integers...)
	x, low := g.let("x", "%s(%s)", t, pick(g, g.scrambled(t), g.scrambled(t)+" & 63")), pick(g, 0, 1, 20, 48)
	test := pick(g, "%[2]d <= %[1]s && %[1]s <= %[3]d", "%[1]s > %[2]d-1 && %[1]s < %[3]d", "on && %[1]s < %[3]d && %[1]s >= %[2]d", "!(%[1]s < %[2]d || %[1]s > %[3]d)")
	if low == 0 && !t.signed() {
		low = 9
	}
	g.block("if "+fmt.Sprintf(test, x, low, low+pick(g, 0, 9, 70)), func() { g.mix(value{fmt.Sprintf("(%s - %d)", x, low), t}) })
}

// threshold compares several small numbers with one that may be far beyond 32 bits.
func (g *generator) threshold() {
	limit := g.let("j", "%s", pick(g, "q - 4", "q << 31", "-q << 29", "1<<31 - q", "q - 1<<31", g.scrambled(intType), g.scrambled(intType)+" >> 48"))
	for range g.between(5, 6) {
		x := g.scrambled(pick(g, typeFor[int16](), typeFor[int8]()))
		g.block(fmt.Sprintf("if int(%s) %s %s", x, pick(g, relations...), limit), func() { g.mix(value{"m", intType}) })
	}
}

// sharedRecords passes structs between a block's threads. Every thread must come to it.
func (g *generator) sharedRecords() {
	t, u, name := g.anyType(), g.anyType(), g.newName("r")
	g.line("%s := kernel.Shared[[%d]record[%s, %s]](t)", name, maxBlockThreads, t, u)
	g.line("%s[tid] = record[%s, %s]{%s, %s, %s}", name, t, u, g.leaf(t), g.leaf(t), g.leaf(u))
	g.line("t.SyncBlock()")
	j := g.newName("j")
	g.block(fmt.Sprintf("for %s := range m & 7", j), func() {
		r := g.let("r", "%s[%s]", name, pick(g, j, "(tid+"+j+")&15", "3+0*"+j))
		g.mix(value{r + ".z", u})
		g.mix(value{r + ".x", t})
		g.mix(value{r + ".y", t})
	})
	g.line("t.SyncBlock()")
}

// sharedMatrix passes numbers between a block's threads by rows and columns, so that they meet in a bank. Every thread must come to it.
func (g *generator) sharedMatrix() {
	t, columns, name := g.anyType(), pick(g, 8, 16, 24, 32), g.newName("r")
	at := func(row, column string) string { return fmt.Sprintf("%s[%s][%s]", name, row, column) }
	if g.chance(50) {
		g.line("%s := kernel.Shared[[%d][%d]%s](t)", name, maxBlockThreads, columns, t)
	} else {
		g.line("%s := kernel.Shared[[%d]%s](t)", name, maxBlockThreads*columns, t)
		at = func(row, column string) string { return fmt.Sprintf("%s[(%s)*%d+%s]", name, row, columns, column) }
	}
	for column := range pick(g, 1, 4, 5) {
		g.line("%s = %s + %s(tid*%d)", at("tid", fmt.Sprint(column+g.rng.IntN(2))), g.leaf(t), t, column+1)
	}
	g.line("t.SyncBlock()")
	for range g.between(1, 4) {
		row := pick(g, "tid", "tid", "size-1-tid", "(tid+m)&31", "3")
		g.mix(value{g.let("x", "%s", at(row, pick(g, "0", "1", "(m&3)", "(tid&7)", "(q&7)"))), t})
	}
	g.line("t.SyncBlock()")
}

// onesSum adds up the ones of several numbers, as a Hamming distance does.
func (g *generator) onesSum() {
	sum := g.leaf(intType)
	for range g.between(2, 9) {
		sum += fmt.Sprintf(" + ones(int(%s))", g.scrambled(pick(g, intType, typeFor[uint32](), int32Type)))
	}
	g.mix(value{g.let("x", "%s", sum), intType})
}
