package opt

import (
	"maps"
	"math"
	"slices"

	"github.com/gouda-gpu/gouda/internal/abi"
	"github.com/gouda-gpu/gouda/internal/compiler/ir"
)

// narrowing decides which I64 values to compute in 32 bits.
type narrowing struct {
	*promises
	// extensions has the operations that read all of their operands' bits, where those are
	// known to fit. It gives the extension, SExt or ZExt, that restores an operand.
	extensions map[*ir.Value]ir.Op
	fits       map[*ir.Value]bool // by its interval
	wide       map[*ir.Value]bool // something needs its upper half
}

// narrowIntegers computes in 32 bits, the GPU's own width, what is known to
// fit, and what is used only for its lower half.
func narrowIntegers(k *Variant) {
	n := &narrowing{newPromises(newProver(k), abi.GuardSize), map[*ir.Value]ir.Op{}, map[*ir.Value]bool{}, map[*ir.Value]bool{}}
	n.budget = 2 * quickSteps
	n.eachValue(n.plan)
	n.commit()
	for v := range k.Values {
		n.demandOperands(v)
	}
	var phis []*ir.Value
	for _, block := range k.Blocks {
		for _, phi := range slices.Clone(block.Phis()) {
			if n.inLowerHalf(phi) {
				phis = append(phis, block.NewPhi(ir.I32, phi.Args...))
				whole := afterPhis(block, ir.OpSExt, ir.I64, phis[len(phis)-1])
				n.fits[whole] = n.fits[phi]
				phi.ReplaceWith(whole)
			}
		}
	}
	// A check's comparison is rewritten before the check is.
	reports := map[*ir.Value][]ir.Op{}
	for v := range k.Values {
		for i := 1; v.Op == ir.OpCheck && i < len(v.Args); i++ {
			reports[v] = append(reports[v], n.reportedAs(v, i))
		}
	}
	rewriteAll(k.Func, func(b *builder, v *ir.Value) *ir.Value {
		for i, extension := range reports[v] {
			if extension != 0 {
				v.Args[i+1] = b.op(extension, ir.I64, b.low(v.Args[i+1]))
			}
		}
		w := n.narrowed(b, v)
		if w != nil && n.fits[v] {
			n.fits[w] = true
		}
		return w
	})
	for _, v := range slices.SortedFunc(maps.Keys(k.assumed), byID) {
		if v.Op == ir.OpParam && v.Type == ir.I64 && k.assumed[v].fits(ir.I32) {
			k.assumed[k.Param(ir.I32, v.Int)] = k.assumed[v]
		}
	}
	for _, phi := range phis {
		for i, arg := range phi.Args {
			phi.Args[i] = atEnd(phi.Block.Preds[i]).low(arg)
		}
	}
	Simplify(k.Func)
}

// wholeOperands returns the operands of v whose upper half matters even to the lower half of its result.
func wholeOperands(v *ir.Value) []int {
	switch class := v.Op.Class(); {
	case len(v.Args) == 0:
		return nil
	case v.Op == ir.OpElem && v.Args[1].Type == ir.I64:
		return []int{1}
	case v.Args[0].Type != ir.I64:
		return nil
	case class == ir.Compare, class == ir.Extreme, class == ir.Division:
		return []int{0, 1}
	case v.Op == ir.OpSShr, v.Op == ir.OpUShr, v.Op == ir.OpSToF, v.Op == ir.OpUToF, v.Op == ir.OpLeadingZeros, v.Op == ir.OpOnesCount:
		return []int{0}
	}
	return nil
}

// readsSign reports whether an operation takes its operands as signed.
func readsSign(op ir.Op) bool {
	return slices.Contains([]ir.Op{ir.OpSLt, ir.OpSLe, ir.OpSMin, ir.OpSMax, ir.OpSDiv, ir.OpSRem, ir.OpSShr, ir.OpSToF, ir.OpElem}, op)
}

