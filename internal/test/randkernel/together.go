package randkernel

import (
	"fmt"
	"strings"
)

// collective has a warp, or the block if all of it is there, work on a variable together.
func (g *generator) collective(warp string, wholeBlock bool) {
	v, t := pick(g, g.variables...), pick(g, int32Type, intType, pick(g, integers...))
	x := g.scrambled(t)
	f := fmt.Sprintf("func(a, b %s) %[1]s { return %s }", t, pick(g, "a + b", "a + b", "a ^ b", "a | b", "a & b", "min(a, b)", "max(a, b)", "a"))
	if g.chance(35) {
		x = fmt.Sprintf("%s(%s(%s))", t, pick(g, "uint8", "int16", "int32"), x)
	}
	switch kind := g.rng.IntN(13); {
	case kind > 10:
		g.scoresOfWarp(warp)
	case kind > 8:
		g.bestOfWarp(warp)
	case kind == 8:
		best := g.let("x", "kernel.WarpReduce(%s, [2]int{int(%s), %[1]s.Lane()}, func(a, b [2]int) [2]int { if b[0] > a[0] { return b }; return a })", warp, x)
		g.mix(value{g.let("x", "%s[0]*5 + %[1]s[1]", best), intType})
	case kind < 2:
		g.line("%s += kernel.Shuffle%s(%s, %[1]s, %[4]d)", v.name, pick(g, "", "Up", "Down", "Xor"), warp, g.between(0, 5))
	case kind == 2:
		upTo, total := g.newName("x"), g.newName("x")
		g.line("%s, %s := kernel.%s, %s)", upTo, total, pick(g, "WarpScan("+warp+", "+x, "WarpScanExclusive("+warp+", "+x+", 3"), f)
		g.mix(value{g.let("x", "%s - %s", total, upTo), t})
	case kind == 3:
		g.mix(value{g.let("x", "kernel.Match(%s, %s&3) ^ %[1]s.Ballot(%[2]s > 5)", warp, x), typeFor[uint32]()})
	case kind == 4 && wholeBlock:
		g.mix(value{g.let("x", "t.SyncCount(%s > 5)", x), intType})
	case kind == 5 && wholeBlock:
		g.mix(value{g.let("x", "kernel.BlockReduce(t, %s, %s)", x, f), t})
	default:
		g.mix(value{g.let("x", "kernel.WarpReduce(%s, %s, %s)", warp, x, f), t})
	}
}

// scoresOfWarp passes scores from lane to lane as it adds to them. Some outgrow 32 bits, a few only on the way.
func (g *generator) scoresOfWarp(warp string) {
	number := func() string {
		return pick(g, "1", "-2", "m", "-q", "(m << 20)", "(m << 26)", "(p << 28)", warp+".Lane()")
	}
	score, best, extreme := g.let("x", "int(%s)", number()), g.let("x", "0"), pick(g, "min", "max")
	own := g.let("x", "int(int8(%s))", g.scrambled(int32Type))
	g.block("for range "+pick(g, "p", "m", "q&3 + p"), func() {
		other := g.let("x", "kernel.Shuffle%s(%s, %s, 1)", pick(g, "Up", "Down", "Xor"), warp, score)
		g.line("%[1]s = %[2]s(%[1]s+%[3]s, %[4]s+%[5]s, %[4]s-%[3]s)", score, extreme, own, other, number())
		g.line("%[1]s = %[2]s(%[1]s, %[3]s)", best, extreme, pick(g, score,
			fmt.Sprintf("kernel.WarpReduce(%s, %s, func(a, b int) int { return %s(a, b) })", warp, score, extreme)))
	})
	g.mix(value{score, intType})
	g.mix(value{best, intType})
}

