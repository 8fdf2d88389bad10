package opt

import (
	"slices"

	"github.com/gouda-gpu/gouda/internal/compiler/ir"
)

// maxVersionedSize bounds the loops that are worth two copies.
const maxVersionedSize = 400

type version struct {
	loop
	safe   *ir.Value // computed in the preheader
	checks []*ir.Value
}

// versionLoops tests an inner loop's checks once, before it. Where that test
// fails a fully checked copy runs, and faults if and where Go would.
func versionLoops(k *Variant) {
	p := newProver(k)
	var versions []*version
	byLoop := map[*ir.Loop]*version{}
	for _, l := range p.nest.Loops {
		if l := (loop{l}); len(l.Children) == 0 && !l.isRange() && !l.has(synchronises) && !l.unrolledByHand() && l.size() <= maxVersionedSize {
			byLoop[l.Loop] = &version{loop: l}
			versions = append(versions, byLoop[l.Loop])
		}
	}
	conditions := map[*version]*condition{}
	p.eachValue(func(v *ir.Value) {
		ver := byLoop[p.nest.LoopOf(v.Block)]
		if v.Op != ir.OpCheck || ver == nil {
			return
		}
		c := p.implied(v.Args[0], func(a *ir.Value) bool { return a.Block != p.scratch && ver.invariant(a) })
		if c == nil || !reduceCondition(c, p.canTest, func(x, y, _ bool) bool { return x && y }) {
			return
		}
		if len(ver.checks) > 0 {
			c = p.simplest(both(conditions[ver], c))
		}
		conditions[ver], ver.checks = c, append(ver.checks, v)
	})
	versions = slices.DeleteFunc(versions, func(ver *version) bool { return len(ver.checks) == 0 })
	versions = versions[:min(len(versions), maxCopiedLoops)]
	for _, ver := range versions {
		ver.safe = p.test(atEnd(ver.preheader()), conditions[ver])
		ver.preheader().Emit(ir.OpCopy, ir.Bool, ver.safe)
	}
	for _, ver := range versions {
		ver.split()
	}
	Simplify(k.Func)
}

func (ver *version) split() {
	// Splitting an earlier loop may have mended the test, so it is read from its holder.
	before := ver.preheader()
	holder := before.Values[len(before.Values)-1]
	checked := ver.duplicate()
	header := checked.Blocks[ver.Header]
	header.Rolled = true
	before.Succs, before.Cond = append(before.Succs, header), holder.Args[0]
	ver.repairExits(checked)
	for _, v := range ver.checks {
		v.Remove()
	}
}

// atomBits returns how many bits q's wider atoms may have for q not to overflow: 64 if any will do, 0 if none.
func (a *analysis) atomBits(q poly) int {
	for _, bits := range []int{64, 56, 30, 20} {
		if q.bounds(func(v *ir.Value) interval { x, _ := a.clamped(v, bits); return x }).fits(ir.I64) {
			return bits
		}
	}
	return 0
}

func (a *analysis) clamped(v *ir.Value, bits int) (x interval, changed bool) {
	if x = a.intervalOf(v); bits == 64 || -1<<bits <= x.lo && x.hi <= 1<<bits {
		return x, false
	}
	return interval{0, 1 << bits}, true
}

func (a *analysis) canTest(q poly) bool {
	return a.atomBits(q) > 0 && q.all(func(v *ir.Value) bool { return v.Type.IsInt() })
}

// test emits c. It comes out false where an atom is too large to be sure.
func (a *analysis) test(b *builder, c *condition) *ir.Value {
	leaf := func(q poly) *ir.Value {
		holds, bits := b.binary(ir.OpSLe, b.Const(ir.I64, 0), b.compute(q)), a.atomBits(q)
		for v := range q.atoms {
			if x, changed := a.clamped(v, bits); changed {
				holds = b.binary(ir.OpAnd, holds, b.withConst(ir.OpULe, b.resize(v, ir.I64), x.hi))
			}
		}
		return holds
	}
	return reduceCondition(c, leaf, func(x, y *ir.Value, every bool) *ir.Value {
		if every {
			return b.binary(ir.OpAnd, x, y)
		}
		return b.binary(ir.OpOr, x, y)
	})
}
