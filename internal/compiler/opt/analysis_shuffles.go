package opt

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/gouda-gpu/gouda/internal/compiler/ir"
)

// mixedShuffles returns the calls whose lanes may meet at different copies, as where each
// lane shuffles in another iteration of an unrolled loop. No copy may then be changed by itself.
func mixedShuffles(f *ir.Func) map[string]bool {
	copies := map[string][]*ir.Block{}
	for v := range f.Values {
		if isShuffle(v) && !slices.Contains(copies[callOf(v)], v.Block) {
			copies[callOf(v)] = append(copies[callOf(v)], v.Block)
		}
	}
	maps.DeleteFunc(copies, func(_ string, blocks []*ir.Block) bool { return len(blocks) == 1 })
	if len(copies) == 0 {
		return nil
	}
	divergence, dom, mixed := f.FindDivergence(), f.Dominators(), map[string]bool{}
	mix := func(blocks []*ir.Block) bool {
		return slices.ContainsFunc(blocks, func(b *ir.Block) bool { return divergence.Reaching(b)&^ir.ByBlock != 0 }) &&
			(leadToSeveral(f.Blocks[:1], blocks) || slices.ContainsFunc(blocks, func(b *ir.Block) bool { return leadToSeveral(b.Succs, blocks) }))
	}
	for call, blocks := range copies {
		mixed[call] = slices.ContainsFunc(splitByWarpsChoice(blocks, dom), mix)
	}
	return mixed
}

// warpsChoice marks a condition on which all the lanes of a warp agree, whenever they test it.
var warpsChoice = *wholeWarp

// splitByWarpsChoice parts the blocks in two, if a warp as a whole goes to the ones or to the others.
func splitByWarpsChoice(blocks []*ir.Block, dom *ir.Dom) [][]*ir.Block {
	for fork := dom.Parent(blocks[0]); fork != nil; fork = dom.Parent(fork) {
		if fork.Cond == nil || fork.Cond.Asm != &warpsChoice {
			continue
		}
		outside := func(arm *ir.Block) []*ir.Block {
			if slices.ContainsFunc(arm.Preds, func(p *ir.Block) bool { return p != fork && !dom.Dominates(arm, p) }) {
				return blocks
			}
			return slices.DeleteFunc(slices.Clone(blocks), func(b *ir.Block) bool { return dom.Dominates(arm, b) })
		}
		return [][]*ir.Block{outside(fork.Succs[0]), outside(fork.Succs[1])}
	}
	return [][]*ir.Block{blocks}
}

// leadToSeveral reports whether more than one of the goals can be the first that control reaches from the starts.
func leadToSeveral(starts, goals []*ir.Block) bool {
	seen, reached := map[*ir.Block]bool{}, 0
	for work := slices.Clone(starts); len(work) > 0 && reached < 2; work = work[1:] {
		switch b := work[0]; {
		case seen[b]:
		case slices.Contains(goals, b):
			seen[b], reached = true, reached+1
		default:
			seen[b], work = true, append(work, b.Succs...)
		}
	}
	return reached > 1
}

// callOf names the way from the user's call into package kernel to v, which all copies of v share.
func callOf(v *ir.Value) (name string) {
	for at := v.Pos; at != nil; at = at.Caller {
		if name += fmt.Sprint(at.File, at.Line, at.Col); !strings.HasPrefix(at.File, kernelFiles) {
			break
		}
	}
	return name
}

const kernelFiles = "github.com/gouda-gpu/gouda/kernel/"
