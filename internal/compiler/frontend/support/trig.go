package support

import "math"

// The functions in this file give Go's bits: they have the same coefficients, and fuse only the products that are exact.

const pi = 3.14159265358979323846264338327950288419716939937510582097494459

// series has the coefficients for the sine, and then those for the cosine, near 0.
var series = [2][6]float64{
	{-0.1666666666666663, 0.008333333333322118, -0.0001984126982958954, 2.7557313621385722e-06, -2.5050747762857807e-08, 1.5896230157654656e-10},
	{0.041666666666666595, -0.0013888888888873056, 2.4801587288851704e-05, -2.755731417929674e-07, 2.087570084197473e-09, -1.1358536521387682e-11},
}

// A reducer takes any finite angle that is not negative. It returns an even count of eighths of a turn, and the rest.
type reducer = func(float64) (uint64, float64)

// quadrant returns n and z such that |x| is n·π/2 + z, but for whole turns. z is NaN if x is not finite.
func quadrant(x float64, reduce reducer) (n uint32, z float64) {
	a := math.Abs(x)
	eighths := (int32(a*(4/pi)) + 1) &^ 1
	y := float64(eighths)
	n, z = uint32(eighths)/2, math.FMA(y, -0x1.4442dp-25, math.FMA(y, -0x1.921fb4p-1, a))-y*0x1.8469898cc517p-49
	if !isBelow(x, 1<<29) {
		z = notANumber()
		if a = keepHere(a); a <= largest {
			j, rest := reduce(a)
			n, z = uint32(j)/2, rest
		}
	}
	return n, z
}

// wave returns the sine of z, or if which is 1 the cosine.
func wave(z float64, which uint32) float64 {
	c, square := &series[which], z*z
	first, factor := math.FMA(square, -0.5, 1), square
	if which == 0 {
		first, factor = z, z
	}
	return first + factor*square*(c[0]+square*(c[1]+square*(c[2]+square*(c[3]+square*(c[4]+square*c[5])))))
}

// Sin is Go's.
func Sin(x float64, trigReduce reducer) float64 {
	n, z := quadrant(x, trigReduce)
	return negateIf(wave(z, n&1), n<<30^highWord(x))
}

// Cos is Go's.
func Cos(x float64, trigReduce reducer) float64 {
	n, z := quadrant(x, trigReduce)
	return negateIf(wave(z, (n+1)&1), (n+1)<<30)
}

// Sincos is Go's.
func Sincos(x float64, trigReduce reducer) (sin, cos float64) {
	n, z := quadrant(x, trigReduce)
	sin, cos = wave(z, 0), wave(z, 1)
	if n&1 != 0 {
		sin, cos = cos, sin
	}
	return negateIf(sin, n<<30^highWord(x)), negateIf(cos, (n+1)<<30)
}

// arctangent takes an a that is not negative. near serves from -0.66 to 0.66.
func arctangent(a float64, near func(float64) float64) float64 {
	const halfPiLo = 6.123233995736766e-17
	var hi, lo float64
	if a > 0.66 {
		above, below := a-1, a+1
		if hi, lo = pi/4, halfPiLo/2; a > 2.414213562373095 { // tan 3π/8
			above, below, hi, lo = -1, a, pi/2, halfPiLo
		}
		a = above / below
	}
	return hi + near(a) + lo
}

// Atan is Go's.
func Atan(x float64, xatan func(float64) float64) float64 {
	return math.Copysign(arctangent(math.Abs(x), xatan), x)
}

// Asin is Go's.
func Asin(x float64, xatan func(float64) float64) float64 {
	a := math.Abs(x)
	above, below := a, math.Sqrt(1-a*a)
	if a > 0.7 {
		above, below = below, above
	}
	y := arctangent(above/below, xatan)
	if a > 0.7 {
		y = pi/2 - y
	}
	return math.Copysign(y, x)
}
