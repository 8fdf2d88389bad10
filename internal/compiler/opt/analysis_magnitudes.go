package opt

import (
	"math"

	"github.com/gouda-gpu/gouda/internal/compiler/ir"
)

// magnitudes writes, before a loop, code that bounds the size of integers anywhere in it.
// The bounds are F32, which cannot wrap.
type magnitudes struct {
	loop
	a      *analysis
	before *builder
	meets  bool // threads meet in the loop, so they must agree on every bound
	inWarp bool // but only the lanes of a warp do
	known  map[*ir.Value]*ir.Value
	trips  map[*ir.Loop]*ir.Value
}

func newMagnitudes(a *analysis, l loop) *magnitudes {
	inWarp := !l.has(func(v *ir.Value) bool { return synchronises(v) && !staysInWarp(v) })
	return &magnitudes{l, a, atEnd(l.preheader()), l.has(synchronises), inWarp, map[*ir.Value]*ir.Value{}, map[*ir.Loop]*ir.Value{}}
}

// of returns a bound on |v|, or nil if there is none that is likely to be small.
func (m *magnitudes) of(v *ir.Value) *ir.Value {
	bound, known := m.known[v]
	if !known {
		m.known[v] = nil
		bound = m.find(v)
		m.known[v] = bound
	}
	return bound
}

func (m *magnitudes) find(v *ir.Value) *ir.Value {
	const small, largestConstant = 1 << 12, 3 << 29
	x, b := m.a.intervalOf(v), m.before
	most := max(math.Abs(float64(x.lo)), math.Abs(float64(x.hi)))
	switch home := m.a.nest.LoopOf(v.Block); {
	case most <= small || v.IsConst() && most <= largestConstant:
		return b.Float(ir.F32, most)
	case v.IsConst():
		return nil
	case v.Block != nil && (!m.a.nest.Dominates(v.Block, b.block) || home != nil && !home.Contains(b.block)):
	case m.meets && !sameInBlock(v, maxUniformDepth) && (!m.inWarp || !m.a.sameInWarp(v)):
	default:
		return b.op(ir.OpFAbs, ir.F32, b.op(ir.OpSToF, ir.F32, v))
	}
	if bound := m.byOperands(v); bound != nil || most > 16*small {
		return bound
	}
	return b.Float(ir.F32, most)
}

func (m *magnitudes) byOperands(v *ir.Value) *ir.Value {
	switch l, header := m.a.headerLoop(v); {
	case header:
		if c := m.a.counterOf(l); c != nil && c.phi == v {
			return m.join(ir.OpFAdd, m.join(ir.OpFMax, m.of(c.init), m.of(c.limit)), m.of(c.step))
		}
	case v.Op == ir.OpSExt:
		return m.of(v.Args[0])
	case isSum(v):
		return m.join(ir.OpFAdd, m.of(v.Args[0]), m.of(v.Args[1]))
	case v.Op == ir.OpMul:
		return m.join(ir.OpFMul, m.of(v.Args[0]), m.of(v.Args[1]))
	case isChoice(v):
		bound := m.before.Float(ir.F32, 0)
		for _, x := range v.Args {
			if x.Type != ir.Bool {
				bound = m.join(ir.OpFMax, bound, m.of(x))
			}
		}
		return bound
	}
	return nil
}

func (m *magnitudes) join(op ir.Op, x, y *ir.Value) *ir.Value {
	switch {
	case x == nil || y == nil:
		return nil
	case op == ir.OpFMax && x.Is(0):
		return y
	}
	return m.before.binary(op, x, y)
}

// runs bounds how often a block of the loop runs, or returns nil.
func (m *magnitudes) runs(b *ir.Block) *ir.Value { return m.runsOf(m.a.nest.LoopOf(b)) }

func (m *magnitudes) runsOf(l *ir.Loop) *ir.Value {
	const few = 1 << 8
	one := m.before.Float(ir.F32, 1)
	if l == m.Parent {
		return one
	}
	bound, known := m.trips[l]
	if known {
		return bound
	}
	if most, c := m.a.mostTrips(loop{l}), m.a.counterOf(loop{l}); most <= few {
		bound = m.before.Float(ir.F32, float64(most+1))
	} else if c != nil {
		bound = m.join(ir.OpFAdd, m.distance(c), m.before.Float(ir.F32, 2))
	}
	m.trips[l] = m.join(ir.OpFMul, bound, m.runsOf(l.Parent))
	return m.trips[l]
}

// distance bounds how far a counter has to go.
func (m *magnitudes) distance(c *counter) *ir.Value {
	apart := m.a.intervalOf(c.limit).plus(m.a.intervalOf(c.init).negated())
	if m.meets || !m.invariant(c.init) || !m.invariant(c.limit) || !apart.fits(c.phi.Type) {
		return m.join(ir.OpFAdd, m.of(c.init), m.of(c.limit))
	}
	b := m.before
	return b.op(ir.OpFAbs, ir.F32, b.op(ir.OpSToF, ir.F32, b.binary(ir.OpSub, c.limit, c.init)))
}
