package frontend

import (
	"go/types"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/gouda-gpu/gouda/internal/abi"
	"github.com/gouda-gpu/gouda/internal/compiler/ir"
)

const nilMessage = "invalid memory address or nil pointer dereference"

// check faults unless ok holds. It returns the site, or nil if it needs none.
func (l *lowerer) check(ok *ir.Value, kind abi.SiteKind, operands ...*ir.Value) *abi.Site {
	if ok.Is(1) || l.inSupport() || !l.evaluated() {
		return nil
	}
	v := l.emit(ir.OpCheck, ir.Void, append(value{ok}, operands...)...)
	v.Site = l.site(kind)
	return v.Site
}

func (l *lowerer) evaluated() bool {
	return l.facts.get(l.at.frame.fn, l.findFacts).evaluates(l.at.pos)
}

// require faults with one of the runtime's messages unless ok holds.
func (l *lowerer) require(ok *ir.Value, message string) {
	if site := l.check(ok, abi.Runtime); site != nil {
		site.Text = abi.Text(message)
	}
}

// fail faults.
func (l *lowerer) fail(kind abi.SiteKind, message string) {
	v := l.emit(ir.OpCheck, ir.Void, l.f.Bool(false))
	v.Site = l.site(kind)
	v.Site.Text = abi.Text(message)
	l.stop()
}

// address returns a pointer that is about to be followed.
func (b *body) address(v ssa.Value) *ir.Value {
	p := b.scalar(v)
	switch v.(type) {
	case *ssa.Alloc, *ssa.Global, *ssa.FreeVar, *ssa.FieldAddr, *ssa.IndexAddr:
	default:
		b.checkNil(p, elemOf(v.Type()))
	}
	return p
}

// checkNil faults if p, a pointer to t, is nil.
func (l *lowerer) checkNil(p *ir.Value, t types.Type) {
	sized := l.layoutOf(t).size > 0
	if sized && pointsSomewhere(p) {
		return
	}
	var operands value
	if sized {
		operands = value{l.bits(p)} // for dropNilChecks
	}
	if site := l.check(l.cmp(ir.OpNe, p, l.null()), abi.Runtime, operands...); site != nil {
		site.Text, l.nilSites[site] = nilMessage, sized
	}
}

// pointsSomewhere reports whether a Go pointer to something of nonzero size
// cannot be nil. One that came from a slice or a field passed a check then.
func pointsSomewhere(p *ir.Value) bool {
	switch p.Op {
	case ir.OpAlloca, ir.OpAddr, ir.OpParam, ir.OpOffset, ir.OpElem:
		return true
	}
	return false
}

// dropNilChecks removes the checks of pointers whose origin has come to light since.
func (l *lowerer) dropNilChecks() (changed bool) {
	for v := range l.f.Values {
		if v.Op != ir.OpCheck || !l.nilSites[v.Site] {
			continue
		}
		if p := v.Args[1]; p.Op == ir.OpBitcast && alwaysPoints(p.Args[0], map[*ir.Value]bool{}) {
			v.Args[0] = l.f.Bool(true)
		}
		v.Args, changed = v.Args[:1], true
	}
	return changed
}

func alwaysPoints(p *ir.Value, seen map[*ir.Value]bool) bool {
	if p.Op != ir.OpPhi {
		return pointsSomewhere(p)
	}
	if seen[p] {
		return true
	}
	seen[p] = true
	return !slices.ContainsFunc(p.Args, func(a *ir.Value) bool { return !alwaysPoints(a, seen) })
}
