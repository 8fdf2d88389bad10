package opt

import (
	"github.com/gouda-gpu/gouda/internal/abi"
	"github.com/gouda-gpu/gouda/internal/compiler/ir"
)

// dropChecks serves the unchecked directive. A call of panic stays.
func dropChecks(k *Variant) {
	if !k.Unchecked {
		return
	}
	for v := range k.Values {
		if v.Op == ir.OpCheck && v.Site.Kind != abi.Panic {
			v.Remove()
		}
	}
	Simplify(k.Func)
}
