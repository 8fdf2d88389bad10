package opt

import (
	"cmp"
	"math"
	"math/bits"
	"slices"

	"github.com/gouda-gpu/gouda/internal/compiler/ir"
)

// simplify returns a simpler value that equals v, or nil. It may reorder v's
// operands. Constants end up on the right and outermost.
func (b *builder) simplify(v *ir.Value) *ir.Value {
	if len(v.Args) == 0 {
		return nil
	}
	if !slices.ContainsFunc(v.Args, func(a *ir.Value) bool { return !a.IsConst() }) {
		if c := Evaluate(b.Func, v.Op, v.Type, v.Args); c != nil {
			return c
		}
	}
	if v.Op.Commutes() {
		if x, y := v.Args[0], v.Args[1]; areSwapped(x, y) && x.Args[0] == y.Args[0] {
			v.Args[0], v.Args[1] = x.Args[1], x.Args[2]
			if v.Op == ir.OpFAdd { // or each lane of a reduction would fuse its own product, and get its own sum
				v.Args[0], v.Args[1] = b.unfused(v.Args[0]), b.unfused(v.Args[1])
			}
		}
		if x, y := v.Args[0], v.Args[1]; x.IsConst() || !y.IsConst() && x.ID > y.ID {
			v.Args[0], v.Args[1] = y, x
		}
	}
	x := v.Args[0]
	switch op := v.Op; {
	case op.Class() == ir.Arithmetic, op.Class() == ir.Division:
		return b.simplifyArithmetic(op, x, v.Args[1])
	case op.Class() == ir.Logic, op.Class() == ir.Shift, op.Class() == ir.Extreme:
		return b.simplifyBits(op, x, v.Args[1])
	case op.Class() == ir.Compare:
		return b.simplifyCompare(op, x, v.Args[1])
	case op == ir.OpSExt || op == ir.OpZExt || op == ir.OpNarrow:
		return b.simplifyResize(op, v.Type, x)
	case op == ir.OpSelect:
		return b.simplifySelect(x, v.Args[1], v.Args[2])
	case op == ir.OpLoad:
		return b.loadConstant(v)
	case op == ir.OpLoadParam && x.IsConst() && 0 <= x.Int && x.Int <= b.ArgBytes-v.Type.Size():
		return b.Param(v.Type, x.Int)
	case op == ir.OpOffset && v.Int == 0, op == ir.OpElem && v.Int == 0:
		return x
	case op == ir.OpOffset && x.Op == ir.OpOffset:
		return b.offset(x.Args[0], x.Int+v.Int)
	case op == ir.OpElem && v.Args[1].IsConst():
		return b.offset(x, v.Args[1].Int*v.Int)
	case op == ir.OpBitcast && x.Op == ir.OpBitcast && x.Args[0].Type == v.Type:
		if v.Type.IsFloat() {
			return b.unfused(x.Args[0])
		}
		return x.Args[0]
	}
	return b.simplifyFloat(v)
}

// unfused returns a float that no sum can fuse with.
func (b *builder) unfused(x *ir.Value) *ir.Value { return b.op(ir.OpRounded, x.Type, x) }

// plusConst splits x+c.
func plusConst(v *ir.Value) (x *ir.Value, c int64) {
	if v.Op == ir.OpAdd && v.Args[1].IsConst() {
		return v.Args[0], v.Args[1].Int
	}
	return v, 0
}

// log2 returns n where v is the positive constant 1<<n.
func log2(v *ir.Value) (int64, bool) {
	return int64(bits.TrailingZeros64(uint64(v.Int))), v.IsConst() && v.Int > 0 && v.Int&(v.Int-1) == 0
}

