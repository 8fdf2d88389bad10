// Package precise computes functions of package math to far more bits than float64 has, for tests of accuracy.
package precise

import (
	"math"
	"math/big"
	"sync"
)

const bits = 192

func from(x float64) *big.Float { return new(big.Float).SetPrec(bits).SetFloat64(x) }

func add(x, y *big.Float) *big.Float { return new(big.Float).Add(x, y) }
func sub(x, y *big.Float) *big.Float { return new(big.Float).Sub(x, y) }
func mul(x, y *big.Float) *big.Float { return new(big.Float).Mul(x, y) }
func quo(x, y *big.Float) *big.Float { return new(big.Float).Quo(x, y) }

// series adds up terms, each of which is the one before it times ratio(n), for n from 1.
func series(first *big.Float, ratio func(n float64) *big.Float) *big.Float {
	sum, term := first, first
	for n := 1.0; term.Sign() != 0 && term.MantExp(nil) > sum.MantExp(nil)-bits; n++ {
		term = mul(term, ratio(n))
		sum = add(sum, term)
	}
	return sum
}

func expm1(x *big.Float) *big.Float {
	halvings := max(x.MantExp(nil)+10, 0)
	small := new(big.Float).SetMantExp(x, -halvings)
	y := series(small, func(n float64) *big.Float { return quo(small, from(n+1)) })
	for range halvings {
		y = mul(y, add(y, from(2)))
	}
	return y
}

func exp(x *big.Float) *big.Float {
	if x.Sign() < 0 {
		return quo(from(1), exp(sub(from(0), x)))
	}
	return add(expm1(x), from(1))
}

// log takes two steps of Newton's method, each of which doubles the bits.
func log(x float64) *big.Float {
	fraction, exponent := math.Frexp(x)
	y := from(math.Log(fraction) + float64(exponent)*math.Ln2)
	for range 2 {
		y = add(y, sub(quo(from(x), exp(y)), from(1)))
	}
	return y
}

var sqrtPi = sync.OnceValue(func() *big.Float {
	return new(big.Float).Sqrt(series(from(2), func(n float64) *big.Float { return quo(from(n), from(2*n+1)) }))
})

// Exp returns eˣ, for |x| up to some thousands.
func Exp(x float64) *big.Float { return exp(from(x)) }

// Pow returns xʸ, for a positive x and a result within some thousands of binary places of 1.
func Pow(x, y float64) *big.Float { return exp(mul(from(y), log(x))) }

// Tanh returns the hyperbolic tangent, for |x| up to some thousands.
func Tanh(x float64) *big.Float {
	n := expm1(from(2 * x))
	return quo(n, add(n, from(2)))
}

// Erf returns the error function, for |x| up to about 30.
func Erf(x float64) *big.Float {
	square := mul(from(x), from(x))
	sum := series(from(2*x), func(n float64) *big.Float { return quo(square, from(n+0.5)) })
	return quo(sum, mul(exp(square), sqrtPi()))
}

// Erfc returns 1 - Erf(x), for |x| up to about 30.
func Erfc(x float64) *big.Float {
	if x < 7 {
		return sub(from(1), Erf(x))
	}
	denominator := from(x) // of Laplace's continued fraction
	for n := 60.0; n > 0; n-- {
		denominator = add(from(x), quo(from(n/2), denominator))
	}
	return quo(exp(mul(from(-x), from(x))), mul(denominator, sqrtPi()))
}

// ULPs returns how far got is from want, in units of the last place that a float64 has there.
func ULPs(got float64, want *big.Float) float64 {
	if nearest, _ := want.Float64(); math.IsNaN(got) || math.IsInf(got, 0) {
		if got == nearest {
			return 0
		}
		return math.Inf(1)
	}
	distance := sub(from(got), want)
	ulps, _ := distance.SetMantExp(distance, -max(want.MantExp(nil)-53, -1074)).Float64()
	return math.Abs(ulps)
}
