package opt

import (
	"math/bits"

	"github.com/gouda-gpu/gouda/internal/compiler/ir"
)

// A field says that a value is some neighbouring bits of a word, extended, plus a constant.
type field struct {
	word       *ir.Value
	low, width int64
	signed     bool
	bias       int64
}

// fieldOf looks through the shifts, masks and conversions that take a word apart. If there are none, v is its own field.
func fieldOf(v *ir.Value) field { return findField(v, 0) }

func findField(v *ir.Value, depth int) field {
	const maxDepth = 12
	whole := field{word: v, width: v.Type.Bits()}
	converts := v.Op == ir.OpSExt || v.Op == ir.OpZExt || v.Op == ir.OpNarrow
	if depth > maxDepth || !converts && (!v.Op.IsInteger() || !v.Args[len(v.Args)-1].IsConst()) || !v.Args[0].Type.IsInt() {
		return whole
	}
	x, c := v.Args[0], v.Args[len(v.Args)-1].Int
	f := findField(x, depth+1)
	fills := f.width == x.Type.Bits() // so that it has no sign yet
	switch op := v.Op; {
	case op == ir.OpAdd && f.width < min(x.Type.Bits(), 32) && -256 < c && c < 256:
		f.bias += c
	case op == ir.OpNarrow && f.width < v.Type.Bits():
	case op == ir.OpNarrow && f.bias == 0:
		f.width, f.signed = v.Type.Bits(), false
	case (op == ir.OpSExt || op == ir.OpZExt) && fills:
		f.signed = op == ir.OpSExt
	case op == ir.OpSExt || op == ir.OpZExt:
		if !f.fits(x.Type, op == ir.OpSExt) {
			return field{word: x, width: x.Type.Bits(), signed: op == ir.OpSExt}
		}
	case f.bias != 0:
		return whole
	case (op == ir.OpSShr || op == ir.OpUShr && !f.signed) && 0 < c && c < f.width:
		f.low, f.width, f.signed = f.low+c, f.width-c, f.signed || fills && op == ir.OpSShr
	case op == ir.OpAnd && c > 0 && c&(c+1) == 0 && (!f.signed || int64(bits.Len64(uint64(c))) <= f.width):
		f.width, f.signed = min(f.width, int64(bits.Len64(uint64(c)))), false
	default:
		return whole
	}
	return f
}

// fits reports whether t, read as signed or not, holds every value of f.
func (f field) fits(t ir.Type, signed bool) bool {
	if f.width >= 32 {
		return false
	}
	least, greatest := f.bias, f.bias+1<<f.width-1
	if f.signed {
		least, greatest = least-1<<(f.width-1), greatest-1<<(f.width-1)
	}
	if signed {
		return t.Wrap(least) == least && t.Wrap(greatest) == greatest
	}
	return least >= 0 && t.Unsigned(greatest) == uint64(greatest)
}
