package ir

import "slices"

// Order returns the blocks reachable from the entry, each before its
// successors except along a loop's back edge.
func (f *Func) Order() []*Block {
	type frame struct {
		block *Block
		left  int
	}
	var post []*Block
	seen := make([]bool, f.numBlks)
	seen[f.Entry().ID] = true
	stack := []frame{{f.Entry(), len(f.Entry().Succs)}}
	for len(stack) > 0 {
		top := &stack[len(stack)-1]
		if top.left == 0 {
			post = append(post, top.block)
			stack = stack[:len(stack)-1]
			continue
		}
		top.left--
		if s := top.block.Succs[top.left]; !seen[s.ID] {
			seen[s.ID] = true
			stack = append(stack, frame{s, len(s.Succs)})
		}
	}
	slices.Reverse(post)
	return post
}

// Dom is the dominator tree of the blocks that were reachable when it was made.
type Dom struct {
	Order       []*Block
	parent      []*Block
	children    [][]*Block
	enter, exit []int
}

// Dominators computes the tree by iteration, after Cooper, Harvey and Kennedy.
func (f *Func) Dominators() *Dom {
	n := f.numBlks
	d := &Dom{Order: f.Order(), parent: make([]*Block, n), children: make([][]*Block, n),
		enter: make([]int, n), exit: make([]int, n)}
	rank := make([]int, n)
	for i, b := range d.Order {
		rank[b.ID] = i
	}
	entry := f.Entry()
	d.parent[entry.ID] = entry
	for changed := true; changed; {
		changed = false
		for _, b := range d.Order[1:] {
			var common *Block
			for _, p := range b.Preds {
				if d.parent[p.ID] == nil {
					continue
				}
				if common == nil {
					common = p
				}
				for p != common {
					if rank[p.ID] > rank[common.ID] {
						p = d.parent[p.ID]
					} else {
						common = d.parent[common.ID]
					}
				}
			}
			if d.parent[b.ID] != common {
				d.parent[b.ID], changed = common, true
			}
		}
	}
	d.parent[entry.ID] = nil
	for _, b := range d.Order[1:] {
		p := d.parent[b.ID]
		d.children[p.ID] = append(d.children[p.ID], b)
	}
	d.number(entry, 1)
	return d
}

func (d *Dom) number(b *Block, clock int) int {
	d.enter[b.ID] = clock
	for _, c := range d.children[b.ID] {
		clock = d.number(c, clock+1)
	}
	d.exit[b.ID] = clock
	return clock
}

// Parent returns b's immediate dominator, or nil for the entry.
func (d *Dom) Parent(b *Block) *Block { return d.parent[b.ID] }

// Children returns the blocks whose Parent is b, in Order.
func (d *Dom) Children(b *Block) []*Block { return d.children[b.ID] }

// Reachable reports whether b is in the tree.
func (d *Dom) Reachable(b *Block) bool { return b.ID < len(d.enter) && d.enter[b.ID] != 0 }

// Dominates reports whether every path to b passes through a. A block dominates itself.
func (d *Dom) Dominates(a, b *Block) bool {
	return d.enter[a.ID] <= d.enter[b.ID] && d.enter[b.ID] <= d.exit[a.ID]
}
