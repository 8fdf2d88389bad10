package opt

import (
	"maps"
	"slices"

	"github.com/gouda-gpu/gouda/internal/compiler/ir"
)

// narrowShuffles passes an int between lanes as one word, not two, where it fits in one.
// It narrows all steps of a reduction or none, so that reduce-warps still knows them.
func narrowShuffles(k *Variant) {
	shuffled := findShuffledInts(k.Func)
	if len(shuffled) == 0 {
		return
	}
	a := analyseAcrossLanes(k, shuffled)
	fits, wide := map[*ir.Value]bool{}, map[string]bool{}
	for v := range k.Values {
		fits[v] = v.Type == ir.I64 && a.intervalOf(v).fits(ir.I32)
		if s, ok := shuffled[v]; ok && !fits[v] {
			wide[callOf(s.low)] = true
		}
	}
	maps.DeleteFunc(shuffled, func(_ *ir.Value, s shuffledInt) bool { return wide[callOf(s.low)] })
	// Later passes take a shuffle's word to be anything, so a sum with one says itself that it fits.
	sums := map[*ir.Value]bool{}
	for v := range k.Values {
		sums[v] = fits[v] && isSum(v) && slices.ContainsFunc(v.Args, func(arg *ir.Value) bool { return shuffled[arg].own != nil })
	}
	rewriteAll(k.Func, func(b *builder, v *ir.Value) *ir.Value {
		if s, ok := shuffled[v]; ok {
			return s.asOneWord(b)
		}
		if sums[v] {
			return b.resize(b.resize(b.block.Append(b.Duplicate(v)), ir.I32), ir.I64)
		}
		return nil
	})
	Simplify(k.Func)
}

// A shuffledInt is another lane's own, put together from two shuffles.
type shuffledInt struct{ own, low, high *ir.Value }

// findShuffledInts returns those that can be changed by themselves.
func findShuffledInts(f *ir.Func) map[*ir.Value]shuffledInt {
	uses, shuffled := f.UseCounts(), map[*ir.Value]shuffledInt{}
	for v := range f.Values {
		if s, ok := shuffledIntOf(v); ok && s.own.Op != ir.OpBitcast && s.isOnlyUseOfHigh(v, uses) {
			shuffled[v] = s
		}
	}
	if len(shuffled) > 0 {
		mixed := mixedShuffles(f)
		maps.DeleteFunc(shuffled, func(_ *ir.Value, s shuffledInt) bool { return mixed[callOf(s.low)] || mixed[callOf(s.high)] })
	}
	return shuffled
}

// asOneWord returns the int where it fits in 32 bits, and drops the other shuffle.
func (s shuffledInt) asOneWord(b *builder) *ir.Value {
	s.high.ReplaceWith(s.low) // its effect would keep it alive
	return b.resize(s.low, ir.I64)
}

// isOnlyUseOfHigh reports whether the high word goes nowhere but into whole, through an extension and a shift.
func (s shuffledInt) isOnlyUseOfHigh(whole *ir.Value, uses []int) bool {
	shifted := whole.Args[truth(whole.Args[1].Op == ir.OpShl)]
	return uses[shifted.ID] == 1 && uses[shifted.Args[0].ID] == 1 && uses[s.high.ID] == 1
}

func shuffledIntOf(v *ir.Value) (s shuffledInt, ok bool) {
	if v.Op != ir.OpOr || v.Type != ir.I64 {
		return s, false
	}
	low, high := v.Args[0], v.Args[1]
	if low.Op == ir.OpShl {
		low, high = high, low
	}
	if low.Op != ir.OpZExt || high.Op != ir.OpShl || !high.Args[1].Is(32) || high.Args[0].Op != ir.OpZExt {
		return s, false
	}
	low, high = low.Args[0], high.Args[0].Args[0]
	if !isShuffle(low) || !isShuffle(high) || low.Asm.Template != high.Asm.Template || !slices.Equal(low.Args[1:], high.Args[1:]) {
		return s, false
	}
	first, second := low.Args[0], high.Args[0]
	if second.Op != ir.OpNarrow || second.Args[0].Op != ir.OpUShr || !second.Args[0].Args[1].Is(32) {
		return s, false
	}
	own := second.Args[0].Args[0]
	extends := own.Op == ir.OpSExt || own.Op == ir.OpZExt
	isLow := first.Op == ir.OpNarrow && first.Args[0] == own || extends && (own.Args[0] == first || first.Op == own.Op && first.Args[0] == own.Args[0])
	return shuffledInt{own, low, high}, isLow
}

// isShuffle reports whether v is one of package intrinsic's shuffles.
func isShuffle(v *ir.Value) bool {
	return v.Op == ir.OpAsm && v.Type == ir.I32 && len(v.Args) == 3 && slices.Contains(shuffles, v.Asm.Template)
}

var shuffles = []string{
	"shfl.sync.bfly.b32 $0, $1, $2, 31, $3;",
	shuffleFrom.Template,
	"shfl.sync.up.b32 $0, $1, $2, 0, $3;",
}
