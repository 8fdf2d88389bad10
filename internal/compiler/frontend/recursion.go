package frontend

import (
	"fmt"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/gouda-gpu/gouda/internal/abi"
	"github.com/gouda-gpu/gouda/internal/compiler/ir"
)

// A recursive function is inlined once. Waits stand for its entry, its exit and its calls of itself
// until the kernel has settled, and then become jumps, with a local array as the stack. So the
// optimiser sees every access, and too deep a recursion is a fault like any other.

// maxDepth is how many calls of one recursive function may be unfinished.
const maxDepth = 128

// A recursion is one inlined copy of a recursive function.
type recursion struct {
	at    place
	fn    *ssa.Function
	ended bool // its body has been lowered
}

// enterRecursion inlines fr's function so that its body can call it again.
func (l *lowerer) enterRecursion(fr *frame, args []value) value {
	r := &recursion{at: l.at, fn: fr.fn}
	fr.recursion = r
	flat, split := flatten(nil, args)
	params := l.await(flat, wait{results: typesOf(flat), ready: never, role: enters, recursion: r})
	results := l.body(fr, split(params), nil)
	r.ended, l.recursions = true, append(l.recursions, r)
	return l.await(results, wait{results: typesOf(results), ready: never, role: leaves, recursion: r})
}

func typesOf(v value) (shape []ir.Type) {
	for _, x := range v {
		shape = append(shape, x.Type)
	}
	return shape
}

// recurse lowers a call of a function that is being inlined, if that is ready for it.
func (l *lowerer) recurse(call invocation) (value, bool) {
	for fr := l.at.frame; fr != nil && len(call.captured) == 0; fr = fr.caller.frame {
		if r := fr.recursion; r != nil && r.fn == call.fn && !r.ended {
			flat, _ := flatten(nil, call.args)
			return l.await(flat, wait{results: l.shape(call.fn.Signature.Results()), ready: never, role: recurses, recursion: r}), true
		}
	}
	return nil, false
}

func (l *lowerer) marks(r *recursion, role role) []*ir.Value {
	return slices.DeleteFunc(l.pending(role), func(v *ir.Value) bool { return l.waits[v.Int].recursion != r })
}

// bypassUnchanged gives each parameter that the recursive calls pass on as it is its first value,
// which may be a function that waits need to know.
func (l *lowerer) bypassUnchanged() (changed bool) {
	if len(l.recursions) == 0 {
		return false
	}
	users := l.f.Users()
	for _, entry := range l.pending(enters) {
		calls := l.marks(l.waits[entry.Int].recursion, recurses)
		for _, param := range users[entry.ID] {
			first := entry.Args[param.Int]
			if !slices.ContainsFunc(calls, func(call *ir.Value) bool { return call.Args[param.Int] != param && call.Args[param.Int] != first }) {
				param.ReplaceWith(first)
				changed = true
			}
		}
	}
	l.f.Compact()
	return changed
}

// unwindRecursions turns each recursion into a loop, the innermost first.
func (l *lowerer) unwindRecursions() []Refusal {
	for _, r := range l.recursions {
		entries := l.marks(r, enters)
		if len(entries) == 0 {
			continue
		}
		if refusals := l.checkStorage(); len(refusals) > 0 {
			return refusals
		}
		u := unwinder{lowerer: l, entry: entries[0], calls: l.marks(r, recurses), exits: l.marks(r, leaves)}
		if why := u.findKept(); why != "" {
			return []Refusal{r.at.refusal(problem{funcName(r.fn, l.home) + " is recursive, so in a kernel it cannot " + why, writeLoop})}
		}
		l.at = r.at
		u.unwind()
		l.simplify()
	}
	return nil
}

type unwinder struct {
	*lowerer
	entry        *ir.Value
	calls, exits []*ir.Value

	variables []*ir.Value // the Allocas of which each call needs its own
	kept      []*ir.Value // the other values that are needed after a recursive call

	stack     *ir.Value
	frameSize int64
	depth     *ir.Value // the address of the number of callers that wait
}

