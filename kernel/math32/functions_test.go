package math32_test

import (
	"math"

	"github.com/gouda-gpu/gouda/kernel/math32"
)

type function int32

const (
	abs function = iota
	floor
	ceil
	trunc
	round
	roundToEven
	sqrt
	rsqrt
	cbrt
	exp
	exp2
	expm1
	log
	log2
	log10
	log1p
	sin
	cos
	tan
	sinPi
	cosPi
	asin
	acos
	atan
	sinh
	cosh
	tanh
	erf
	erfc
	copysign
	hypot
	pow
	atan2
	fastExp2
	fastExp
	fastLog2
	fastLog
	fastSin
	fastCos
	fastSqrt
	fastRsqrt
	fastDiv
)

// promises are the documented bounds, in the units of errorOf.
var promises = []struct {
	name  string
	bound uint32
}{
	abs:         {"Abs", 0},
	floor:       {"Floor", 0},
	ceil:        {"Ceil", 0},
	trunc:       {"Trunc", 0},
	round:       {"Round", 0},
	roundToEven: {"RoundToEven", 0},
	sqrt:        {"Sqrt", 0},
	rsqrt:       {"Rsqrt", 2},
	cbrt:        {"Cbrt", 1},
	exp:         {"Exp", 2},
	exp2:        {"Exp2", 2},
	expm1:       {"Expm1", 1},
	log:         {"Log", 1},
	log2:        {"Log2", 1},
	log10:       {"Log10", 2},
	log1p:       {"Log1p", 1},
	sin:         {"Sin", 2},
	cos:         {"Cos", 2},
	tan:         {"Tan", 3},
	sinPi:       {"SinPi", 1},
	cosPi:       {"CosPi", 1},
	asin:        {"Asin", 1},
	acos:        {"Acos", 1},
	atan:        {"Atan", 2},
	sinh:        {"Sinh", 3},
	cosh:        {"Cosh", 2},
	tanh:        {"Tanh", 2},
	erf:         {"Erf", 1},
	erfc:        {"Erfc", 6},
	copysign:    {"Copysign", 0},
	hypot:       {"Hypot", 1},
	pow:         {"Pow", 3},
	atan2:       {"Atan2", 2},
	fastExp2:    {"FastExp2", 2},
	fastExp:     {"FastExp", 2},
	fastLog2:    {"FastLog2", 3},
	fastLog:     {"FastLog", 3},
	fastSin:     {"FastSin", 1},
	fastCos:     {"FastCos", 1},
	fastSqrt:    {"FastSqrt", 1},
	fastRsqrt:   {"FastRsqrt", 2},
	fastDiv:     {"FastDiv", 2},
}

func (f function) apply(x, y float32) float32 {
	switch f {
	case abs:
		return math32.Abs(x)
	case floor:
		return math32.Floor(x)
	case ceil:
		return math32.Ceil(x)
	case trunc:
		return math32.Trunc(x)
	case round:
		return math32.Round(x)
	case roundToEven:
		return math32.RoundToEven(x)
	case sqrt:
		return math32.Sqrt(x)
	case rsqrt:
		return math32.Rsqrt(x)
	case cbrt:
		return math32.Cbrt(x)
	case exp:
		return math32.Exp(x)
	case exp2:
		return math32.Exp2(x)
	case expm1:
		return math32.Expm1(x)
	case log:
		return math32.Log(x)
	case log2:
		return math32.Log2(x)
	case log10:
		return math32.Log10(x)
	case log1p:
		return math32.Log1p(x)
	case sin:
		return math32.Sin(x)
	case cos:
		return math32.Cos(x)
	case tan:
		return math32.Tan(x)
	case sinPi:
		sin, _ := math32.SincosPi(x)
		return sin
	case cosPi:
		_, cos := math32.SincosPi(x)
		return cos
	case asin:
		return math32.Asin(x)
	case acos:
		return math32.Acos(x)
	case atan:
		return math32.Atan(x)
	case sinh:
		return math32.Sinh(x)
	case cosh:
		return math32.Cosh(x)
	case tanh:
		return math32.Tanh(x)
	case erf:
		return math32.Erf(x)
	case erfc:
		return math32.Erfc(x)
	case copysign:
		return math32.Copysign(x, y)
	case hypot:
		return math32.Hypot(x, y)
	case pow:
		return math32.Pow(x, y)
	case atan2:
		return math32.Atan2(x, y)
	case fastExp2:
		return math32.FastExp2(x)
	case fastExp:
		return math32.FastExp(x)
	case fastLog2:
		return math32.FastLog2(x)
	case fastLog:
		return math32.FastLog(x)
	case fastSin:
		return math32.FastSin(x)
	case fastCos:
		return math32.FastCos(x)
	case fastSqrt:
		return math32.FastSqrt(x)
	case fastRsqrt:
		return math32.FastRsqrt(x)
	case fastDiv:
		return math32.FastDiv(x, y)
	}
	panic("unknown function")
}

func (f function) exact(x, y float64) float64 {
	switch f {
	case abs:
		return math.Abs(x)
	case floor:
		return math.Floor(x)
	case ceil:
		return math.Ceil(x)
	case trunc:
		return math.Trunc(x)
	case round:
		return math.Round(x)
	case roundToEven:
		return math.RoundToEven(x)
	case sqrt, fastSqrt:
		return math.Sqrt(x)
	case rsqrt, fastRsqrt:
		return 1 / math.Sqrt(x)
	case cbrt:
		return math.Cbrt(x)
	case exp, fastExp:
		return math.Exp(x)
	case exp2, fastExp2:
		return math.Exp2(x)
	case expm1:
		return math.Expm1(x)
	case log, fastLog:
		return math.Log(x)
	case log2, fastLog2:
		return math.Log2(x)
	case log10:
		return math.Log10(x)
	case log1p:
		return math.Log1p(x)
	case sin, fastSin:
		return math.Sin(x)
	case cos, fastCos:
		return math.Cos(x)
	case tan:
		return math.Tan(x)
	case asin:
		return math.Asin(x)
	case acos:
		return math.Acos(x)
	case atan:
		return math.Atan(x)
	case sinh:
		return math.Sinh(x)
	case cosh:
		return math.Cosh(x)
	case tanh:
		return math.Tanh(x)
	case erf:
		return math.Erf(x)
	case erfc:
		return math.Erfc(x)
	case copysign:
		return math.Copysign(x, y)
	case hypot:
		return math.Hypot(x, y)
	case pow:
		return math.Pow(x, y)
	case atan2:
		return math.Copysign(math.Atan2(x, y), x)
	case fastDiv:
		return x / y
	}
	// sin πx, from the nearest integer; cos πx is the same half a unit on.
	x -= 2 * math.Round(x/2)
	if f == cosPi {
		x = 0.5 - math.Abs(x)
	}
	if math.Abs(x) > 0.5 {
		x = math.Copysign(1, x) - x
	}
	return math.Sin(math.Pi * x)
}
