package opt

import (
	"slices"

	"github.com/gouda-gpu/gouda/internal/compiler/ir"
)

// maxOperandDepth bounds the search through the arithmetic behind an address.
const maxOperandDepth = 6

// followsFrom reports whether arithmetic that cannot trap gives v from known values.
func followsFrom(v *ir.Value, known func(*ir.Value) bool, depth int) bool {
	v = v.Resolve()
	return known(v) || depth > 0 && v.Floats() && v.Type != ir.Tuple && !canTrap(v) &&
		!slices.ContainsFunc(v.Args, func(arg *ir.Value) bool { return !followsFrom(arg, known, depth-1) })
}

// isPolynomialOf reports whether only sums and products of 64 bits make v from known values, so that no fact about ranges is needed to expand it.
func isPolynomialOf(v *ir.Value, known func(*ir.Value) bool, depth int) bool {
	v = v.Resolve()
	expands := v.Op.Class() == ir.Address || v.Type == ir.I64 && (v.Op.Class() == ir.Arithmetic || v.Op == ir.OpShl)
	return known(v) || depth > 0 && expands && !slices.ContainsFunc(v.Args, func(arg *ir.Value) bool { return !isPolynomialOf(arg, known, depth-1) })
}

// recompute replaces an operand that followsFrom known values by a copy, and appends
// the new values, which are in no block yet, to a list.
func recompute(list []*ir.Value, operand **ir.Value, known func(*ir.Value) bool) []*ir.Value {
	if *operand = (*operand).Resolve(); known(*operand) {
		return list
	}
	c := (*operand).Block.Func.Duplicate(*operand)
	for i := range c.Args {
		list = recompute(list, &c.Args[i], known)
	}
	*operand = c
	return append(list, c)
}

func (l loop) knownAtHeader(v *ir.Value) bool { return l.invariant(v) || l.isPhi(v) }

// atFirstIteration copies, through add, the arithmetic that gives v from what is knownAtHeader, as it is when the loop begins.
func (l loop) atFirstIteration(v *ir.Value, add func(*ir.Value) *ir.Value) *ir.Value {
	switch v = v.Resolve(); {
	case l.invariant(v):
		return v
	case l.isPhi(v):
		return v.Args[fromEntry].Resolve()
	}
	c := l.Header.Func.Duplicate(v)
	for i, arg := range c.Args {
		c.Args[i] = l.atFirstIteration(arg, add)
	}
	return add(c)
}