// findKept finds what the stack must hold, or what the function does that the stack cannot serve.
func (u *unwinder) findKept() (why string) {
	lives := u.lifetimes(isAlloca)
	inside := func(v *ir.Value) bool { return v.Block != nil && lives.precedes(u.entry, v) && v != u.entry }
	var live, passed []*ir.Value
	for _, call := range u.calls {
		passed = append(passed, call.Args...)
	}
	for v := range u.f.Values {
		if inside(v) && v.Type != ir.Void && v.Type != ir.Tuple && slices.ContainsFunc(u.calls, func(call *ir.Value) bool {
			return lives.precedes(v, call) && lives.liveAt(v, call)
		}) {
			live = append(live, v)
		}
	}
	inBody := func(v *ir.Value) bool {
		return inside(v) && !slices.ContainsFunc(u.exits, func(exit *ir.Value) bool { return lives.precedes(exit, v) })
	}
	own, lent := locals{}, false
	for v := range u.f.Values {
		switch {
		case !inBody(v):
		case v.Op == ir.OpRangeBegin || v.Op != ir.OpCall && v.Op != ir.OpRangeIndex && v.Effect() == ir.Syncs:
			return "hold a Range, a barrier or a warp operation"
		case v.Op == ir.OpAlloca:
			leads := lives.leadingTo(v)
			reaches := func(p *ir.Value) bool { return lives.pointsInto(p, leads) }
			own[v], lent = true, lent || slices.ContainsFunc(passed, reaches)
			if slices.ContainsFunc(live, reaches) || slices.ContainsFunc(passed, reaches) {
				u.variables = append(u.variables, v)
			}
		}
	}
	// Where a pointer that was passed down leads is unknown, so any may then be one of those.
	isOwn := func(p *ir.Value) bool { return p.Type == ir.Ptr && lent || lives.pointsInto(p, own) }
	for v := range u.f.Values {
		if slices.Contains(u.exits, v) && slices.ContainsFunc(v.Args, isOwn) ||
			inBody(v) && stored(v) != nil && isOwn(stored(v)) && !own[v.Args[0].Root()] {
			return "return or keep a pointer to its own variable, or return a large array or an interface value that it makes"
		}
	}
	u.kept = slices.DeleteFunc(live, isAlloca)
	return ""
}

func (u *unwinder) unwind() {
	intType := types.Typ[types.Int]
	offsets := map[*ir.Value]int64{}
	if len(u.calls) > 1 {
		u.frameSize = 1 // which call to return to
	}
	for _, v := range slices.Concat(u.kept, u.variables) {
		size, align := int64(0), int64(0)
		if isAlloca(v) {
			size, align = v.Object.Size, v.Object.Align
		} else {
			size, align = v.Type.Size(), v.Type.Size()
		}
		offsets[v] = roundUp(u.frameSize, align)
		u.frameSize = offsets[v] + size
	}
	u.frameSize = roundUp(u.frameSize, 8)

	head := u.cut(u.entry)
	u.stack = u.alloca("recursion", types.NewArray(types.NewArray(intType, u.frameSize/8), maxDepth))
	if isAlloca(u.stack) {
		u.stack.Object.Arrays = nil // its elements are of mixed types
	}
	u.depth = u.variable("depth", intType)
	params, results := u.slots(u.waits[u.entry.Int].results), u.slots(u.resultTypes())
	u.fill(params, u.entry.Args)
	u.b.Jump(head)

	continuations := make([]*ir.Block, len(u.calls))
	for i, call := range u.calls {
		u.at, continuations[i] = u.waits[call.Int].at, u.cut(call)
		u.fill(params, call.Args)
		if len(u.calls) > 1 {
			u.emit(ir.OpStore, ir.Void, u.inFrame(0), u.f.Const(ir.I8, int64(i)))
		}
		check := u.emit(ir.OpCheck, ir.Void, u.cmp(ir.OpULt, u.descend(1), u.int(maxDepth)))
		check.Site = u.site(abi.Panic)
		check.Site.Text = abi.Text(fmt.Sprintf("recursion deeper than %d calls", maxDepth))
		u.b.Jump(head)
	}
	back := u.f.NewBlock()
	for _, exit := range u.exits {
		after := u.cut(exit)
		u.fill(results, exit.Args)
		if len(u.calls) == 0 {
			u.b.Jump(after)
		} else {
			u.b.Branch(u.cmp(ir.OpEq, u.view(u.depth, intType)[0], u.int(0)), after, back)
		}
	}
	u.b = back
	u.descend(-1)
	for i, next := range continuations {
		if i == len(continuations)-1 {
			u.b.Jump(next)
			break
		}
		other := u.f.NewBlock()
		u.b.Branch(u.cmp(ir.OpEq, u.emit(ir.OpLoad, ir.I8, u.inFrame(0)), u.f.Const(ir.I8, int64(i))), next, other)
		u.b = other
	}
	u.redirect(offsets, params, results)
}

