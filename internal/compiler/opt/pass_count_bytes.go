package opt

import (
	"fmt"

	"github.com/gouda-gpu/gouda/internal/compiler/ir"
)

// maxByteLogic bounds the depth of the ands and ors in a test.
const maxByteLogic = 3

// countBytes compares four bytes at once where a count goes up or down by each outcome, as in a count of mismatches.
func countBytes(k *Variant) {
	uses, inner := k.UseCounts(), map[*ir.Value]bool{}
	for v := range k.Values {
		// A select uses the count twice.
		if s, ok := countingStepOf(v); ok && s.from.Block == v.Block && uses[s.from.ID] == len(v.Args)-1 {
			inner[s.from] = true
		}
	}
	plans := map[*ir.Value]func(*builder) *ir.Value{}
	for v := range k.Values {
		if inner[v] {
			continue
		}
		var tests []*byteTests
		var others []countingStep
		open, start := map[string]*byteTests{}, v
		for s, ok := countingStepOf(v); ok && (start == v || inner[start]); s, ok = countingStepOf(start) {
			start = s.from
			at := int64(-1)
			shape, isBytes := bytesShape(s.cond, &at, 0)
			if key := fmt.Sprint(shape, s.holds, s.by); !isBytes || at < 0 {
				others = append(others, s)
			} else {
				if open[key] == nil || open[key].conds[at] != nil {
					open[key] = &byteTests{countingStep: s}
					tests = append(tests, open[key])
				}
				open[key].conds[at] = s.cond
			}
		}
		var all int
		for _, t := range tests {
			all += t.count()
		}
		if len(tests) > 0 && all >= 3*len(tests) {
			plans[v] = func(b *builder) *ir.Value { return b.countAll(start.Resolve(), tests, others) }
		}
	}
	rewriteAll(k.Func, func(b *builder, v *ir.Value) *ir.Value {
		if plan := plans[v]; plan != nil {
			return plan(b)
		}
		return nil
	})
	removeDeadValues(k.Func)
}

// A countingStep adds 1 or -1 to a number if a condition is as given.
type countingStep struct {
	from, cond *ir.Value
	holds      bool
	by         int64
}

func countingStepOf(v *ir.Value) (countingStep, bool) {
	if v.Type < ir.I32 || !v.Type.IsInt() {
		return countingStep{}, false
	}
	if v.Op == ir.OpAdd {
		for i, term := range v.Args {
			if term.Op == ir.OpZExt && term.Args[0].Type == ir.Bool {
				return countingStep{v.Args[1-i], term.Args[0], true, 1}, true
			}
		}
	}
	for i := 1; v.Op == ir.OpSelect && i <= 2; i++ {
		changed, from := v.Args[i], v.Args[3-i]
		base, by := plusConst(changed)
		if changed.IsConst() && from.IsConst() {
			base, by = from, changed.Int-from.Int
		}
		if base == from && (by == 1 || by == -1) {
			return countingStep{from, v.Args[0], i == 1, by}, true
		}
	}
	return countingStep{}, false
}

// bytesShape describes a test of equality, or one of its operands, apart from its constants and the place at which it
// takes the bytes of words. That must be one place, to which it sets at.
func bytesShape(v *ir.Value, at *int64, depth int) (shape string, ok bool) {
	switch f := fieldOf(v); {
	case depth == 0 && v.Op != ir.OpEq && v.Op != ir.OpNe, depth > 0 && v.Type != ir.I8:
		return "", false
	case depth == 0 || v.Op.Class() == ir.Logic && depth < maxByteLogic:
		x, okX := bytesShape(v.Args[0], at, depth+1)
		y, okY := bytesShape(v.Args[1], at, depth+1)
		return fmt.Sprintf("%v(%s,%s)", v.Op, x, y), okX && okY
	case v.IsConst():
		return "constant", true
	case f.isByteOfWord():
		ok, *at = *at < 0 || *at == f.low/8, f.low/8
		return fmt.Sprint("word ", f.word.ID), ok
	}
	return fmt.Sprint("byte ", v.ID), true
}

func (f field) isByteOfWord() bool {
	return f.word.Type == ir.I32 && f.width == 8 && f.low%8 == 0 && f.bias == 0
}

// byteTests are steps whose conditions have one shape, by their place in the words.
type byteTests struct {
	countingStep
	conds [wordBytes]*ir.Value
}

func (t *byteTests) count() (n int) {
	for _, cond := range t.conds {
		n += int(truth(cond != nil))
	}
	return n
}

func (b *builder) countAll(start *ir.Value, tests []*byteTests, others []countingStep) *ir.Value {
	ups, downs := b.Const(ir.I32, 0), b.Const(ir.I32, 0)
	add := func(s countingStep, n *ir.Value) {
		if s.by > 0 {
			ups = b.binary(ir.OpAdd, ups, n)
		} else {
			downs = b.binary(ir.OpAdd, downs, n)
		}
	}
	for _, t := range tests {
		const low = 0x7f7f7f7f
		var tops int64
		for at, cond := range t.conds {
			tops |= truth(cond != nil) << (8*at + 7)
		}
		differ := b.binary(ir.OpXor, b.wordOf(operandsAt(t.conds, 0), 1), b.wordOf(operandsAt(t.conds, 1), 1))
		// A byte's top bit is now set unless it was 0.
		differ = b.binary(ir.OpOr, differ, b.withConst(ir.OpAdd, b.withConst(ir.OpAnd, differ, low), low))
		if (t.cond.Op == ir.OpEq) == t.holds {
			differ = b.withConst(ir.OpXor, differ, -1)
		}
		add(t.countingStep, b.op(ir.OpOnesCount, ir.I32, b.withConst(ir.OpAnd, differ, tops)))
	}
	for _, s := range others {
		add(s, b.op(ir.OpZExt, ir.I32, b.withConst(ir.OpXor, s.cond.Resolve(), truth(!s.holds))))
	}
	return b.binary(ir.OpAdd, start, b.resize(b.binary(ir.OpSub, ups, downs), start.Type))
}

func operandsAt(values [wordBytes]*ir.Value, i int) (operands [wordBytes]*ir.Value) {
	for at, v := range values {
		if v != nil {
			operands[at] = v.Args[i].Resolve()
		}
	}
	return operands
}

// wordOf returns the word that has these bytes, which have one shape. Where one is nil, it may have any.
func (b *builder) wordOf(bytes [wordBytes]*ir.Value, depth int) *ir.Value {
	var v *ir.Value
	var constant int64
	inPlace := true
	for at, x := range bytes {
		if x != nil {
			v, constant = x, constant|x.Int&0xff<<(8*at)
			inPlace = inPlace && fieldOf(x).low == int64(8*at)
		}
	}
	switch f := fieldOf(v); {
	case v.Op.Class() == ir.Logic && depth < maxByteLogic:
		return b.binary(v.Op, b.wordOf(operandsAt(bytes, 0), depth+1), b.wordOf(operandsAt(bytes, 1), depth+1))
	case v.IsConst():
		return b.Const(ir.I32, constant)
	case f.isByteOfWord() && inPlace:
		return f.word
	}
	return b.withConst(ir.OpMul, b.op(ir.OpZExt, ir.I32, v), 0x01010101)
}
