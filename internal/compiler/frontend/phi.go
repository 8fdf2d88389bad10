package frontend

import (
	"go/types"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/gouda-gpu/gouda/internal/compiler/ir"
)

// Most phis merge scalars. Two kinds carry the contents of memory instead,
// through a slot that each edge fills and the block copies from: big values,
// and the variables of a three-clause loop, which go/ssa writes as a phi of
// one address for each iteration. As a phi of addresses such a variable could
// never move to a register.

func phisOf(b *ssa.BasicBlock) []*ssa.Phi {
	var phis []*ssa.Phi
	for _, instr := range b.Instrs {
		phi, ok := instr.(*ssa.Phi)
		if !ok {
			break
		}
		phis = append(phis, phi)
	}
	return phis
}

func isLoopVariable(phi *ssa.Phi) bool {
	return phi.Pos().IsValid() && !slices.ContainsFunc(phi.Edges, func(edge ssa.Value) bool {
		alloc, ok := edge.(*ssa.Alloc)
		return !ok || alloc.Pos() != phi.Pos()
	})
}

// carriedType returns the type of what the phi carries through memory, or nil.
func (b *body) carriedType(phi *ssa.Phi) types.Type {
	switch {
	case isLoopVariable(phi):
		return elemOf(phi.Type())
	case b.layoutOf(phi.Type()).big:
		return phi.Type()
	}
	return nil
}

func (b *body) reserveCarried() {
	for _, source := range b.known.order {
		for _, phi := range phisOf(source) {
			if t := b.carriedType(phi); t != nil {
				if b.carried == nil {
					b.carried = map[*ssa.Phi]*ir.Value{}
				}
				b.carried[phi] = b.alloca(phi.Comment, t)
			}
		}
	}
}

// leave takes the edge to one of from's successors.
func (b *body) leave(from *ssa.BasicBlock, succ int) {
	to := from.Succs[succ]
	edge := slices.Index(to.Preds, from)
	if succ == 1 && from.Succs[0] == to {
		edge += 1 + slices.Index(to.Preds[edge+1:], from)
	}
	var scalars value
	for _, phi := range phisOf(to) {
		if slot := b.carried[phi]; slot != nil {
			b.copy(slot, b.scalar(phi.Edges[edge]), b.carriedType(phi))
		} else {
			scalars = append(scalars, b.value(phi.Edges[edge])...)
		}
	}
	state := &b.blocks[to.Index]
	if state.head == nil {
		state.arrivals = append(state.arrivals, arrival{b.b, scalars})
		return
	}
	b.b.Jump(state.head)
	for i, phi := range state.phis {
		phi.Args = append(phi.Args, scalars[i])
	}
}

// enter begins a block and defines its phis.
func (b *body) enter(source *ssa.BasicBlock) {
	state := &b.blocks[source.Index]
	scalars := b.join(state.arrivals)
	state.head = b.b
	if b.mayBeReentered(source) {
		state.head = b.f.NewBlock()
		b.b.Jump(state.head)
		b.b = state.head
		for _, first := range scalars {
			state.phis = append(state.phis, b.b.NewPhi(first.Type, first))
		}
		scalars = state.phis
	}
	for _, phi := range phisOf(source) {
		if b.carried[phi] != nil {
			b.define(phi, value{b.takeCarried(phi)})
			continue
		}
		n := len(b.shape(phi.Type()))
		b.define(phi, scalars[:n])
		scalars = scalars[n:]
	}
}

// mayBeReentered reports whether an edge into the block may yet be lowered.
func (b *body) mayBeReentered(source *ssa.BasicBlock) bool {
	return b.known.reenters[source.Index] || b.known.irreducible && len(source.Preds) > 1
}

func (b *body) takeCarried(phi *ssa.Phi) *ir.Value {
	t := b.carriedType(phi)
	if phi.Pos().IsValid() {
		b.at.pos = phi.Pos()
	}
	if isLoopVariable(phi) {
		// The post statement's copy is made here too, so that checkStorage
		// sees a pointer to it that lives on into the next iteration.
		for _, edge := range phi.Edges {
			if phi.Block().Dominates(edge.(*ssa.Alloc).Block()) {
				b.values[edge] = value{b.alloca(phi.Comment, t)}
			}
		}
	}
	p := b.alloca(phi.Comment, t)
	b.copy(p, b.carried[phi], t)
	return p
}
