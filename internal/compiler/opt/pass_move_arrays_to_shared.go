package opt

import (
	"slices"

	"github.com/gouda-gpu/gouda/internal/abi"
	"github.com/gouda-gpu/gouda/internal/compiler/ir"
)

const (
	// maxSharedPerThread still lets a multiprocessor hold several hundred threads.
	maxSharedPerThread = 256
	sharingThreads     = abi.CoverThreads / 2
)

// moveArraysToShared puts in shared memory the local arrays that a loop indexes differently in each thread, such as counts or a stack.
// In local memory a warp's access would touch a cache line for each index. Here each thread keeps to its own bank.
// The launcher must be free to choose the block.
func moveArraysToShared(k *Variant) {
	if k.Cover == nil || k.Shared != nil || k.MaxThreads > 0 || k.HasShape() || k.Find(ir.OpAlloca) == nil {
		return
	}
	objects, accesses := accessesOf(k.Func, ir.Local)
	nest, divergence := k.FindLoops(), k.FindDivergence()
	scatters := func(v *ir.Value) bool {
		return nest.LoopOf(v.Block) != nil && slices.ContainsFunc(elemsOf(v.Args[0]), func(e *ir.Value) bool { return differsByLane(e.Args[1], divergence) })
	}
	room := min(maxSharedPerThread, sharedRoom(k.Func, maxDeclaredShared)/sharingThreads)
	moved := map[*ir.Value]func(*builder) *ir.Value{}
	for _, o := range objects {
		unit := int64(wordBytes)
		for _, v := range accesses[o] {
			unit = max(unit, accessBytes(v))
		}
		size := (o.Size + unit - 1) / unit * unit
		if size > room || !slices.ContainsFunc(accesses[o], scatters) || slices.ContainsFunc(accesses[o], func(v *ir.Value) bool { return v.Op.IsAtomic() }) {
			continue
		}
		room, k.CoverThreads = room-size, sharingThreads
		all := k.Addr(&ir.Object{Name: o.Name, Space: ir.Shared, Size: size * sharingThreads, Align: vectorBytes})
		for _, v := range accesses[o] {
			moved[v] = func(b *builder) *ir.Value { return b.interleaved(all, v.Args[0], unit) }
		}
	}
	redirectAccesses(k.Func, moved)
}

// differsByLane reports whether an index follows from the thread or its data, and not only from how far a loop has gone.
func differsByLane(index *ir.Value, divergence *ir.Divergence) bool {
	index, _ = plusConst(index)
	if divergence.Value(index) == 0 {
		return false
	}
	// A counter from a constant is the same in all the lanes that are still in its loop.
	if index.Op == ir.OpPhi && len(index.Args) == 2 && slices.ContainsFunc(index.Args, (*ir.Value).IsConst) {
		return !slices.ContainsFunc(index.Args, func(next *ir.Value) bool { base, _ := plusConst(next); return base == index })
	}
	return true
}

// interleaved returns the place in all, where the threads' units lie side by side, of what p points to in a thread's own variable.
func (b *builder) interleaved(all, p *ir.Value, unit int64) *ir.Value {
	to, offset, bytes := b.elem(all, b.rankInCover(), unit), offsetOf(p), b.Const(ir.I64, 0)
	for _, e := range elemsOf(p) {
		if index := e.Args[1].Resolve(); e.Int%unit == 0 {
			to = b.elem(to, index, e.Int*sharingThreads)
		} else {
			bytes = b.binary(ir.OpAdd, bytes, b.withConst(ir.OpMul, b.resize(index, ir.I64), e.Int))
		}
	}
	bytes = b.withConst(ir.OpAdd, bytes, offset&(unit-1))
	to = b.elem(b.elem(to, b.withConst(ir.OpAnd, bytes, -unit), sharingThreads), b.withConst(ir.OpAnd, bytes, unit-1), 1)
	return b.offset(to, offset&^(unit-1)*sharingThreads)
}