func (u *unwinder) resultTypes() []ir.Type {
	return u.shape(u.waits[u.entry.Int].recursion.fn.Signature.Results())
}

// cut ends v's block after v, and returns the block that has the rest.
func (u *unwinder) cut(v *ir.Value) *ir.Block {
	u.b = v.Block
	return v.Block.Split(slices.Index(v.Block.Values, v) + 1)
}

// descend adds to the depth, and returns it.
func (u *unwinder) descend(by int64) *ir.Value {
	depth := u.op(ir.OpAdd, u.emit(ir.OpLoad, ir.I64, u.depth), u.int(by))
	u.emit(ir.OpStore, ir.Void, u.depth, depth)
	return depth
}

// inFrame returns an address in the running call's frame.
func (u *unwinder) inFrame(offset int64) *ir.Value {
	return u.offset(u.emitInt(ir.OpElem, ir.Ptr, u.frameSize, u.stack, u.emit(ir.OpLoad, ir.I64, u.depth)), offset)
}

// redirect removes the waits, and moves what has an offset into the frame.
func (u *unwinder) redirect(offsets map[*ir.Value]int64, params, results value) {
	isMark := func(v *ir.Value) bool {
		return v == u.entry || slices.Contains(u.calls, v) || slices.Contains(u.exits, v)
	}
	fetch := func(v *ir.Value) *ir.Value {
		offset, ok := offsets[v]
		switch {
		case !ok:
			return v
		case isAlloca(v):
			return u.inFrame(offset)
		}
		return u.emit(ir.OpLoad, v.Type, u.inFrame(offset))
	}
	save := func(v *ir.Value) {
		if offset, ok := offsets[v]; ok {
			u.emit(ir.OpStore, ir.Void, u.inFrame(offset), v)
		}
	}
	for _, b := range u.f.Blocks {
		phis, values := b.Phis(), b.Values
		u.b, b.Values = b, phis
		for _, phi := range phis {
			save(phi)
		}
		for _, v := range values[len(phis):] {
			if _, moved := offsets[v]; isMark(v) || moved && isAlloca(v) {
				continue
			}
			if v.Op == ir.OpExtract && isMark(v.Args[0]) {
				slots := results
				if v.Args[0] == u.entry {
					slots = params
				}
				v.Op, v.Args, v.Int = ir.OpLoad, []*ir.Value{slots[v.Int]}, 0
			}
			for i, arg := range v.Args {
				v.Args[i] = fetch(arg)
			}
			save(b.Append(v))
		}
		b.Cond = fetch(b.Cond)
	}
	for _, b := range u.f.Blocks {
		for _, phi := range b.Phis() {
			for i, arg := range phi.Args {
				u.b = b.Preds[i]
				phi.Args[i] = fetch(arg)
			}
		}
	}
}
