package ir

import "slices"

// Loop is a natural loop. A cycle with two entries, which goto can make, is not one.
type Loop struct {
	Header   *Block
	Blocks   []*Block // in Order, inner loops included
	Parent   *Loop
	Children []*Loop
	nest     *Nest
}

// Nest is a function's loops.
type Nest struct {
	*Dom
	Loops []*Loop // each before the loops inside it

	// Irreducible says that some cycle is not a natural loop.
	Irreducible bool

	innermost []*Loop
}

// FindLoops computes dominators and loops.
func (f *Func) FindLoops() *Nest {
	n := &Nest{Dom: f.Dominators(), innermost: make([]*Loop, f.numBlks)}
	visited := make([]bool, f.numBlks)
	for _, header := range n.Order {
		var work []*Block
		for _, p := range header.Preds {
			switch {
			case !n.Reachable(p):
			case n.Dominates(header, p):
				work = append(work, p)
			case !visited[p.ID]:
				n.Irreducible = true
			}
		}
		visited[header.ID] = true
		if len(work) == 0 {
			continue
		}
		l := &Loop{Header: header, Parent: n.innermost[header.ID], nest: n}
		if l.Parent != nil {
			l.Parent.Children = append(l.Parent.Children, l)
		}
		n.Loops = append(n.Loops, l)
		n.innermost[header.ID] = l
		for len(work) > 0 {
			b := work[len(work)-1]
			work = work[:len(work)-1]
			if n.innermost[b.ID] != l && n.Reachable(b) {
				n.innermost[b.ID] = l
				work = append(work, b.Preds...)
			}
		}
	}
	for _, b := range n.Order {
		for l := n.innermost[b.ID]; l != nil; l = l.Parent {
			l.Blocks = append(l.Blocks, b)
		}
	}
	return n
}

// LoopOf returns the innermost loop around b, or nil. Blocks newer than the Nest are in none.
func (n *Nest) LoopOf(b *Block) *Loop {
	if b == nil || b.ID >= len(n.innermost) {
		return nil
	}
	return n.innermost[b.ID]
}

// Contains reports whether b, which may be nil, is in the loop.
func (l *Loop) Contains(b *Block) bool {
	for in := l.nest.LoopOf(b); in != nil; in = in.Parent {
		if in == l {
			return true
		}
	}
	return false
}

// Values yields the loop's values in Order.
func (l *Loop) Values(yield func(*Value) bool) {
	for _, b := range l.Blocks {
		for _, v := range b.Values {
			if !yield(v) {
				return
			}
		}
	}
}

// Exiting returns the loop's blocks that have a successor outside it.
func (l *Loop) Exiting() []*Block {
	var exiting []*Block
	for _, b := range l.Blocks {
		if slices.ContainsFunc(b.Succs, func(s *Block) bool { return !l.Contains(s) }) {
			exiting = append(exiting, b)
		}
	}
	return exiting
}
