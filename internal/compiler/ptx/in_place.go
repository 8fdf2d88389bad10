package ptx

import (
	"slices"

	"github.com/gouda-gpu/gouda/internal/compiler/ir"
)

// A result names one of an Asm's.
type result struct {
	asm   *ir.Value
	index int
}

// findCarried returns the phis that can live in the register of the result which comes round their loop.
// The assembler copies every such result of a wgmma in each iteration, unless the two have one name.
func findCarried(f *ir.Func, dom *ir.Dom) (phis map[result]*ir.Value) {
	var users [][]*ir.Value
	later := map[[2]*ir.Value]map[*ir.Block]bool{}
	phis = map[result]*ir.Value{}
	for phi := range f.Values {
		if phi.Op != ir.OpPhi || phi.Type != ir.F32 || len(phi.Args) != 2 {
			continue
		}
		i := slices.IndexFunc(phi.Args, func(a *ir.Value) bool { return a.Op == ir.OpExtract && a.Args[0].Asm != nil && a.Args[0].Asm.InPlace })
		if i < 0 {
			continue
		}
		if users == nil {
			users = f.Users()
		}
		header, r := phi.Block, result{phi.Args[i].Args[0], int(phi.Args[i].Int)}
		if phis[r] != nil || !dom.Dominates(header, r.asm.Block) || dom.Dominates(header, header.Preds[1-i]) {
			continue
		}
		key := [2]*ir.Value{r.asm, header.Values[0]}
		if later[key] == nil {
			later[key] = map[*ir.Block]bool{}
			for _, b := range ir.Between(r.asm.Block, header) {
				later[key][b] = true
			}
		}
		if !slices.ContainsFunc(users[phi.ID], func(user *ir.Value) bool { return r.overwrites(phi, user, later[key]) }) {
			phis[r] = phi
		}
	}
	return phis
}

// overwrites reports whether user may read phi once r has been written. later has the blocks that follow r's.
func (r result) overwrites(phi, user *ir.Value, later map[*ir.Block]bool) bool {
	at := r.asm.Block
	switch {
	case user.Op == ir.OpPhi:
		for i, pred := range user.Block.Preds {
			if user.Args[i] == phi && (pred == at || later[pred]) {
				return true
			}
		}
		return false
	case user.Op == ir.OpRounded, user.Op == ir.OpFToS: // the writer may read their operand in their place
		return true
	case later[user.Block]:
		return true
	case user == r.asm:
		return slices.Index(user.Args, phi) != r.index || slices.Contains(user.Args[r.index+1:], phi)
	}
	return user.Block == at && slices.Index(at.Values, user) > slices.Index(at.Values, r.asm)
}
