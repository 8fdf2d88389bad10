package opt

import (
	"math"
	"slices"

	"github.com/gouda-gpu/gouda/internal/compiler/ir"
)

// A column is places in a slice that the kernel only updates, by one atomic operation whose order does not matter.
type column struct {
	slice          ir.Slice
	offset, period int64 // the places are at offset + k*period bytes; a period of 0 makes just one
	op             ir.Op
	typ            ir.Type
}

// findColumns returns the column of each atomic operation on a slice that the kernel uses for nothing else.
// There are none if threads wait for each other or order their accesses, since they could then tell a late update.
func (k *Variant) findColumns() map[*ir.Value]column {
	if !k.separate || k.traits.Cooperative || k.Polls {
		return nil
	}
	origins, uses := k.FindOrigins(), k.UseCounts()
	columns, spoilt := map[*ir.Value]column{}, map[int64]bool{}
	for v := range k.Values {
		if v.IsFence() || slices.ContainsFunc(v.Args, isSharedMemory) {
			return nil
		}
		if c, ok := k.columnOf(v); ok && uses[v.ID] == 0 {
			columns[v] = c
			continue
		}
		for _, p := range v.Args {
			if p.Type == ir.Ptr && v.Effect() != ir.Pure {
				for _, root := range origins.Of(p).Roots {
					spoilt[root.Int] = spoilt[root.Int] || root.Op == ir.OpParam
				}
			}
		}
	}
	distinct := map[column]bool{}
	for _, c := range columns {
		distinct[c] = true
	}
	for c := range distinct {
		for d := range distinct {
			spoilt[c.slice.Offset] = spoilt[c.slice.Offset] || c.slice == d.slice && c.op != d.op && c.mayMeet(d)
		}
	}
	for v, c := range columns {
		if spoilt[c.slice.Offset] {
			delete(columns, v)
		}
	}
	return columns
}

func isSharedMemory(v *ir.Value) bool {
	return v.Op == ir.OpAddr && v.Object.Space == ir.Shared || v.Op == ir.OpSpecial && ir.Special(v.Int) == ir.DynamicShared
}

func (k *Variant) columnOf(v *ir.Value) (c column, ok bool) {
	if _, gathers := plainOperations[v.Op]; !gathers || v.Int != ir.Relaxed {
		return c, false
	}
	c.op, c.typ = v.Op, v.Type
	p := v.Args[0]
	for ; p.Op == ir.OpOffset || p.Op == ir.OpElem; p = p.Args[0] {
		if p.Op == ir.OpOffset {
			c.offset += p.Int
		} else {
			c.period = gcd(c.period, p.Int)
		}
	}
	at := slices.IndexFunc(k.Slices, func(s ir.Slice) bool { return p.Op == ir.OpParam && s.Offset == p.Int })
	if at < 0 {
		return c, false
	}
	if c.slice = k.Slices[at]; c.period != 0 {
		c.period = gcd(c.period, c.slice.ElemSize)
		c.offset = (c.offset%c.period + c.period) % c.period
	}
	return c, true
}

// mayMeet reports whether two columns of one slice may have a place in common.
func (c column) mayMeet(d column) bool {
	if period := gcd(c.period, d.period); period != 0 {
		return (c.offset-d.offset)%period == 0
	}
	return c.offset == d.offset
}

// identity returns the bits of the operand with which c's operation changes nothing.
func (c column) identity() int64 {
	float := func(x float64) int64 {
		if c.typ == ir.F32 {
			return int64(math.Float32bits(float32(x)))
		}
		return int64(math.Float64bits(x))
	}
	least := int64(-1) << (c.typ.Bits() - 1)
	switch op := c.op; {
	case op == ir.OpAtomicAdd && c.typ.IsFloat():
		return least // -0
	case op == ir.OpAtomicMin && c.typ.IsFloat():
		return float(math.Inf(1))
	case op == ir.OpAtomicMax && c.typ.IsFloat():
		return float(math.Inf(-1))
	case op == ir.OpAtomicMin:
		return ^least
	case op == ir.OpAtomicMax:
		return least
	case op == ir.OpAtomicUMin, op == ir.OpAtomicAnd:
		return -1
	}
	return 0
}

// plainOperations gives what each atomic operation does to integers, and to floats.
var plainOperations = map[ir.Op]struct{ integer, float ir.Op }{
	ir.OpAtomicAdd: {ir.OpAdd, ir.OpFAdd}, ir.OpAtomicMin: {ir.OpSMin, ir.OpFMin}, ir.OpAtomicMax: {ir.OpSMax, ir.OpFMax},
	ir.OpAtomicUMin: {integer: ir.OpUMin}, ir.OpAtomicUMax: {integer: ir.OpUMax},
	ir.OpAtomicAnd: {integer: ir.OpAnd}, ir.OpAtomicOr: {integer: ir.OpOr}, ir.OpAtomicXor: {integer: ir.OpXor},
}

func (c column) plainOperation() ir.Op {
	if c.typ.IsFloat() {
		return plainOperations[c.op].float
	}
	return plainOperations[c.op].integer
}
