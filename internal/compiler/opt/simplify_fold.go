package opt

import (
	"slices"

	"github.com/gouda-gpu/gouda/internal/compiler/ir"
)

// expression identifies what a pure value computes. It has no pointers, which makes it quick to hash.
type expression struct {
	int, len int64
	args     [3]int32 // IDs, plus 1
	kind     int32    // the operation and the type, and which hand-written PTX
}

func (s *folder) expressionOf(v *ir.Value) (expression, bool) {
	e := expression{int: v.Int, len: v.Len, kind: int32(v.Op)<<8 | int32(v.Type)}
	if len(v.Args) > len(e.args) || v.Type == ir.Tuple || !v.Floats() && (v.Op != ir.OpLoad || !v.ReadOnly) {
		return e, false
	}
	for i, arg := range v.Args {
		e.args[i] = int32(arg.ID) + 1
	}
	if v.Asm != nil {
		if !slices.Contains(s.templates, v.Asm.Template) {
			s.templates = append(s.templates, v.Asm.Template)
		}
		e.kind |= int32(slices.Index(s.templates, v.Asm.Template)) << 16
	}
	return e, true
}

// instance is a value that computes some expression, and the index of the one before it, plus 1.
type instance struct {
	*ir.Value
	previous int32
}

// outcome is a condition's value in the blocks that from dominates.
type outcome struct {
	from  *ir.Block
	holds bool
	check *ir.Value // the check that showed it, or nil for a branch
}

// maxLookBack is how far back fold looks, or thousands of branches that each compute or test the same would cost their square.
const maxLookBack = 64

type folder struct {
	dom       *ir.Dom
	block     *ir.Block
	latest    map[expression]int32 // an index into instances, plus 1
	instances []instance
	templates []string
	outcomes  map[*ir.Value][]outcome
	changed   bool
}

// fold simplifies each value, shares equal ones, and settles conditions that
// a dominating branch or check has tested.
func fold(f *ir.Func) bool {
	size := 0
	for _, b := range f.Blocks {
		size += len(b.Values)
	}
	s := &folder{dom: f.Dominators(), latest: make(map[expression]int32, size), instances: make([]instance, 0, size),
		outcomes: map[*ir.Value][]outcome{}}
	for _, block := range s.dom.Order {
		s.block = block
		if cond, holds := entryCondition(block); cond != nil {
			s.learn(cond.Resolve(), holds, nil)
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
		v.Args[0] = s.settle(v.Args[0], v.Op == ir.OpSelect || v.Int == reliedOn)
	}
	if v.Op == ir.OpCheck {
		if v.Args[0].Is(1) {
			v.Remove()
		} else {
			s.learn(v.Args[0], true, v)
		}
		return nil
	}
	if simpler := b.simplify(v); simpler != nil {
		return simpler
	}
	return s.share(v)
}

func (s *folder) share(v *ir.Value) *ir.Value {
	e, ok := s.expressionOf(v)
	if !ok {
		return nil
	}
	latest := s.latest[e]
	for i, n := latest, 0; i > 0 && n < maxLookBack; i, n = s.instances[i-1].previous, n+1 {
		if c := s.instances[i-1].Value; s.dom.Dominates(c.Block, s.block) {
			return c
		}
	}
	s.instances = append(s.instances, instance{v, latest})
	s.latest[e] = int32(len(s.instances))
	return nil
}

func (s *folder) learn(cond *ir.Value, holds bool, check *ir.Value) {
	if cond.IsConst() {
		return
	}
	s.outcomes[cond] = append(s.outcomes[cond], outcome{s.block, holds, check})
	if cond.Op == ir.OpAnd && holds || cond.Op == ir.OpOr && !holds {
		s.learn(cond.Args[0], holds, check)
		s.learn(cond.Args[1], holds, check)
	}
}

// settle returns cond's outcome, if that is known. A check that takes the place of a test that others rely on is then relied on too.
func (s *folder) settle(cond *ir.Value, relied bool) *ir.Value {
	known := s.outcomes[cond]
	for _, o := range known[max(len(known)-maxLookBack, 0):] {
		if s.dom.Dominates(o.from, s.block) {
			if relied && o.check != nil {
				o.check.Int = reliedOn
			}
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
	b.Cond = s.settle(b.Cond, true)
}

func isNot(v *ir.Value) bool { return v.Op == ir.OpXor && v.Type == ir.Bool && v.Args[1].Is(1) }
