package opt

import (
	"cmp"
	"slices"

	"github.com/gouda-gpu/gouda/internal/compiler/ir"
)

// span is a range of an object's bytes.
type span struct{ lo, hi int64 }

func (s span) overlaps(t span) bool { return s.lo < t.hi && t.lo < s.hi }

type access struct {
	span
	value *ir.Value
}

// localUses is how a local variable is used.
type localUses struct {
	fixed   []access // plain loads and stores at known offsets
	pinned  []span   // parts that must stay in memory
	copies  []access // OpCopied
	escapes bool
}

func accessType(v *ir.Value) ir.Type {
	if v.Op == ir.OpStore || v.Op == ir.OpAtomicStore {
		return v.Args[1].Type
	}
	return v.Type
}

func (u *localUses) visit(users [][]*ir.Value, p *ir.Value, offset int64, known bool) {
	for _, v := range users[p.ID] {
		switch {
		case v.Op == ir.OpCopied:
			if known {
				u.copies = append(u.copies, access{span{offset, offset + v.Int}, v})
			}
		case slices.Contains(v.Args[1:], p):
			u.escapes = true
		case v.Op == ir.OpOffset:
			u.visit(users, v, offset+v.Int, known)
		case v.Op == ir.OpElem && (v.Len > 0 || !known):
			if known {
				u.pinned = append(u.pinned, span{offset, offset + v.Len*v.Int})
			}
			u.visit(users, v, 0, false)
		case v.Op != ir.OpLoad && v.Op != ir.OpStore && !v.Op.IsAtomic():
			u.escapes = true
		case known && v.Op.IsAtomic():
			u.pinned = append(u.pinned, span{offset, offset + accessType(v).Size()})
		case known:
			u.fixed = append(u.fixed, access{span{offset, offset + accessType(v).Size()}, v})
		}
	}
}

// slots groups the accesses that a register can serve: all of the same bytes, none pinned.
func (u *localUses) slots() (slots [][]access) {
	slices.SortStableFunc(u.fixed, func(a, b access) int { return cmp.Compare(a.lo, b.lo) })
	for rest := u.fixed; len(rest) > 0; {
		first, whole, n, alike := rest[0], rest[0].span, 0, true
		for ; n < len(rest) && rest[n].lo < whole.hi; n++ {
			a, b := accessType(first.value), accessType(rest[n].value)
			alike = alike && rest[n].span == first.span && (a == b || a.Size() > 1 && a.IsInt() != b.IsInt())
			whole.hi = max(whole.hi, rest[n].hi)
		}
		if alike && !slices.ContainsFunc(u.pinned, whole.overlaps) {
			slots = append(slots, rest[:n])
		}
		rest = rest[n:]
	}
	return slots
}

// promoteLocals moves into registers the parts of local variables that are
// only loaded and stored at known offsets.
func promoteLocals(f *ir.Func) bool {
	var users [][]*ir.Value
	usesOf := map[*ir.Object]*localUses{} // copies of a block share their objects
	var locals []*localUses
	for v := range f.Values {
		if v.Op != ir.OpAlloca {
			continue
		}
		if users == nil {
			users = f.Users()
		}
		if usesOf[v.Object] == nil {
			usesOf[v.Object] = &localUses{}
			locals = append(locals, usesOf[v.Object])
		}
		usesOf[v.Object].visit(users, v, 0, true)
	}
	registers := map[*ir.Value]*variable{}
	for _, u := range locals {
		if u.escapes {
			continue
		}
		for _, slot := range u.slots() {
			x := newVariable(accessType(slot[0].value))
			for _, a := range slot {
				registers[a.value] = x
			}
			for _, c := range u.copies {
				if c.overlaps(slot[0].span) {
					c.value.Remove() // it speaks of memory
				}
			}
		}
	}
	if len(registers) == 0 {
		return false
	}
	forwardStores(f, registers)
	return true
}

func forwardStores(f *ir.Func, registers map[*ir.Value]*variable) {
	as := func(b *builder, v *ir.Value, t ir.Type) *ir.Value {
		if v.Type == t {
			return v
		}
		return b.block.Emit(ir.OpBitcast, t, v)
	}
	var upward []*ir.Value // loads of what an earlier block stored
	for _, block := range f.Blocks {
		rewrite(block, func(b *builder, v *ir.Value) *ir.Value {
			x := registers[v]
			switch {
			case x == nil:
				return nil
			case v.Op == ir.OpStore:
				x.atEnd[block] = as(b, v.Args[1], x.typ)
				v.Remove()
				return nil
			case x.atEnd[block] != nil:
				return as(b, x.atEnd[block], v.Type)
			}
			load := block.Emit(ir.OpLoad, x.typ)
			registers[load], upward = x, append(upward, load)
			return as(b, load, v.Type)
		})
	}
	reaching := make([]*ir.Value, len(upward))
	for i, load := range upward {
		reaching[i] = registers[load].startOf(load.Block)
	}
	for i, load := range upward {
		load.ReplaceWith(reaching[i])
	}
	f.Compact()
}
