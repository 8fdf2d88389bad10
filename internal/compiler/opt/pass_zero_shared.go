package opt

import (
	"slices"

	"github.com/gouda-gpu/gouda/internal/compiler/ir"
)

// zeroShared starts each block by zeroing its shared variables, but for those that spare-shared has
// found needless. It comes last, so that no pass weighs this code as part of the kernel.
func zeroShared(k *Variant) {
	objects := zeroedObjects(k.Func)
	if k.Unchecked || len(objects) == 0 {
		return
	}
	b := atEnd(k.Entry())
	rest := b.block.Split(0)
	var sometimes []*ir.Object
	for _, o := range objects {
		if slices.Contains(k.spared.objects, o) {
			sometimes = append(sometimes, o)
		} else {
			b.zero(o)
		}
	}
	zeroTheRest := func() {
		for _, o := range sometimes {
			b.zero(o)
		}
	}
	if unspared := b.not(b.hasShape(k.spared)); len(sometimes) < len(objects) {
		b.when(unspared, zeroTheRest)
		b.op(ir.OpBarrier, ir.Void)
	} else {
		b.when(unspared, func() { zeroTheRest(); b.op(ir.OpBarrier, ir.Void) })
	}
	b.block.Jump(rest)
	pruneBlocks(k.Func)
	removeDeadValues(k.Func)
}

// zeroedObjects returns the shared variables that f uses and that must start at zero.
func zeroedObjects(f *ir.Func) (objects []*ir.Object) {
	for v := range f.Values {
		for _, a := range v.Args {
			if a.Op == ir.OpAddr && a.Object.Zeroed && !slices.Contains(objects, a.Object) {
				objects = append(objects, a.Object)
			}
		}
	}
	return objects
}

func (b *builder) special32(s ir.Special) *ir.Value { return b.resize(b.Special(s), ir.I32) }

// blockStride numbers the threads of a block.
func (b *builder) blockStride() stride {
	axis := func(i ir.Special) stride { return stride{b.special32(ir.ThreadIdx + i), b.special32(ir.BlockDim + i)} }
	return nested(b, axis(0), nested(b, axis(1), axis(2)))
}

// hasShape tests whether the block has one of s's shapes.
func (b *builder) hasShape(s sparing) *ir.Value {
	found := b.Bool(false)
	for _, shape := range s.shapes {
		same := b.Bool(true)
		for axis, matters := range s.axes {
			if matters {
				same = b.binary(ir.OpAnd, same, b.withConst(ir.OpEq, b.special32(ir.BlockDim+ir.Special(axis)), shape[axis]))
			}
		}
		found = b.binary(ir.OpOr, found, same)
	}
	return found
}

// zero has the block's threads clear o together, a vector at a time as far as that goes.
func (b *builder) zero(o *ir.Object) {
	size := b.Const(ir.I32, o.Size)
	if o.Dynamic {
		size = b.special32(ir.DynamicShared)
	}
	vectors, word := b.withConst(ir.OpUDiv, size, vectorBytes), b.Const(ir.I32, 0)
	b.shareOut(word, vectors, func(i *ir.Value) {
		b.op(ir.OpStoreVector, ir.Void, b.elem(b.Addr(o), i, vectorBytes), word, word, word, word)
	})
	b.shareOut(b.withConst(ir.OpMul, vectors, vectorBytes), size, func(i *ir.Value) {
		b.op(ir.OpStore, ir.Void, b.elem(b.Addr(o), i, 1), b.Const(ir.I8, 0))
	})
}

// shareOut gives each number from lo up to hi to one thread of the block. All threads go round the loop
// equally often: after one that they may leave apart, the assembler gives up its uniform registers.
func (b *builder) shareOut(lo, hi *ir.Value, body func(i *ir.Value)) {
	b.when(b.binary(ir.OpSLt, lo, hi), func() {
		own, header, after := b.blockStride(), b.NewBlock(), b.NewBlock()
		base := header.NewPhi(ir.I32, lo)
		b.block.Jump(header)
		b.block, header.Rolled = header, true
		i := b.binary(ir.OpAdd, base, own.first)
		b.when(b.binary(ir.OpSLt, i, hi), func() { body(i) })
		next := b.binary(ir.OpAdd, base, own.step)
		base.Args = append(base.Args, next)
		b.block.Branch(b.binary(ir.OpSLt, next, hi), header, after)
		b.block = after
	})
}

// when adds code that runs only if cond holds, and goes on after it.
func (b *builder) when(cond *ir.Value, then func()) {
	if cond.IsConst() {
		if cond.Is(1) {
			then()
		}
		return
	}
	inside, after := b.NewBlock(), b.NewBlock()
	b.block.Branch(cond, inside, after)
	b.block = inside
	then()
	b.block.Jump(after)
	b.block = after
}