// bestOfWarp chooses among structs by one or two of their fields, which often tie.
func (g *generator) bestOfWarp(warp string) {
	p, q, name := pick(g, numerics...), pick(g, numerics...), g.newName("best")
	few := func(t numeric) string { return fmt.Sprintf("%s(%s >> 6)", t, g.scrambled(typeFor[int8]())) }
	g.line("type %s struct { p %s; q %s; lane int }", name, p, q)
	wins := fmt.Sprintf("b.p %s a.p", pick(g, "<", ">", "<=", ">="))
	if g.chance(50) {
		wins = fmt.Sprintf("b.p %s a.p || b.p == a.p && b.%s %s a.%[2]s", pick(g, "<", ">"), pick(g, "q", "lane"), pick(g, "<", ">", "<=", ">="))
	}
	body := fmt.Sprintf("if %s { return b }; return a", wins)
	if g.chance(20) { // which is no choice between the two
		body = "lane := max(a.lane, b.lane); if b.p > a.p { a = b }; a.lane = lane; return a"
	}
	best := g.let("x", "kernel.WarpReduce(%s, %s{%s, %s, %[1]s.Lane()}, func(a, b %[2]s) %[2]s { %[5]s })", warp, name, few(p), few(q), body)
	g.mix(value{best + ".p", p})
	g.mix(value{best + ".q", q})
	g.mix(value{best + ".lane", intType})
}

// groupedBody gives rows to warps or blocks, and each thread a work item of its row.
func (g *generator) groupedBody() {
	first, second := g.mapping(), pick(g, -1, g.mapping())
	g.outputsAgree = first == second
	head, item, warp := "row := range t.RangeBlocks(min(p, 2))", "row*size + tid", "t"
	byBlocks := g.chance(35)
	if byBlocks {
		g.line("shape := t.BlockDim()")
		g.line("tid, size := t.Warp()*kernel.WarpSize+t.Lane(), shape.X*shape.Y*shape.Z")
	} else {
		g.leastThreads = pick(g, 32, 32, 8, 2)
		warp = g.let("g", "t.Group(%d)", g.leastThreads)
		head = fmt.Sprintf("row := range %s.RangeWarps(%s / %d)", warp, pick(g, "n", "n", "min(n, len(a))", "(m * p)"), g.leastThreads)
		item = fmt.Sprintf("row*%d + %s.Lane()", g.leastThreads, warp)
	}
	g.block("for "+head, func() {
		g.trips, g.inRange = maxN, true
		g.terms = append(g.terms, term{"row", 0, maxN / 2, false})
		i := term{g.let("i", "%s", item), 0, maxN - 1, false}
		g.count(i)
		g.own(sliceO0, true, i, first)
		g.own(sliceC, false, i, first)
		if second >= 0 {
			g.own(sliceO1, true, i, second)
		}
		g.work(func() {
			for range g.between(0, 2) {
				g.some()
				g.collective(warp, byBlocks)
			}
		})
	})
}

// ownByPosition numbers the threads, and gives each one element of o0.
func (g *generator) ownByPosition() {
	g.numberThreads()
	g.trips = maxGridThreads
	g.count(term{"id", 0, maxGridThreads - 1, false})
	g.count(term{"tid", 0, maxBlockThreads - 1, false})
	g.own(sliceO0, true, term{text: "id"}, 0)
	g.own(sliceC, false, term{text: "id"}, 0)
}

// laps writes a loop that every thread goes round equally often.
func (g *generator) laps(body func()) {
	g.block(fmt.Sprintf("for lap := 0; lap < %s; lap++", pick(g, "min(p, 4)", "2", "min(s, 3)")), func() {
		g.trips *= 4
		g.terms = append(g.terms, term{"lap", 0, 3, false})
		body()
	})
}

// meetingBody passes values between blocks through o1.
func (g *generator) meetingBody() {
	g.ownByPosition()
	g.inRange = true // so that threads return only where they all have met
	g.line("from, to := o1[:len(o1)/2], o1[len(o1)/2:]")
	g.work(func() {
		g.laps(func() {
			g.block("", g.some)
			g.line("to[id] = %s", convert(g.elements[sliceO1], g.variables[0]))
			g.mix(value{g.let("x", "from[(id*7+lap)%%all]"), g.elements[sliceO1]})
			g.line("t.SyncGrid()")
			g.line("from, to = to, from")
			if g.chance(50) {
				g.block("if "+pick(g, "id%3 == lap", "block.X == lap", "id >= m"), func() { g.line("return") })
			}
		})
	})
}

