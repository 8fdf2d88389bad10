package opt

import (
	"slices"

	"github.com/gouda-gpu/gouda/internal/compiler/ir"
)

// mergeChecks gives each run of checks one branch. Off the usual path the
// checks are made again one by one, so the fault is still the first.
func mergeChecks(k *Variant) {
	a, origins := analyse(k), k.FindOrigins()
	type run struct{ checks, deciding, early []*ir.Value }
	var runs []run
	for _, b := range k.Blocks {
		var checks, loads []*ir.Value
		flush := func() {
			if len(checks) == 0 {
				return
			}
			if len(checks) > 1 && a.nest.LoopOf(b) != nil {
				loads = nil // the gathers of an unrolled loop need the registers more
			}
			if early := loadsBeside(checks, loads, origins); len(checks) > 1 || len(early) > 0 {
				runs = append(runs, run{checks, a.decidingChecks(checks), early})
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
		for _, check := range r.deciding {
			pass = b.binary(ir.OpAnd, pass, check.Args[0])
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
	waits := false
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
var nap = &ir.Asm{Template: "{ .reg .b32 time; and.b32 time, $0, 1; nanosleep.u32 time; }", Effect: ir.Writes}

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

// decidingChecks leaves out each index that lies between two others with the same length.
func (a *analysis) decidingChecks(checks []*ir.Value) []*ir.Value {
	const near = 1 << 60 // so that no sum of a length and two distances wraps
	isIndex := func(c *ir.Value) bool {
		cond := c.Args[0]
		return cond.Op == ir.OpULt && cond.Args[0].Type == ir.I64 && a.intervalOf(cond.Args[1]).lo >= 0 && a.intervalOf(cond.Args[1]).hi <= maxSliceLength
	}
	atMost := func(c, d *ir.Value) bool {
		if c == d || !isIndex(c) || !isIndex(d) || c.Args[0].Args[1] != d.Args[0].Args[1] {
			return false
		}
		// What is known of a later value may rest on one of these very checks.
		earlier := func(v *ir.Value) bool { return v.Block != c.Block || a.siteOf(v).place < a.siteOf(checks[0]).place }
		distance := a.wrapped(d.Args[0].Args[0]).minus(a.wrapped(c.Args[0].Args[0]))
		bounds := distance.bounds(a.intervalOf)
		return bounds.lo >= 0 && bounds.hi <= near && distance.all(earlier)
	}
	deciding := slices.Clone(checks)
	for _, c := range checks {
		if slices.ContainsFunc(deciding, func(low *ir.Value) bool { return atMost(low, c) }) &&
			slices.ContainsFunc(deciding, func(high *ir.Value) bool { return atMost(c, high) }) {
			deciding = slices.DeleteFunc(deciding, func(d *ir.Value) bool { return d == c })
		}
	}
	return deciding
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
