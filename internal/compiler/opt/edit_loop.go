package opt

import (
	"slices"

	"github.com/gouda-gpu/gouda/internal/compiler/ir"
)

// loop is a loop that shapeLoops has shaped: its header's predecessors are a
// preheader and a latch, in that order, and each of those only jumps to it.
type loop struct{ *ir.Loop }

// maxCopiedLoops bounds the loops that one pass copies. Each copy takes a walk over the whole kernel.
const maxCopiedLoops = 64

// maxGrowth is how many instructions a pass may have added and still unroll another loop.
// The driver's compiler takes some seconds over a function of that size, and a minute over one of four times as many.
const maxGrowth = 6000

// The places of a header phi's arguments.
const (
	fromEntry = iota
	fromLatch
)

func (l loop) preheader() *ir.Block { return l.Header.Preds[fromEntry] }
func (l loop) latch() *ir.Block     { return l.Header.Preds[fromLatch] }

func (l loop) invariant(v *ir.Value) bool { return !l.Contains(v.Block) }

func (l loop) isRange() bool { return l.Header.Cond != nil && l.Header.Cond.Op == ir.OpRangeNext }

// heads reports whether b is the header of l or of a loop within it.
func (l loop) heads(b *ir.Block) bool {
	return b == l.Header || slices.ContainsFunc(l.Children, func(inner *ir.Loop) bool { return loop{inner}.heads(b) })
}

func (l loop) has(is func(*ir.Value) bool) bool {
	for v := range l.Values {
		if is(v) {
			return true
		}
	}
	return false
}

// size estimates the loop's instruction count.
func (l loop) size() int { return sizeOf(l.Blocks) }

func sizeOf(blocks []*ir.Block) (n int) {
	for _, b := range blocks {
		n += len(b.Values) - len(b.Phis()) + len(b.Succs)/2
	}
	return n
}

// synchronises reports whether threads must meet at v, and so may not run different copies of it.
func synchronises(v *ir.Value) bool { return v.Effect() == ir.Syncs }

// shapeLoops gives every loop the shape that the loop type describes. Simplify undoes it.
func shapeLoops(f *ir.Func) *ir.Nest {
	for _, l := range f.FindLoops().Loops {
		var outside, inside []*ir.Block
		for _, p := range l.Header.Preds {
			if l.Contains(p) {
				inside = append(inside, p)
			} else {
				outside = append(outside, p)
			}
		}
		ir.Funnel(outside, l.Header)
		ir.Funnel(inside, l.Header)
	}
	f.Blocks = f.Order()
	return f.FindLoops()
}

// duplicate copies the loop, exits included. Nothing leads to the copy yet,
// though its header lists the preheader.
func (l loop) duplicate() ir.Mapping { return copyWithExits(l.Blocks, l.Contains) }

// chain makes n copies of the loop, each of which runs once and passes on to
// the next. The preheader leads to the first. The caller gives the last latch a target.
func (l loop) chain(n int) []ir.Mapping {
	copies := make([]ir.Mapping, n)
	for i := range copies {
		copies[i] = l.duplicate()
	}
	from, values := l.preheader(), phiArgs(l.Header, fromEntry, ir.Mapping{})
	for _, m := range copies {
		header := m.Blocks[l.Header]
		header.Preds, header.Rolled = header.Preds[:1], false
		for _, phi := range header.Phis() {
			phi.Args = phi.Args[:1]
		}
		enter(header, from, values)
		from, values = m.Blocks[l.latch()], phiArgs(l.Header, fromLatch, m)
	}
	return copies
}

func phiArgs(b *ir.Block, pred int, m ir.Mapping) []*ir.Value {
	var args []*ir.Value
	for _, phi := range b.Phis() {
		args = append(args, m.Value(phi.Args[pred]))
	}
	return args
}

// enter makes from, with these values for the phis, the way into header.
func enter(header, from *ir.Block, values []*ir.Value) {
	from.Succs, header.Preds[fromEntry] = []*ir.Block{header}, from
	for i, phi := range header.Phis() {
		phi.Args[fromEntry] = values[i]
	}
}

// repairExits mends the uses, after the loop, of values that now have copies.
func (l loop) repairExits(mappings ...ir.Mapping) {
	copies := map[*ir.Value][]*ir.Value{}
	for v := range l.Values {
		for _, m := range mappings {
			copies[v] = append(copies[v], m.Values[v])
		}
	}
	repairUses(l.Header.Func, copies, func(_ *ir.Value, user *ir.Block) bool { return l.Contains(user) })
}

// peel runs the first n iterations in copies before the loop.
func (l loop) peel(n int) []ir.Mapping {
	copies := l.chain(n)
	last := copies[n-1]
	enter(l.Header, last.Blocks[l.latch()], phiArgs(l.Header, fromLatch, last))
	l.repairExits(copies...)
	return copies
}

// runFirstUntil puts before the loop a rolled copy, which takes the iterations whose counter is below stop.
// The header must do nothing but test the counter, and stop be within its limit.
func (l loop) runFirstUntil(stop *ir.Value) ir.Mapping {
	t, _ := l.headerTest()
	before, head := l.preheader(), l.duplicate()
	header, rest := head.Blocks[l.Header], before.Func.NewBlock()
	before.Succs, header.Rolled = []*ir.Block{header}, true
	header.Redirect(t.exit, rest)
	header.Cond = header.Emit(ir.OpSLt, ir.Bool, head.Values[t.phi], stop)
	header.Succs = []*ir.Block{head.Blocks[t.body], rest}
	var entering []*ir.Value
	for _, phi := range l.Header.Phis() {
		entering = append(entering, head.Values[phi])
	}
	enter(l.Header, rest, entering)
	l.repairExits(head)
	return head
}

// unrolledByHand reports whether one iteration already has plenty of loads from memory to overlap.
// mergeChecks makes the checks of such a loop cheap.
func (l loop) unrolledByHand() bool {
	const plenty = 16
	loads := 0
	for v := range l.Values {
		if isLoad(v) {
			loads++
		}
	}
	return loads >= plenty
}
