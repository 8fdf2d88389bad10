package opt

import (
	"slices"

	"github.com/gouda-gpu/gouda/internal/compiler/ir"
)

const (
	// vectorBytes is the widest access. Every object is aligned to it.
	vectorBytes = 16
	// maxDeclaredShared is the most shared memory that PTX lets a kernel declare.
	maxDeclaredShared = 48 << 10
)

// PlaceShared totals f's static shared memory. If that is too much to declare,
// it moves it to the start of dynamic shared memory.
func PlaceShared(f *ir.Func) (bytes int64, moved bool) {
	offsets := map[*ir.Object]int64{}
	for v := range f.Values {
		for _, a := range v.Args {
			if _, placed := offsets[a.Object]; a.Op == ir.OpAddr && a.Object.Space == ir.Shared && !a.Object.Dynamic && !placed {
				offsets[a.Object] = bytes
				bytes += (max(a.Object.Size, 1) + vectorBytes - 1) &^ (vectorBytes - 1)
			}
		}
	}
	if bytes <= maxDeclaredShared {
		return bytes, false
	}
	entry := f.Entry()
	rest := entry.Split(0)
	entry.Jump(rest)
	b, all := atEnd(entry), f.Addr(&ir.Object{Name: "shared", Space: ir.Shared, Align: vectorBytes, Dynamic: true, Zeroed: true})
	for _, block := range slices.Clone(f.Blocks[1:]) {
		for _, v := range block.Values {
			for i, a := range v.Args {
				switch {
				case a.Op == ir.OpSpecial && ir.Special(a.Int) == ir.DynamicShared:
					v.Args[i] = b.withConst(ir.OpSub, a, bytes)
				case a.Op == ir.OpAddr && a.Object.Dynamic:
					v.Args[i] = b.offset(all, bytes)
				case a.Op == ir.OpAddr && a.Object.Space == ir.Shared:
					v.Args[i] = b.offset(all, offsets[a.Object])
				}
			}
		}
	}
	Simplify(f)
	return bytes, true
}

// placedSize returns the room that a shared variable takes, since each starts on a vector.
func placedSize(size int64) int64 { return (max(size, 1) + vectorBytes - 1) &^ (vectorBytes - 1) }

// sharedRoom returns how much shared memory f can declare beside its own within a limit, with no cost to a launch that fits now.
func sharedRoom(f *ir.Func, limit int64) int64 {
	if f.Find(ir.OpGridBarrier) != nil {
		return 0 // all its blocks must fit on the device at once
	}
	room, seen := limit, map[*ir.Object]bool{}
	for v := range f.Values {
		for _, a := range v.Args {
			if a.Op != ir.OpAddr || a.Object.Space != ir.Shared || seen[a.Object] {
				continue
			}
			if a.Object.Dynamic {
				return 0
			}
			seen[a.Object], room = true, room-placedSize(a.Object.Size)
		}
	}
	return room
}
