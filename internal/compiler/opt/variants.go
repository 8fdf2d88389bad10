package opt

import (
	"slices"

	"github.com/gouda-gpu/gouda/internal/compiler/ir"
)

// maxSpecialisedValues bounds the kernels that get several variants. The driver
// compiles them all at the first launch, which for a huge kernel takes seconds each.
const maxSpecialisedValues = 5000

// Variants compiles f at each level that is worth its code, best first. The
// last assumes nothing. observe may be nil.
func Variants(f *ir.Func, traits Traits, optimise bool, observe Observer) ([]*Variant, error) {
	if !optimise {
		v, err := compile(f, traits, Plain, observe)
		return []*Variant{v}, err
	}
	var variants []*Variant
	var fast *Variant
	last := Wide
	if len(f.Slices) == 0 || f.NumValues() > maxSpecialisedValues {
		last = General // with no buffers there is nothing to assume
	}
	for level := General; level <= last; level++ {
		if level == Aligned && !fast.missedVectors || level == Wide && !traits.hasRange {
			continue
		}
		v, err := compile(f, traits, level, observe)
		if err != nil {
			return nil, err
		}
		if level == Fast {
			fast = v
		}
		if level == General || level == Fast && v.improvesOn(variants[0]) || level == Aligned || v.widened {
			variants = slices.Insert(variants, 0, v)
		}
	}
	return variants, nil
}

func (k *Variant) improvesOn(other *Variant) bool {
	values, checks, readOnly := k.census()
	otherValues, otherChecks, otherReadOnly := other.census()
	return k.Cover != nil || checks < otherChecks || readOnly > otherReadOnly || values < otherValues*9/10
}

// census counts the values, the checks and the loads that the assembler may move freely.
func (k *Variant) census() (values, checks, readOnly int) {
	for v := range k.Values {
		values++
		if v.Op == ir.OpCheck {
			checks++
		}
		if v.ReadOnly {
			readOnly++
		}
	}
	return values, checks, readOnly
}
