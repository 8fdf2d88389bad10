package opt

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gouda-gpu/gouda/internal/abi"
	"github.com/gouda-gpu/gouda/internal/compiler/ir"
)

// Columns lists what the CPU device may gather for each core. They must hold for every
// launch with separate buffers, so they come from code on which no guard has acted.
func Columns(f *ir.Func, traits Traits) (list []abi.Column) {
	hasAtomics := false
	for v := range f.Values {
		hasAtomics = hasAtomics || v.Op.IsAtomic()
	}
	if !hasAtomics || f.AsksDevice {
		return nil
	}
	k := newVariant(f.Clone(), traits, Fast)
	markReadOnly(k)
	pollInWaits(k)
	columns := k.findColumns()
	for v := range k.Values {
		if c, ok := columns[v]; ok && !slices.Contains(list, c.describe()) {
			list = append(list, c.describe())
		}
	}
	return list
}

func (c column) describe() abi.Column {
	op, kind := strings.TrimPrefix(c.op.String(), "atomic"), "int"
	if c.typ.IsFloat() {
		kind = "float"
	} else if c.op == ir.OpAtomicUMin || c.op == ir.OpAtomicUMax {
		op, kind = op[1:], "uint"
	}
	return abi.Column{Slice: c.slice.Offset, Offset: c.offset, Period: c.period,
		Op: op, Type: fmt.Sprint(kind, c.typ.Bits()), Identity: c.identity()}
}
