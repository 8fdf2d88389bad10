package opt

import (
	"slices"

	"github.com/gouda-gpu/gouda/internal/compiler/ir"
)

// mergeChecks gives each run of checks one branch. Off the usual path the
// checks are made again one by one, so the fault is still the first.
func mergeChecks(k *Variant) {
	a, origins := analyse(k), k.FindOrigins()
	type run struct {
		checks, early []*ir.Value
		deciding      []decision
	}
	var runs []run
	for _, b := range k.Blocks {
		var checks, loads []*ir.Value
		flush := func() {
			if len(checks) == 0 {
				return
			}
			if len(checks) > 1 && a.nest.LoopOf(b) != nil {
				// The gathers of an unrolled loop need the registers more.
				loads = slices.DeleteFunc(loads, func(v *ir.Value) bool { return !mayReadZeros(v) })
			}
			if early := loadsBeside(checks, loads, origins); len(checks) > 1 || len(early) > 0 {
				runs = append(runs, run{checks, early, a.decisions(checks)})
			}
			checks, loads = nil, nil
		}
		for _, v := range b.Values {
			if v.Op == ir.OpCheck && !alwaysFails(v) {
				checks = append(checks, v)
			} else if !v.Floats() || canTrap(v) {
				flush()
			}
			if isLoad(v) {
				loads = append(loads, v)
			}
		}
		flush()
	}
	for _, r := range slices.Backward(runs) {
		block := r.checks[0].Block
		rest, cold := block.Split(slices.Index(block.Values, r.checks[len(r.checks)-1])+1), k.NewBlock()
		block.Values = slices.DeleteFunc(block.Values, func(v *ir.Value) bool { return slices.Contains(r.checks, v) })
		b, pass := atEnd(block), k.Bool(true)
		for _, d := range r.deciding {
			pass = b.binary(ir.OpAnd, pass, b.decide(d))
		}
		atEnd(cold).pretendToUse(r.early)
		for _, check := range r.checks {
			cold.Append(check)
		}
		block.Branch(pass, rest, cold)
	}
	k.Blocks = k.Order()
	sinkIntoExits(k.Func)
}

// loadsBeside returns those of the loads before some checks that can arrive while the checks wait for another.
func loadsBeside(checks, loads []*ir.Value, origins ir.Origins) (early []*ir.Value) {
	waits := slices.ContainsFunc(loads, mayReadZeros)
	for _, load := range loads {
		switch {
		case origins.Of(load.Args[0]).Space() != ir.Global || load.Type == ir.Ptr:
		case slices.ContainsFunc(checks, func(check *ir.Value) bool { return needs(check.Args[0], load, maxOperandDepth) }):
			waits = true
		case len(early) < maxLoadsInFlight:
			early = append(early, load)
		}
	}
	if !waits {
		return nil
	}
	return early
}

// needs reports whether arithmetic in load's block makes v from it.
func needs(v, load *ir.Value, depth int) bool {
	return v == load || depth > 0 && v.Block == load.Block && v.Floats() && slices.ContainsFunc(v.Args, func(arg *ir.Value) bool { return needs(arg, load, depth-1) })
}

// nap sleeps for a nanosecond at most. No assembler can know that it does not need its operand.
var nap = &ir.Asm{Template: "{ .reg .b32 time; and.b32 time, $0, 1; nanosleep.u32 time; }", Effect: ir.Writes, Idles: true}

// pretendToUse keeps the assembler from moving loads down past the branch that leads here.
func (b *builder) pretendToUse(loads []*ir.Value) {
	for _, x := range loads {
		if x.Op == ir.OpLoadVector {
			x = b.block.Emit(ir.OpExtract, ir.Type(x.Int), x)
		}
		if x.Type.IsFloat() {
			x = b.op(ir.OpBitcast, ir.IntOfSize(x.Type.Size()), x)
		}
		if x.Type == ir.Bool {
			x = b.op(ir.OpZExt, ir.I32, x)
		}
		b.block.Emit(ir.OpAsm, ir.Void, b.resize(x, ir.I32)).Asm = nap
	}
}

// A decision is a check's condition. If that is about an index, it may also stand for those of the indexes up to reach further on.
type decision struct {
	cond          *ir.Value
	skipped       *ir.Value // if set, it passes where this holds
	index, length *ir.Value
	reach         int64
	first         int // the place of the first check that it stands for
}

