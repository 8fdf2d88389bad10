package ir

// Mapping relates values and blocks to their copies.
type Mapping struct {
	Values map[*Value]*Value
	Blocks map[*Block]*Block
}

// Value returns v's copy, or v if it has none.
func (m Mapping) Value(v *Value) *Value {
	if c, ok := m.Values[v]; ok {
		return c
	}
	return v
}

// Duplicate returns a value like v, with the same arguments, in no block.
func (f *Func) Duplicate(v *Value) *Value {
	c := f.NewValue(v.Op, v.Type)
	id := c.ID
	*c = *v
	c.ID, c.Block, c.Args = id, nil, append([]*Value(nil), v.Args...)
	return c
}

// CopyBlocks adds copies of the blocks to f. Edges among the blocks join the
// copies. Edges to and from other blocks are listed on the copy's side only,
// and the caller mends them.
func (f *Func) CopyBlocks(blocks []*Block) Mapping {
	m := Mapping{map[*Value]*Value{}, map[*Block]*Block{}}
	for _, b := range blocks {
		c := f.NewBlock()
		m.Blocks[b], c.Rolled = c, b.Rolled
		for _, v := range b.Values {
			m.Values[v] = c.Append(f.Duplicate(v))
		}
	}
	mapped := func(edges []*Block) []*Block {
		copies := append([]*Block(nil), edges...)
		for i, e := range edges {
			if c, ok := m.Blocks[e]; ok {
				copies[i] = c
			}
		}
		return copies
	}
	operand := func(v *Value) *Value {
		if v.Block == nil {
			return f.leaf(leafKey{v.Op, v.Type, v.Int, v.Object})
		}
		return m.Value(v)
	}
	for _, b := range blocks {
		c := m.Blocks[b]
		c.Preds, c.Succs = mapped(b.Preds), mapped(b.Succs)
		if b.Cond != nil {
			c.Cond = operand(b.Cond)
		}
		for _, v := range c.Values {
			for i, a := range v.Args {
				v.Args[i] = operand(a)
			}
		}
	}
	return m
}

// Clone returns a copy of f, which must be compact, with IDs made dense again.
// Its callees are copied too. Objects, sites and positions are shared.
func (f *Func) Clone() *Func {
	c := *f
	c.Blocks, c.leaves, c.numValues, c.numBlks = nil, map[leafKey]*Value{}, 0, 0
	c.CopyBlocks(f.Blocks)
	c.Callees = nil
	for _, callee := range f.Callees {
		c.Callees = append(c.Callees, callee.Clone())
	}
	return &c
}
