package ptxsim

import "math"

// The approximate instructions give the nearest float, which is within each one's stated error.
var approximations = map[string]func(float64) float64{
	"sin": math.Sin, "cos": math.Cos, "lg2": math.Log2, "ex2": math.Exp2,
	"rsqrt": func(x float64) float64 { return 1 / math.Sqrt(x) },
}

func (s *statement) floatArithmetic() {
	t := s.typ()
	r, rounded := s.rounding("rn", "rz", "rm", "rp")
	var f func(a, b, c uint64) uint64
	sources := []scalar{t, t}
	switch s.opcode {
	case "add":
		f = func(a, b, _ uint64) uint64 { return t.add(t.float(a), t.float(b), r) }
	case "sub":
		f = func(a, b, _ uint64) uint64 { return t.add(t.float(a), -t.float(b), r) }
	case "mul":
		f = func(a, b, _ uint64) uint64 { return t.mul(t.float(a), t.float(b), r) }
	case "fma", "mad":
		s.require(rounded)
		f = func(a, b, c uint64) uint64 { return t.fma(t.float(a), t.float(b), t.float(c), r) }
		sources = append(sources, t)
	case "div":
		s.require(rounded || t == f32 && s.take("approx", "full") != "")
		f = func(a, b, _ uint64) uint64 { return t.div(t.float(a), t.float(b), r) }
	case "rcp":
		s.require(rounded || s.has("approx"))
		kept := t.mask()
		if t == f64 && !rounded {
			kept <<= 32 // the approximation reads and gives the high word only
		}
		f, sources = func(a, _, _ uint64) uint64 { return t.div(1, t.float(a&kept), r) & kept }, sources[:1]
	case "sqrt":
		s.require(rounded || t == f32 && s.has("approx"))
		f, sources = func(a, _, _ uint64) uint64 { return t.sqrt(t.float(a), r) }, sources[:1]
	case "min", "max":
		f = floatExtreme(t, s.opcode == "max", t == f32 && s.has("NaN"))
	case "abs":
		f, sources = func(a, _, _ uint64) uint64 { return t.quiet(a &^ t.signBit()) }, sources[:1]
	case "neg":
		f, sources = func(a, _, _ uint64) uint64 { return t.quiet(a ^ t.signBit()) }, sources[:1]
	case "copysign":
		f = func(sign, b, _ uint64) uint64 { return sign&t.signBit() | b&^t.signBit() }
	case "testp":
		s.classify(t)
		return
	default:
		g := approximations[s.opcode]
		s.require(g != nil && s.has("approx") && (t == f32 || s.opcode == "rsqrt"))
		f, sources = func(a, _, _ uint64) uint64 { return t.fromFloat(g(t.float(a)), r) }, sources[:1]
	}
	if plain := f; s.has("ftz") {
		f = func(a, b, c uint64) uint64 { return t.flush(plain(t.flush(a), t.flush(b), t.flush(c))) }
	}
	if plain := f; t != f64 && s.has("sat") {
		f = func(a, b, c uint64) uint64 { return t.saturate(plain(a, b, c)) }
	}
	s.compute(f, t, sources...)
}

// quiet replaces a NaN with the canonical one: abs and neg promise nothing about a NaN's sign.
func (t scalar) quiet(v uint64) uint64 {
	if v&^t.signBit() > t.infinity() {
		return t.mask() >> 1
	}
	return v
}

// saturate clamps a float to [0, 1].
func (t scalar) saturate(v uint64) uint64 {
	if x := t.float(v); x > 0 {
		return t.fromFloat(min(x, 1), roundNearest)
	}
	return 0
}

// floatExtreme is PTX's min or max, which unlike Go's prefer a number to a NaN unless told to keep it.
func floatExtreme(t scalar, greatest, keepNaN bool) func(a, b, _ uint64) uint64 {
	return func(a, b, _ uint64) uint64 {
		x, y := t.float(a), t.float(b)
		switch {
		case keepNaN && (math.IsNaN(x) || math.IsNaN(y)):
			return t.fromFloat(math.NaN(), roundNearest)
		case math.IsNaN(x):
			return t.quiet(b)
		case math.IsNaN(y):
			return a
		case greatest:
			return t.fromFloat(max(x, y), roundNearest)
		}
		return t.fromFloat(min(x, y), roundNearest)
	}
}

func (s *statement) classify(t scalar) {
	class := s.need("finite", "infinite", "number", "notanumber", "normal", "subnormal")
	s.compute(func(a, _, _ uint64) uint64 {
		x, subnormal := t.float(a), t.flush(a) != a
		switch class {
		case "finite":
			return boolBits(finite(x))
		case "infinite":
			return boolBits(math.IsInf(x, 0))
		case "number":
			return boolBits(!math.IsNaN(x))
		case "notanumber":
			return boolBits(math.IsNaN(x))
		case "normal": // zero counts as normal
			return boolBits(finite(x) && !subnormal)
		}
		return boolBits(subnormal)
	}, pred, t)
}
