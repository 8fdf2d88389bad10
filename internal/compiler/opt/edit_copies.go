package opt

import (
	"encoding/binary"
	"maps"
	"slices"

	"github.com/gouda-gpu/gouda/internal/compiler/ir"
)

// readOriginals makes the loads of a copied array read the original, wherever neither
// can have changed, and drops the arrays that nothing reads any more.
func (k *Variant) readOriginals(wanted func(*arrayCopy, *ir.Nest) bool) {
	// Each round shortens a chain of copies by at least one.
	for k.redirectLoads(wanted) {
		Simplify(k.Func)
	}
	for dropUnreadArrays(k.Func) {
		Simplify(k.Func)
		for dropEmptyLoops(k.Func) {
			Simplify(k.Func)
		}
	}
}

func (k *Variant) redirectLoads(wanted func(*arrayCopy, *ir.Nest) bool) bool {
	arrays := findLocalArrays(k.Func)
	if len(arrays.all) == 0 {
		return false
	}
	copies, nest, origins := findCopies(k.Func, arrays), k.FindLoops(), k.FindOrigins()
	originals := map[*ir.Value]*arrayCopy{}
	for _, a := range arrays.all {
		served := map[*ir.Value]*arrayCopy{}
		for _, c := range copies[a] {
			if !wanted(c, nest) {
				continue
			}
			for _, load := range k.currentLoads(c, arrays, nest.Dom, origins) {
				served[load] = c
			}
		}
		// While one load needs the copy, the others may as well read it too.
		if !slices.ContainsFunc(a.accesses, func(v *ir.Value) bool { return isLoad(v) && served[v] == nil }) {
			maps.Copy(originals, served)
		}
	}
	return len(originals) > 0 && rewriteAll(k.Func, func(b *builder, v *ir.Value) *ir.Value {
		if c := originals[v]; c != nil {
			return b.loadOriginal(c, v)
		}
		return nil
	})
}

func (b *builder) loadOriginal(c *arrayCopy, load *ir.Value) *ir.Value {
	if c.kind == inLiteral && c.pointer == nil {
		c.pointer, c.shift, c.readOnly = b.Addr(c.table()), -c.Offset, true
	}
	read := b.NewValue(ir.OpLoad, load.Type)
	if c.kind != inArguments {
		read.Args, read.ReadOnly = []*ir.Value{b.inOriginal(c, load.Args[0])}, c.readOnly
		return b.add(read)
	}
	e := c.elementOf(load)
	at := b.Const(ir.I64, e.offset+c.shift)
	for _, s := range e.subscripts {
		at = b.binary(ir.OpAdd, at, b.withConst(ir.OpMul, s.index, s.stride))
	}
	read.Op, read.Args, read.ReadOnly = ir.OpLoadParam, []*ir.Value{at}, true
	return b.add(read)
}

// inOriginal returns the address in c's original of what p points to in c.
func (b *builder) inOriginal(c *arrayCopy, p *ir.Value) *ir.Value {
	base, offset := p.Base()
	if base.Op == ir.OpAlloca {
		return b.offset(c.pointer.Resolve(), offset+c.shift)
	}
	elem := b.Duplicate(base)
	elem.Args[0] = b.inOriginal(c, base.Args[0])
	return b.offset(b.add(elem), offset)
}

// table returns a literal's contents as constant memory.
func (c *arrayCopy) table() *ir.Object {
	o := &ir.Object{Name: c.object.Name, Space: ir.Constant, Size: c.Size, Align: c.object.Align, Init: make([]byte, c.Size)}
	for _, store := range c.stores {
		_, offset := store.Args[0].Base()
		x := store.Args[1]
		copy(o.Init[offset-c.Offset:], binary.LittleEndian.AppendUint64(nil, uint64(x.Int))[:x.Type.Size()])
	}
	return o
}

// dropUnreadArrays removes the stores to arrays that are never loaded, and what says that they are copies.
func dropUnreadArrays(f *ir.Func) (changed bool) {
	arrays, dropped := findLocalArrays(f), map[*localArray]bool{}
	for _, a := range arrays.all {
		dropped[a] = !slices.ContainsFunc(a.accesses, isLoad)
	}
	intoDropped := func(p *ir.Value) bool {
		return slices.ContainsFunc(arrays.objects[p.Root().Object], func(a *localArray) bool {
			base, offset := p.Base()
			return dropped[a] && (base.Op != ir.OpAlloca || a == arrays.at(a.object, offset))
		})
	}
	for v := range f.Values {
		if dropped[arrays.of[v]] || v.Op == ir.OpCopied && slices.ContainsFunc(v.Args, intoDropped) {
			v.Remove()
			changed = true
		}
	}
	return changed
}

// dropEmptyLoops removes the loops that only count.
func dropEmptyLoops(f *ir.Func) (changed bool) {
	nest, uses := shapeLoops(f), f.UseCounts()
	for _, inner := range nest.Loops {
		l := loop{inner}
		t, tested := l.headerTest()
		if !tested || t.inclusive || t.down || len(l.Children) > 0 || len(l.Exiting()) > 1 {
			continue
		}
		next := t.phi.Args[fromLatch]
		others := l.has(func(v *ir.Value) bool { return v != t.phi && v != next && v != l.Header.Cond })
		if step := l.stepOf(t.phi); !others && step != nil && step.Is(1) && uses[t.phi.ID]+uses[next.ID]+uses[l.Header.Cond.ID] == 4 {
			l.Header.Cond, changed = f.Bool(l.Header.Succs[0] == t.exit), true
		}
	}
	pruneBlocks(f)
	return changed
}
