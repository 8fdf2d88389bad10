package opt

import (
	"slices"

	"github.com/gouda-gpu/gouda/internal/compiler/ir"
)

// Variants compiles f at each level that is worth its code, best first. The
// last assumes nothing. With verify the IR is checked after every pass.
func Variants(f *ir.Func, traits Traits, optimise, verify bool) ([]*Variant, error) {
	levels := []Level{Plain}
	if optimise {
		levels = []Level{General, Fast, Wide}
	}
	var variants []*Variant
	for _, level := range levels {
		v, err := compile(f, traits, level, verify)
		if err != nil {
			return nil, err
		}
		if len(variants) == 0 || v.improvesOn(variants[0]) {
			variants = slices.Insert(variants, 0, v)
		}
		if len(f.Slices) == 0 {
			break // with no buffers there is nothing to assume
		}
	}
	return variants, nil
}

func (k *Variant) improvesOn(other *Variant) bool {
	if k.Level == Wide {
		return k.gains
	}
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
