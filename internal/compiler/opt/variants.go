package opt

import (
	"slices"

	"github.com/gouda-gpu/gouda/internal/compiler/ir"
)

// maxBettingValues bounds the kernels that get variants with bets. A larger one
// has its indexes checked, and so half as many variants to generate and store.
const maxBettingValues = 20000

// Name is what profilers and explanations call the variant.
func (k *Variant) Name() string {
	if k.form != "" {
		return k.form
	}
	if k.special != "" {
		return k.ordinaryName() + "-" + k.special
	}
	return k.ordinaryName()
}

func (k *Variant) ordinaryName() string {
	name := k.Level.String()
	switch {
	case k.ragged:
		name += "-ragged"
	case k.Checked && k.Level == Fast:
		name = "checked"
	case k.Checked:
		name += "-checked"
	}
	if k.Combined {
		name += "-combined"
	}
	return name
}

// Variants compiles f in each way that is worth its code, best first. The
// last assumes nothing. observe may be nil.
func Variants(f *ir.Func, traits Traits, optimise bool, observe Observer) ([]*Variant, error) {
	if !optimise {
		plain := newVariant(f.Clone(), traits, Plain)
		err := plain.run(passes, observe)
		for _, l := range plain.FindLoops().Loops {
			l.Header.Rolled = true // or the assembler would unroll it, unseen by the writer's way round its faults
		}
		return []*Variant{plain}, err
	}
	variants, start, err := variantsOf(f, traits, observe)
	if err != nil || len(variants) == 1 || f.NumValues() > maxBettingValues {
		return variants, err
	}
	return addSpecials(variants, f, start, observe)
}

// variantsOf also returns the kernel as the shared passes leave it.
func variantsOf(f *ir.Func, traits Traits, observe Observer) (variants []*Variant, start *Variant, err error) {
	start = newVariant(f.Clone(), traits, General)
	err = start.run(passes[:sharedPasses], observe)
	f = start.Clone()
	compiled := func(v *Variant) *Variant {
		if err == nil {
			err = v.run(passes[sharedPasses:], observe)
		}
		return v
	}
	at := func(level Level, checked bool) *Variant {
		v := newVariant(f.Clone(), traits, level)
		v.Checked = checked
		return compiled(v)
	}
	general := at(General, false)
	if len(f.Slices) == 0 {
		return []*Variant{general}, start, err // with no buffers there is nothing to assume
	}
	huge := f.NumValues() > maxBettingValues
	fast := at(Fast, huge)
	var vectors []*Variant
	if traits.hasRange && !traits.hasGroups && !huge {
		if wide := at(Wide, false); wide.widened {
			vectors = append(vectors, wide)
		}
	}
	var placed *Variant
	if err == nil && !huge {
		placed, err = widenPlaced(start, observe)
	}
	if fast.missedVectors {
		vectors = append(vectors, at(Aligned, huge))
	}
	// A launch that loses a bet keeps its vectors, if it has the alignment, and all else that its level gives.
	variants = slices.Clone(vectors)
	if len(vectors) > 0 && vectors[0].alignedRows {
		ragged := newVariant(f.Clone(), traits, vectors[0].Level)
		ragged.Checked, ragged.ragged = huge, true
		variants = slices.Insert(variants, 1, compiled(ragged))
	}
	if fast.improvesOn(general) || len(variants) > 0 {
		variants = append(variants, fast)
	}
	for _, v := range vectors {
		if !v.bets {
			break
		}
		if checked := at(v.Level, true); checked.widened == v.widened && checked.alignedVectors {
			variants = append(variants, checked)
			break
		}
	}
	if fast.bets && len(variants) > 0 {
		variants = append(variants, at(Fast, true))
	}
	if placed != nil {
		variants = slices.Insert(variants, 0, placed)
	}
	// Combining gains far more than the rest, so it goes with the best variant and with the one that asks least.
	var combined []*Variant
	for i, v := range variants {
		if v.couldCombine && (i == 0 || i == len(variants)-1) {
			twin := newVariant(f.Clone(), traits, v.Level)
			twin.Checked, twin.Combined = v.Checked, true
			combined = append(combined, compiled(twin))
		}
	}
	return append(append(combined, variants...), general), start, err
}

func (k *Variant) improvesOn(other *Variant) bool {
	own, others := k.census(), other.census()
	return k.Cover != nil || k.CoverBlocks != nil || k.couldCombine || own.checks < others.checks || own.readOnly > others.readOnly || own.wide < others.wide
}

// census counts what makes one variant slower than another.
type census struct {
	checks   int
	readOnly int // loads that the assembler may move freely
	wide     int // arithmetic in 64 bits
}

func (k *Variant) census() (c census) {
	for v := range k.Values {
		switch {
		case v.Op == ir.OpCheck:
			c.checks++
		case v.ReadOnly:
			c.readOnly++
		case (v.Op.IsInteger() || v.Op.IsCompare()) && v.Args[0].Type == ir.I64:
			c.wide++
		}
	}
	return c
}
