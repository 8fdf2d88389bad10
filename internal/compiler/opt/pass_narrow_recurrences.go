package opt

import (
	"maps"
	"slices"

	"github.com/gouda-gpu/gouda/internal/compiler/ir"
)

// maxRecurrenceSize bounds the loops that are worth a copy in 32 bits.
const maxRecurrenceSize = 3000

// narrowRecurrences computes in 32 bits the integers that a loop only adds to and chooses among, such as
// the scores of an alignment. A test before the loop bounds how far they can grow, and else a copy in 64 bits runs.
func narrowRecurrences(k *Variant) {
	a, arrays, shuffled := analyse(k), findLocalArrays(k.Func), findShuffledInts(k.Func)
	var found []*recurrence
	var search func(l *ir.Loop)
	search = func(l *ir.Loop) {
		if r := planRecurrence(a, loop{l}, arrays, shuffled); r != nil {
			found = append(found, r)
			return
		}
		for _, inner := range l.Children {
			search(inner)
		}
	}
	for _, l := range a.nest.Loops {
		if l.Parent == nil && !a.nest.Irreducible {
			search(l)
		}
	}
	for _, r := range slices.Backward(found[:min(len(found), maxCopiedLoops)]) {
		r.narrow()
	}
	Simplify(k.Func)
}

// A recurrence is values of a loop, each of which is one of the others, or that plus a number of known magnitude.
// None can then be larger than the largest that they start from, plus all that is added.
type recurrence struct {
	*magnitudes
	arrays   localArrays
	shuffled map[*ir.Value]shuffledInt
	members  map[*ir.Value]bool
	fits     *ir.Value // in the preheader
}

func planRecurrence(a *analysis, l loop, arrays localArrays, shuffled map[*ir.Value]shuffledInt) *recurrence {
	if l.Header.Rolled || l.size() > maxRecurrenceSize || a.counterOf(l) == nil {
		return nil
	}
	r := &recurrence{magnitudes: newMagnitudes(a, l), arrays: arrays, members: map[*ir.Value]bool{}}
	if l.Parent == nil { // or lanes that are out of step could hand on what an earlier run of the loop added
		r.shuffled = shuffled
	}
	r.findMembers()
	if r.keepThoseThatGain(); len(r.members) == 0 {
		return nil
	}
	const room = 0.99 * (1 << 31) // the bound is rounded
	r.fits = r.before.binary(ir.OpFLt, r.bound(), a.Float(ir.F32, room))
	if r.fits.Is(0) {
		return nil
	}
	if r.meets && r.inWarp && !r.fits.IsConst() {
		r.fits = r.preheader().Emit(ir.OpAsm, ir.Bool, r.fits)
		r.fits.Asm = &warpsChoice
	}
	return r
}

// sources returns the values that a member is made from.
func (r *recurrence) sources(v *ir.Value) (sources []*ir.Value) {
	if s, ok := r.shuffled[v]; ok {
		return []*ir.Value{s.own}
	}
	switch v.Op {
	case ir.OpSelect:
		return v.Args[1:]
	case ir.OpLoad:
		for _, access := range r.arrays.of[v].accesses {
			if isStore(access) {
				sources = append(sources, access.Args[1])
			}
		}
		return sources
	}
	return v.Args
}

func isSum(v *ir.Value) bool { return v.Op == ir.OpAdd || v.Op == ir.OpSub }

func (r *recurrence) isMember(v *ir.Value) bool { return r.members[v] }

func (r *recurrence) findMembers() {
	for v := range r.Values {
		switch l, header := r.a.headerLoop(v); {
		case !r.a.isOld(v) || v.Type != ir.I64:
		case header:
			r.members[v] = l.stepOf(v) == nil
		case v.Op == ir.OpLoad:
			r.members[v] = r.startsAfresh(v)
		case isSum(v) || isChoice(v) || r.shuffled[v].own != nil:
			r.members[v] = slices.ContainsFunc(r.sources(v), r.isMember)
		}
	}
	for changed := true; changed; {
		changed = false
		for v := range r.Values {
			if r.members[v] && !r.isBounded(v) {
				r.members[v], changed = false, true
			}
		}
	}
	maps.DeleteFunc(r.members, func(_ *ir.Value, member bool) bool { return !member })
}

// startsAfresh reports whether a load is from a local array of I64 that holds nothing from an earlier run of the loop.
func (r *recurrence) startsAfresh(load *ir.Value) bool {
	array := r.arrays.of[load]
	return array != nil && r.a.nest.LoopOf(load.Args[0].Root().Block) == r.Parent &&
		!slices.ContainsFunc(array.accesses, func(v *ir.Value) bool { return accessType(v) != ir.I64 })
}

