package opt

import "github.com/gouda-gpu/gouda/internal/compiler/ir"

// maxGuardTerms bounds the work that the launcher does for one variant's checks.
const maxGuardTerms = 600

// removeChecks drops the checks that cannot fail and, from the Fast level on,
// those that the launcher can make for the whole grid at once. It also tells
// divisions that their operands are not negative.
func removeChecks(k *Variant) {
	p := newProver(k)
	var testable func(*ir.Value) bool
	if k.Level >= Fast {
		testable = p.onHost
	}
	guards := met
	var needless, natural []*ir.Value
	p.eachValue(func(v *ir.Value) {
		switch v.Op {
		case ir.OpCheck:
			c := p.implied(v.Args[0], testable)
			if c == nil {
				return
			}
			if more := p.simplest(both(guards, c)); c != met {
				if e := p.conditionExpr(more); len(e) > maxGuardTerms || !e.Valid() {
					return
				}
				guards = more
			}
			needless = append(needless, v)
		case ir.OpSDiv, ir.OpSRem:
			if p.intervalOf(v.Args[0]).lo >= 0 && p.intervalOf(v.Args[1]).lo >= 0 {
				natural = append(natural, v)
			}
		}
	})
	if guards != met {
		for _, c := range guards.split(true) {
			k.guard(p.conditionExpr(c))
		}
	}
	for _, v := range needless {
		v.Remove()
	}
	for _, v := range natural {
		v.Op += ir.OpUDiv - ir.OpSDiv
	}
	Simplify(k.Func)
}
