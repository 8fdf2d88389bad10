package ptxsim

import (
	"math"
	"math/bits"
	"strings"
)

func (s *statement) integerArithmetic() {
	t := s.typ()
	s.require(t.integer() && t.bits >= 16)
	if carryOut := s.has("cc"); carryOut || s.opcode == "addc" || s.opcode == "subc" || s.opcode == "madc" {
		s.withCarry(t, carryOut)
		return
	}
	unary := func(f func(a, _, _ uint64) uint64) { s.require(t.signed()); s.compute(f, t, t) }
	binary := func(f func(a, b, _ uint64) uint64) { s.compute(f, t, t, t) }
	saturate := (s.opcode == "add" || s.opcode == "sub") && t == scalars["s32"] && s.has("sat")
	clamp := func(v uint64) uint64 { return uint64(min(max(int64(v), math.MinInt32), math.MaxInt32)) }
	switch op := s.opcode; {
	case op == "add" && saturate:
		binary(func(a, b, _ uint64) uint64 { return clamp(t.extend(a) + t.extend(b)) })
	case op == "sub" && saturate:
		binary(func(a, b, _ uint64) uint64 { return clamp(t.extend(a) - t.extend(b)) })
	case op == "add":
		binary(func(a, b, _ uint64) uint64 { return a + b })
	case op == "sub":
		binary(func(a, b, _ uint64) uint64 { return a - b })
	case op == "mul":
		f, result := s.multiplyAdd(t)
		s.compute(f, result, t, t)
	case op == "mad":
		f, result := s.multiplyAdd(t)
		s.compute(f, result, t, t, result)
	case op == "div" || op == "rem":
		binary(divide(t, op == "rem"))
	case op == "min":
		binary(func(a, b, _ uint64) uint64 { return t.min(a, b) })
	case op == "max":
		binary(func(a, b, _ uint64) uint64 { return t.max(a, b) })
	case op == "sad":
		s.compute(func(a, b, c uint64) uint64 { return c + t.max(a, b) - t.min(a, b) }, t, t, t, t)
	case op == "neg":
		unary(func(a, _, _ uint64) uint64 { return -a })
	case op == "abs":
		unary(func(a, _, _ uint64) uint64 { return t.max(a, -a) })
	default:
		s.require(false)
	}
}

func (t scalar) min(a, b uint64) uint64 {
	if t.less(b, a) {
		return b
	}
	return a
}

func (t scalar) max(a, b uint64) uint64 { return a ^ b ^ t.min(a, b) }

// multiplyAdd returns the function that adds c to the chosen part of a*b, and its result's type.
func (s *statement) multiplyAdd(t scalar) (func(a, b, c uint64) uint64, scalar) {
	switch part := s.need("lo", "hi", "wide"); {
	case part == "lo":
		return func(a, b, c uint64) uint64 { return a*b + c }, t
	case part == "wide":
		s.require(t.bits < 64)
		return func(a, b, c uint64) uint64 { return t.extend(a)*t.extend(b) + c }, scalar{t.kind, 2 * t.bits}
	case t.bits < 64:
		return func(a, b, c uint64) uint64 { return t.extend(a)*t.extend(b)>>t.bits + c }, t
	}
	return func(a, b, c uint64) uint64 {
		high, _ := bits.Mul64(a, b)
		if t.signed() {
			high -= a>>63*b + b>>63*a
		}
		return high + c
	}, t
}

func divide(t scalar, remainder bool) func(a, b, _ uint64) uint64 {
	return func(a, b, _ uint64) uint64 {
		var quotient uint64
		switch {
		case b == 0:
			return poison
		case t.signed():
			quotient = uint64(int64(t.extend(a)) / int64(t.extend(b)))
		default:
			quotient = a / b
		}
		if remainder {
			return a - quotient*b
		}
		return quotient
	}
}

// withCarry decodes the instructions that read or write the carry flag.
func (s *statement) withCarry(t scalar, carryOut bool) {
	op, carryIn := strings.CutSuffix(s.opcode, "c")
	s.require(t.bits >= 32 && (op == "add" || op == "sub" || op == "mad"))
	var in [4]slot
	var product func(a, b, c uint64) uint64
	if op == "mad" {
		product, _ = s.multiplyAdd(t)
		in = s.sources(1, t, t, t)
	} else {
		in = s.sources(1, t, t)
	}
	d, mask := s.destination(s.operands[0], t, exactly)
	flag := s.builtin("the carry flag")
	combine := bits.Add64
	if op == "sub" {
		combine = bits.Sub64
	}
	s.out.execute = func(th *thread) {
		a, b, carry := th.get(in[0]), th.get(in[1]), uint64(0)
		if product != nil {
			a, b = product(a, b, 0)&mask, th.get(in[2])
		}
		if carryIn {
			carry = th.get(flag)
		}
		result, carry := combine(a, b, carry)
		th.set(d, result&mask)
		if carryOut {
			th.set(flag, carry|result>>t.bits&1)
		}
	}
}

// fourBytes decodes the instructions that work on each byte of two words.
func (s *statement) fourBytes() {
	n := len(s.types)
	s.require(n == 2 && s.opcode == "dp4a" || n == 3 && s.opcode == "vabsdiff4")
	for _, t := range s.types {
		s.require(t.integer() && t.bits == 32)
	}
	first, second, dot := scalar{s.types[n-2].kind, 8}, scalar{s.types[n-1].kind, 8}, n == 2
	s.compute(func(a, b, c uint64) (r uint64) {
		for at := 0; at < 32; at += 8 {
			x, y := int64(first.extend(a>>at)), int64(second.extend(b>>at))
			c += uint64(x * y)
			r |= uint64(max(x-y, y-x)) & 0xFF << at
		}
		if dot {
			return c
		}
		return r
	}, b32, b32, b32, b32)
}

func (s *statement) extremeOfHalves() {
	s.require(len(s.types) == 0 && (s.opcode == "min" || s.opcode == "max"))
	half := scalars["u16"]
	choose := half.min
	if s.opcode == "max" {
		choose = half.max
	}
	s.compute(func(a, b, _ uint64) uint64 { return choose(a>>16, b>>16)<<16 | choose(a&0xFFFF, b&0xFFFF) }, b32, b32, b32)
}