func (b *builder) simplifyArithmetic(op ir.Op, x, y *ir.Value) *ir.Value {
	xBase, xConst := plusConst(x)
	yBase, yConst := plusConst(y)
	shift, power := log2(y)
	switch op {
	case ir.OpAdd:
		switch {
		case y.Is(0):
			return x
		case y.IsConst() && xConst != 0:
			return b.withConst(op, xBase, xConst+y.Int)
		case xConst != 0 || yConst != 0:
			return b.withConst(op, b.binary(op, xBase, yBase), xConst+yConst)
		case y.Op == ir.OpSub && y.Args[1] == x:
			return y.Args[0]
		case x.Op == ir.OpSub && x.Args[1] == y:
			return x.Args[0]
		}
	case ir.OpSub:
		switch {
		case x == y:
			return b.Const(x.Type, 0)
		case y.IsConst():
			return b.withConst(ir.OpAdd, x, -y.Int)
		case x.IsConst() && yConst != 0:
			return b.binary(op, b.Const(x.Type, x.Int-yConst), yBase)
		case xConst != 0 || yConst != 0:
			return b.withConst(ir.OpAdd, b.binary(op, xBase, yBase), xConst-yConst)
		case x.Op == ir.OpAdd && x.Args[0] == y:
			return x.Args[1]
		case x.Op == ir.OpAdd && x.Args[1] == y:
			return x.Args[0]
		}
	case ir.OpMul:
		switch {
		case y.Is(0):
			return y
		case y.Is(1):
			return x
		case y.IsConst() && xConst != 0:
			return b.withConst(ir.OpAdd, b.binary(op, xBase, y), xConst*y.Int)
		case y.IsConst() && x.Op == op && x.Args[1].IsConst():
			return b.withConst(op, x.Args[0], x.Args[1].Int*y.Int)
		}
	case ir.OpSDiv, ir.OpUDiv:
		switch {
		case y.Is(1):
			return x
		case op == ir.OpSDiv && y.Is(-1):
			return b.binary(ir.OpSub, b.Const(x.Type, 0), x)
		case op == ir.OpUDiv && power:
			return b.withConst(ir.OpUShr, x, shift)
		}
	default:
		switch {
		case y.Is(1), op == ir.OpSRem && y.Is(-1):
			return b.Const(x.Type, 0)
		case op == ir.OpURem && power:
			return b.withConst(ir.OpAnd, x, y.Int-1)
		}
	}
	return nil
}

var negations = map[ir.Op]ir.Op{
	ir.OpEq: ir.OpNe, ir.OpNe: ir.OpEq, ir.OpFEq: ir.OpFNe, ir.OpFNe: ir.OpFEq,
	ir.OpSLt: ir.OpSLe, ir.OpSLe: ir.OpSLt, ir.OpULt: ir.OpULe, ir.OpULe: ir.OpULt,
}

func (b *builder) simplifyBits(op ir.Op, x, y *ir.Value) *ir.Value {
	ones := y.Is(y.Type.Wrap(-1))
	switch op {
	case ir.OpShl, ir.OpSShr, ir.OpUShr:
		switch {
		case y.Is(0), x.Is(0):
			return x
		case !y.IsConst() || unsigned(y) < uint64(x.Type.Bits()):
			return nil
		case op == ir.OpSShr:
			return b.withConst(op, x, x.Type.Bits()-1)
		}
		return b.Const(x.Type, 0)
	case ir.OpAnd, ir.OpOr:
		if op == ir.OpAnd && x.Type == ir.Bool {
			if simpler := cmp.Or(b.andAgain(x, y), b.andAgain(y, x)); simpler != nil {
				return simpler
			}
		}
		if y.Is(0) || ones {
			if ones == (op == ir.OpAnd) {
				return x
			}
			return y
		}
	case ir.OpSMin:
		if y.Is(everyValue(y.Type).hi) {
			return x
		}
	case ir.OpSMax:
		if y.Is(everyValue(y.Type).lo) {
			return x
		}
		if y.IsConst() && y.Int >= 0 {
			if down := b.roundedDown(x); down != nil {
				return b.binary(op, down, y)
			}
		}
	case ir.OpXor:
		negated, negates := negations[x.Op]
		switch {
		case y.Is(0):
			return x
		case x == y:
			return b.Const(x.Type, 0)
		case ones && negates:
			return b.binary(negated, x.Args[1], x.Args[0])
		}
	}
	switch {
	case x == y:
		return x
	case y.IsConst() && x.Op == op && x.Args[1].IsConst():
		return b.binary(op, x.Args[0], b.binary(op, x.Args[1], y))
	}
	return nil
}

// roundedDown returns a quotient by a power of two, or the least of that and a constant, with a shift
// in place of the division. The two differ only where neither is positive. For any other v it returns nil.
func (b *builder) roundedDown(v *ir.Value) *ir.Value {
	switch v.Op {
	case ir.OpSDiv:
		if shift, power := log2(v.Args[1]); power {
			return b.withConst(ir.OpSShr, v.Args[0], shift)
		}
	case ir.OpSMin:
		if !v.Args[1].IsConst() {
			return nil
		}
		if down := b.roundedDown(v.Args[0]); down != nil {
			return b.binary(v.Op, down, v.Args[1])
		}
	}
	return nil
}

