package opt

import "github.com/gouda-gpu/gouda/internal/compiler/ir"

// expression identifies what a pure value computes.
type expression struct {
	op       ir.Op
	typ      ir.Type
	args     [3]*ir.Value
	int, len int64
	template string
}

func expressionOf(v *ir.Value) (expression, bool) {
	e := expression{op: v.Op, typ: v.Type, int: v.Int, len: v.Len}
	if len(v.Args) > len(e.args) || v.Type == ir.Tuple || !v.Floats() && (v.Effect() != ir.Reads || !v.ReadOnly) {
		return e, false
	}
	copy(e.args[:], v.Args)
	if v.Asm != nil {
		e.template = v.Asm.Template
	}
	return e, true
}

// outcome is a condition's value in the blocks that from dominates.
type outcome struct {
	from  *ir.Block
	holds bool
}

type folder struct {
	dom       *ir.Dom
	block     *ir.Block
	available map[expression][]*ir.Value
	outcomes  map[*ir.Value][]outcome
	changed   bool
}

// fold simplifies each value, shares equal ones, and settles conditions that
// a dominating branch or check has tested.
func fold(f *ir.Func) bool {
	s := &folder{dom: f.Dominators(), available: map[expression][]*ir.Value{}, outcomes: map[*ir.Value][]outcome{}}
	for _, block := range s.dom.Order {
		s.block = block
		if cond, holds := entryCondition(block); cond != nil {
			s.learn(cond.Resolve(), holds)
		}
		s.changed = rewrite(block, s.value) || s.changed
		if block.Cond != nil {
			s.branch(block)
		}
	}
	f.Compact()
	return s.changed
}

// entryCondition returns the branch that alone leads to b, if there is one, and which way it went.
func entryCondition(b *ir.Block) (cond *ir.Value, holds bool) {
	if len(b.Preds) != 1 {
		return nil, false
	}
	return b.Preds[0].Cond, b.Preds[0].Succs[0] == b
}

func (s *folder) value(b *builder, v *ir.Value) *ir.Value {
	b.seen = s.share
	if v.Op == ir.OpCheck || v.Op == ir.OpSelect {
		v.Args[0] = s.settle(v.Args[0])
	}
	if v.Op == ir.OpCheck {
		if v.Args[0].Is(1) {
			v.Remove()
		} else {
			s.learn(v.Args[0], true)
		}
		return nil
	}
	if simpler := b.simplify(v); simpler != nil {
		return simpler
	}
	return s.share(v)
}

func (s *folder) share(v *ir.Value) *ir.Value {
	e, ok := expressionOf(v)
	if !ok {
		return nil
	}
	candidates := s.available[e]
	for i := len(candidates) - 1; i >= 0; i-- {
		if c := candidates[i]; s.dom.Dominates(c.Block, s.block) {
			return c
		}
	}
	s.available[e] = append(candidates, v)
	return nil
}

func (s *folder) learn(cond *ir.Value, holds bool) {
	if cond.IsConst() {
		return
	}
	s.outcomes[cond] = append(s.outcomes[cond], outcome{s.block, holds})
	if cond.Op == ir.OpAnd && holds || cond.Op == ir.OpOr && !holds {
		s.learn(cond.Args[0], holds)
		s.learn(cond.Args[1], holds)
	}
}

func (s *folder) settle(cond *ir.Value) *ir.Value {
	for _, o := range s.outcomes[cond] {
		if s.dom.Dominates(o.from, s.block) {
			s.changed = true
			return s.block.Func.Bool(o.holds)
		}
	}
	return cond
}

func (s *folder) branch(b *ir.Block) {
	b.Cond = b.Cond.Resolve()
	if isNot(b.Cond) {
		b.Cond = b.Cond.Args[0]
		b.Succs[0], b.Succs[1] = b.Succs[1], b.Succs[0]
	}
	b.Cond = s.settle(b.Cond)
}

func isNot(v *ir.Value) bool { return v.Op == ir.OpXor && v.Type == ir.Bool && v.Args[1].Is(1) }
