package opt

import "github.com/gouda-gpu/gouda/internal/compiler/ir"

// countBitsTogether adds three words bit by bit before it counts their ones, as in a Hamming distance. That leaves a sum
// and a carry to count, and a count takes four times as long as each of the two instructions that save it.
func countBitsTogether(k *Variant) {
	if k.Find(ir.OpOnesCount) == nil {
		return
	}
	sums, uses := findSums(k.Func), k.UseCounts()
	counted := func(term *ir.Value) *ir.Value {
		for uses[term.ID] == 1 && convertsInteger(term) {
			term = term.Args[0] // every type holds a count
		}
		if term.Op != ir.OpOnesCount || uses[term.ID] > 1 {
			return nil
		}
		return term.Args[0]
	}
	plans := map[*ir.Value]func(*builder) *ir.Value{}
	for v := range k.Values {
		var others, numbers []*ir.Value
		var bytes int64
		for _, term := range sums.termsOf(v) {
			if x := counted(term); x != nil {
				numbers, bytes = append(numbers, x), bytes+x.Type.Size()
			} else {
				others = append(others, term)
			}
		}
		if bytes < 3*wordBytes {
			continue
		}
		t := v.Type
		plans[v] = func(b *builder) *ir.Value {
			sum := b.resize(b.countOnes(numbers), t)
			for _, term := range others {
				sum = b.binary(ir.OpAdd, term.Resolve(), sum)
			}
			return sum
		}
	}
	rewriteAll(k.Func, func(b *builder, v *ir.Value) *ir.Value {
		if plan := plans[v]; plan != nil {
			return plan(b)
		}
		return nil
	})
	removeDeadValues(k.Func)
}

// countOnes returns, as an I32, how many ones the numbers have in all.
func (b *builder) countOnes(numbers []*ir.Value) *ir.Value {
	var words []*ir.Value
	for _, x := range numbers {
		if x = x.Resolve(); x.Type == ir.I64 {
			words = append(words, b.resize(b.withConst(ir.OpUShr, x, 32), ir.I32))
		}
		words = append(words, b.resize(x, ir.I32))
	}
	total := b.Const(ir.I32, 0)
	for weight := int64(1); len(words) > 0; weight *= 2 {
		var carries []*ir.Value
		for len(words) >= 3 {
			x, y, z := words[0], words[1], words[2]
			words = append(words[3:], b.logic(oddOfThree, x, y, z))
			carries = append(carries, b.logic(mostOfThree, x, y, z))
		}
		for _, word := range words {
			total = b.binary(ir.OpAdd, total, b.withConst(ir.OpMul, b.op(ir.OpOnesCount, ir.I32, word), weight))
		}
		words = carries
	}
	return total
}

// Each is one instruction.
var (
	oddOfThree  = &ir.Asm{Template: "lop3.b32 $0, $1, $2, $3, 0x96;", Results: []ir.Type{ir.I32}}
	mostOfThree = &ir.Asm{Template: "lop3.b32 $0, $1, $2, $3, 0xe8;", Results: []ir.Type{ir.I32}}
)

func (b *builder) logic(f *ir.Asm, x, y, z *ir.Value) *ir.Value {
	v := b.NewValue(ir.OpAsm, ir.I32, x, y, z)
	v.Asm = f
	return b.add(v)
}
