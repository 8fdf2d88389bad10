package opt

import "slices"

// condition is a formula over polynomials, each of which stands for "is at least 0".
// The nil condition cannot be met.
type condition struct {
	leaf  poly
	parts []*condition
	every bool // all parts must hold, not just one
}

var met = &condition{}

func either(c, d *condition) *condition {
	switch {
	case c == nil || d == met:
		return d
	case d == nil || c == met:
		return c
	}
	return join(c, d, false)
}

func both(c, d *condition) *condition {
	switch {
	case c == nil || d == met:
		return c
	case d == nil || c == met:
		return d
	}
	return join(c, d, true)
}

// split returns the parts that c joins in the given way, or c alone.
func (c *condition) split(every bool) []*condition {
	if c.parts != nil && c.every == every {
		return c.parts
	}
	return []*condition{c}
}

// alternatives returns the ways in which c can be met.
func (c *condition) alternatives() []*condition {
	if c == nil {
		return nil
	}
	return c.split(false)
}

// join flattens, and keeps one of any two leaves that differ only by a constant.
func join(c, d *condition, every bool) *condition {
	parts := slices.Clone(c.split(every))
	for _, part := range d.split(every) {
		i := slices.IndexFunc(parts, func(other *condition) bool {
			return part.parts == nil && other.parts == nil && slices.Equal(part.leaf.terms, other.leaf.terms)
		})
		switch {
		case i < 0:
			if !slices.ContainsFunc(parts, part.equal) {
				parts = append(parts, part)
			}
		case (part.leaf.constant < parts[i].leaf.constant) == every:
			parts[i] = part
		}
	}
	if len(parts) == 1 {
		return parts[0]
	}
	return &condition{parts: parts, every: every}
}

func (c *condition) equal(d *condition) bool {
	return c.every == d.every && c.leaf.constant == d.leaf.constant && slices.Equal(c.leaf.terms, d.leaf.terms) &&
		slices.EqualFunc(c.parts, d.parts, (*condition).equal)
}

// reduceCondition evaluates c from its leaves up.
func reduceCondition[T any](c *condition, leaf func(poly) T, join func(x, y T, every bool) T) T {
	if c.parts == nil {
		return leaf(c.leaf)
	}
	result := reduceCondition(c.parts[0], leaf, join)
	for _, part := range c.parts[1:] {
		result = join(result, reduceCondition(part, leaf, join), c.every)
	}
	return result
}

// simplest drops the parts of c that make no difference beside another part.
func (p *prover) simplest(c *condition) *condition {
	if c == nil || c.parts == nil {
		return c
	}
	needless := p.implies
	if c.every {
		needless = func(x, y *condition) bool { return p.implies(y, x) }
	}
	var parts []*condition
	for _, part := range c.parts {
		if !slices.ContainsFunc(parts, func(kept *condition) bool { return needless(part, kept) }) {
			parts = append(slices.DeleteFunc(parts, func(kept *condition) bool { return needless(kept, part) }), part)
		}
	}
	if len(parts) == 1 {
		return parts[0]
	}
	return &condition{parts: parts, every: c.every}
}

// implies reports whether y plainly holds wherever x does.
func (p *prover) implies(x, y *condition) bool {
	switch {
	case y.parts != nil && y.every:
		return !slices.ContainsFunc(y.parts, func(part *condition) bool { return !p.implies(x, part) })
	case x.parts != nil && !x.every:
		return !slices.ContainsFunc(x.parts, func(part *condition) bool { return !p.implies(part, y) })
	case y.parts != nil && slices.ContainsFunc(y.parts, func(part *condition) bool { return p.implies(x, part) }):
		return true
	case x.parts != nil:
		return slices.ContainsFunc(x.parts, func(part *condition) bool { return p.implies(part, y) })
	}
	return y.parts == nil && y.leaf.minus(x.leaf).bounds(p.intervalOf).lo >= 0
}
