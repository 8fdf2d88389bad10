package opt

import "github.com/gouda-gpu/gouda/internal/compiler/ir"

// laneValue is a value of the old body, in one lane. A uniform one is in lane 0.
type laneValue struct {
	*ir.Value
	lane int
}

// target is a new block, with the old phis that its own phis stand for.
type target struct {
	block *ir.Block
	phis  []laneValue
}

// lockstep writes the copy of a Range loop's body in which the lanes run in step.
type lockstep struct {
	*lanePlan
	values   map[laneValue]*ir.Value
	first    *ir.Value // lane 0's index
	fallback *ir.Block
}

// runInStep writes the body after from, whose place in the old body is taken by
// entry's predecessor before. It returns the last block and the next values of the header's phis.
func (p *lanePlan) runInStep(width int, first *ir.Value, from, entry, before, fallback *ir.Block) (end *ir.Block, results []*ir.Value) {
	s := &lockstep{p, map[laneValue]*ir.Value{}, first, fallback}
	lanes := make([]int, width)
	for i := range lanes {
		lanes[i] = i
	}
	targets := map[*ir.Block]*target{}
	s.connect(from, before, entry, targets, lanes)
	for _, b := range p.Blocks[1:] {
		if p.inRegion[b] {
			continue
		}
		copied := s.copyValues(b, targets[b], lanes)
		r, diverges := p.regions[b]
		switch {
		case b == p.latch():
			end = copied // an inner loop's blocks may come later in the order
		case diverges:
			s.runApart(copied, b, r, targets, lanes)
		case p.varies[b.Cond]:
			s.branch(s.requireAgreement(copied, b.Cond, lanes), b, targets, lanes)
		default:
			s.branch(copied, b, targets, lanes)
		}
	}
	return end, s.runChained(end, lanes)
}

func (s *lockstep) key(v *ir.Value, lane int) laneValue {
	if !s.varies[v] && !s.chained[v] {
		lane = 0
	}
	return laneValue{v, lane}
}

func (s *lockstep) value(v *ir.Value, lane int) *ir.Value {
	if c := s.values[s.key(v, lane)]; c != nil {
		return c
	}
	return v
}

func (s *lockstep) lanesOf(v *ir.Value, lanes []int) []int {
	if s.varies[v] {
		return lanes
	}
	return lanes[:1]
}

func (s *lockstep) copyValue(to *ir.Block, v *ir.Value, lane int) {
	c := s.a.Duplicate(v)
	for i, a := range c.Args {
		c.Args[i] = s.value(a, lane)
	}
	if v == s.index {
		c.Op, c.Args = ir.OpAdd, []*ir.Value{s.first, s.a.Const(ir.I64, int64(lane))}
	} else if s.consecutive[v] && lane > 0 && !s.inRegion[v.Block] {
		c.Op, c.Args = ir.OpAdd, []*ir.Value{s.value(v, 0), s.a.Const(ir.I64, int64(lane))}
	}
	s.values[s.key(v, lane)] = to.Append(c)
}

func (s *lockstep) copyValues(b *ir.Block, t *target, lanes []int) *ir.Block {
	for i, phi := range t.phis {
		s.values[phi] = t.block.Values[i]
	}
	to := t.block
	for _, v := range b.Values[len(b.Phis()):] {
		if s.chained[v] {
			continue
		}
		if tests := s.worthTesting(v); tests != nil && len(s.lanesOf(v, lanes)) > 1 {
			to = s.accessIfNeeded(to, v, tests, lanes)
			continue
		}
		for _, lane := range s.lanesOf(v, lanes) {
			s.copyValue(to, v, lane)
		}
	}
	return to
}

