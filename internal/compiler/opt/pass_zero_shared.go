package opt

import (
	"slices"

	"github.com/gouda-gpu/gouda/internal/compiler/ir"
)

// maxSparedShapes bounds the test that skips the zeroing, which must cost less than it saves.
const maxSparedShapes = 8

// zeroShared starts each block by zeroing its shared variables. Whether a kernel writes a variable
// before it reads it depends on the block's shape, so the zeroing is skipped for the likely shapes
// of which that can be shown. It follows remove-checks, since a thread that faults writes nothing more.
func zeroShared(k *Variant) {
	objects := zeroedObjects(k.Func)
	if k.Unchecked || len(objects) == 0 {
		return
	}
	var spared []shape
	var axes [3]bool
	always := objects
	if k.Level > Plain {
		trace := newSharedTrace(k.Func, objects)
		spared, always = trace.bestShapes()
		axes = trace.axes
	}

	b := atEnd(k.Entry())
	rest := b.block.Split(0)
	for _, o := range always {
		b.zero(o)
	}
	if len(always) < len(objects) {
		needed, after := k.NewBlock(), rest
		if len(always) > 0 {
			after = k.NewBlock()
		}
		b.block.Branch(b.hasShape(spared, axes), after, needed)
		b.block = needed
		for _, o := range objects {
			if !slices.Contains(always, o) {
				b.zero(o)
			}
		}
		if after != rest {
			b.block.Jump(after)
			b.block = after
		}
	}
	b.op(ir.OpBarrier, ir.Void)
	b.block.Jump(rest)
	Simplify(k.Func)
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

// hasShape tests whether the block is, on the given axes, as one of shapes.
func (b *builder) hasShape(shapes []shape, axes [3]bool) *ir.Value {
	const axisBits = 11
	packed, found := b.Const(ir.I32, 0), b.Bool(false)
	for axis, matters := range axes {
		if matters {
			packed = b.binary(ir.OpAdd, b.withConst(ir.OpShl, packed, axisBits), b.special32(ir.BlockDim+ir.Special(axis)))
		}
	}
	for _, s := range shapes {
		var want int64
		for axis, matters := range axes {
			if matters {
				want = want<<axisBits + s[axis]
			}
		}
		found = b.binary(ir.OpOr, found, b.withConst(ir.OpEq, packed, want))
	}
	return found
}

// zero has the block's threads clear o together, a vector at a time as far as that goes.
func (b *builder) zero(o *ir.Object) {
	own := stride{b.Const(ir.I32, 0), b.Const(ir.I32, 1)}
	for axis := ir.Special(2); axis >= 0; axis-- {
		own = nested(b, stride{b.special32(ir.ThreadIdx + axis), b.special32(ir.BlockDim + axis)}, own)
	}
	size := b.Const(ir.I32, o.Size)
	if o.Dynamic {
		size = b.special32(ir.DynamicShared)
	}
	vectors, word := b.withConst(ir.OpUDiv, size, vectorBytes), b.Const(ir.I32, 0)
	b.stepThrough(word, vectors, own, func(i *ir.Value) {
		b.op(ir.OpStoreVector, ir.Void, b.elem(b.Addr(o), i, vectorBytes), word, word, word, word)
	})
	b.stepThrough(b.withConst(ir.OpMul, vectors, vectorBytes), size, own, func(i *ir.Value) {
		b.op(ir.OpStore, ir.Void, b.elem(b.Addr(o), i, 1), b.Const(ir.I8, 0))
	})
}

// stepThrough adds a loop over a thread's share of the numbers from lo up to hi, and goes on after it.
func (b *builder) stepThrough(lo, hi *ir.Value, own stride, body func(i *ir.Value)) {
	if lo == hi {
		return
	}
	header, inside, after := b.NewBlock(), b.NewBlock(), b.NewBlock()
	i := header.NewPhi(ir.I32, b.binary(ir.OpAdd, lo, own.first))
	b.block.Jump(header)
	b.block, header.Rolled = header, true
	header.Branch(b.binary(ir.OpSLt, i, hi), inside, after)
	b.block = inside
	body(i)
	i.Args = append(i.Args, b.binary(ir.OpAdd, i, own.step))
	inside.Jump(header)
	b.block = after
}
