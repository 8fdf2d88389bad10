package opt

import "github.com/gouda-gpu/gouda/internal/compiler/ir"

const (
	leastStagedLookups = 16 // by a thread; fewer do not pay for the barrier
	maxStagedBytes     = 4 << 10
)

// stageArguments has each block copy to shared memory a table among the arguments that its threads look up
// often, and each at its own place. The arguments' cache serves one address at a time, and shared memory 32.
func stageArguments(k *Variant) {
	if k.Combined || k.Find(ir.OpLoadParam) == nil || sharedRoom(k.Func, maxDeclaredShared/2) < maxStagedBytes {
		return
	}
	a, divergence := analyse(k), k.FindDivergence()
	staged, lookups := map[*ir.Value]bool{}, 0
	from, to := k.ArgBytes, int64(0)
	for v := range k.Values {
		if v.Op != ir.OpLoadParam || divergence.Value(v.Args[0])&ir.ByThread == 0 {
			continue
		}
		at := a.operandInterval(v, 0).within(interval{0, k.ArgBytes - v.Type.Size()})
		staged[v], from, to = true, min(from, at.lo), max(to, at.hi+v.Type.Size())
		lookups++
		if l := a.nest.LoopOf(v.Block); l != nil && (l.Parent != nil || !isLeftOver(l) || k.remainders[l.Header]) {
			lookups += leastStagedLookups
		}
	}
	const word = 8 // the arguments are aligned to it
	from, to = from&^(word-1), (to+word-1)&^(word-1)
	if lookups < leastStagedLookups || from < 0 || to > k.ArgBytes || to-from > maxStagedBytes {
		pruneBlocks(k.Func)
		return
	}
	table := k.Addr(&ir.Object{Name: "arguments", Space: ir.Shared, Size: to - from, Align: vectorBytes})
	rewriteAll(k.Func, func(b *builder, v *ir.Value) *ir.Value {
		if !staged[v] {
			return nil
		}
		at, offset := plusConst(v.Args[0])
		return b.op(ir.OpLoad, v.Type, b.offset(b.elem(table, at, 1), offset-from))
	})
	b, rest := atEnd(k.Entry()), k.Entry().Split(0)
	b.shareOut(b.Const(ir.I32, 0), b.Const(ir.I32, (to-from)/word), func(i *ir.Value) {
		read := b.op(ir.OpLoadParam, ir.I64, b.withConst(ir.OpAdd, b.resize(b.withConst(ir.OpMul, i, word), ir.I64), from))
		read.ReadOnly = true
		b.op(ir.OpStore, ir.Void, b.elem(table, i, word), read)
	})
	b.op(ir.OpBarrier, ir.Void)
	b.block.Jump(rest)
	Simplify(k.Func)
}
