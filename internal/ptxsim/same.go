package ptxsim

// ownPrefix starts a comment that only the interpreter runs.
const ownPrefix = "//ptxsim:"

// same decodes the interpreter's own instruction, which compares a thread with those before it.
func (s *statement) same() {
	in := s.sources(1, b64, b64, b64)
	d, _ := s.destination(s.operands[0], pred, exactly)
	s.out.execute = func(th *thread) {
		g, own := th.grid, [3]uint64{th.get(in[0]), th.get(in[1]), th.get(in[2])}
		if th.sames == len(g.agreed) {
			g.agreed = append(g.agreed, own)
		}
		th.set(d, boolBits(g.agreed[th.sames] == own))
		th.sames++
	}
}