// unsignedTwins gives what a signed operation is on numbers that are not negative.
var unsignedTwins = map[ir.Op]ir.Op{ir.OpSLt: ir.OpULt, ir.OpSLe: ir.OpULe, ir.OpSMin: ir.OpUMin, ir.OpSMax: ir.OpUMax,
	ir.OpSDiv: ir.OpUDiv, ir.OpSRem: ir.OpURem, ir.OpSShr: ir.OpUShr, ir.OpSToF: ir.OpUToF}

func (n *narrowing) plan(v *ir.Value) {
	for _, x := range append([]*ir.Value{v}, v.Args...) {
		if x.Type == ir.I64 {
			n.fits[x] = n.intervalOf(x).fits(ir.I32)
		}
	}
	operands := wholeOperands(v)
	if operands == nil {
		return
	}
	type form struct {
		extension ir.Op
		holds     interval
	}
	// The least int32 is left out, since dividing it by -1 would wrap.
	signed, unsigned := form{ir.OpSExt, interval{-math.MaxInt32, math.MaxInt32}}, form{ir.OpZExt, interval{0, math.MaxUint32}}
	if v.Op.Class() != ir.Division || v.Args[1].IsConst() {
		signed.holds.lo--
	}
	forms := []form{signed, unsigned}
	switch class := v.Op.Class(); {
	case v.Op == ir.OpElem:
		forms = forms[:1]
	case class == ir.Compare, class == ir.Extreme:
		// Extending the sign keeps the unsigned order too.
	case readsSign(v.Op):
		forms = []form{{ir.OpSExt, interval{0, math.MaxInt32}}, unsigned, signed}
	default:
		forms = []form{{ir.OpSExt, interval{0, math.MaxInt32}}, unsigned}
	}
	for _, effort := range []effort{byIntervals, byProof, byBet} {
		if effort == byBet && len(forms) > 1 {
			forms[0], forms[1] = forms[1], forms[0] // the one with more room first
		}
		for _, f := range forms {
			if n.operandsWithin(v, operands, f.holds, effort) {
				if n.extensions[v] = f.extension; f.holds.lo == 0 && unsignedTwins[v.Op] != 0 {
					v.Op = unsignedTwins[v.Op]
				}
				return
			}
		}
	}
}

// effort is how hard narrowing tries to show that a value fits.
type effort int

const (
	byIntervals effort = iota
	byProof
	byBet
)

func (n *narrowing) operandsWithin(v *ir.Value, operands []int, holds interval, try effort) bool {
	// Outside a loop, a comparison in 64 bits costs one instruction.
	worthABet := n.Level >= Fast && !n.Checked && !n.ofLaunch(v) && v.Op != ir.OpLeadingZeros && v.Op != ir.OpOnesCount &&
		(v.Op.Class() != ir.Compare || n.nest.LoopOf(v.Block) != nil)
	if try == byBet && !worthABet {
		return false
	}
	var goals []poly
	for _, i := range operands {
		x, q := n.intervalAt(v.Args[i], n.siteOf(v)), n.wrapped(v.Args[i])
		if x.inside(holds) {
			continue
		}
		if try == byIntervals {
			return false
		}
		// A polynomial within the limits is the value, whatever its steps did.
		exact := n.cannotWrap(v.Args[i])
		if x.hi > holds.hi || !exact {
			goals = append(goals, number(holds.hi).minus(q))
		}
		if x.lo < holds.lo || !exact {
			goals = append(goals, q.with(-holds.lo))
		}
	}
	if try != byBet {
		return n.meets(goals, nil) == met
	}
	c := n.meets(goals, n.onHost)
	return c != nil && reduceCondition(c, leavesRoom, func(x, y, every bool) bool { return x && y || !every && (x || y) }) && n.add(c, v, false)
}

