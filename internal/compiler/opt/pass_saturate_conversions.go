package opt

import (
	"math"
	"slices"

	"github.com/gouda-gpu/gouda/internal/compiler/ir"
)

// maxShift bounds what may be added to a saturated number. It then still lies beyond every small one.
const maxShift = 1 << 14

// saturateConversions converts a float to 32 bits in place of 64, where a result beyond those is only
// clamped or compared. The conversion saturates, and a number too large for any index stays so.
func saturateConversions(k *Variant) {
	var conversions []*ir.Value
	for v := range k.Values {
		if v.Op == ir.OpFToS && v.Type == ir.I64 {
			conversions = append(conversions, v)
		}
	}
	if len(conversions) == 0 {
		return
	}
	a, users := analyse(k), k.Users()
	edits := map[*ir.Value][]func(*builder) *ir.Value{}
	for _, x := range conversions {
		s := &saturation{analysis: a, users: users, float: x.Args[0], whole: x, seen: map[*ir.Value]bool{}, edits: map[*ir.Value]func(*builder) *ir.Value{}}
		if !s.allows(x, point(0)) {
			continue
		}
		s.edits[x] = s.convert
		for v, edit := range s.edits {
			edits[v] = append(edits[v], edit)
		}
	}
	rewriteAll(k.Func, func(b *builder, v *ir.Value) (replacement *ir.Value) {
		for _, edit := range edits[v] {
			replacement = edit(b)
		}
		return replacement
	})
}

// saturation examines the uses of one conversion. All of them must allow it, since a NaN converts
// differently at the two widths, and an index must be the one that was checked.
type saturation struct {
	*analysis
	users        [][]*ir.Value
	float, whole *ir.Value
	shifts       interval // all that is added to it
	seen         map[*ir.Value]bool
	edits        map[*ir.Value]func(*builder) *ir.Value
}

// allows reports whether no user can tell if v, which may be the conversion plus shift, is saturated.
func (s *saturation) allows(v *ir.Value, shift interval) bool {
	if s.seen[v] || !shift.inside(interval{-maxShift, maxShift}) {
		return false
	}
	s.seen[v], s.shifts = true, s.shifts.union(shift)
	return !slices.ContainsFunc(s.users[v.ID], func(user *ir.Value) bool { return !s.userAllows(user, v, shift) })
}

func (s *saturation) userAllows(user, v *ir.Value, shift interval) bool {
	const beyondAnyIndex = maxSmall + maxShift
	small := interval{-beyondAnyIndex + 1, beyondAnyIndex - 1}
	at := slices.Index(user.Args, v)
	if user.Op == ir.OpPhi {
		return s.intervalOf(v).inside(small)
	}
	other := func() interval { return s.intervalAt(user.Args[1-at], s.siteOf(user)) }
	switch base, offset := plusConst(v); {
	case s.intervalAt(v, s.siteOf(user)).inside(small):
		return true
	case user.Op == ir.OpAdd:
		return s.allows(user, shift.plus(other()))
	case user.Op.Class() == ir.Compare:
		return other().inside(small)
	case user.Op == ir.OpSMin, user.Op == ir.OpSMax:
		return other().inside(small) && s.allows(user, shift)
	case user.Op == ir.OpSelect:
		return s.allows(user, shift)
	case user.Op == ir.OpCheck && base == s.whole && s.edits[user] == nil && !slices.Contains(user.Args[at+1:], v):
		s.edits[user] = func(b *builder) *ir.Value {
			user.Args[at] = b.withConst(ir.OpAdd, b.op(ir.OpFToS, ir.I64, s.float.Resolve()), offset) // for the message
			return nil
		}
		return true
	case user.Op == ir.OpSToF && v == s.whole && user.Type == s.float.Type:
		s.edits[user] = func(b *builder) *ir.Value {
			return b.binary(ir.OpFAdd, b.op(ir.OpTrunc, user.Type, s.float.Resolve()), b.Float(user.Type, 0)) // never -0
		}
		return true
	}
	return false
}

// convert leaves room in 32 bits for what is added.
func (s *saturation) convert(b *builder) *ir.Value {
	x := b.op(ir.OpFToS, ir.I32, s.float.Resolve())
	if s.shifts.hi > 0 {
		x = b.withConst(ir.OpSMin, x, math.MaxInt32-maxShift)
	}
	if s.shifts.lo < 0 {
		x = b.withConst(ir.OpSMax, x, math.MinInt32+maxShift)
	}
	return b.op(ir.OpSExt, ir.I64, x)
}
