package opt

import (
	"math"
	"slices"

	"github.com/gouda-gpu/gouda/internal/compiler/ir"
)

// Package math has only float64, so programs widen a float32, call it, and narrow or compare the result.
// The rules in this file stay in float32 wherever that gives the same bits.

const maxSingleDepth = 6

// inSinglePrecision returns v computed without float64, or nil.
func (b *builder) inSinglePrecision(v *ir.Value) *ir.Value {
	x, y := v.Args[0], v.Args[len(v.Args)-1]
	switch {
	case x.Type != ir.F64:
	case v.Op == ir.OpFConv && roundsAsSingle(x, 0):
		return b.single(x)
	case (v.Op == ir.OpFToS || v.Op == ir.OpFToU) && !x.IsConst() && isSingle(x, 0):
		return b.op(v.Op, v.Type, b.single(x))
	case v.Op.Class() != ir.FloatCompare:
	case isSingle(x, 0) && isSingle(y, 0):
		return b.binary(v.Op, b.single(x), b.single(y))
	case v.Op != ir.OpFLt && v.Op != ir.OpFLe:
	case y.IsConst() && isSingle(x, 0):
		return b.binary(v.Op, b.single(x), b.singleBeside(y, v.Op == ir.OpFLt))
	case x.IsConst() && isSingle(y, 0):
		return b.binary(v.Op, b.singleBeside(x, v.Op == ir.OpFLe), b.single(y))
	}
	return nil
}

// singleBeside returns the nearest float32 above a constant, or below it.
func (b *builder) singleBeside(c *ir.Value, above bool) *ir.Value {
	near := float32(c.Float())
	switch {
	case above && float64(near) < c.Float():
		near = math.Nextafter32(near, float32(math.Inf(1)))
	case !above && float64(near) > c.Float():
		near = math.Nextafter32(near, float32(math.Inf(-1)))
	}
	return b.Float(ir.F32, float64(near))
}

func allFloats(v *ir.Value, depth int, are func(*ir.Value, int) bool) bool {
	return depth < maxSingleDepth && !slices.ContainsFunc(v.Args, func(a *ir.Value) bool { return a.Type == ir.F64 && !are(a, depth+1) })
}

// passesRounding reports whether op gives the same whether its operands or its result are rounded.
func passesRounding(op ir.Op) bool {
	switch op {
	case ir.OpRounded, ir.OpFAbs, ir.OpFNeg, ir.OpFMin, ir.OpFMax, ir.OpCopysign, ir.OpSelect:
		return true
	}
	return false
}

// isSingle reports whether a float32 holds v exactly.
func isSingle(v *ir.Value, depth int) bool {
	switch v.Op {
	case ir.OpFConv:
		return true
	case ir.OpConst:
		return float64(float32(v.Float())) == v.Float()
	case ir.OpSToF, ir.OpUToF:
		return v.Args[0].Type < ir.I32
	case ir.OpFloor, ir.OpCeil, ir.OpTrunc, ir.OpRoundEven:
		if x := roundedAway(v); x != nil {
			return isSingle(x, depth+1)
		}
		return allFloats(v, depth, isSingle)
	}
	return passesRounding(v.Op) && allFloats(v, depth, isSingle)
}

// roundedAway returns x if v is math.Round(x), which adds the greatest float below a half and truncates.
func roundedAway(v *ir.Value) *ir.Value {
	if v.Op != ir.OpTrunc || v.Args[0].Op != ir.OpFAdd {
		return nil
	}
	for i, half := range v.Args[0].Args {
		if x := v.Args[0].Args[1-i]; half.Op == ir.OpCopysign && half.Args[1] == x && half.Args[0].IsConst() && half.Args[0].Float() == 0.5-0x1p-54 {
			return x
		}
	}
	return nil
}

// roundsAsSingle reports whether float32's own operations give v rounded to float32.
func roundsAsSingle(v *ir.Value, depth int) bool {
	switch v.Op {
	case ir.OpConst:
		return !math.IsNaN(v.Float())
	case ir.OpSToF, ir.OpUToF:
		return v.Args[0].Type <= ir.I32
	case ir.OpFAdd, ir.OpFSub, ir.OpFMul, ir.OpFDiv, ir.OpSqrt:
		// With more than twice the bits, the first of two roundings cannot change the second.
		return allFloats(v, depth, isSingle)
	}
	return isSingle(v, depth) || passesRounding(v.Op) && allFloats(v, depth, roundsAsSingle)
}

// single returns v, which roundsAsSingle, as a float32.
func (b *builder) single(v *ir.Value) *ir.Value {
	switch v.Op {
	case ir.OpConst:
		return b.Float(ir.F32, v.Float())
	case ir.OpFConv:
		return b.op(ir.OpRounded, ir.F32, v.Args[0])
	}
	if x := roundedAway(v); x != nil {
		x = b.single(x)
		return b.op(ir.OpTrunc, ir.F32, b.binary(ir.OpFAdd, x, b.binary(ir.OpCopysign, b.Float(ir.F32, 0.5-0x1p-25), x)))
	}
	args := slices.Clone(v.Args)
	for i, a := range args {
		if a.Type == ir.F64 {
			args[i] = b.single(a)
		}
	}
	result := b.op(v.Op, ir.F32, args...)
	if v.Op == ir.OpFMul {
		return b.op(ir.OpRounded, ir.F32, result)
	}
	return result
}
