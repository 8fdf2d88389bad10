package opt

import "github.com/gouda-gpu/gouda/internal/compiler/ir"

// builder adds values to the end of a block, folding them as it goes.
type builder struct {
	*ir.Func
	block *ir.Block
	pos   *ir.Pos

	// seen, if set, gives an equal value that is already available, or nil.
	seen func(*ir.Value) *ir.Value
}

func atEnd(b *ir.Block) *builder { return &builder{Func: b.Func, block: b} }

// add places v, or returns a simpler value that equals it.
func (b *builder) add(v *ir.Value) *ir.Value {
	if simpler := b.simplify(v); simpler != nil {
		return simpler
	}
	if b.seen != nil {
		if earlier := b.seen(v); earlier != nil {
			return earlier
		}
	}
	if v.Pos == nil {
		v.Pos = b.pos
	}
	return b.block.Append(v)
}

func (b *builder) op(op ir.Op, t ir.Type, args ...*ir.Value) *ir.Value {
	return b.add(b.NewValue(op, t, args...))
}

// binary applies an operation whose result has its first operand's type, or is a Bool.
func (b *builder) binary(op ir.Op, x, y *ir.Value) *ir.Value {
	if op.IsCompare() {
		return b.op(op, ir.Bool, x, y)
	}
	return b.op(op, x.Type, x, y)
}

func (b *builder) withConst(op ir.Op, x *ir.Value, c int64) *ir.Value {
	return b.binary(op, x, b.Const(x.Type, c))
}

func (b *builder) not(x *ir.Value) *ir.Value { return b.withConst(ir.OpXor, x, 1) }

func (b *builder) choose(cond, then, otherwise *ir.Value) *ir.Value {
	return b.op(ir.OpSelect, then.Type, cond, then, otherwise)
}

// resize converts an integer to t, extending its sign.
func (b *builder) resize(x *ir.Value, t ir.Type) *ir.Value {
	switch {
	case x.Type < t:
		return b.op(ir.OpSExt, t, x)
	case x.Type > t:
		return b.op(ir.OpNarrow, t, x)
	}
	return x
}

func (b *builder) offset(p *ir.Value, bytes int64) *ir.Value {
	v := b.NewValue(ir.OpOffset, ir.Ptr, p)
	v.Int = bytes
	return b.add(v)
}

func (b *builder) elem(p, index *ir.Value, stride int64) *ir.Value {
	v := b.NewValue(ir.OpElem, ir.Ptr, p, index)
	v.Int = stride
	return b.add(v)
}

// rewrite passes each value of block to replace, with a builder that adds
// before it. Where replace returns another value, that takes its place.
// The caller compacts.
func rewrite(block *ir.Block, replace func(*builder, *ir.Value) *ir.Value) (changed bool) {
	old := block.Values
	phis := len(block.Phis())
	block.Values = append(make([]*ir.Value, 0, len(old)), old[:phis]...)
	b := atEnd(block)
	for _, v := range old[phis:] {
		if v.Op == ir.OpCopy || v.Op == ir.OpInvalid {
			continue
		}
		resolveArgs(v)
		b.pos = v.Pos
		if w := replace(b, v); w != nil && w != v {
			v.ReplaceWith(w)
			changed = true
		} else {
			block.Values = append(block.Values, v)
		}
	}
	return changed
}

// rewriteAll rewrites every reachable block, definitions before uses, and compacts.
func rewriteAll(f *ir.Func, replace func(*builder, *ir.Value) *ir.Value) (changed bool) {
	for _, block := range f.Order() {
		changed = rewrite(block, replace) || changed
	}
	f.Compact()
	return changed
}

func resolveArgs(v *ir.Value) {
	for i, a := range v.Args {
		v.Args[i] = a.Resolve()
	}
}
