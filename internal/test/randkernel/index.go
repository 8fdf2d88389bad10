package randkernel

import (
	"fmt"
	"math/bits"
	"regexp"
)

// A term is an expression of type int that cannot panic.
type term struct {
	text   string
	lo, hi int  // on an ordinary input
	wild   bool // on another input it may be huge
}

// far stands for a bound that is unknown.
const far = 1 << 24

func constantTerm(n int) term { return term{fmt.Sprint(n), n, n, false} }

func (g *generator) smallConstant() term { return constantTerm(pick(g, 0, 1, 1, 2, 3, 4, 5, 8)) }

func (x term) plus(y term) term {
	return term{fmt.Sprintf("(%s + %s)", x.text, y.text), max(x.lo+y.lo, -far), min(x.hi+y.hi, far), x.wild || y.wild}
}

func (x term) minus(y term) term {
	return term{fmt.Sprintf("(%s - %s)", x.text, y.text), max(x.lo-y.hi, -far), min(x.hi-y.lo, far), x.wild || y.wild}
}

func (x term) times(y term) term {
	a, b, c, d := x.lo*y.lo, x.lo*y.hi, x.hi*y.lo, x.hi*y.hi
	return term{fmt.Sprintf("(%s * %s)", x.text, y.text), max(min(a, b, c, d), -far), min(max(a, b, c, d), far), x.wild || y.wild}
}

var (
	termN = term{"n", 1, maxN, false}
	termM = term{"m", 1, maxSmall, false}
	termP = term{"p", 1, maxSmall, false}
	termQ = term{"q", 0, maxSmall, true}
	termS = term{"s", 1, maxStride, false} // never 0
)

// affine returns a sum of multiples of counters and parameters.
func (g *generator) affine() term {
	x := pick(g, g.item, recent(g, g.terms))
	if g.chance(35) {
		x = x.times(pick(g, termM, termP, termQ, termS, constantTerm(g.between(2, 4))))
	}
	if g.chance(3) {
		shifted := pick(g, termM, termP, termQ)
		x = x.plus(term{"(" + shifted.text + " << 1)", 2 * shifted.lo, 2 * shifted.hi, shifted.wild})
	}
	for g.chance(50) {
		y := pick(g, recent(g, g.terms), g.smallConstant())
		switch kind := g.rng.IntN(10); {
		case kind < 7:
			x = x.plus(y)
		case kind < 9:
			x = x.minus(y)
		default:
			x = y.minus(x)
		}
	}
	return x
}

func (g *generator) anyTerm() term {
	if !g.chance(g.irregular) {
		return g.affine()
	}
	x := g.affine()
	unknown := func(format string, args ...any) term { return term{fmt.Sprintf(format, args...), -far, far, true} }
	// These are no further from zero than x, if x is not negative.
	within := func(format string, args ...any) term {
		if x.lo < 0 {
			return unknown(format, args...)
		}
		return term{fmt.Sprintf(format, args...), 0, x.hi, true}
	}
	switch g.rng.IntN(14) {
	case 0, 1:
		return g.loadedTerm(x)
	case 2:
		return within("(%s %s %d)", x.text, pick(g, "/", "%", ">>", "&"), g.between(1, 7))
	case 3:
		return within("%s", g.let("d", "%s %s %s", x.text, pick(g, "/", "%"), pick(g, "m", "n", "s")))
	case 4:
		narrow := pick(g, integers...)
		if x.hi>>(narrow.Bits()-1) != 0 {
			return unknown("int(%s(%s))", narrow, x.text)
		}
		return within("int(%s(%s))", narrow, x.text)
	case 5:
		y := g.affine()
		return term{fmt.Sprintf("%s(%s, %s)", pick(g, "min", "max"), x.text, y.text), min(x.lo, y.lo), max(x.hi, y.hi), x.wild || y.wild}
	case 6:
		return x.times(recent(g, g.terms))
	case 8:
		// Rows and columns, or a tile and the place in it, put together again.
		by := pick(g, termM, termP, constantTerm(4))
		row, column := x, term{g.let("d", "%s %% %s", x.text, by.text), min(x.lo, 0), by.hi, true}
		row.text, row.lo = g.let("d", "%s / %s", x.text, by.text), min(x.lo, 0)
		return pick(g, row.times(by).plus(column), column.times(termP).plus(row))
	case 11, 12:
		return g.residue(x)
	case 10:
		return term{fmt.Sprintf("%s(%s)", pick(g, "width", "ones"), x.text), 0, 64, false}
	case 9:
		return within("(%s &^ %d)", x.text, pick(g, 1, 3, 7))
	case 7:
		shifted := x.times(constantTerm(4))
		shifted.text = fmt.Sprintf("(%s << 2)", x.text)
		return shifted
	}
	return unknown("int(%s)", g.expression(pick(g, integers...), 1))
}

// loadedTerm reads idx at about position x.
func (g *generator) loadedTerm(x term) term {
	idx := slice{name: "idx", length: roomy}
	return term{g.let("x", "int(idx[%s])", g.confine(x, idx)), 0, maxIdx, false}
}

// index returns an index into s, of any integer type.
func (g *generator) index(s slice) string {
	if x := g.affine(); g.chance(g.thin) && x.lo >= 0 && x.hi < s.length {
		return g.in32Bits(x)
	}
	i := g.intIndex(s)
	if i[0] > '9' || i[0] == '(' {
		return pick(g, i, i, i, i, i, i, i, i, i, i, i, i, "int32("+i+")", "uint32("+i+")", "uint("+i+")")
	}
	return i
}

var operand = regexp.MustCompile(`int\(int32\(t.Global\(\).X\)\)|t.Global\(\).X|int\(\w+\)|\b[a-z][\w.]*`)

// in32Bits rewrites an affine term to do its arithmetic in 32 bits.
func (g *generator) in32Bits(x term) string {
	return operand.ReplaceAllString(x.text, pick(g, "int32", "int32", "uint32")+"($0)")
}

func (g *generator) intIndex(s slice) string {
	switch {
	case g.chance(g.plain):
		return g.confine(g.item, s)
	case g.chance(10) && s.length > 0:
		return fmt.Sprint(g.rng.IntN(min(s.length, 6)))
	}
	return g.confine(g.anyTerm(), s)
}

// confine returns x, changed if need be to lie within s on an ordinary input.
func (g *generator) confine(x term, s slice) string {
	if x.lo >= 0 && x.hi < s.length || g.chance(g.reckless) {
		return x.text
	}
	switch kind := g.rng.IntN(4); {
	case kind == 0 && x.lo < 0 && x.hi-x.lo < s.length:
		return x.plus(constantTerm(-x.lo)).text
	case kind == 1 && s.length > 0:
		return fmt.Sprintf("(%s & %d)", x.text, 1<<(bits.Len(uint(min(s.length, 64)))-1)-1)
	case kind == 2 && x.lo >= 0:
		return g.let("d", "%s %% len(%s)", x.text, s.name)
	case kind == 2:
		return g.let("d", "int(uint(%s) %% uint(len(%s)))", x.text, s.name)
	}
	return fmt.Sprintf("max(0, min(%s, len(%s)-1))", x.text, s.name)
}
