package opt

import (
	"maps"
	"math"
	"slices"

	"github.com/gouda-gpu/gouda/internal/compiler/ir"
)

const (
	maxConversionTests = 2
	maxFloatIndexes    = 12
	leastNarrowed      = 6 // operations, for each conversion that is tested
)

// coordinateBits are the sizes of a coordinate that are tried: for a line, a plane and a volume.
var coordinateBits = []int64{28, 15, 14, 10, 9}

// smallIndexes is the vote for the copy in 32 bits.
var smallIndexes = *wholeWarp

// usualBlocks leaves out the other copy. That seldom runs, and must not set the kernel's registers.
func (k *Variant) usualBlocks() []*ir.Block {
	var votes func(cond *ir.Value, depth int) bool
	votes = func(cond *ir.Value, depth int) bool {
		return cond.Asm == &smallIndexes || depth > 0 && cond.Op == ir.OpAnd && (votes(cond.Args[0], depth-1) || votes(cond.Args[1], depth-1))
	}
	dom, rare := k.Dominators(), map[*ir.Block]bool{}
	for _, b := range dom.Order {
		cond, holds := entryCondition(b)
		rare[b] = rare[dom.Parent(b)] || cond != nil && !holds && votes(cond, maxOperandDepth)
	}
	return slices.DeleteFunc(slices.Clone(k.Blocks), func(b *ir.Block) bool { return rare[b] })
}

// floatIndexes are a block's conversions of floats to int, and the arguments that scale or clamp those.
type floatIndexes struct {
	block              *ir.Block
	conversions, sizes []*ir.Value
	made               map[*ir.Value]bool // from the conversions, by integer arithmetic
	late               map[*ir.Value]bool // the block's values that come after the test
	signed             bool               // the kernel expects negative ones
}

// versionConversions gives the code that makes indexes of floats, as interpolation does, a copy in 32 bits.
// A warp takes it if all its floats are small enough, and so are the sizes that they are multiplied by.
// A wide variant waits until it has its lanes, which then share one test.
func versionConversions(k *Variant) {
	if k.Checked || k.Level == Wide && !k.widened || sizeOf(k.Blocks) > maxInteriorSize || k.Find(ir.OpFToS) == nil {
		return
	}
	tried := 0
	for _, block := range shapeLoops(k.Func).Order {
		if c := findFloatIndexes(k, block); c != nil {
			if tried++; c.version(k) || tried == maxConversionTests {
				break
			}
		}
	}
	Simplify(k.Func)
}

// findFloatIndexes takes the conversions whose floats can be had before the first effect that needs one.
func findFloatIndexes(k *Variant, block *ir.Block) *floatIndexes {
	c := &floatIndexes{block: block, made: map[*ir.Value]bool{}, late: map[*ir.Value]bool{}}
	waiting := false
	for _, v := range block.Values[len(block.Phis()):] {
		c.late[v] = slices.ContainsFunc(v.Args, func(arg *ir.Value) bool { return c.late[arg] })
		if !v.Floats() || canTrap(v) {
			waiting = waiting || c.late[v]
			c.late[v] = waiting
		} else if v.Op == ir.OpFToS && v.Type == ir.I64 && !c.late[v] && len(c.conversions) < maxFloatIndexes {
			c.conversions, c.made[v], c.late[v] = append(c.conversions, v), true, true
		}
	}
	if len(c.conversions) == 0 {
		return nil
	}
	scales := false
	for v := range k.Values {
		if !slices.ContainsFunc(v.Args, c.isMade) {
			continue
		}
		c.made[v] = v.Type == ir.I64 && (v.Op.IsInteger() || isChoice(v))
		c.signed = c.signed || (v.Op == ir.OpSLt || v.Op == ir.OpSLe || v.Op == ir.OpSMax) && slices.ContainsFunc(v.Args, (*ir.Value).IsConst)
		for _, arg := range v.Args {
			size, _ := plusConst(arg)
			factor := size.Op == ir.OpParam && (v.Op == ir.OpMul || v.Op.Class() == ir.Division)
			if scales = scales || factor; (factor || size.Op == ir.OpParam && v.Op == ir.OpSMin) && !slices.Contains(c.sizes, size) {
				c.sizes = append(c.sizes, size)
			}
		}
	}
	if !scales {
		return nil
	}
	return c
}

