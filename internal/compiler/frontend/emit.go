package frontend

import (
	"slices"

	"github.com/gouda-gpu/gouda/internal/compiler/ir"
)

func (l *lowerer) emit(op ir.Op, t ir.Type, args ...*ir.Value) *ir.Value {
	v := l.b.Emit(op, t, slices.Clone(args)...)
	v.Pos = l.irPos(l.at)
	return v
}

// emitInt emits an operation that uses Value.Int.
func (l *lowerer) emitInt(op ir.Op, t ir.Type, n int64, args ...*ir.Value) *ir.Value {
	v := l.emit(op, t, args...)
	v.Int = n
	return v
}

// op emits an operation whose result has its first operand's type.
func (l *lowerer) op(op ir.Op, args ...*ir.Value) *ir.Value {
	return l.emit(op, args[0].Type, args...)
}

func (l *lowerer) int(n int64) *ir.Value { return l.f.Const(ir.I64, n) }

func (l *lowerer) null() *ir.Value { return l.f.Const(ir.Ptr, 0) }

// cmp compares integers, booleans or pointers. It folds constants, so that a
// branch on them is never lowered.
func (l *lowerer) cmp(op ir.Op, x, y *ir.Value) *ir.Value {
	if !x.IsConst() || !y.IsConst() {
		return l.emit(op, ir.Bool, x, y)
	}
	less := x.Int < y.Int
	if op == ir.OpULt || op == ir.OpULe {
		less = x.Type.Unsigned(x.Int) < x.Type.Unsigned(y.Int)
	}
	switch op {
	case ir.OpEq:
		return l.f.Bool(x.Int == y.Int)
	case ir.OpNe:
		return l.f.Bool(x.Int != y.Int)
	case ir.OpSLt, ir.OpULt:
		return l.f.Bool(less)
	}
	return l.f.Bool(less || x.Int == y.Int)
}

func (l *lowerer) not(x *ir.Value) *ir.Value {
	if x.IsConst() {
		return l.f.Bool(x.Int == 0)
	}
	return l.op(ir.OpXor, x, l.f.Bool(true))
}

func (l *lowerer) and(x, y *ir.Value) *ir.Value {
	switch {
	case x.Is(1), y.Is(0):
		return y
	case y.Is(1), x.Is(0):
		return x
	}
	return l.op(ir.OpAnd, x, y)
}

func (l *lowerer) selectValue(cond *ir.Value, then, otherwise value) value {
	chosen := make(value, len(then))
	for i := range chosen {
		chosen[i] = l.emit(ir.OpSelect, then[i].Type, cond, then[i], otherwise[i])
	}
	return chosen
}

// extract returns the results of a Tuple.
func (l *lowerer) extract(tuple *ir.Value, results []ir.Type) value {
	v := make(value, len(results))
	for i, t := range results {
		v[i] = l.emitInt(ir.OpExtract, t, int64(i), tuple)
	}
	return v
}

// dead reports whether no path leads to the current block.
func (l *lowerer) dead() bool { return len(l.b.Preds) == 0 && l.b != l.f.Entry() }

// stop ends the thread here. Code emitted next is dead.
func (l *lowerer) stop() { l.b = l.f.NewBlock() }

// arrival is a path that is yet to be joined with others, and its value.
type arrival struct {
	from  *ir.Block
	value value
}

// join continues where the paths meet, and returns their merged value.
func (l *lowerer) join(paths []arrival) value {
	if len(paths) == 1 {
		l.b = paths[0].from
		return paths[0].value
	}
	l.b = l.f.NewBlock()
	for _, p := range paths {
		p.from.Jump(l.b)
	}
	merged := slices.Clone(paths[0].value)
	for i, first := range merged {
		args := make([]*ir.Value, len(paths))
		for j, p := range paths {
			args[j] = p.value[i]
		}
		if slices.ContainsFunc(args, func(a *ir.Value) bool { return a != first }) {
			merged[i] = l.b.NewPhi(first.Type, args...)
		}
	}
	return merged
}

// choose emits if-else and returns the value of the arm that ran.
func (l *lowerer) choose(cond *ir.Value, then, otherwise func() value) value {
	switch {
	case cond.Is(1):
		return then()
	case cond.Is(0):
		return otherwise()
	}
	thenBlock, elseBlock := l.f.NewBlock(), l.f.NewBlock()
	l.b.Branch(cond, thenBlock, elseBlock)
	l.b = thenBlock
	first := then()
	thenEnd := l.b
	l.b = elseBlock
	second := otherwise()
	return l.join([]arrival{{thenEnd, first}, {l.b, second}})
}

// repeat emits a loop over i from 0 to n.
func (l *lowerer) repeat(n *ir.Value, body func(i *ir.Value)) { l.count(l.int(0), n, 1, body) }

// count emits a loop that steps i by 1 or -1 from first to just before stop.
func (l *lowerer) count(first, stop *ir.Value, step int64, body func(i *ir.Value)) {
	header, inside, after := l.f.NewBlock(), l.f.NewBlock(), l.f.NewBlock()
	l.b.Jump(header)
	l.b = header
	i := header.NewPhi(ir.I64, first)
	low, high := i, stop
	if step < 0 {
		low, high = stop, i
	}
	header.Branch(l.cmp(ir.OpSLt, low, high), inside, after)
	l.b = inside
	body(i)
	i.Args = append(i.Args, l.op(ir.OpAdd, i, l.int(step)))
	l.b.Jump(header)
	l.b = after
}
