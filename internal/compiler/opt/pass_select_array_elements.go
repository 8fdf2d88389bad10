package opt

import (
	"math/bits"
	"slices"

	"github.com/gouda-gpu/gouda/internal/compiler/ir"
)

const (
	// localAccessCost is what an access to local memory is worth in selects, for each word.
	localAccessCost = 14
	// maxSelectedWords bounds the registers that selectArrayElements takes in all.
	maxSelectedWords = 128
)

// selectArrayElements keeps a small local array in registers though its indexes are known only at
// run time. A load picks among the elements with selects, and a store updates the one that matches.
func selectArrayElements(k *Variant) {
	chooseIndexesNotPointers(k.Func)
	arrays, nest := findLocalArrays(k.Func), k.FindLoops()
	chosen, left := map[*localArray]bool{}, int64(maxSelectedWords)
	for _, a := range arrays.all {
		if words := a.words(); a.Size <= maxRegisterArrayBytes && words <= left && a.selectsAreCheaper(nest) {
			chosen[a], left = true, left-words
		}
	}
	if len(chosen) == 0 {
		return
	}
	splitBranchesToJoins(k.Func)
	nest = shapeLoops(k.Func)
	for _, a := range arrays.all {
		for _, v := range a.accesses {
			if chosen[a] && v.Op == ir.OpLoad {
				a.rememberElement(v, nest, arrays)
			}
		}
	}
	updates := map[*ir.Value]int{}
	for v, a := range arrays.of {
		if chosen[a] {
			updates[v] = a.updatedOperand(v)
		}
	}
	rewriteAll(k.Func, func(b *builder, v *ir.Value) *ir.Value {
		a := arrays.of[v]
		if !chosen[a] {
			return nil
		}
		e := b.withOneIndexForEachAxis(a.elementOf(v))
		switch {
		case len(e.subscripts) == 0:
			return nil
		case v.Op == ir.OpLoad:
			return b.pickElement(e, v.Type)
		}
		x := v.Args[1]
		b.updateElement(e, k.Bool(true), x.Type, func(old *ir.Value) *ir.Value {
			i := updates[v]
			if i < 0 {
				return x
			}
			// Each element's own sum under a predicate is cheaper than picking one and putting it back.
			own := k.Duplicate(x)
			own.Args[i] = old
			return b.add(own)
		})
		v.Remove()
		return nil
	})
	Simplify(k.Func)
}

// updatedOperand recognises the store of a[i] += x and its like. It returns which operand is the old a[i], or -1.
func (a *localArray) updatedOperand(store *ir.Value) int {
	if store.Op != ir.OpStore || !isCheap(store.Args[1]) || store.Args[1].Type.Size() > 4 {
		return -1
	}
	before := store.Block.Values[:slices.Index(store.Block.Values, store)]
	return slices.IndexFunc(store.Args[1].Args, func(x *ir.Value) bool {
		if x.Op != ir.OpLoad || x.Args[0] != store.Args[0] || x.Type != store.Args[1].Type || x.Block != store.Block {
			return false
		}
		return !slices.ContainsFunc(before[slices.Index(before, x):], func(v *ir.Value) bool { return isStore(v) && slices.Contains(a.accesses, v) })
	})
}

// words returns how many registers a's elements would take.
func (a *localArray) words() int64 {
	smallest := int64(4)
	for _, v := range a.accesses {
		smallest = min(smallest, accessType(v).Size())
	}
	return a.Size / smallest
}

// selectsAreCheaper weighs each access by the loops around it.
func (a *localArray) selectsAreCheaper(nest *ir.Nest) bool {
	const tripsGuessed = 8
	var saved float64
	for _, v := range a.accesses {
		weight := 1.0
		for l := nest.LoopOf(v.Block); l != nil; l = l.Parent {
			if weight *= tripsGuessed; isLeftOver(l) {
				weight = 0
			}
		}
		words, e := (accessType(v).Size()+3)/4, a.elementOf(v)
		choices, ok := a.choices(e, accessType(v))
		selects := choices * words
		switch {
		case !ok:
			return false
		case len(e.subscripts) == 0 && v.Op == ir.OpStore && v.Args[1].IsConst():
			weight /= 4 // zeroing merges into vectors
			fallthrough
		case len(e.subscripts) == 0:
			selects = 0
		case v.Op == ir.OpStore:
			selects += choices
		}
		saved += weight * float64(localAccessCost*words-selects)
	}
	return saved > 0
}

// choices counts the places that e may be at. It reports false if they cannot be listed.
func (a *localArray) choices(e element, t ir.Type) (n int64, ok bool) {
	n, end := 1, e.offset+t.Size()
	for i, s := range e.subscripts {
		if s.sliced && s.stride != a.ElemSize {
			return 0, false // other things may follow an inner array
		}
		if i == 0 || !s.continues(e.subscripts[i-1]) {
			n, end = n*s.length, end+(s.length-1)*s.stride
		}
	}
	return n, end <= a.span().hi
}

// continues reports whether s indexes a slice that starts at the earlier subscript, as in a[lo:][i].
func (s subscript) continues(earlier subscript) bool {
	return s.stride == earlier.stride && s.length <= earlier.length
}

func (b *builder) withOneIndexForEachAxis(e element) element {
	all := e.subscripts
	e.subscripts = nil
	for i, s := range all {
		if s.index = b.low(s.index); i > 0 && s.continues(all[i-1]) {
			axis := &e.subscripts[len(e.subscripts)-1]
			axis.index = b.binary(ir.OpAdd, axis.index, s.index)
		} else {
			e.subscripts = append(e.subscripts, s)
		}
	}
	return e
}

// at fixes e's first subscript.
func (e element) at(index int64) element {
	return element{e.variable, e.offset + index*e.subscripts[0].stride, e.subscripts[1:]}
}

// pickElement chooses by one bit of the index at a time, which takes fewer tests than comparing.
func (b *builder) pickElement(e element, t ir.Type) *ir.Value {
	if len(e.subscripts) == 0 {
		return b.op(ir.OpLoad, t, b.offset(e.variable, e.offset))
	}
	s := e.subscripts[0]
	var choices []*ir.Value
	for i := range s.length {
		choices = append(choices, b.pickElement(e.at(i), t))
	}
	for bit := range bits.Len64(uint64(s.length - 1)) {
		odd := b.withConst(ir.OpNe, b.withConst(ir.OpAnd, s.index, 1<<bit), 0)
		var half []*ir.Value
		for pair := range slices.Chunk(choices, 2) {
			half = append(half, b.choose(odd, pair[len(pair)-1], pair[0]))
		}
		choices = half
	}
	return choices[0]
}

func (b *builder) updateElement(e element, matches *ir.Value, t ir.Type, update func(old *ir.Value) *ir.Value) {
	if len(e.subscripts) == 0 {
		p := b.offset(e.variable, e.offset)
		old := b.op(ir.OpLoad, t, p)
		b.op(ir.OpStore, ir.Void, p, b.choose(matches, update(old), old))
		return
	}
	for i := range e.subscripts[0].length {
		b.updateElement(e.at(i), b.binary(ir.OpAnd, matches, b.withConst(ir.OpEq, e.subscripts[0].index, i)), t, update)
	}
}