// leavesRoom reports whether a condition only asks that a few sizes add up to less than 2³¹, as nearly
// all launches' do. A product of sizes, or a large multiple of one, may well be more.
func leavesRoom(q poly) bool {
	const maxFactor, maxForThread = 16, 256
	return q.constant >= maxSmall/2 && !slices.ContainsFunc(q.terms, func(t term) bool {
		arguments := 0
		for _, x := range t.atoms() {
			if x.Op != ir.OpSpecial {
				arguments++
			}
		}
		return arguments > 1 || arguments == 1 && len(t.atoms()) > 1 || t.factor < -maxFactor && (arguments > 0 || t.factor < -maxForThread)
	})
}

// wrapsAlike reports whether the lower half of v follows from the lower halves of its operands.
func wrapsAlike(v *ir.Value) bool {
	class := v.Op.Class()
	return v.Type == ir.I64 && (class == ir.Arithmetic || class == ir.Logic || v.Op == ir.OpShl || v.Op == ir.OpSelect || v.Op == ir.OpPhi)
}

func (n *narrowing) inLowerHalf(v *ir.Value) bool { return wrapsAlike(v) && (n.fits[v] || !n.wide[v]) }

// isWideProduct reports whether one instruction gives all of a product from its operands' lower halves.
func (n *narrowing) isWideProduct(v *ir.Value) bool {
	return v.Op == ir.OpMul && n.fits[v.Args[0]] && n.fits[v.Args[1]]
}

// reportedAs returns the extension that restores a number in a check's message, or 0.
func (n *narrowing) reportedAs(check *ir.Value, i int) ir.Op {
	cond, x := check.Args[0], check.Args[i].Resolve()
	if slices.ContainsFunc(cond.Args, func(operand *ir.Value) bool { return operand.Resolve() == x }) {
		return n.extensions[cond]
	}
	return 0
}

// demandOperands marks the operands whose upper half v needs.
func (n *narrowing) demandOperands(v *ir.Value) {
	for i, arg := range v.Args {
		isCount := v.Op.Class() == ir.Shift && i == 1
		switch {
		case arg.Type != ir.I64 || n.wide[arg]:
		case !isCount && (v.Op == ir.OpNarrow || n.extensions[v] != 0 || n.inLowerHalf(v) || n.isWideProduct(v)):
		case v.Op == ir.OpCheck && n.reportedAs(v, i) != 0:
		default:
			n.wide[arg] = true
			n.demandOperands(arg)
		}
	}
}

// low returns the low 32 bits of an I64.
func (b *builder) low(v *ir.Value) *ir.Value {
	if v.Op == ir.OpParam && v.Type == ir.I64 {
		return b.Param(ir.I32, v.Int)
	}
	return b.resize(v, ir.I32)
}

func (n *narrowing) narrowed(b *builder, v *ir.Value) *ir.Value {
	low := func(i int) *ir.Value {
		if v.Args[i].Type != ir.I64 || v.Op.Class() == ir.Shift && i == 1 {
			return v.Args[i]
		}
		return b.low(v.Args[i])
	}
	if v.Op.Class() == ir.Shift && n.fits[v.Args[1]] {
		v.Args[1] = b.low(v.Args[1])
	}
	extension := n.extensions[v]
	switch {
	case v.Op == ir.OpNarrow && v.Args[0].Op == ir.OpParam:
		return b.resize(b.low(v.Args[0]), v.Type)
	case v.Op == ir.OpElem && extension != 0:
		v.Args[1] = low(1)
		return nil
	case n.inLowerHalf(v):
		extension = ir.OpSExt
	case extension == 0 && v.Type == ir.I64 && n.isWideProduct(v):
		v.Args[0], v.Args[1] = b.resize(low(0), ir.I64), b.resize(low(1), ir.I64)
	}
	if extension == 0 {
		return nil
	}
	operands := make([]*ir.Value, len(v.Args))
	for i := range operands {
		operands[i] = low(i)
	}
	if v.Type != ir.I64 {
		return b.op(v.Op, v.Type, operands...)
	}
	x := b.op(v.Op, ir.I32, operands...)
	if v.Op == ir.OpLeadingZeros {
		x = b.withConst(ir.OpAdd, x, ir.I64.Bits()-ir.I32.Bits())
	}
	return b.op(extension, ir.I64, x)
}
