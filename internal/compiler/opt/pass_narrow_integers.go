package opt

import (
	"slices"

	"github.com/gouda-gpu/gouda/internal/compiler/ir"
)

// narrowIntegers computes in 32 bits, the GPU's own width, what is known to fit.
func narrowIntegers(k *Variant) {
	a := analyse(k)
	fits := map[*ir.Value]bool{}
	note := func(v *ir.Value) {
		if v.Type == ir.I64 {
			fits[v] = a.intervalOf(v).fits(ir.I32)
		}
	}
	natural := map[*ir.Value]bool{}
	for v := range k.Values {
		note(v)
		for _, arg := range v.Args {
			note(arg)
		}
		if v.Op.Class() == ir.Division || v.Op == ir.OpUShr {
			natural[v] = a.intervalOf(v.Args[0]).lo >= 0 && a.intervalOf(v.Args[1]).lo >= 0
		}
	}
	var phis []*ir.Value
	for _, block := range k.Blocks {
		for _, phi := range slices.Clone(block.Phis()) {
			if fits[phi] {
				phis = append(phis, block.NewPhi(ir.I32, phi.Args...))
				wide := afterPhis(block, ir.OpSExt, ir.I64, phis[len(phis)-1])
				fits[wide] = true
				phi.ReplaceWith(wide)
			}
		}
	}
	rewriteAll(k.Func, func(b *builder, v *ir.Value) *ir.Value {
		w := b.narrowed(v, fits, natural[v])
		if w != nil && fits[v] {
			fits[w] = true
		}
		return w
	})
	for _, phi := range phis {
		for i, arg := range phi.Args {
			phi.Args[i] = atEnd(phi.Block.Preds[i]).low(arg)
		}
	}
	Simplify(k.Func)
}

// low returns the low 32 bits of an I64.
func (b *builder) low(v *ir.Value) *ir.Value {
	if v.Op == ir.OpParam {
		return b.Param(ir.I32, v.Int)
	}
	return b.resize(v, ir.I32)
}

func (b *builder) narrowed(v *ir.Value, fits map[*ir.Value]bool, natural bool) *ir.Value {
	small := func(i int) bool { return fits[v.Args[i]] }
	low := func(i int) *ir.Value { return b.low(v.Args[i]) }
	widen := func(w *ir.Value) *ir.Value { return b.resize(w, ir.I64) }
	op := v.Op
	if (op == ir.OpShl || op == ir.OpSShr || op == ir.OpUShr) && small(1) {
		v.Args[1] = low(1)
	}
	switch {
	case op.Class() == ir.Compare && small(0) && small(1):
		return b.binary(op, low(0), low(1))
	case op == ir.OpSToF && small(0):
		return b.op(op, v.Type, low(0))
	case op == ir.OpElem && small(1):
		v.Args[1] = low(1)
	case op == ir.OpMul && !fits[v] && small(0) && small(1):
		v.Args[0], v.Args[1] = widen(low(0)), widen(low(1)) // one instruction takes both halves
	case natural && small(0) && (op == ir.OpUShr || small(1)):
		switch op {
		case ir.OpUShr:
			return widen(b.binary(op, low(0), v.Args[1]))
		case ir.OpSDiv, ir.OpSRem:
			op = unsignedForms[op]
		}
		return widen(b.binary(op, low(0), low(1)))
	case !fits[v]:
	case op.Class() == ir.Arithmetic, op.Class() == ir.Logic,
		(op == ir.OpSMin || op == ir.OpSMax) && small(0) && small(1):
		return widen(b.binary(op, low(0), low(1)))
	case op == ir.OpShl, op == ir.OpSShr && small(0):
		return widen(b.binary(op, low(0), v.Args[1]))
	case op == ir.OpSelect:
		return widen(b.choose(v.Args[0], low(1), low(2)))
	}
	return nil
}
