package ptx

import (
	"fmt"
	"strconv"

	"github.com/gouda-gpu/gouda/internal/compiler/ir"
)

// class is a kind of register. Integers of 8 and 16 bits live in 32, with
// undefined upper bits. An address in shared memory takes 32 bits.
type class int

const (
	predicate class = iota
	bits16
	bits32
	bits64
	single
	double
	classCount
)

var classes = [classCount]struct{ prefix, typ string }{
	{"%p", "pred"}, {"%h", "b16"}, {"%r", "b32"}, {"%rd", "b64"}, {"%f", "f32"}, {"%fd", "f64"},
}

func classOfType(t ir.Type) class {
	switch t {
	case ir.Bool:
		return predicate
	case ir.I64, ir.Ptr:
		return bits64
	case ir.F32:
		return single
	case ir.F64:
		return double
	}
	return bits32
}

func (w *writer) space(p *ir.Value) ir.Space { return w.origins.Of(p).Space() }

func (w *writer) classOf(v *ir.Value) class {
	if v.Type == ir.Ptr && w.space(v) == ir.Shared {
		return bits32
	}
	return classOfType(v.Type)
}

// width is the size in bits of the register that holds an integer of type t.
func width(t ir.Type) string {
	if t.Size() == 8 {
		return "64"
	}
	return "32"
}

func (w *writer) temporary(c class) string {
	w.counts[c]++
	return classes[c].prefix + strconv.Itoa(w.counts[c]-1)
}

// operand returns v's register, or its text if it is a number.
func (w *writer) operand(v *ir.Value) string {
	switch {
	case v.IsConst() && v.Type == ir.F32:
		return fmt.Sprintf("0f%08X", uint32(v.Int))
	case v.IsConst() && v.Type == ir.F64:
		return fmt.Sprintf("0d%016X", uint64(v.Int))
	case v.IsConst() && v.Type != ir.Bool:
		return literal(v.Int)
	case v.Block == nil && w.registers[v.ID] == "":
		defer w.into(&w.prologue)()
		w.registers[v.ID] = w.leaf(v)
	}
	return w.registers[v.ID]
}

func literal(n int64) string {
	if n != int64(int32(n)) {
		return fmt.Sprintf("0x%X", uint64(n))
	}
	return strconv.FormatInt(n, 10)
}

// register is like operand, for instructions that take no number.
func (w *writer) register(v *ir.Value) string {
	if c := classOfType(v.Type); v.IsConst() && c != predicate {
		return w.compute(c, "mov."+classes[c].typ, w.operand(v))
	}
	return w.operand(v)
}

// portable is like register, with a pointer made generic. A global address is generic as it is.
func (w *writer) portable(v *ir.Value) string {
	r := w.register(v)
	if v.Type != ir.Ptr {
		return r
	}
	switch w.space(v) {
	case ir.Shared:
		return w.compute(bits64, "cvta.shared.u64", w.compute(bits64, "cvt.u64.u32", r))
	case ir.Local:
		return w.compute(bits64, "cvta.local.u64", r)
	}
	return r
}

// operandFor returns v in the form that the phi or select called merge has.
func (w *writer) operandFor(merge, v *ir.Value) string {
	if v.Type == ir.Ptr && w.space(merge) == ir.Generic {
		return w.portable(v)
	}
	return w.operand(v)
}

// extended is like operand, with the upper bits of a small integer defined.
func (w *writer) extended(v *ir.Value, signed bool) string {
	switch {
	case v.Type != ir.I8 && v.Type != ir.I16 || v.IsConst() && signed:
		return w.operand(v)
	case v.IsConst():
		return literal(int64(v.Type.Unsigned(v.Int)))
	}
	sign := signLetter(signed)
	return w.compute(bits32, fmt.Sprintf("cvt.%s32.%s%d", sign, sign, v.Type.Bits()), w.operand(v))
}

func signLetter(signed bool) string {
	if signed {
		return "s"
	}
	return "u"
}

var specialRegisters = [...]string{"%tid", "%ctaid", "%ntid", "%nctaid"}

func (w *writer) leaf(v *ir.Value) string {
	switch v.Op {
	case ir.OpConst:
		return w.compute(predicate, "setp.ne.u32", literal(v.Int), "0")
	case ir.OpParam:
		return w.load("ld.param", v.Type, w.param(v.Int))
	case ir.OpAddr:
		return w.addressOf(v)
	}
	name := "%dynamic_smem_size"
	if ir.Special(v.Int) != ir.DynamicShared {
		name = specialRegisters[v.Int/3] + "." + "xyz"[v.Int%3:][:1]
	}
	return w.compute(bits64, "cvt.u64.u32", w.compute(bits32, "mov.u32", name))
}

func (w *writer) param(offset int64) string { return fmt.Sprintf("[%s+%d]", w.params, offset) }
