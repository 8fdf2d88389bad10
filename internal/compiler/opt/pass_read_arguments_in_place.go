package opt

import (
	"slices"

	"github.com/gouda-gpu/gouda/internal/compiler/ir"
)

// readArgumentsInPlace indexes an array among the arguments where it is, so that each
// thread need not copy it to local memory. It takes only arrays that nothing changes.
func readArgumentsInPlace(k *Variant) {
	users, copies := k.Users(), map[*ir.Value]int64{}
	for _, v := range k.Entry().Values {
		if v.Op != ir.OpAlloca {
			continue
		}
		if start, stores, ok := copiedArgument(v, users); ok {
			copies[v] = start
			for _, store := range stores {
				store.Remove()
			}
		}
	}
	rewriteAll(k.Func, func(b *builder, v *ir.Value) *ir.Value {
		if v.Op != ir.OpLoad {
			return nil
		}
		start, copied := copies[v.Args[0].Root()]
		if !copied {
			return nil
		}
		at := b.Const(ir.I64, start)
		for p := v.Args[0]; p.Op != ir.OpAlloca; p = p.Args[0].Resolve() {
			step := b.Const(ir.I64, p.Int)
			if p.Op == ir.OpElem {
				step = b.binary(ir.OpMul, p.Args[1].Resolve(), step)
			}
			at = b.binary(ir.OpAdd, at, step)
		}
		if at.IsConst() {
			return b.Param(v.Type, at.Int)
		}
		return b.op(ir.OpLoadParam, v.Type, at)
	})
	Simplify(k.Func)
}

// copiedArgument reports whether local only ever holds the bytes at start in the argument block.
func copiedArgument(local *ir.Value, users [][]*ir.Value) (start int64, stores []*ir.Value, ok bool) {
	var loads []*ir.Value
	for work := []*ir.Value{local}; len(work) > 0; work = work[1:] {
		for _, v := range users[work[0].ID] {
			switch {
			case v.Op == ir.OpOffset || v.Op == ir.OpElem && v.Len > 0:
				work = append(work, v)
			case v.Op == ir.OpLoad && v.Type != ir.Ptr:
				loads = append(loads, v)
			case v.Op == ir.OpStore && v.Block == local.Block && v.Args[1].Op == ir.OpParam:
				base, offset := v.Args[0].Base()
				if base != local || len(stores) > 0 && start != v.Args[1].Int-offset {
					return 0, nil, false
				}
				start, stores = v.Args[1].Int-offset, append(stores, v)
			default:
				return 0, nil, false
			}
		}
	}
	// The front end zeroes any local before it is read, so one with no such store is all argument.
	firstLoad := slices.IndexFunc(local.Block.Values, func(v *ir.Value) bool { return slices.Contains(loads, v) })
	storedLate := firstLoad >= 0 && slices.ContainsFunc(local.Block.Values[firstLoad:], func(v *ir.Value) bool { return slices.Contains(stores, v) })
	return start, stores, len(stores) > 0 && !storedLate
}