func (b *builder) decide(d decision) *ir.Value {
	if d.reach == 0 {
		return d.cond
	}
	inside := b.binary(ir.OpULt, d.index, b.withConst(ir.OpSMax, b.withConst(ir.OpAdd, d.length, -d.reach), 0))
	if d.skipped != nil {
		return b.binary(ir.OpOr, d.skipped, inside)
	}
	return inside
}

func (a *analysis) decisionOf(check *ir.Value) decision {
	isIndex := func(cond *ir.Value) bool {
		return cond.Op == ir.OpULt && cond.Args[0].Type == ir.I64 && a.intervalOf(cond.Args[1]).inside(interval{0, maxSliceLength})
	}
	d := decision{cond: check.Args[0], first: a.siteOf(check).place}
	test := d.cond
	if i := slices.IndexFunc(test.Args, isIndex); test.Op == ir.OpOr && i >= 0 {
		test, d.skipped = test.Args[i], test.Args[1-i]
	}
	if isIndex(test) {
		d.index, d.length = test.Args[0], test.Args[1]
	}
	return d
}

// decisions leaves out each index that lies between two others with the same length, or a constant distance after one.
func (a *analysis) decisions(checks []*ir.Value) (all []decision) {
	const near = 1 << 60 // so that no sum of a length and two distances wraps
	// What is known of a value may rest on any check before it, so that must not be one that is left out on the strength of it.
	before := func(place int) func(*ir.Value) bool {
		return func(v *ir.Value) bool { return v.Block != checks[0].Block || a.siteOf(v).place < place }
	}
	distance := func(c, d decision, leftOut int) (x interval, ok bool) {
		if c.cond == d.cond || c.index == nil || c.length != d.length || c.skipped != d.skipped {
			return x, false
		}
		p := a.wrapped(d.index).minus(a.wrapped(c.index))
		x = p.bounds(a.intervalOf)
		known := before(leftOut)
		return x, x.inside(interval{0, near}) && p.all(known) && isPolynomialOf(c.index, known, 2*maxOperandDepth) && isPolynomialOf(d.index, known, 2*maxOperandDepth)
	}
	for _, check := range checks {
		all = append(all, a.decisionOf(check))
	}
	for i := 0; i < len(all); i++ {
		d := all[i]
		low := slices.IndexFunc(all, func(low decision) bool { _, ok := distance(low, d, d.first); return ok })
		high := slices.IndexFunc(all, func(high decision) bool { _, ok := distance(d, high, d.first); return ok })
		if low >= 0 && high >= 0 {
			all[low].first, all[high].first = min(all[low].first, d.first), min(all[high].first, d.first)
			all, i = slices.Delete(all, i, i+1), i-1
		}
	}
	for i := 0; i < len(all); i++ {
		for j, low := range all {
			if x, ok := distance(low, all[i], all[i].first); ok && x.lo == x.hi && x.hi+all[i].reach <= maxSmall && low.length.Block == nil {
				all[j].reach, all[j].first = max(low.reach, x.hi+all[i].reach), min(low.first, all[i].first)
				all, i = slices.Delete(all, i, i+1), i-1
				break
			}
		}
	}
	return all
}

// sinkIntoExits moves what only a branch's dead end needs into it.
func sinkIntoExits(f *ir.Func) {
	removeDeadValues(f)
	users, branches := f.Users(), map[*ir.Value]bool{}
	for _, b := range f.Blocks {
		branches[b.Cond] = true
	}
	for _, b := range f.Blocks {
		if b.Cond == nil || len(b.Succs[1].Succs) > 0 || len(b.Succs[1].Preds) > 1 || len(b.Succs[1].Phis()) > 0 {
			continue
		}
		exit := b.Succs[1]
		for _, v := range slices.Backward(b.Values) {
			if v.Floats() && v.Type != ir.Tuple && !branches[v] && !slices.ContainsFunc(users[v.ID], func(u *ir.Value) bool { return u.Block != exit }) {
				// As late as can be, or the dead end would decide how many registers the kernel takes.
				firstUse := slices.IndexFunc(exit.Values, func(u *ir.Value) bool { return slices.Contains(u.Args, v) })
				v.Block, exit.Values = exit, slices.Insert(exit.Values, max(firstUse, 0), v)
			}
		}
		b.Values = slices.DeleteFunc(b.Values, func(v *ir.Value) bool { return v.Block != b })
	}
}
