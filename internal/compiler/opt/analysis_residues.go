package opt

import (
	"math/bits"

	"github.com/gouda-gpu/gouda/internal/compiler/ir"
)

// residue says that a number leaves this remainder by the modulus. With a modulus of 0 it is the remainder.
type residue struct{ modulus, remainder int64 }

// maxModulus keeps the products of moduli far from overflow.
const maxModulus = 1 << 20

var anyResidue = residue{1, 0}

func gcd(x, y int64) int64 {
	for y != 0 {
		x, y = y, x%y
	}
	return max(x, -x)
}

func newResidue(modulus, remainder int64) residue {
	if modulus == 0 {
		if -maxModulus <= remainder && remainder <= maxModulus {
			return residue{0, remainder}
		}
		modulus = maxModulus
	}
	if modulus > maxModulus {
		modulus = gcd(modulus, maxModulus)
	}
	return residue{modulus, (remainder%modulus + modulus) % modulus}
}

func (r residue) plus(s residue) residue {
	return newResidue(gcd(r.modulus, s.modulus), r.remainder+s.remainder)
}

func (r residue) times(s residue) residue {
	return newResidue(gcd(r.modulus*s.modulus, gcd(r.modulus*s.remainder, s.modulus*r.remainder)), r.remainder*s.remainder)
}

// residueOf returns what is known of a polynomial's remainders.
func (a *analysis) residueOf(q poly, depth int) residue {
	if q.tooBig {
		return anyResidue
	}
	sum := newResidue(0, q.constant)
	for _, t := range q.terms {
		product := newResidue(0, t.factor)
		for _, x := range t.atoms() {
			product = product.times(a.atomResidue(x, depth))
		}
		sum = sum.plus(product)
	}
	return sum
}

func (a *analysis) atomResidue(v *ir.Value, depth int) residue {
	const maxDepth = 3
	if l, ok := a.headerLoop(v); ok && depth < maxDepth {
		if c := a.counterOf(l); c != nil && c.phi == v {
			return a.residueOf(a.exact(c.init), depth+1).plus(a.residueOf(a.exact(c.step), depth+1).times(anyResidue))
		}
	}
	return newResidue(1<<min(a.trailingZeros(v, 0), bits.Len(maxModulus)-1), 0)
}

// trailingZeros returns how many low bits of v are known to be 0.
func (a *analysis) trailingZeros(v *ir.Value, depth int) int {
	const maxDepth = 9
	of := func(x *ir.Value) int { return a.trailingZeros(x.Resolve(), depth+1) }
	switch {
	case v.IsConst():
		return bits.TrailingZeros64(uint64(v.Int))
	case a.multiples[v] != 0:
		return bits.TrailingZeros64(uint64(a.multiples[v]))
	case depth > maxDepth:
	case v.Op == ir.OpSelect:
		return min(of(v.Args[1]), of(v.Args[2]))
	case v.Op == ir.OpUShr && v.Args[1].IsConst(), v.Op == ir.OpSShr && v.Args[1].IsConst():
		return max(min(of(v.Args[0]), int(v.Type.Bits())-1)-int(min(unsigned(v.Args[1]), 64)), 0)
	case v.Op == ir.OpAdd || v.Op == ir.OpSub || v.Op == ir.OpOr || v.Op == ir.OpXor || v.Op.Class() == ir.Extreme || v.Op == ir.OpURem || v.Op == ir.OpSRem:
		return min(of(v.Args[0]), of(v.Args[1]))
	case v.Op == ir.OpMul:
		return of(v.Args[0]) + of(v.Args[1])
	case v.Op == ir.OpAnd:
		return max(of(v.Args[0]), of(v.Args[1]))
	case v.Op == ir.OpShl && v.Args[1].IsConst():
		return of(v.Args[0]) + int(min(unsigned(v.Args[1]), 64))
	case v.Op == ir.OpSExt || v.Op == ir.OpZExt || v.Op == ir.OpNarrow:
		return of(v.Args[0])
	case v.Op == ir.OpPhi:
		if l, ok := a.headerLoop(v); ok && l.stepOf(v) != nil {
			return min(of(v.Args[fromEntry]), of(l.stepOf(v)))
		} else if !ok && len(v.Args) == 2 {
			return min(of(v.Args[0]), of(v.Args[1]))
		}
	}
	return 0
}
