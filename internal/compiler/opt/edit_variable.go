package opt

import (
	"cmp"
	"maps"
	"slices"

	"github.com/gouda-gpu/gouda/internal/compiler/ir"
)

// variable finds which of several definitions reaches a block, adding phis
// where they meet. Simplify removes the needless ones.
type variable struct {
	typ            ir.Type
	atEnd, atStart map[*ir.Block]*ir.Value
}

func newVariable(t ir.Type) *variable {
	return &variable{t, map[*ir.Block]*ir.Value{}, map[*ir.Block]*ir.Value{}}
}

func (x *variable) endOf(b *ir.Block) *ir.Value {
	if v := x.atEnd[b]; v != nil {
		return v
	}
	return x.startOf(b)
}

func (x *variable) startOf(b *ir.Block) *ir.Value {
	if v := x.atStart[b]; v != nil {
		return v
	}
	if len(b.Preds) < 2 {
		v := x.before(b)
		x.atStart[b] = v
		return v
	}
	phi := b.NewPhi(x.typ)
	x.atStart[b] = phi
	for _, p := range b.Preds {
		phi.Args = append(phi.Args, x.endOf(p))
	}
	return phi
}

// before walks up from a block that is no join to a definition or a join.
func (x *variable) before(b *ir.Block) *ir.Value {
	for steps := b.Func.NumBlocks(); steps > 0 && len(b.Preds) == 1; steps-- {
		b = b.Preds[0]
		if len(b.Preds) > 1 || x.atEnd[b] != nil || x.atStart[b] != nil {
			return x.endOf(b)
		}
	}
	return b.Func.Const(x.typ, 0) // never defined, so any value will do
}

// repairUses mends the uses of values that no longer dominate them, or that
// now have copies. Uses in blocks for which settled holds are left alone.
func repairUses(f *ir.Func, copies map[*ir.Value][]*ir.Value, settled func(def *ir.Value, user *ir.Block) bool) {
	type use struct {
		operand **ir.Value
		block   *ir.Block
	}
	uses := map[*ir.Value][]use{}
	note := func(operand **ir.Value, b *ir.Block) {
		if _, copied := copies[*operand]; copied && !settled(*operand, b) {
			uses[*operand] = append(uses[*operand], use{operand, b})
		}
	}
	for _, b := range f.Blocks {
		for _, v := range b.Values {
			for i := range v.Args {
				if v.Op == ir.OpPhi {
					note(&v.Args[i], b.Preds[i])
				} else {
					note(&v.Args[i], b)
				}
			}
		}
		if b.Cond != nil {
			note(&b.Cond, b)
		}
	}
	for _, def := range slices.SortedFunc(maps.Keys(uses), byID) {
		x := newVariable(def.Type)
		x.atEnd[def.Block] = def
		for _, c := range copies[def] {
			x.atEnd[c.Block] = c
		}
		for _, u := range uses[def] {
			*u.operand = x.endOf(u.block)
		}
	}
}

func byID(a, b *ir.Value) int { return cmp.Compare(a.ID, b.ID) }

func inOwnBlock(def *ir.Value, user *ir.Block) bool { return def.Block == user }
