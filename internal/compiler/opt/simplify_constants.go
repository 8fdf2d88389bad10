package opt

import (
	"encoding/binary"
	"math"
	"math/bits"

	"github.com/gouda-gpu/gouda/internal/compiler/ir"
)

// Evaluate returns the result of an operation on constants, or nil if it is left to the device.
func Evaluate(f *ir.Func, op ir.Op, t ir.Type, args []*ir.Value) *ir.Value {
	switch {
	case op == ir.OpBitcast && t == ir.Ptr && !args[0].Is(0):
		return nil
	case op == ir.OpBitcast:
		return f.Const(t, args[0].Int)
	case op.IsCompare():
		return f.Bool(compareConstants(op, args[0], args[1]))
	case op.IsInteger():
		if n, ok := evaluateInt(op, args[0], args[len(args)-1]); ok {
			return f.Const(t, n)
		}
	case op.Class() == ir.Floating:
		return evaluateFloat(f, op, t, args)
	case op.Class() == ir.Conversion:
		return convertConstant(f, op, t, args[0])
	}
	return nil
}

func unsigned(c *ir.Value) uint64 { return c.Type.Unsigned(c.Int) }

func compareConstants(op ir.Op, x, y *ir.Value) bool {
	switch op {
	case ir.OpEq:
		return x.Int == y.Int
	case ir.OpNe:
		return x.Int != y.Int
	case ir.OpSLt:
		return x.Int < y.Int
	case ir.OpSLe:
		return x.Int <= y.Int
	case ir.OpULt:
		return unsigned(x) < unsigned(y)
	case ir.OpULe:
		return unsigned(x) <= unsigned(y)
	case ir.OpFEq:
		return x.Float() == y.Float()
	case ir.OpFNe:
		return x.Float() != y.Float()
	case ir.OpFLt:
		return x.Float() < y.Float()
	}
	return x.Float() <= y.Float()
}

func evaluateInt(op ir.Op, a, b *ir.Value) (int64, bool) {
	x, y, ux, uy := a.Int, b.Int, unsigned(a), unsigned(b)
	spare := 64 - a.Type.Bits()
	if op.Class() == ir.Division && y == 0 {
		return 0, false
	}
	switch op {
	case ir.OpAdd:
		return x + y, true
	case ir.OpSub:
		return x - y, true
	case ir.OpMul:
		return x * y, true
	case ir.OpSDiv:
		return x / y, true
	case ir.OpUDiv:
		return int64(ux / uy), true
	case ir.OpSRem:
		return x % y, true
	case ir.OpURem:
		return int64(ux % uy), true
	case ir.OpAnd:
		return x & y, true
	case ir.OpOr:
		return x | y, true
	case ir.OpXor:
		return x ^ y, true
	case ir.OpShl:
		return x << uy, true
	case ir.OpSShr:
		return x >> uy, true
	case ir.OpUShr:
		return int64(ux >> uy), true
	case ir.OpSMin:
		return min(x, y), true
	case ir.OpSMax:
		return max(x, y), true
	case ir.OpUMin:
		return int64(min(ux, uy)), true
	case ir.OpUMax:
		return int64(max(ux, uy)), true
	case ir.OpUMulHi:
		hi, _ := bits.Mul64(ux<<spare, uy)
		return int64(hi), true
	case ir.OpSMulHi:
		hi, _ := bits.Mul64(uint64(x<<spare), uint64(y))
		return int64(hi) - (x>>63)&y - (y>>63)&(x<<spare), true
	case ir.OpLeadingZeros:
		return int64(bits.LeadingZeros64(ux)) - spare, true
	case ir.OpOnesCount:
		return int64(bits.OnesCount64(ux)), true
	case ir.OpReverseBits:
		return int64(bits.Reverse64(ux) >> spare), true
	}
	return 0, false
}

// evaluateFloat works in float64, which rounds these float32 operations correctly too.
func evaluateFloat(f *ir.Func, op ir.Op, t ir.Type, args []*ir.Value) *ir.Value {
	first, last := args[0], args[len(args)-1]
	x, y := first.Float(), last.Float()
	sign := int64(1) << (t.Bits() - 1)
	var r float64
	switch op {
	case ir.OpRounded:
		return first
	case ir.OpFNeg:
		return f.Const(t, first.Int^sign)
	case ir.OpFAbs:
		return f.Const(t, first.Int&^sign)
	case ir.OpCopysign:
		return f.Const(t, first.Int&^sign|last.Int&sign)
	case ir.OpFAdd:
		r = x + y
	case ir.OpFSub:
		r = x - y
	case ir.OpFMul:
		r = x * y
	case ir.OpFDiv:
		r = x / y
	case ir.OpFMA:
		if t == ir.F32 {
			return nil // through float64 it would round twice
		}
		r = math.FMA(x, args[1].Float(), y)
	case ir.OpFMin:
		r = min(x, y)
	case ir.OpFMax:
		r = max(x, y)
	case ir.OpSqrt:
		r = math.Sqrt(x)
	case ir.OpFloor:
		r = math.Floor(x)
	case ir.OpCeil:
		r = math.Ceil(x)
	case ir.OpTrunc:
		r = math.Trunc(x)
	case ir.OpRoundEven:
		r = math.RoundToEven(x)
	default:
		return nil
	}
	return portableFloat(f, t, r)
}

// portableFloat gives every NaN one payload, since processors disagree and the output must not.
func portableFloat(f *ir.Func, t ir.Type, x float64) *ir.Value {
	if math.IsNaN(x) {
		x = math.NaN()
	}
	return f.Float(t, x)
}

func convertConstant(f *ir.Func, op ir.Op, t ir.Type, x *ir.Value) *ir.Value {
	switch op {
	case ir.OpSExt, ir.OpNarrow:
		return f.Const(t, x.Int)
	case ir.OpZExt:
		return f.Const(t, int64(unsigned(x)))
	case ir.OpSToF:
		return intToFloat(f, t, x.Int)
	case ir.OpUToF:
		return intToFloat(f, t, unsigned(x))
	case ir.OpFConv:
		return portableFloat(f, t, x.Float())
	}
	whole := math.Trunc(x.Float())
	switch {
	case -0x1p63 <= whole && whole < 0x1p63:
		return f.Const(t, int64(whole))
	case op == ir.OpFToU && 0 < whole && whole < 0x1p64:
		return f.Const(t, int64(uint64(whole)))
	}
	return nil
}

func intToFloat[T int64 | uint64](f *ir.Func, t ir.Type, n T) *ir.Value {
	if t == ir.F32 {
		return f.Float(t, float64(float32(n))) // through float64 it would round twice
	}
	return f.Float(t, float64(n))
}

// loadConstant reads a constant table at a known place.
func (b *builder) loadConstant(v *ir.Value) *ir.Value {
	base, offset := v.Args[0].Base()
	if base.Op != ir.OpAddr || base.Object.Space != ir.Constant || offset < 0 || offset > int64(len(base.Object.Init))-v.Type.Size() {
		return nil
	}
	for _, r := range base.Object.Relocs {
		if r.Offset == offset && v.Type == ir.Ptr {
			return b.offset(b.Addr(r.Target), r.Addend)
		}
		if r.Offset-v.Type.Size() < offset && offset < r.Offset+8 {
			return nil
		}
	}
	var word [8]byte
	copy(word[:v.Type.Size()], base.Object.Init[offset:])
	return b.Const(v.Type, int64(binary.LittleEndian.Uint64(word[:])))
}
