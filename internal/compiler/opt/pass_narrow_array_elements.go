package opt

import (
	"slices"

	"github.com/gouda-gpu/gouda/internal/compiler/ir"
)

// narrowArrayElements halves an array of int that stays in local memory, such as a deep stack
// of indexes or a table of counts, if all that is stored in it fits in 32 bits.
func narrowArrayElements(k *Variant) {
	arrays := findLocalArrays(k.Func)
	if len(arrays.all) == 0 {
		return
	}
	a, halves := analyse(k), map[*localArray]*ir.Value{}
	for _, array := range arrays.all {
		if !slices.ContainsFunc(array.accesses, func(v *ir.Value) bool { return accessType(v) != ir.I64 }) && a.contents(array, arrays).fits(ir.I32) {
			halves[array] = afterPhis(k.Entry(), ir.OpAlloca, ir.Ptr)
			halves[array].Object = &ir.Object{Name: array.object.Name, Space: ir.Local, Size: array.Size / 2, Align: 4,
				Arrays: []ir.Array{{Size: array.Size / 2, ElemSize: array.ElemSize / 2, Padding: array.Padding / 2}}}
		}
	}
	rewriteAll(k.Func, func(b *builder, v *ir.Value) *ir.Value {
		array := arrays.of[v]
		if halves[array] == nil {
			return nil
		}
		p := b.inHalf(halves[array], array.Offset, v.Args[0])
		if isLoad(v) {
			return b.resize(b.op(ir.OpLoad, ir.I32, p), ir.I64)
		}
		v.Args[0], v.Args[1] = p, b.low(v.Args[1])
		return nil
	})
	Simplify(k.Func)
}

// contents bounds the elements of an array of integers: what is stored afresh, and all that can be added to that, as in counts[x]++.
func (a *analysis) contents(array *localArray, arrays localArrays) interval {
	stored, added := point(0), point(0)
	// Copies of the declaration could hand their counts on to each other.
	several := slices.ContainsFunc(array.accesses, func(v *ir.Value) bool { return v.Args[0].Root() != array.accesses[0].Args[0].Root() })
	for _, v := range array.accesses {
		if !isStore(v) || arrays.of[v.Args[1]] == array {
			continue
		}
		x := v.Args[1]
		i := slices.IndexFunc(x.Args, func(arg *ir.Value) bool { return arrays.of[arg] == array })
		if x.Op != ir.OpAdd || i < 0 || a.intervalOf(x).fits(ir.I32) {
			stored = stored.union(a.intervalOf(x))
			continue
		}
		step := a.operandInterval(x, 1-i).union(point(0))
		// A variable starts anew in each iteration of the loops that it is declared in.
		for l := a.nest.LoopOf(v.Block); l != nil && !l.Contains(v.Args[0].Root().Block); l = l.Parent {
			step = step.times(interval{0, a.mostTrips(loop{l})}).plus(step) // a header runs once more
		}
		added = added.plus(step)
	}
	if (several || a.nest.Irreducible) && added != point(0) {
		return everyValue(ir.I64)
	}
	return stored.plus(added)
}

// inHalf returns the address in half of what p points to in an array that begins at start.
func (b *builder) inHalf(half *ir.Value, start int64, p *ir.Value) *ir.Value {
	base, offset := p.Base()
	if base.Op == ir.OpAlloca {
		return b.offset(half, (offset-start)/2)
	}
	elem := b.Duplicate(base)
	elem.Args[0], elem.Int = b.inHalf(half, start, base.Args[0]), base.Int/2
	return b.offset(b.add(elem), offset/2)
}
