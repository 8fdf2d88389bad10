package opt

import (
	"math/bits"

	"github.com/gouda-gpu/gouda/internal/compiler/ir"
)

// wrapped returns a polynomial that equals v modulo the size of v's type.
func (a *analysis) wrapped(v *ir.Value) poly {
	v = v.Resolve()
	p, known := a.polys[v]
	if !known {
		a.polys[v] = atom(v)
		if p = a.expand(v); p.tooBig {
			p = atom(v)
		}
		a.polys[v] = p
	}
	return p
}

// exact returns a polynomial that equals v, read as signed.
func (a *analysis) exact(v *ir.Value) poly {
	if a.cannotWrap(v) {
		return a.wrapped(v)
	}
	return atom(v.Resolve())
}

func (a *analysis) cannotWrap(v *ir.Value) bool {
	p := a.wrapped(v)
	bare := len(p.terms) == 1 && p.constant == 0 && p.terms[0].factor == 1 && len(p.terms[0].atoms()) == 1 && p.terms[0].monomial[0].Type <= v.Type
	return bare || a.exactSteps(v) || p.isConst() && v.Type.Wrap(p.constant) == p.constant || a.evaluatedExactly[v] || p.bounds(a.intervalOf).fits(v.Type)
}

// exactSteps reports whether v is a sum or product that does not wrap, of operands that do not.
func (a *analysis) exactSteps(v *ir.Value) bool {
	v = v.Resolve()
	if !a.isOld(v) || v.Op.Class() != ir.Arithmetic || a.values[v.ID].wraps {
		return false
	}
	info := &a.values[v.ID]
	if !info.examined {
		info.examined, info.exact = true, a.cannotWrap(v.Args[0]) && a.cannotWrap(v.Args[1])
	}
	return info.exact
}

func (a *analysis) expand(v *ir.Value) poly {
	switch v.Op {
	case ir.OpConst:
		return number(v.Int)
	case ir.OpAdd:
		return a.wrapped(v.Args[0]).plus(a.wrapped(v.Args[1]))
	case ir.OpSub:
		return a.wrapped(v.Args[0]).minus(a.wrapped(v.Args[1]))
	case ir.OpMul:
		return a.wrapped(v.Args[0]).times(a.wrapped(v.Args[1]))
	case ir.OpShl:
		if n := v.Args[1]; n.IsConst() && unsigned(n) < 62 {
			return a.wrapped(v.Args[0]).times(number(1 << n.Int))
		}
	case ir.OpOr:
		for i, low := range v.Args {
			if x := a.intervalOf(low); x.lo >= 0 && bits.Len64(uint64(x.hi)) <= a.trailingZeros(v.Args[1-i].Resolve(), 0) {
				return a.wrapped(low).plus(a.wrapped(v.Args[1-i]))
			}
		}
	case ir.OpNarrow:
		return a.wrapped(v.Args[0])
	case ir.OpSExt:
		return a.exact(v.Args[0])
	case ir.OpZExt:
		if x := v.Args[0]; x.Type != ir.Bool && a.intervalOf(x).lo >= 0 {
			return a.exact(x)
		}
	case ir.OpPhi:
		return a.inStepWithCounter(v)
	}
	return atom(v)
}

// inStepWithCounter writes a second induction variable in terms of its loop's counter.
func (a *analysis) inStepWithCounter(phi *ir.Value) poly {
	l, ok := a.headerLoop(phi)
	if !ok || l.stepOf(phi) == nil {
		return atom(phi)
	}
	c := a.counterOf(l)
	if c == nil || c.phi == phi || !c.step.IsConst() || !finite(c.step.Int) {
		return atom(phi)
	}
	rate, whole := a.wrapped(l.stepOf(phi)).over(max(c.step.Int, -c.step.Int))
	if !whole {
		return atom(phi)
	}
	travelled := atom(c.phi).minus(a.exact(c.init))
	if c.test.down {
		travelled = number(0).minus(travelled)
	}
	return a.wrapped(phi.Args[fromEntry]).plus(travelled.times(rate))
}

// address is a pointer as so many bytes from a root.
type address struct {
	root  *ir.Value
	bytes poly
}

func (a *analysis) addressOf(p *ir.Value) address {
	var bytes poly
	root := p.Resolve()
	for ; root.Op == ir.OpOffset || root.Op == ir.OpElem; root = root.Args[0].Resolve() {
		if root.Op == ir.OpOffset {
			bytes = bytes.with(root.Int)
		} else {
			index := a.wrapped(root.Args[1])
			if root.Args[1].Type != ir.I64 {
				index = a.exact(root.Args[1])
			}
			bytes = bytes.plus(index.times(number(root.Int)))
		}
	}
	if bytes.tooBig {
		return address{root: p.Resolve()}
	}
	return address{root, bytes}
}
