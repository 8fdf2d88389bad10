package opt

import "github.com/gouda-gpu/gouda/internal/compiler/ir"

// convertBytes makes a float32 of a word's byte, or of a smaller field, without the slow conversion.
// The byte becomes the lowest of 2²³, whose last place is 1, and a sum takes that away again.
func convertBytes(k *Variant) {
	fields := map[*ir.Value]field{}
	for v := range k.Values {
		if f, ok := convertedField(v); ok {
			fields[v] = f
		}
	}
	rewriteAll(k.Func, func(b *builder, v *ir.Value) *ir.Value {
		f, ok := fields[v]
		if !ok {
			return nil
		}
		const power, powerBits = 1 << 23, 0x4B000000
		if f.word = f.word.Resolve(); f.signed {
			// Turning its sign bit over adds half its range. The word's other bytes can share that.
			half := int64(1) << (f.width - 1)
			f.word, f.signed, f.bias = b.withConst(ir.OpXor, f.word, half<<(f.low%8)*0x01010101), false, f.bias-half
		}
		at := f.low / 8
		f.low %= 8
		bits := b.op(ir.OpPermute, ir.I32, b.bytesOf(quad{field: f}), b.Const(ir.I32, powerBits))
		bits.Int = 0x7650 | at
		return b.binary(ir.OpFAdd, b.op(ir.OpBitcast, ir.F32, bits), b.Float(ir.F32, float64(f.bias-power)))
	})
	removeDeadValues(k.Func)
}

// convertedField returns the field within one byte of a word that v is as a float32. A whole number added to the float joins its bias.
func convertedField(v *ir.Value) (f field, ok bool) {
	var added int64
	if (v.Op == ir.OpFAdd || v.Op == ir.OpFSub) && v.Args[1].IsConst() {
		c := v.Args[1].Float()
		if c < -256 || c > 256 || float64(int64(c)) != c {
			return f, false
		}
		if added = int64(c); v.Op == ir.OpFSub {
			added = -added
		}
		if v = v.Args[0]; v.Op == ir.OpRounded {
			v = v.Args[0]
		}
	}
	if v.Type != ir.F32 || v.Op != ir.OpSToF && v.Op != ir.OpUToF {
		return f, false
	}
	f = fieldOf(v.Args[0])
	ok = (f.word.Type == ir.I32 || f.word.Type == ir.I16) && f.low%8+f.width <= 8 &&
		f.width < v.Args[0].Type.Bits() && f.fits(v.Args[0].Type, v.Op == ir.OpSToF)
	f.bias += added
	return f, ok
}
