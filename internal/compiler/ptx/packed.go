package ptx

import (
	"fmt"

	"github.com/gouda-gpu/gouda/internal/compiler/ir"
)

// packed writes an operation on parts of a register.
func (w *writer) packed(v *ir.Value) string {
	x, y := v.Args[0], v.Args[1]
	switch v.Op {
	case ir.OpPermute:
		if y.IsConst() && !y.Is(0) {
			// The instruction holds one number. First, the constant takes a register that can be shared, and leaves that to the selector.
			return w.permute(w.register(y), w.operand(x), v.Int^0x4444)
		}
		return w.permute(w.operand(x), w.operand(y), v.Int)
	case ir.OpRotate:
		return w.rotate(x, y)
	case ir.OpDot4:
		name := fmt.Sprintf("dp4a.%s32.%s32", signLetter(v.Int&1 != 0), signLetter(v.Int&2 != 0))
		return w.compute(bits32, name, w.operand(x), w.operand(y), w.operand(v.Args[2]))
	case ir.OpMin2, ir.OpMax2:
		return w.extremeOfHalves(v.Op, w.register(x), w.register(y))
	case ir.OpDistance4:
		return w.compute(bits32, "vabsdiff4.u32.u32.u32", w.register(x), w.register(y), w.compute(bits32, "mov.b32", "0"))
	}
	return w.toHalves(v.Op, x, y)
}

func (w *writer) permute(x, y string, selector int64) string {
	return w.compute(bits32, "prmt.b32", x, y, fmt.Sprintf("0x%04X", selector))
}

func (w *writer) extremeOfHalves(op ir.Op, x, y string) string {
	if w.f.Target >= ir.SM90a {
		return w.compute(bits32, op.String()[:3]+".u16x2", x, y)
	}
	// Each half keeps its top bit where x's is at least y's, and that bit then fills the half.
	difference := w.compute(bits32, "add.s32", w.compute(bits32, "sub.s32", x, y), "0x80008000")
	greater := w.permute(difference, difference, 0xBB99)
	if op == ir.OpMin2 {
		x, y = y, x
	}
	const firstChooses = "0xCA"
	return w.compute(bits32, "lop3.b32", greater, x, y, firstChooses)
}

// halves takes a register of 64 bits apart.
func (w *writer) halves(x string) (low, high string) {
	low, high = w.temporary(bits32), w.temporary(bits32)
	w.emit("mov.b64", braces([]string{low, high}), x)
	return low, high
}

func (w *writer) rotate(x, count *ir.Value) string {
	funnel := func(low, high string) string { return w.compute(bits32, "shf.l.wrap.b32", low, high, w.operand(count)) }
	r := w.register(x)
	if x.Type == ir.I32 {
		return funnel(r, r)
	}
	low, high := w.halves(r)
	if count.Int&32 != 0 {
		low, high = high, low
	}
	return w.compute(bits64, "mov.b64", braces([]string{funnel(high, low), funnel(low, high)}))
}

// toHalves rounds two floats to 16 bits each. From sm_80 on that is one instruction, and faster than the one for a single float.
func (w *writer) toHalves(op ir.Op, low, high *ir.Value) string {
	name, one := "cvt.rn.f16x2.f32", w.toFloat16
	if op == ir.OpToBFloat16s {
		name, one = "cvt.rn.bf16x2.f32", w.toBFloat16
	}
	switch {
	case w.f.Target >= ir.SM80:
		return w.compute(bits32, name, w.register(high), w.register(low))
	case high.Is(0):
		return one(w.register(low))
	}
	return w.permute(one(w.register(low)), one(w.register(high)), 0x5410)
}

func (w *writer) toFloat16(x string) string {
	return w.compute(bits32, "cvt.u32.u16", w.compute(bits16, "cvt.rn.f16.f32", x))
}

// toBFloat16 rounds to nearest, ties to even, and gives the NaN that later GPUs do.
func (w *writer) toBFloat16(x string) string {
	bits := w.compute(bits32, "mov.b32", x)
	odd := w.compute(bits32, "bfe.u32", bits, "16", "1")
	rounded := w.compute(bits32, "add.s32", w.compute(bits32, "add.s32", bits, "0x7FFF"), odd)
	return w.choose(bits32, w.compute(predicate, "setp.nan.f32", x, x), "0x7FFF", w.compute(bits32, "shr.u32", rounded, "16"))
}
