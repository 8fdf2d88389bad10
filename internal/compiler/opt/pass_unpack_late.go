package opt

import (
	"slices"

	"github.com/gouda-gpu/gouda/internal/compiler/ir"
)

// unpackLate takes a word apart after an if and not inside it, as where a pixel is either loaded or a
// border colour. The arm then need not wait for its load, and later passes see where each byte is from.
func unpackLate(k *Variant) {
	nest := k.FindLoops()
	for _, join := range nest.Order {
		if l := nest.LoopOf(join); nest.Irreducible || l != nil && l.Header == join {
			continue
		}
		var words []*choiceOfWords
		for _, phi := range join.Phis() {
			if !slices.ContainsFunc(words, func(w *choiceOfWords) bool { return w.take(phi) }) {
				if w := (&choiceOfWords{words: make([]*ir.Value, len(phi.Args))}); w.take(phi) {
					words = append(words, w)
				}
			}
		}
		for _, w := range words {
			if len(w.phis) > 1 {
				w.unpack(join)
			}
		}
	}
	Simplify(k.Func)
}

// A choiceOfWords is phis that are different fields of one word for each way into their block.
type choiceOfWords struct {
	words  []*ir.Value // nil where all the fields are constants
	phis   []*ir.Value
	fields []field
	bits   int64 // that those cover
}

func (f field) mask() int64 { return (1<<f.width - 1) << f.low }

// take adds a phi, if it is one more field of the same words.
func (w *choiceOfWords) take(phi *ir.Value) bool {
	if phi.Op != ir.OpPhi || !phi.Type.IsInt() {
		return false
	}
	var shape field
	words := make([]*ir.Value, len(phi.Args))
	for i, x := range phi.Args {
		if x = x.Resolve(); x.IsConst() {
			continue
		}
		f := fieldOf(x)
		words[i], f.word = f.word, nil
		if words[i].Type != ir.I32 || f.width >= ir.I32.Bits() || f.signed || f.bias != 0 || shape.width > 0 && f != shape {
			return false
		}
		shape = f
	}
	tooLarge := func(x *ir.Value) bool { return x.Resolve().IsConst() && unsigned(x.Resolve())>>shape.width != 0 }
	if shape.width == 0 || w.bits&shape.mask() != 0 || len(w.phis) > 0 && !slices.Equal(words, w.words) || slices.ContainsFunc(phi.Args, tooLarge) {
		return false
	}
	w.words, w.phis, w.fields, w.bits = words, append(w.phis, phi), append(w.fields, shape), w.bits|shape.mask()
	return true
}

func (w *choiceOfWords) unpack(join *ir.Block) {
	f := join.Func
	for i := range w.words {
		if w.words[i] == nil {
			var bits int64
			for j, phi := range w.phis {
				bits |= int64(unsigned(phi.Args[i].Resolve())) << w.fields[j].low
			}
			w.words[i] = f.Const(ir.I32, bits)
		}
	}
	word := join.NewPhi(ir.I32, w.words...)
	phis := len(join.Phis())
	rest := slices.Clone(join.Values[phis:])
	join.Values = join.Values[:phis]
	b := atEnd(join)
	for j, phi := range w.phis {
		x := b.withConst(ir.OpUShr, word, w.fields[j].low)
		if w.fields[j].width < phi.Type.Bits() {
			x = b.withConst(ir.OpAnd, x, 1<<w.fields[j].width-1)
		}
		phi.ReplaceWith(b.resize(x, phi.Type))
	}
	join.Values = append(join.Values, rest...)
}
