package opt

import (
	"slices"

	"github.com/gouda-gpu/gouda/internal/compiler/ir"
)

// maxPaddedBytes keeps a padded array too small to limit the blocks that a multiprocessor holds.
const maxPaddedBytes = 16 << 10

// padShared spaces out a shared array of structs that a loop reads, such as points of three floats,
// so that each starts on a vector's boundary and one load brings several fields.
func padShared(k *Variant) {
	users, nest := k.Users(), k.FindLoops()
	var arrays []*ir.Value
	for v := range k.Values {
		if p := v.Args; v.Op == ir.OpElem && p[0].Op == ir.OpAddr && p[0].Object.Space == ir.Shared && !slices.Contains(arrays, p[0]) {
			arrays = append(arrays, p[0])
		}
	}
	for _, array := range arrays {
		size := elementSize(array, users, nest)
		padded, o := (size+vectorBytes-1)&^(vectorBytes-1), *array.Object
		if size == 0 || size%wordBytes != 0 || padded == size || 3*padded > 4*size {
			continue
		}
		if o.Size = o.Size / size * padded; o.Size > maxPaddedBytes || o.Size-array.Object.Size > sharedRoom(k.Func, maxDeclaredShared/2) {
			continue
		}
		spaced := k.Addr(&o)
		for _, v := range users[array.ID] {
			if v.Args[0] = spaced; v.Op == ir.OpElem {
				v.Int = padded
			} else if v.Op == ir.OpOffset {
				v.Int = v.Int/size*padded + v.Int%size
			}
		}
	}
}

// elementSize returns the size of an array's elements, if it is used only to load and store parts of
// those, and an inner loop loads a few. Otherwise it returns 0.
func elementSize(array *ir.Value, users [][]*ir.Value, nest *ir.Nest) int64 {
	const leastLoads = 3
	first := users[array.ID][slices.IndexFunc(users[array.ID], func(v *ir.Value) bool { return v.Op == ir.OpElem })]
	size, loads := first.Int, 0
	var staysInside func(v, p *ir.Value, at int64) bool
	allStayInside := func(p *ir.Value, at int64) bool {
		return !slices.ContainsFunc(users[p.ID], func(v *ir.Value) bool { return !staysInside(v, p, at) })
	}
	staysInside = func(v, p *ir.Value, at int64) bool {
		switch {
		case v.Op == ir.OpElem:
			return p == array && v.Int == size && allStayInside(v, 0)
		case v.Op == ir.OpOffset && p == array:
			return v.Int >= 0 && allStayInside(v, v.Int%size)
		case v.Op == ir.OpOffset:
			return allStayInside(v, at+v.Int)
		case v.Op != ir.OpLoad && (v.Op != ir.OpStore || v.Args[1] == p):
			return false
		}
		if l := (loop{nest.LoopOf(v.Block)}); v.Op == ir.OpLoad && l.Loop != nil && !l.isRange() {
			loads++
		}
		// A field after the array, in a struct that starts with it, moves too and must stay aligned.
		bytes := accessType(v).Size()
		return at >= 0 && at%bytes == 0 && at+bytes <= size
	}
	if array.Object.Dynamic || size == 0 || array.Object.Size%size != 0 || !allStayInside(array, 0) || loads < leastLoads {
		return 0
	}
	return size
}