func (c *floatIndexes) isMade(v *ir.Value) bool { return c.made[v] }

// narrowed counts what would fit in 32 bits, if the coordinates and sizes had so many.
func (c *floatIndexes) narrowed(k *Variant, bits int64) (n int) {
	defer func(assumed map[*ir.Value]interval) { k.assumed = assumed }(k.assumed)
	k.assumed = maps.Clone(k.assumed)
	for _, v := range slices.Concat(c.conversions, c.sizes) {
		k.assumed[v] = interval{0, 1<<bits - 1}
	}
	a := analyse(k)
	for v, made := range c.made {
		if made && a.intervalOf(v).fits(ir.I32) {
			n++
		}
	}
	return n
}

func (c *floatIndexes) version(k *Variant) bool {
	nest := shapeLoops(k.Func)
	if nest.Irreducible || nest.LoopOf(c.block) != nil && nest.LoopOf(c.block).Header == c.block {
		return false
	}
	var bits int64
	most := leastNarrowed*len(c.conversions) - 1
	for _, b := range coordinateBits {
		if n := c.narrowed(k, b); n > most {
			bits, most = b, n
		}
	}
	if bits == 0 {
		return false
	}
	slices.SortStableFunc(c.block.Values, func(v, w *ir.Value) int { return int(truth(c.late[v]) - truth(c.late[w])) })
	c.block.Jump(c.block.Split(slices.Index(c.block.Values, c.conversions[0])))
	sections := sectionsAfter(c.block, k.FindLoops(), k.FindJoins(), maxInteriorSize)
	if len(sections) == 0 || len(sections[len(sections)-1].blocks) == 0 {
		return false
	}
	s, small := sections[len(sections)-1], c.test(bits)
	agreed := c.block.Emit(ir.OpAsm, ir.Bool, small)
	agreed.Asm = &smallIndexes
	// The sizes are tested outside the vote, where the analysis can see it.
	for _, size := range c.sizes {
		agreed = atEnd(c.block).binary(ir.OpAnd, agreed, atEnd(c.block).withConst(ir.OpULt, size, 1<<bits))
	}
	s.version(k, agreed)
	rewrite(c.conversions[0].Block, func(b *builder, v *ir.Value) *ir.Value {
		if !slices.Contains(c.conversions, v) {
			return nil
		}
		// Cutting it changes nothing here, and shows its bounds.
		x := b.op(ir.OpFToS, ir.I32, v.Args[0])
		if spare := ir.I32.Bits() - bits - 1; c.signed {
			return b.resize(b.withConst(ir.OpSShr, b.withConst(ir.OpShl, x, spare), spare), ir.I64)
		}
		return b.resize(b.withConst(ir.OpAnd, x, 1<<bits-1), ir.I64)
	})
	return true
}

// test emits whether each coordinate has no more than so many bits. NaN fails it.
func (c *floatIndexes) test(bits int64) *ir.Value {
	b := atEnd(c.block)
	small := b.Bool(true)
	for _, v := range c.conversions {
		x, limit := v.Args[0], b.Float(v.Args[0].Type, math.Ldexp(1, int(bits)))
		for x.Op == ir.OpRounded || x.Op == ir.OpFloor { // which may then become a part of the conversion
			x = x.Args[0]
		}
		fits := b.binary(ir.OpFLt, b.op(ir.OpFAbs, x.Type, x), limit)
		if !c.signed {
			fits = b.binary(ir.OpAnd, b.binary(ir.OpFLe, b.Float(x.Type, 0), x), b.binary(ir.OpFLt, x, limit))
		}
		small = b.binary(ir.OpAnd, small, fits)
	}
	return small
}