// accessIfNeeded makes all the lanes' accesses if any lane passes the tests, and returns the block after that.
func (s *lockstep) accessIfNeeded(from *ir.Block, access *ir.Value, tests []test, lanes []int) *ir.Block {
	b, needed := atEnd(from), s.a.Bool(false)
	for _, lane := range lanes {
		passes := s.a.Bool(true)
		for _, t := range tests {
			cond := s.value(t.cond, lane)
			if !t.holds {
				cond = b.not(cond)
			}
			passes = b.binary(ir.OpAnd, passes, cond)
		}
		needed = b.binary(ir.OpOr, needed, passes)
	}
	accessing, after := s.a.NewBlock(), s.a.NewBlock()
	from.Branch(needed, accessing, after)
	accessing.Jump(after)
	for _, lane := range lanes {
		if s.copyValue(accessing, access, lane); isLoad(access) {
			s.values[s.key(access, lane)] = after.NewPhi(access.Type, s.a.Const(access.Type, 0), s.value(access, lane))
		}
	}
	return after
}

func (s *lockstep) targetFor(b *ir.Block, targets map[*ir.Block]*target, lanes []int) *target {
	if targets[b] == nil {
		t := &target{block: s.a.NewBlock()}
		for _, phi := range b.Phis() {
			for _, lane := range s.lanesOf(phi, lanes) {
				t.block.NewPhi(phi.Type)
				t.phis = append(t.phis, s.key(phi, lane))
			}
		}
		targets[b] = t
	}
	return targets[b]
}

// connect adds the edge from a new block that mirrors the old edge from pred to succ.
func (s *lockstep) connect(from, pred, succ *ir.Block, targets map[*ir.Block]*target, lanes []int) {
	t := s.targetFor(succ, targets, lanes)
	from.Jump(t.block)
	for i, phi := range t.phis {
		t.block.Values[i].Args = append(t.block.Values[i].Args, s.value(phi.Args[succ.PredIndex(pred)], phi.lane))
	}
}

func (s *lockstep) branch(from, b *ir.Block, targets map[*ir.Block]*target, lanes []int) {
	if b.Cond != nil {
		from.Cond = s.value(b.Cond, lanes[0])
	}
	for _, succ := range b.Succs {
		s.connect(from, b, succ, targets, lanes)
	}
}

// requireAgreement leaves for the fallback unless cond is the same in all lanes.
func (s *lockstep) requireAgreement(from *ir.Block, cond *ir.Value, lanes []int) *ir.Block {
	b, differ := atEnd(from), s.a.Bool(false)
	for _, lane := range lanes[1:] {
		differ = b.binary(ir.OpOr, differ, b.binary(ir.OpXor, s.value(cond, lane), s.value(cond, 0)))
	}
	agreed := s.a.NewBlock()
	from.Branch(b.not(differ), agreed, s.fallback)
	return agreed
}

// runApart gives each lane in turn its own copy of the region after b.
func (s *lockstep) runApart(from, b *ir.Block, r region, targets map[*ir.Block]*target, lanes []int) {
	joined := map[laneValue]*ir.Value{}
	for _, lane := range lanes {
		own, only := map[*ir.Block]*target{}, []int{lane}
		s.branch(from, b, own, only)
		for _, inside := range r.blocks {
			s.branch(s.copyValues(inside, own[inside], only), inside, own, only)
		}
		from = own[r.join].block
		for i, phi := range own[r.join].phis {
			joined[phi] = from.Values[i]
		}
	}
	t := s.targetFor(r.join, targets, lanes)
	from.Jump(t.block)
	for i, phi := range t.phis {
		t.block.Values[i].Args = append(t.block.Values[i].Args, joined[phi])
	}
}

func (s *lockstep) runChained(end *ir.Block, lanes []int) []*ir.Value {
	phis := s.Header.Phis()
	results := append([]*ir.Value(nil), phis...)
	for _, lane := range lanes {
		for i, phi := range phis {
			s.values[laneValue{phi, lane}] = results[i]
		}
		for v := range s.Values {
			if s.chained[v] && v.Op != ir.OpPhi {
				s.copyValue(end, v, lane)
			}
		}
		for i, phi := range phis {
			results[i] = s.value(phi.Args[fromLatch], lane)
		}
	}
	return results
}
