package opt

import (
	"slices"

	"github.com/gouda-gpu/gouda/internal/compiler/ir"
)

// arrival says whether control has reached a block, and with which values for its phis.
type arrival struct {
	reached *ir.Value
	phis    []*ir.Value
}

// predicator lays out a region's blocks one after another.
type predicator struct {
	*builder
	arrivals map[*ir.Block]*arrival
	outside  map[*ir.Value]*ir.Value // what stands for a value outside its block
}

// canPredicate reports whether v can stay under a condition of its own while its users do not.
func canPredicate(v *ir.Value) bool {
	return v.Type != ir.Tuple && v.Op != ir.OpAlloca && !synchronises(v)
}

// predicate makes every thread pass all of a region's blocks in order, each under an if
// of its own, and only then leave for where it would have. Most of those ifs later
// become selects. The blocks have no cycle, come each before its successors, and are
// entered only at the first, which has one predecessor. No thread takes an edge to never.
func predicate(region []*ir.Block, never *ir.Block) {
	f, first := region[0].Func, region[0]
	p := &predicator{atEnd(f.NewBlock()), map[*ir.Block]*arrival{}, map[*ir.Value]*ir.Value{}}
	f.Compact()
	from := first.Preds[0]
	p.follow(from, first, f.Bool(true), f.Bool(true))
	from.Redirect(first, p.block)

	var exits []*ir.Block
	for _, b := range region {
		reached := p.arrivals[b].reached
		cond := p.place(b)
		for i, s := range b.Succs {
			taken := reached
			if cond != nil {
				taken = p.and(reached, p.withConst(ir.OpXor, cond, int64(i)))
			}
			if p.follow(b, s, reached, taken); s != never && !slices.Contains(region, s) && !slices.Contains(exits, s) {
				exits = append(exits, s)
			}
		}
	}
	// The exit with the most ways to it is what remains, and so needs no test.
	slices.SortStableFunc(exits, func(x, y *ir.Block) int { return len(x.Preds) - len(y.Preds) })
	for _, b := range region {
		for len(b.Succs) > 0 {
			b.RemoveEdge(b.Succs[0])
		}
	}
	for i, exit := range exits {
		if i == len(exits)-1 {
			p.block.Jump(exit)
		} else {
			next := f.NewBlock()
			p.block.Branch(p.arrivals[exit].reached, exit, next)
			p.block = next
		}
		for j, phi := range exit.Phis() {
			phi.Args = append(phi.Args, p.arrivals[exit].phis[j])
		}
	}
	p.mendUses()
}

func (p *predicator) value(v *ir.Value) *ir.Value {
	if w := p.outside[v.Resolve()]; w != nil {
		return w
	}
	return v.Resolve()
}

// and leaves out what y implies. The tests of an unrolled counter would otherwise form a long chain.
func (p *predicator) and(x, y *ir.Value) *ir.Value {
	if implies(y, x) {
		return y
	}
	return p.binary(ir.OpAnd, x, y)
}

// implies knows how comparisons of one integer with constants are related.
func implies(x, y *ir.Value) bool {
	switch {
	case y.Op == ir.OpAnd:
		return implies(x, y.Args[1]) && implies(x, y.Args[0])
	case !x.ComparesIntegers() || !y.ComparesIntegers():
		return false
	}
	for i, c := range x.Args {
		for j, d := range y.Args {
			if !c.IsConst() || !d.IsConst() || x.Args[1-i] != y.Args[1-j] {
				continue
			}
			if x.Op == ir.OpEq && y.Op == ir.OpNe {
				return c != d
			}
			if x.Op == y.Op && i == j && (x.Op == ir.OpSLt || x.Op == ir.OpSLe) {
				return (c.Int < d.Int) == (i == 1)
			}
		}
	}
	return false
}

// follow records an edge between two of the old blocks. Of the predecessors that are
// reached, the last is the one that leads on, so the phis need not wait for its branch.
func (p *predicator) follow(from, to *ir.Block, reached, taken *ir.Value) {
	a := p.arrivals[to]
	if a == nil {
		a = &arrival{p.Bool(false), make([]*ir.Value, len(to.Phis()))}
		p.arrivals[to] = a
	}
	for i, phi := range to.Phis() {
		if phi.Op != ir.OpPhi {
			continue
		}
		if x := p.value(phi.Args[to.PredIndex(from)]); a.reached.Is(0) {
			a.phis[i] = x
		} else {
			a.phis[i] = p.choose(reached, x, a.phis[i])
		}
	}
	a.reached = p.binary(ir.OpOr, a.reached, taken)
}

// place moves b's values, and returns the condition of its branch, if it has one.
func (p *predicator) place(b *ir.Block) *ir.Value {
	a, phis := p.arrivals[b], b.Phis()
	inside := p.NewBlock()
	for _, v := range b.Values[len(phis):] {
		if v.Op == ir.OpCopy || v.Op == ir.OpInvalid {
			continue
		}
		for i, arg := range v.Args {
			if arg = arg.Resolve(); arg.Op == ir.OpPhi && arg.Block == b {
				arg = a.phis[slices.Index(phis, arg)]
			}
			v.Args[i] = p.value(arg)
		}
		// Indexes and addresses stay out of the if, so that no phi hides what they are.
		if !isCheap(v) || v.Type.IsFloat() || slices.ContainsFunc(v.Args, func(arg *ir.Value) bool { return arg.Block == inside }) {
			inside.Append(v)
		} else if simpler := p.add(v); simpler != v {
			v.ReplaceWith(simpler)
		}
	}
	for i, phi := range phis {
		if phi.Op == ir.OpPhi {
			phi.ReplaceWith(a.phis[i])
		}
	}
	b.Values = nil
	if len(inside.Values) > 0 {
		join := p.NewBlock()
		p.block.Branch(a.reached, inside, join)
		inside.Jump(join)
		for _, v := range inside.Values {
			if v.Type != ir.Void {
				p.outside[v] = join.Emit(ir.OpPhi, v.Type, p.Const(v.Type, 0), v)
			}
		}
		p.block = join
	}
	if b.Cond == nil {
		return nil
	}
	return p.value(b.Cond)
}

// mendUses gives the code after the region the values that have left their ifs.
func (p *predicator) mendUses() {
	dropUnreachable(p.Func)
	p.Compact()
	for _, b := range p.Blocks {
		for _, v := range b.Values {
			for i, arg := range v.Args {
				if w := p.outside[arg]; w != nil && w != v && arg.Block != b {
					v.Args[i] = w
				}
			}
		}
		if b.Cond != nil {
			b.Cond = p.value(b.Cond)
		}
	}
}
