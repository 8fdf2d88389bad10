package opt

import (
	"maps"
	"slices"

	"github.com/gouda-gpu/gouda/internal/compiler/ir"
)

// originalKind says where the contents of a copy came from.
type originalKind int

const (
	inMemory originalKind = iota
	inArguments
	inLiteral // constants
)

// arrayCopy is a place from which a local array holds what its original does.
type arrayCopy struct {
	*localArray
	kind   originalKind
	made   *ir.Value   // the last of its stores
	stores []*ir.Value // of a literal

	// The copy's byte at x, within its variable, is the original's at pointer+shift+x.
	pointer  *ir.Value // nil for the argument block
	shift    int64
	read     *ir.Value // the first of the original's loads
	readOnly bool
}

// findCopies finds where whole arrays are filled from one original.
func findCopies(f *ir.Func, arrays localArrays) map[*localArray][]*arrayCopy {
	copies := map[*localArray][]*arrayCopy{}
	for _, b := range f.Blocks {
		// The stores at known offsets since each array was last used in another way.
		filling, last := map[*localArray]map[int64]*ir.Value{}, map[*localArray]*ir.Value{}
		finish := func(a *localArray) {
			if c := copyFromStores(a, filling[a]); c != nil {
				c.made, copies[a] = last[a], append(copies[a], c)
			}
			delete(filling, a)
		}
		for _, v := range b.Values {
			if c := declaredCopy(v, arrays); c != nil {
				copies[c.localArray] = append(copies[c.localArray], c)
			}
			a := arrays.of[v]
			if a == nil {
				continue
			}
			base, offset := v.Args[0].Base()
			if v.Op != ir.OpStore || base.Op != ir.OpAlloca {
				finish(a)
				continue
			}
			if filling[a] == nil {
				filling[a] = map[int64]*ir.Value{}
			}
			filling[a][offset], last[a] = v, v
		}
		for a := range filling {
			finish(a)
		}
	}
	return copies
}

func declaredCopy(v *ir.Value, arrays localArrays) *arrayCopy {
	if v.Op != ir.OpCopied {
		return nil
	}
	variable, offset := v.Args[1].Base()
	a := arrays.at(variable.Object, offset)
	if a == nil || a.span() != (span{offset, offset + v.Int}) {
		return nil
	}
	pointer, from := v.Args[0].Base()
	return &arrayCopy{localArray: a, made: v, pointer: pointer, shift: from - offset, read: v, readOnly: v.ReadOnly}
}

// copyFromStores returns nil unless the stores, by offset, fill a from one original.
func copyFromStores(a *localArray, stores map[int64]*ir.Value) (c *arrayCopy) {
	var filled int64
	for _, store := range stores {
		filled += accessType(store).Size()
	}
	if filled != a.Size-a.Padding {
		return nil
	}
	loads := map[*ir.Value]bool{}
	for _, offset := range slices.Sorted(maps.Keys(stores)) {
		x, part := stores[offset].Args[1], arrayCopy{localArray: a}
		switch {
		case x.IsConst():
			part.kind = inLiteral
		case x.Op == ir.OpParam && x.Type != ir.Ptr:
			part.kind, part.shift = inArguments, x.Int-offset
		case x.Op == ir.OpLoad:
			pointer, from := x.Args[0].Base()
			part.pointer, part.shift, part.read, part.readOnly = pointer, from-offset, x, x.ReadOnly
			loads[x] = true
		default:
			return nil
		}
		if c == nil {
			c = &part
		}
		if part.kind != c.kind || part.pointer != c.pointer || part.shift != c.shift || x.Op == ir.OpLoad && x.Block != c.read.Block {
			return nil
		}
		c.stores = append(c.stores, stores[offset])
	}
	if c != nil && c.kind == inMemory {
		c.read = c.read.Block.Values[slices.IndexFunc(c.read.Block.Values, func(v *ir.Value) bool { return loads[v] })]
	}
	return c
}

// mayWriteOriginal reports whether v may change c's original, or show another thread's change to it.
func (k *Variant) mayWriteOriginal(v *ir.Value, c *arrayCopy, arrays localArrays, origins ir.Origins) bool {
	if v.Effect() < ir.Writes {
		return false
	}
	original, from := origins.Of(c.pointer), span{c.span().lo + c.shift, c.span().hi + c.shift}
	switch v.Op {
	case ir.OpCheck, ir.OpCopied, ir.OpPrint, ir.OpRangeBegin, ir.OpRangeNext:
		return false
	case ir.OpStore:
		if a := arrays.of[v]; a != nil && a.object == c.pointer.Object {
			return a.span().overlaps(from)
		}
		if base, at := v.Args[0].Base(); base == c.pointer {
			return span{at, at + accessType(v).Size()}.overlaps(from)
		}
		return k.mayOverlap(origins.Of(v.Args[0]), original)
	}
	_, private := arrays.objects[c.pointer.Root().Object]
	return !private
}

// undisturbedSince returns those of the uses, all of which start dominates, that
// cannot be reached from start by way of a disturbing value.
func undisturbedSince(start *ir.Value, uses []*ir.Value, disturbs func(*ir.Value) bool) []*ir.Value {
	type entry struct {
		*ir.Block
		disturbed bool
	}
	seen, after := map[entry]bool{}, map[*ir.Value]bool{}
	work := []entry{{start.Block, false}}
	for values := start.Block.Values[slices.Index(start.Block.Values, start):]; ; values = work[0].Values {
		disturbed := work[0].disturbed
		for _, v := range values {
			if disturbed && v.Op == ir.OpLoad {
				after[v] = true
			}
			disturbed = v != start && (disturbed || disturbs(v))
		}
		for _, s := range work[0].Succs {
			if next := (entry{s, disturbed}); !seen[next] {
				seen[next], work = true, append(work, next)
			}
		}
		if work = work[1:]; len(work) == 0 {
			return slices.DeleteFunc(uses, func(v *ir.Value) bool { return after[v] })
		}
	}
}

// currentLoads returns the loads of c's array at which it certainly equals the original.
func (k *Variant) currentLoads(c *arrayCopy, arrays localArrays, dom *ir.Dom, origins ir.Origins) (loads []*ir.Value) {
	for _, v := range c.made.Block.Values[slices.Index(c.made.Block.Values, c.made):] {
		if v.Op == ir.OpLoad && arrays.of[v] == c.localArray {
			loads = append(loads, v)
		}
	}
	for _, v := range c.accesses {
		if v.Op == ir.OpLoad && v.Block != c.made.Block && dom.Dominates(c.made.Block, v.Block) {
			loads = append(loads, v)
		}
	}
	if len(loads) == 0 || c.kind == inMemory && k.mayOverlap(origins.Of(c.pointer), origins.Of(loads[0].Args[0])) {
		return nil
	}
	loads = undisturbedSince(c.made, loads, func(v *ir.Value) bool { return v.Op == ir.OpStore && arrays.of[v] == c.localArray })
	if c.kind != inMemory || c.readOnly || len(loads) == 0 {
		return loads
	}
	return undisturbedSince(c.read, loads, func(v *ir.Value) bool { return k.mayWriteOriginal(v, c, arrays, origins) })
}