func (r *recurrence) isBounded(v *ir.Value) bool {
	if isSum(v) && (r.members[v.Args[0]] == r.members[v.Args[1]] || r.runs(v.Block) == nil) {
		return false
	}
	return !slices.ContainsFunc(r.sources(v), func(x *ir.Value) bool { return !r.members[x] && r.of(x) == nil })
}

// keepThoseThatGain drops the members that are not connected to enough minima and maxima, which
// take four instructions in 64 bits. A sum alone gains little, and may well be large.
func (r *recurrence) keepThoseThatGain() {
	const share = 24
	neighbours := map[*ir.Value][]*ir.Value{}
	var work []*ir.Value
	gain, size := 0, 0
	for v := range r.Values {
		weight := 1
		for l := r.a.nest.LoopOf(v.Block); l != r.Loop && weight < 1<<10; l = l.Parent {
			weight *= r.a.likelyTrips(loop{l})
		}
		if size += weight; !r.members[v] {
			continue
		}
		for _, x := range r.sources(v) {
			neighbours[v], neighbours[x] = append(neighbours[v], x), append(neighbours[x], v)
		}
		if v.Op.Class() == ir.Extreme && slices.ContainsFunc(v.Args, func(x *ir.Value) bool { return !r.a.intervalOf(x).fits(ir.I32) }) {
			work, gain = append(work, v), gain+weight
		}
	}
	kept := map[*ir.Value]bool{}
	for ; len(work) > 0 && gain*share >= size; work = work[1:] {
		if v := work[0]; r.members[v] && !kept[v] {
			kept[v], work = true, append(work, neighbours[v]...)
		}
	}
	r.members = kept
}

// bound emits the greatest magnitude that a member can have.
func (r *recurrence) bound() *ir.Value {
	type addition struct{ size, runs *ir.Value }
	var additions []addition
	counts, seen := map[addition]float64{}, map[*ir.Value]bool{}
	b, start, constant, lanes := r.before, r.a.Float(ir.F32, 0), 0.0, 1.0
	for v := range r.Values {
		if !r.members[v] {
			continue
		}
		if r.shuffled[v].own != nil {
			lanes = warpThreads // a value may pass through the additions of each
		}
		for _, x := range r.sources(v) {
			switch {
			case r.members[x]:
			case isSum(v):
				add := addition{r.of(x), r.runs(v.Block)}
				if counts[add]++; counts[add] == 1 {
					additions = append(additions, add)
				}
			case r.of(x).IsConst():
				constant = max(constant, r.of(x).Float())
			case !seen[r.of(x)]:
				seen[r.of(x)], start = true, r.join(ir.OpFMax, start, r.of(x))
			}
		}
	}
	start = b.binary(ir.OpFAdd, start, b.Float(ir.F32, constant))
	for _, add := range additions {
		start = b.binary(ir.OpFAdd, start, b.binary(ir.OpFMul, add.runs, b.binary(ir.OpFMul, add.size, b.Float(ir.F32, lanes*counts[add]))))
	}
	return start
}

// narrow cuts to 32 bits what could take a member beyond them. narrowIntegers does the rest.
func (r *recurrence) narrow() {
	from := r.preheader()
	_, wide := section{from, r.Blocks}.version(r.a.Variant, r.fits)
	for _, b := range r.Blocks {
		wide.Blocks[b].Rolled = r.heads(b)
	}
	cut := func(b *builder, v *ir.Value) *ir.Value { return b.resize(b.resize(v, ir.I32), ir.I64) }
	for _, block := range r.Blocks {
		rewrite(block, func(b *builder, v *ir.Value) *ir.Value {
			if !r.members[v] {
				return nil
			}
			if s, ok := r.shuffled[v]; ok {
				return s.asOneWord(b)
			}
			if !isChoice(v) {
				return cut(b, block.Append(b.Duplicate(v)))
			}
			for i, x := range v.Args {
				if x.Type == ir.I64 && !r.members[x] {
					v.Args[i] = cut(b, x)
				}
			}
			return nil
		})
	}
	for _, block := range r.Blocks {
		for _, phi := range block.Phis() {
			for i, x := range phi.Args {
				if r.members[phi] && !r.members[x] {
					phi.Args[i] = cut(atEnd(block.Preds[i]), x.Resolve())
				}
			}
		}
	}
	r.a.Compact()
}
