package randkernel

import "fmt"

// The statements here keep values in local arrays: copies, which the optimiser would leave where
// the original is, and small lists, which it would keep in registers.

// copied takes an array's value, and goes on to statements that may change the original or the copy.
func (g *generator) copied() {
	from := pick(g, g.slices...)
	c := slice{name: g.newName("l"), elem: from.elem, length: min(pick(g, 2, 4, 5, 16, largeLen), from.length), array: true}
	if c.length == 0 || g.trips*c.length > 4*maxTrips {
		return
	}
	room := from
	room.length -= c.length - 1
	start := pick(g, "0", g.confine(g.item, room), g.confine(g.affine(), room))
	if from.array || room.length < roomy/2 {
		start = fmt.Sprint(g.rng.IntN(room.length))
	}
	c.longest, c.writable = c.length, g.chance(25)
	g.line("%s := [%d]%s(%s[%s:]); _ = %[1]s", c.name, c.length, c.elem, from.name, start)
	if g.chance(30) {
		first := c
		c.name = g.let("l", "%s", first.name)
		g.slices = append(g.slices, first)
	}
	if from.writable && g.chance(50) {
		g.update(fmt.Sprintf("%s[%s]", from.name, g.index(from)), from.elem, g.expression(from.elem, 0))
	}
	g.slices = append(g.slices, c, c)
	if g.chance(30) {
		g.loopOver(c)
	} else {
		g.mix(g.read(c, g.index(c)))
	}
}

// byValue passes a large struct to a method, which may change its own copy or the original.
func (g *generator) byValue() {
	s := pick(g, g.slices...)
	if s.length < largeLen || g.trips*largeLen > 4*maxTrips {
		return
	}
	name := g.let("r", "large[%s]{k: %s, w: [%d]%[1]s(%[4]s[:])}", s.elem, g.leaf(s.elem), largeLen, s.name)
	for range g.between(1, 2) {
		i, j := g.named(g.affine()).text+"&63", g.named(g.affine()).text+"&63"
		call := pick(g, "%[1]s.at(%[2]s)", "%s.with(%s).at(%s)", "%s.after(&%[1]s.w[%[2]s], %[3]s)", "%s.next().at(%[2]s)")
		g.mix(value{g.let("x", call, name, i, j), s.elem})
	}
}

// sortedList keeps the least few values by insertion, in an array of which a run-time length is in use.
func (g *generator) sortedList() {
	n, from, count := pick(g, 2, 4, 5, 8, 16), pick(g, g.slices...), pick(g, termM, termP, constantTerm(5))
	if g.trips*count.hi*n > 2*maxTrips {
		return
	}
	list := slice{name: g.newName("l"), elem: from.elem, length: n, longest: n, writable: true, array: true}
	g.line("var %s [%d]%s", list.name, n, list.elem)
	used, i := g.let("j", "0"), term{g.newName("j"), 0, count.hi - 1, false}
	room := g.let("j", pick(g, "%d", "min(p, %d)", "min(max(q, 1), %d)", "p + %d/4"), n)
	g.block(fmt.Sprintf("for %s := range %s", i.text, count.text), func() {
		x := g.read(from, g.confine(g.item.plus(i), from))
		j := g.let("j", "min(%s, %s-1)", used, room)
		if g.chance(25) {
			end := g.let("j", "%s", j)
			g.block(fmt.Sprintf("for %s > 0 && %s[%[1]s-1] > %[3]s", j, list.name, x.name), func() { g.line("%s--", j) })
			g.line(pick(g, "copy(%[1]s[%[2]s+1:], %[1]s[%[2]s:%[3]s])", "copy(%[1]s[%[2]s:%[3]s], %[1]s[%[2]s+1:])", "copy(%[1]s[1:], %[1]s[:%[3]s])"), list.name, j, end)
			g.line("%s[%s] = %s", list.name, j, x.name)
		} else if g.chance(50) {
			g.block(fmt.Sprintf("for ; %s > 0 && %s[%[1]s-1] > %[3]s; %[1]s--", j, list.name, x.name), func() { g.line("%s[%s] = %[1]s[%[2]s-1]", list.name, j) })
			g.line("%s[%s] = %s", list.name, j, x.name)
		} else {
			g.block(fmt.Sprintf("for k := 0; k <= %s; k++", j), func() {
				g.block(fmt.Sprintf("if %s < %s[k]", x.name, list.name), func() {
					g.line("%s, %s[k] = %[2]s[k], %[1]s", x.name, list.name)
					if g.chance(40) {
						g.line("break")
					}
				})
			})
		}
		g.line("%s++", used)
	})
	g.block(fmt.Sprintf("for k := range min(%s, %s)", used, room), func() { g.mix(g.read(list, "k")) })
	g.slices = append(g.slices, list)
}

// stack pushes and pops as the data says.
func (g *generator) stack() {
	n, t := pick(g, 3, 4, 8, 12, 40), pick(g, g.anyType(), intType)
	if g.trips*maxSmall > maxTrips {
		return
	}
	name := g.newName("l")
	g.line("var %s [%d]%s", name, n, t)
	top := g.let("j", "0")
	g.block("for range "+pick(g, "m", "p", "7"), func() {
		g.trips *= maxSmall
		g.block(fmt.Sprintf("if %s < %d && (%[1]s == 0 || %[3]s)", top, pick(g, n, n, n+1), g.condition()), func() {
			g.line("%s[%s] = %s", name, top, pick(g, g.expression(t, 1), fmt.Sprintf("%s(%s)", t, g.leaf(int32Type))))
			g.line("%s++", top)
		})
		g.otherwise(func() {
			g.line("%s--", top)
			g.mix(g.read(slice{name: name, elem: t}, top))
		})
	})
}
