package ptxsim

// An outcome is a set of the ways in which two values can compare.
type outcome uint8

const (
	less outcome = 1 << iota
	equal
	greater
	unordered
)

var comparisons = map[string]outcome{
	"eq": equal, "ne": less | greater, "lt": less, "le": less | equal, "gt": greater, "ge": greater | equal,
	"lo": less, "ls": less | equal, "hi": greater, "hs": greater | equal,
	"equ": unordered | equal, "neu": unordered | less | greater,
	"ltu": unordered | less, "leu": unordered | less | equal,
	"gtu": unordered | greater, "geu": unordered | greater | equal,
	"num": less | equal | greater, "nan": unordered,
}

func order[T uint64 | float64](a, b T) outcome {
	switch {
	case a < b:
		return less
	case a == b:
		return equal
	case a > b:
		return greater
	}
	return unordered
}

// comparison returns the test that the instruction's modifiers ask for, on operands of type t.
func (s *statement) comparison(t scalar) func(a, b, _ uint64) uint64 {
	s.require(t.bits >= 16)
	name := s.take("eq", "ne")
	if name == "" && t.kind != kindBits {
		name = s.take("lt", "le", "gt", "ge")
	}
	if name == "" && t.kind == kindUnsigned {
		name = s.take("lo", "ls", "hi", "hs")
	}
	if name == "" && t.kind == kindFloat {
		name = s.take("equ", "neu", "ltu", "leu", "gtu", "geu", "num", "nan")
	}
	s.require(name != "")
	want := comparisons[name]
	switch {
	case t.kind != kindFloat:
		bias := boolBits(t.signed()) * t.signBit()
		return func(a, b, _ uint64) uint64 { return boolBits(order(a^bias, b^bias)&want != 0) }
	case s.has("ftz"):
		return func(a, b, _ uint64) uint64 {
			return boolBits(order(t.float(t.flush(a)), t.float(t.flush(b)))&want != 0)
		}
	}
	return func(a, b, _ uint64) uint64 { return boolBits(order(t.float(a), t.float(b))&want != 0) }
}

// compare decodes setp and set.
func (s *statement) compare() {
	result, truth := pred, uint64(1)
	if s.opcode == "set" {
		s.require(len(s.types) == 2 && s.types[0].bits == 32)
		result, s.types = s.types[0], s.types[1:]
		if truth = result.mask(); result == f32 {
			truth = f32.fromFloat(1, roundNearest)
		}
	}
	t := s.typ()
	test, combine := s.comparison(t), logic[s.take("and", "or", "xor")]
	if combine == nil && result == pred && len(s.operands) > 0 && s.operands[0].bracket == 0 {
		s.compute(test, pred, t, t)
		return
	}
	var other slot
	var flip uint64
	if combine == nil {
		combine = logic["or"]
	} else {
		s.arity(4)
		other, flip = s.condition(s.operands[3])
		s.operands = s.operands[:3]
	}
	in := s.sources(1, t, t)
	first, second := pair(s.operands[0])
	p, _ := s.destination(first, result, exactly)
	q, _ := s.destination(second, pred, exactly)
	s.out.execute = func(th *thread) {
		holds, c := test(th.get(in[0]), th.get(in[1]), 0), th.get(other)^flip
		th.set(p, combine(holds, c, 0)*truth)
		th.set(q, combine(holds^1, c, 0))
	}
}