func (b *builder) simplifyCompare(op ir.Op, x, y *ir.Value) *ir.Value {
	equality := op == ir.OpEq || op == ir.OpNe
	switch {
	case x == y:
		return b.Bool(op == ir.OpEq || op == ir.OpSLe || op == ir.OpULe)
	case op == ir.OpULt && y.Is(0), op == ir.OpULe && x.Is(0):
		return b.Bool(op == ir.OpULe)
	case equality && x.Type == ir.Ptr:
		if equal, known := comparePointers(x, y); known {
			return b.Bool(equal == (op == ir.OpEq))
		}
	case equality && x.Type == ir.Bool:
		differ := b.binary(ir.OpXor, x, y)
		if op == ir.OpEq {
			return b.not(differ)
		}
		return differ
	case equality && y.IsConst() && x.Op == ir.OpZExt && x.Args[0].Type == ir.Bool:
		if unsigned(y) > 1 {
			return b.Bool(op == ir.OpNe)
		}
		return b.withConst(op, x.Args[0], y.Int)
	case equality && (y.Is(0) || y.Is(1)) && x.Op == ir.OpAnd && x.Args[1].Is(1) && x.Args[0].Op.Class() == ir.Shift && x.Args[0].Op != ir.OpShl && x.Args[0].Args[1].IsConst():
		if word, bit := x.Args[0].Args[0], unsigned(x.Args[0].Args[1]); bit < uint64(x.Type.Bits()) {
			if y.Is(1) {
				op = negations[op]
			}
			return b.withConst(op, b.withConst(ir.OpAnd, word, 1<<bit), 0)
		}
	case equality && y.Is(0) && x.Op == ir.OpSRem:
		if shift, power := log2(x.Args[1]); power { // whatever the sign
			return b.binary(op, b.withConst(ir.OpAnd, x.Args[0], 1<<shift-1), y)
		}
	case y.IsConst() && x.Op == ir.OpSelect && x.Args[1].IsConst() && x.Args[2].IsConst():
		return b.choose(x.Args[0], b.binary(op, x.Args[1], y), b.binary(op, x.Args[2], y))
	}
	return nil
}

func comparePointers(x, y *ir.Value) (equal, known bool) {
	if y.Is(0) {
		return false, x.Root().Object != nil
	}
	xBase, xOffset := x.Base()
	yBase, yOffset := y.Base()
	if xBase == yBase {
		return xOffset == yOffset, true
	}
	inside := func(base *ir.Value, offset int64) bool { return base.Object != nil && offset < base.Object.Size }
	return false, xBase.Object != yBase.Object && inside(xBase, xOffset) && inside(yBase, yOffset)
}

func (b *builder) simplifyResize(op ir.Op, t ir.Type, x *ir.Value) *ir.Value {
	if x.Op != ir.OpSExt && x.Op != ir.OpZExt && x.Op != ir.OpNarrow {
		return nil
	}
	inner := x.Args[0]
	switch {
	case op == ir.OpNarrow && inner.Type == t:
		return inner
	case op == ir.OpNarrow && inner.Type > t:
		return b.op(op, t, inner)
	case op == ir.OpNarrow, op == x.Op, op == ir.OpSExt && x.Op == ir.OpZExt:
		return b.op(x.Op, t, inner)
	}
	return nil
}

func (b *builder) simplifySelect(cond, then, otherwise *ir.Value) *ir.Value {
	switch {
	case cond.Is(1), then == otherwise:
		return then
	case cond.Is(0):
		return otherwise
	case isNot(cond):
		return b.choose(cond.Args[0], otherwise, then)
	case otherwise.Op == ir.OpSelect && whereNot(cond, otherwise.Args[0]) != nil:
		return b.choose(cond, then, b.choose(whereNot(cond, otherwise.Args[0]), otherwise.Args[1], otherwise.Args[2]))
	case (cond.Op == ir.OpSLt || cond.Op == ir.OpSLe) && cond.Args[0] == then && cond.Args[1] == otherwise:
		return b.binary(ir.OpSMin, then, otherwise)
	case (cond.Op == ir.OpSLt || cond.Op == ir.OpSLe) && cond.Args[1] == then && cond.Args[0] == otherwise:
		return b.binary(ir.OpSMax, then, otherwise)
	case areSwapped(then, otherwise) && then.Args[0] == otherwise.Args[0]:
		return b.choose(b.binary(ir.OpXor, cond, then.Args[0]), then.Args[2], then.Args[1])
	case areSwapped(then, otherwise):
		first, second := b.binary(ir.OpAnd, cond, then.Args[0]), b.binary(ir.OpOr, cond, otherwise.Args[0])
		return b.choose(b.binary(ir.OpOr, first, b.not(second)), then.Args[1], then.Args[2])
	case then.Type == ir.Bool && otherwise.Is(0):
		return b.binary(ir.OpAnd, cond, then)
	case then.Type == ir.Bool && then.Is(1):
		return b.binary(ir.OpOr, cond, otherwise)
	case then.Type == ir.Bool && otherwise.Is(1):
		return b.binary(ir.OpOr, b.not(cond), then)
	case then.Type == ir.Bool && then.Is(0):
		return b.binary(ir.OpAnd, b.not(cond), otherwise)
	}
	return nil
}