// pipelinedBody copies parts of a into some stages of shared memory while it reads others.
func (g *generator) pipelinedBody() {
	stages, run := g.between(2, 4), pick(g, 1, 2, 4)
	n := run * maxBlockThreads
	g.line("tiles := kernel.Shared[[%d][%d]%s](t)", stages, n, g.elements[sliceA])
	g.ownByPosition()
	g.line("turn := 0; _ = turn")
	counter := pick(g, "lap", "turn")
	stage := func(ahead int) string { return fmt.Sprintf("tiles[(%s+%d)%%%d]", counter, ahead, stages) }
	fetch := func() {
		g.block(pick(g, "", "", "if lap+1 < p", "if tid%3 > 0"), func() {
			g.line("copy(%s[%d*tid:][:%[2]d], a[%[2]d*(tid+%s):][:%[2]d])", stage(g.between(1, stages-1)), run, pick(g, "lap", "4*lap", "id"))
		})
	}
	g.work(func() {
		g.laps(func() {
			for range g.between(1, 2) {
				fetch()
			}
			if g.chance(30) {
				g.line("t.SyncBlock()")
			}
			g.block("", func() {
				g.mix(value{g.let("x", "%s[(tid*5+lap)%%%d]", stage(0), n), g.elements[sliceA]})
				g.some()
			})
			if g.chance(25) {
				g.mix(value{g.let("x", "%s[%d*tid]", stage(g.between(1, stages-1)), run), g.elements[sliceA]})
			}
			g.line("t.SyncBlock()")
			g.line("if turn++; turn == %d { turn = 0 }", stages)
		})
	})
}

// halfArithmetic does the same, or nearly, to the two 16-bit floats of some words, and packs the results.
func (g *generator) halfArithmetic() {
	format, word := pick(g, "kernel.Float16", "kernel.BFloat16"), typeFor[uint32]()
	words := []string{g.scrambled(word), g.scrambled(word)}
	var tree func(depth int) string
	tree = func(depth int) string {
		switch op := pick(g, "Add", "Sub", "Mul", "Min", "Max", "MulAdd", "MulAdd", "Neg", "Abs", "Div"); {
		case depth == 0:
			return fmt.Sprintf("(%s{Bits: uint16(%s >> %s)})", format, pick(g, words...), pick(g, "#", "#", "#", "0", "16"))
		case op == "Neg" || op == "Abs":
			return fmt.Sprintf("%s.%s()", tree(depth-1), op)
		case op == "MulAdd":
			return fmt.Sprintf("%s.MulAdd(%s, %s)", tree(depth-1), tree(0), tree(depth-1))
		default:
			return fmt.Sprintf("%s.%s(%s)", tree(depth-1), op, tree(g.rng.IntN(depth)))
		}
	}
	low := tree(g.between(1, 3))
	high := pick(g, low, low, low, strings.Replace(low, ".Add", ".Sub", 1), tree(1))
	g.mix(value{g.let("x", "uint32(%s.Bits) | uint32(%s.Bits)<<16", strings.ReplaceAll(low, "#", "0"), strings.ReplaceAll(high, "#", "16")), word})
}

// narrowing uses one of kernel's functions on bytes and other small numbers.
func (g *generator) narrowing() {
	word := typeFor[uint32]()
	switch x, y := g.scrambled(word), g.scrambled(word); g.rng.IntN(4) {
	case 0:
		g.mix(value{g.let("x", "kernel.Dot4[%s, %s](%s, %s, 9)", pick(g, "int8", "uint8"), pick(g, "int8", "uint8"), x, y), int32Type})
	case 1:
		g.mix(value{g.let("x", "kernel.PermuteBytes(%s, %s, %s)", x, y, pick(g, x, "0x5140", "0xF3A1")), word})
	case 2:
		g.mix(value{g.let("x", "kernel.NewFloat8%s(float32(int32(%s)) / %s).Bits", pick(g, "E4M3", "E5M2"), x, pick(g, "0x1p10", "0x1p24", "0x1p40")), typeFor[uint8]()})
	default:
		to := pick(g, integers...)
		g.mix(value{g.let("x", "kernel.Saturate[%s](%s)", to, g.leaf(pick(g, numerics...))), to})
	}
}
