package opt

import (
	"slices"

	"github.com/gouda-gpu/gouda/internal/compiler/ir"
)

// joinComparisons tests that a number lies between two others with one unsigned comparison. The lower
// is 0, or a constant that the kernel subtracts anyway, as it does '0' from a digit.
func joinComparisons(k *Variant) {
	a, users := analyse(k), k.Users()
	edits := map[*ir.Value]func(*builder) *ir.Value{}
	for v := range k.Values {
		if v.Type != ir.Bool || v.Op != ir.OpAnd && v.Op != ir.OpOr {
			continue
		}
		for i, last := range v.Args {
			earlier := v.Args[1-i]
			if edit := a.joined(v, earlier, last, users); edit != nil {
				edits[v] = edit
			}
			for j := 0; earlier.Op == v.Op && edits[earlier] == nil && edits[v] == nil && j < len(earlier.Args); j++ {
				rest := earlier.Args[1-j]
				if edit := a.joined(v, earlier.Args[j], last, users); edit != nil {
					edits[v] = func(b *builder) *ir.Value { return b.binary(v.Op, rest.Resolve(), edit(b)) }
				}
			}
		}
	}
	rewriteAll(k.Func, func(b *builder, v *ir.Value) *ir.Value {
		if edit := edits[v]; edit != nil {
			return edit(b)
		}
		return nil
	})
	Simplify(k.Func)
}

// joined returns what makes one comparison of two that v, an And or an Or, combines; or nil.
func (a *analysis) joined(v, first, second *ir.Value, users [][]*ir.Value) func(*builder) *ir.Value {
	if !first.ComparesIntegers() || !second.ComparesIntegers() {
		return nil
	}
	var sides []comparison
	for _, cond := range []*ir.Value{first, second} {
		comparisonsIn(cond, v.Op == ir.OpAnd, func(c comparison) { sides = append(sides, c) })
	}
	if !sides[0].left.IsConst() {
		slices.Reverse(sides)
	}
	low, high := sides[0], sides[1]
	x, least, isSigned := low.right, low.left.Int, readsSign(low.op)
	if !low.left.IsConst() || x != high.left || x.IsConst() || isSigned != readsSign(high.op) ||
		slices.ContainsFunc(sides, func(c comparison) bool { return c.op == ir.OpEq || c.op == ir.OpNe }) {
		return nil
	}
	if low.op == ir.OpSLt || low.op == ir.OpULt {
		least++
	}
	subtracts := func(user *ir.Value) bool { base, c := plusConst(user); return base == x && c == -least }
	if least < 0 || !isSigned && low.left.Int < 0 || a.intervalOf(high.right).lo < least || least > 0 && (!high.right.IsConst() || !slices.ContainsFunc(users[x.ID], subtracts)) {
		return nil
	}
	return func(b *builder) *ir.Value {
		op := high.op
		if isSigned {
			op = unsignedTwins[op]
		}
		within := b.binary(op, b.withConst(ir.OpAdd, x.Resolve(), -least), b.withConst(ir.OpAdd, high.right.Resolve(), -least))
		if v.Op == ir.OpOr {
			return b.not(within)
		}
		return within
	}
}