// areSwapped reports whether x and y choose between the same two values, in opposite orders.
func areSwapped(x, y *ir.Value) bool {
	return x.Op == ir.OpSelect && y.Op == ir.OpSelect && x.Args[1] == y.Args[2] && x.Args[2] == y.Args[1]
}

// andAgain simplifies x && y where y is x && c, or its negation.
func (b *builder) andAgain(x, y *ir.Value) *ir.Value {
	both := y
	if isNot(y) {
		both = y.Args[0]
	}
	switch i := slices.Index(both.Args, x); {
	case both.Op != ir.OpAnd || i < 0:
		return nil
	case both != y:
		return b.binary(ir.OpAnd, x, b.not(both.Args[1-i]))
	}
	return y
}

// whereNot returns r if cond is r && c and other is r && !c: where cond fails, other is just r.
func whereNot(cond, other *ir.Value) *ir.Value {
	if cond.Op != ir.OpAnd || other.Op != ir.OpAnd {
		return nil
	}
	for i, r := range cond.Args {
		if j := slices.Index(other.Args, r); j >= 0 && (negates(cond.Args[1-i], other.Args[1-j]) || negates(other.Args[1-j], cond.Args[1-i])) {
			return r
		}
	}
	return nil
}

func negates(x, y *ir.Value) bool {
	return isNot(x) && x.Args[0] == y || x.Op.IsCompare() && negations[x.Op] == y.Op && x.Args[0] == y.Args[1] && x.Args[1] == y.Args[0]
}

func (b *builder) simplifyFloat(v *ir.Value) *ir.Value {
	x, y := v.Args[0], v.Args[len(v.Args)-1]
	switch v.Op {
	case ir.OpFNeg:
		if x.Op == ir.OpFNeg {
			return x.Args[0]
		}
	case ir.OpRounded:
		if x.Op == ir.OpRounded {
			return x
		}
	case ir.OpFDiv:
		// Dividing by a power of two equals multiplying by its inverse, where that is a normal number.
		if fraction, exponent := math.Frexp(y.Float()); y.IsConst() && math.Abs(fraction) == 0.5 && -100 < exponent && exponent < 100 {
			return b.op(ir.OpRounded, v.Type, b.binary(ir.OpFMul, x, b.Float(v.Type, 1/y.Float())))
		}
	case ir.OpFMul:
		if y.IsConst() && y.Float() == 1 {
			return b.op(ir.OpRounded, v.Type, x)
		}
	case ir.OpFLt:
		if y.IsConst() && atLeast(x, 0) >= y.Float() {
			return b.Bool(false)
		}
	}
	return b.inSinglePrecision(v)
}

// atLeast bounds from below a float that is not NaN. It knows that a sum of squares
// and a positive constant is no less than the constant.
func atLeast(v *ir.Value, depth int) float64 {
	const maxDepth = 8
	of := func(i int) float64 { return atLeast(v.Args[i], depth+1) }
	switch {
	case v.IsConst() && !math.IsNaN(v.Float()):
		return v.Float()
	case depth > maxDepth:
	case v.Op == ir.OpRounded:
		return of(0)
	case v.Op == ir.OpFAbs:
		return max(of(0), 0)
	case v.Op == ir.OpFMul && v.Args[0] == v.Args[1]:
		return 0
	case v.Op == ir.OpFMax:
		return max(of(0), of(1))
	case v.Op == ir.OpFAdd:
		if x := of(0); x >= 0 {
			if y := of(1); y >= 0 {
				return max(x, y)
			}
		}
	}
	return math.Inf(-1)
}
