package ptxsim

import (
	"errors"
	"slices"
	"strings"
)

// A statement is an instruction being decoded. Its decoder takes the modifiers that it
// understands; any left over make the instruction unsupported.
type statement struct {
	*decoder
	out       instruction
	text      string
	opcode    string
	modifiers []string
	types     []scalar
	operands  []operand
}

func (d *decoder) instruction(word string) {
	s := &statement{decoder: d}
	s.out.line = int32(d.line())
	if word == "@" {
		s.out.negated = d.accept("!")
		s.out.guard = d.register(operand{name: d.name()}, pred, exactly).slot
		word = d.next()
	}
	parts := strings.Split(word, ".")
	s.text, s.opcode = word, parts[0]
	for _, part := range parts[1:] {
		if t, ok := scalars[part]; ok {
			s.types = append(s.types, t)
		} else {
			s.modifiers = append(s.modifiers, strings.TrimSuffix(part, "::cta")) // a cluster is one block
		}
	}
	d.list(";", func() { s.operands = append(s.operands, d.operand()) })
	s.dispatch()
	s.require(len(s.modifiers) == 0)
	d.fn.code = append(d.fn.code, s.out)
}

func (s *statement) dispatch() {
	switch s.opcode {
	case "mov":
		s.move()
	case "cvt":
		s.convert()
	case "cvta", "isspacep":
		s.convertAddress()
	case "ld", "ldu", "st":
		s.loadStore()
	case "atom", "red":
		s.atomic()
	case "fence", "membar":
		s.fence()
	case "setp", "set":
		s.compare()
	case "selp":
		t := s.typ()
		s.compute(func(a, b, p uint64) uint64 { return a&-p | b&(p-1) }, t, t, t, pred)
	case "bra", "call", "ret", "exit", "trap", "nanosleep", "pmevent":
		s.control()
	case "same":
		s.same()
	case "tex":
		s.texture()
	case "suld", "sust":
		s.surface()
	case "bar", "barrier":
		s.barrier()
	case "shfl", "vote", "match", "redux", "activemask", "elect":
		s.warpOperation()
	case "cp":
		s.copyAsync()
	case "mbarrier":
		s.mbarrier()
	case "prefetch":
		s.prefetch()
	case "ldmatrix", "stmatrix":
		s.moveMatrices()
	case "movmatrix":
		s.transposeMatrix()
	case "mma":
		s.multiply()
	case "wgmma":
		s.warpgroup()
	case "setmaxnreg":
		s.setMaxRegisters()
	case "dp4a", "vabsdiff4":
		s.fourBytes()
	case "and", "or", "xor", "not", "cnot", "lop3", "shl", "shr", "shf", "bfe", "bfi", "bfind", "prmt", "brev", "clz", "popc":
		s.bitwise()
	default:
		if f, ok := s.pairFormat("f16x2", "bf16x2"); ok {
			s.pairArithmetic(f)
		} else if s.has("u16x2") {
			s.extremeOfHalves()
		} else if s.typ().kind == kindFloat {
			s.floatArithmetic()
		} else {
			s.integerArithmetic()
		}
	}
}

// require refuses a form of instruction that PTX lacks, or the interpreter does.
func (s *statement) require(ok bool) {
	if !ok {
		s.fail("instruction %s: %w", s.text, errors.ErrUnsupported)
	}
}

// since refuses an instruction in a module whose target is older than that compute capability.
func (s *statement) since(capability int) {
	if least, _ := s.kernel.module.capability(); least < capability {
		s.fail("instruction %s needs sm_%d", s.text, capability)
	}
}

// take removes and returns the first modifier that is among names, or returns "".
func (s *statement) take(names ...string) string {
	for i, m := range s.modifiers {
		if slices.Contains(names, m) {
			s.modifiers = slices.Delete(s.modifiers, i, i+1)
			return m
		}
	}
	return ""
}

func (s *statement) has(name string) bool { return s.take(name) != "" }

// need is take for a modifier that must be there.
func (s *statement) need(names ...string) string {
	m := s.take(names...)
	s.require(m != "")
	return m
}

// rounding takes one of four modifiers, named in the order of the rounding constants.
func (s *statement) rounding(names ...string) (r rounding, given bool) {
	i := slices.Index(names, s.take(names...))
	return rounding(max(i, 0)), i >= 0
}

func (s *statement) space() space {
	return spaces[s.take("global", "const", "shared", "local", "param")]
}

func (s *statement) typ() scalar {
	s.require(len(s.types) == 1)
	return s.types[0]
}

func (s *statement) arity(n int) {
	if len(s.operands) != n {
		s.fail("%s has %d operands, want %d", s.text, len(s.operands), n)
	}
}

// sources decodes the operands from first on, which must be the last.
func (s *statement) sources(first int, types ...scalar) (slots [4]slot) {
	s.arity(first + len(types))
	for i, t := range types {
		slots[i] = s.source(s.operands[first+i], t, exactly)
	}
	return slots
}

// compute makes the instruction a pure function of up to three operands.
func (s *statement) compute(f func(a, b, c uint64) uint64, result scalar, sources ...scalar) {
	in := s.sources(1, sources...)
	s.out.compute, s.out.a, s.out.b, s.out.c = f, in[0], in[1], in[2]
	s.out.d, s.out.mask = s.destination(s.operands[0], result, exactly)
}
