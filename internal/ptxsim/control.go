package ptxsim

import "slices"

const maxCallDepth = 256

func (s *statement) control() {
	s.take("uni")
	switch s.opcode {
	case "bra":
		s.arity(1)
		s.scope().branches = append(s.scope().branches, branch{s.operands[0].name, len(s.fn.code)})
	case "call":
		s.call()
	case "ret":
		s.out.execute = (*thread).ret
	case "exit":
		s.out.execute = func(th *thread) { th.state = exited }
	case "trap":
		s.out.execute = func(th *thread) { th.fail("%w", ErrTrap) }
	case "pmevent":
		s.need("mask")
		s.arity(1)
		s.out.execute = func(*thread) {}
	case "nanosleep":
		span := s.sources(0, b32)[0]
		s.out.execute = func(th *thread) { th.polls, th.grid.time = th.polls+1, th.grid.time+th.get(span) }
	}
}

func (s *statement) call() {
	var results, args []operand
	rest := s.operands
	if len(rest) > 0 && rest[0].bracket == '(' {
		results, rest = rest[0].items, rest[1:]
	}
	s.require(len(rest) == 1 || len(rest) == 2)
	if len(rest) == 2 {
		args = rest[1].items
	}
	decl := s.kernel.module.functions[rest[0].name]
	s.require(decl != nil && decl.body != nil && !decl.entry)
	callee := s.kernel.decode(decl)
	in, out := s.bind(args, decl.params), s.bind(results, decl.results)
	s.out.execute = func(th *thread) {
		if len(th.callers) == maxCallDepth {
			th.fail("calls nest more than %d deep", maxCallDepth)
		}
		values := th.gather(in)
		th.callers = append(th.callers, caller{th.frame, len(th.stack), out})
		th.frame = th.newFrame(callee)
		th.loadSpecials()
		th.scatter(callee.in, values)
	}
}

// bind matches the operands of a call with the callee's parameters or results.
func (s *statement) bind(actual []operand, formal []*variable) []binding {
	if len(actual) != len(formal) {
		s.fail("the call has %d values where the function has %d", len(actual), len(formal))
	}
	bindings := make([]binding, len(actual))
	for i, o := range actual {
		b, declared := s.lookup(o.name)
		if !declared || b.space != spaceParam {
			b = binding{&variable{space: spaceRegister, size: formal[i].typ.bits / 8}, s.source(o, formal[i].typ, exactly)}
		}
		if b.size != formal[i].size {
			s.fail("%s has %d bytes, want %d", o.name, b.size, formal[i].size)
		}
		bindings[i] = b
	}
	return bindings
}

// A caller is a frame that waits for a call to return.
type caller struct {
	frame
	stackLen int
	results  []binding
}

func (t *thread) ret() {
	if len(t.callers) == 0 {
		t.state = exited
		return
	}
	values := t.gather(t.fn.out)
	c := t.callers[len(t.callers)-1]
	t.callers, t.frame, t.stack = t.callers[:len(t.callers)-1], c.frame, t.stack[:c.stackLen]
	t.scatter(c.results, values)
}

// stackVariable returns the memory of a local or parameter variable of the current frame.
func (t *thread) stackVariable(b binding) *segment {
	return segmentAt(t.stack, t.values[b.slot]>>smallShift)
}

func (t *thread) gather(from []binding) [][]byte {
	values := make([][]byte, len(from))
	for i, b := range from {
		if b.space == spaceParam {
			values[i] = slices.Clone(t.stackVariable(b).data)
		} else {
			values[i] = make([]byte, max(b.size, 1))
			store(values[i], t.get(b.slot))
		}
	}
	return values
}

func (t *thread) scatter(to []binding, values [][]byte) {
	for i, b := range to {
		if b.space == spaceParam {
			copy(t.stackVariable(b).data, values[i])
		} else {
			t.set(b.slot, load(values[i]))
		}
	}
}
