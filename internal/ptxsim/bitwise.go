package ptxsim

import "math/bits"

func (s *statement) bitwise() {
	t := s.typ()
	switch s.opcode {
	case "and", "or", "xor", "not":
		s.require(t == pred || t.kind == kindBits && t.bits >= 16)
	case "shl", "cnot":
		s.require(t.kind == kindBits && t.bits >= 16)
	case "shr":
		s.require(t.kind != kindFloat && t.bits >= 16)
	case "bfe", "bfind":
		s.require(t.integer() && t.bits >= 32)
	case "lop3", "shf", "prmt":
		s.require(t == b32)
	default:
		s.require(t == b32 || t == b64)
	}
	switch s.opcode {
	case "and", "or", "xor":
		s.compute(logic[s.opcode], t, t, t)
	case "not":
		s.compute(func(a, _, _ uint64) uint64 { return ^a }, t, t)
	case "cnot":
		s.compute(func(a, _, _ uint64) uint64 { return boolBits(a == 0) }, t, t)
	case "lop3":
		s.arity(5)
		table := s.operands[4].literal.bits
		s.operands = s.operands[:4]
		s.compute(func(a, b, c uint64) (r uint64) {
			for i := range 32 {
				r |= table >> (a>>i&1<<2 | b>>i&1<<1 | c>>i&1) & 1 << i
			}
			return r
		}, t, t, t, t)
	case "shl":
		s.compute(func(a, n, _ uint64) uint64 { return a << n }, t, t, b32)
	case "shr":
		if t.signed() {
			s.compute(func(a, n, _ uint64) uint64 { return uint64(int64(t.extend(a)) >> n) }, t, t, b32)
		} else {
			s.compute(func(a, n, _ uint64) uint64 { return a >> n }, t, t, b32)
		}
	case "shf":
		s.compute(funnelShift(s.need("l", "r") == "l", s.need("wrap", "clamp") == "wrap"), t, t, t, t)
	case "bfe":
		s.compute(t.extractField, t, t, b32, b32)
	case "bfi":
		in := s.sources(1, t, t, b32, b32)
		d, mask := s.destination(s.operands[0], t, exactly)
		s.out.execute = func(th *thread) {
			position := th.get(in[2]) & 0xFF
			field := lowBits(int(th.get(in[3])&0xFF)) << position
			th.set(d, (th.get(in[0])<<position&field|th.get(in[1])&^field)&mask)
		}
	case "bfind":
		s.compute(findBit(t, s.has("shiftamt")), b32, t)
	case "prmt":
		s.compute(permuteBytes, t, t, t, t)
	case "brev":
		s.compute(func(a, _, _ uint64) uint64 { return bits.Reverse64(a) >> (64 - t.bits) }, t, t)
	case "clz":
		s.compute(func(a, _, _ uint64) uint64 { return uint64(t.bits - bits.Len64(a)) }, b32, t)
	case "popc":
		s.compute(func(a, _, _ uint64) uint64 { return uint64(bits.OnesCount64(a)) }, b32, t)
	}
}

var logic = map[string]func(a, b, _ uint64) uint64{
	"and": func(a, b, _ uint64) uint64 { return a & b },
	"or":  func(a, b, _ uint64) uint64 { return a | b },
	"xor": func(a, b, _ uint64) uint64 { return a ^ b },
}

func funnelShift(left, wrap bool) func(low, high, n uint64) uint64 {
	return func(low, high, n uint64) uint64 {
		if wrap {
			n &= 31
		}
		if left {
			return (high<<32 | low) << min(n, 32) >> 32
		}
		return (high<<32 | low) >> min(n, 32)
	}
}

func (t scalar) extractField(a, position, length uint64) uint64 {
	position, length = position&0xFF, length&0xFF
	if length == 0 {
		return 0
	}
	field := scalar{t.kind, int(min(length, 64))}
	if t.signed() {
		return field.extend(uint64(int64(t.extend(a)) >> position))
	}
	return field.extend(a >> position)
}

func findBit(t scalar, asShift bool) func(a, _, _ uint64) uint64 {
	return func(a, _, _ uint64) uint64 {
		if t.signed() && a&t.signBit() != 0 {
			a ^= t.mask()
		}
		if asShift && a != 0 {
			return uint64(t.bits - bits.Len64(a))
		}
		return uint64(bits.Len64(a) - 1)
	}
}

func permuteBytes(a, b, selectors uint64) (r uint64) {
	for i := range 4 {
		selector := selectors >> (4 * i)
		chosen := byte((b<<32 | a) >> (selector & 7 * 8))
		if selector&8 != 0 {
			chosen = byte(int8(chosen) >> 7)
		}
		r |= uint64(chosen) << (8 * i)
	}
	return r
}
