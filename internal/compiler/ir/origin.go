package ir

import "slices"

// Origin is what a pointer may point into.
type Origin struct {
	// Roots are Params, Addrs and Allocas, one for each object.
	Roots   []*Value
	Nil     bool
	Unknown bool // it came from memory or from an integer
}

// Origins gives each pointer's Origin.
type Origins struct{ merged map[*Value]*Origin }

// FindOrigins follows pointers through phis and selects.
func (f *Func) FindOrigins() Origins {
	o := Origins{map[*Value]*Origin{}}
	var merges []*Value
	for v := range f.Values {
		if v.Type == Ptr && (v.Op == OpPhi || v.Op == OpSelect) {
			merges = append(merges, v)
			o.merged[v] = &Origin{}
		}
	}
	for changed := true; changed; {
		changed = false
		for _, v := range merges {
			for _, a := range v.Args {
				if a.Type == Ptr && o.merged[v].include(o.Of(a)) {
					changed = true
				}
			}
		}
	}
	return o
}

// Of returns p's origin.
func (o Origins) Of(p *Value) Origin {
	switch root := p.Root(); root.Op {
	case OpParam, OpAddr, OpAlloca:
		return Origin{Roots: []*Value{root}}
	case OpConst:
		return Origin{Nil: true}
	default:
		if merged := o.merged[root]; merged != nil {
			return *merged
		}
	}
	return Origin{Unknown: true}
}

func (o *Origin) include(other Origin) (changed bool) {
	changed = other.Nil && !o.Nil || other.Unknown && !o.Unknown
	o.Nil, o.Unknown = o.Nil || other.Nil, o.Unknown || other.Unknown
	for _, r := range other.Roots {
		if !slices.ContainsFunc(o.Roots, r.SameObject) {
			o.Roots, changed = append(o.Roots, r), true
		}
	}
	return changed
}

// SameObject reports whether two roots name one object.
func (v *Value) SameObject(w *Value) bool { return v == w || v.Object != nil && v.Object == w.Object }

// Space returns the one space that the pointer is in, or Generic. Constants count as Global.
func (o Origin) Space() Space {
	space := Global
	for i, r := range o.Roots {
		s := Global
		if r.Object != nil && r.Object.Space != Constant {
			s = r.Object.Space
		}
		if i > 0 && s != space {
			return Generic
		}
		space = s
	}
	if o.Unknown || o.Nil && space != Global {
		return Generic
	}
	return space
}
