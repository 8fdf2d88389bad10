package support

import "math"

// ln 2 in two parts. The first, times any exponent, is exact.
const (
	ln2Hi = 0x1.62e43p-1
	ln2Lo = 0.693147180559945309417232121458176568075500134360255254120680009 - ln2Hi
)

// normalExp bounds the arguments whose exponential is surely a normal number.
const normalExp = 708

// nearestPower returns the k for which 2ᵏ is about nearest eˣ, as an integer and as a float.
func nearestPower(x float64) (int32, float64) {
	const log2e = 0x1.71547p0
	shifted := math.FMA(x, log2e, integerShift)
	return int32(math.Float64bits(shifted)), shifted - integerShift
}

// splitExp returns k and r such that eˣ = 2ᵏ × eʳ, with |r| < 0.3472.
func splitExp(x float64) (k int32, r float64) {
	k, power := nearestPower(x)
	return k, math.FMA(power, -ln2Lo, math.FMA(power, -ln2Hi, x))
}

// expTail returns (eʳ - 1 - r) / r².
func expTail(r float64) float64 {
	return horner(r, 0.5000000000000008, 0.16666666666666302, 0.04166666666655298, 0.00833333333357474,
		horner(r, 0.0013888888938023655, 0.00019841269319012593, 0x1.a019ap-16, 0x1.71dfcp-19,
			math.FMA(0x1.ac82bp-26, r, 0x1.28a88p-22)))
}

// nearOne returns eʳ.
func nearOne(r float64) float64 { return math.FMA(math.FMA(expTail(r), r, 1), r, 1) }

// scale returns p × 2ᵏ, for a p near 1, where that may overflow or be subnormal.
func scale(p float64, k int32) float64 { return p * addExponent(1, k>>1) * addExponent(1, k-k>>1) }

// extremeExp returns eˣ, which is p × 2ᵏ unless x is so far out that those mean nothing.
func extremeExp(x, p float64, k int32) float64 {
	switch {
	case isBelow(x, 768):
		return scale(p, k)
	case x < 0:
		return 0
	}
	return x + infinity()
}

// Exp is within 1 ULP of the true value.
func Exp(x float64) float64 {
	k, r := splitExp(x)
	p := nearOne(r)
	if !isBelow(x, normalExp) {
		return extremeExp(keepHere(x), p, k)
	}
	return addExponent(p, k)
}

// expm1 returns eˣ - 1, for |x| < normalExp.
func expm1(x float64) float64 {
	k, r := splitExp(x)
	power := addExponent(1, k)
	return math.FMA(math.FMA(r*r, expTail(r), r), power, power-1)
}

// atMost returns the lesser of |x| and limit, or NaN.
func atMost(x, limit float64) float64 {
	a := math.Abs(x)
	if a > limit {
		return limit
	}
	return a
}

// Tanh is within 2.5 ULPs of the true value.
func Tanh(x float64) float64 {
	n := expm1(2 * atMost(x, 20))
	inverse := reciprocal(n + 2)
	y := n * inverse
	return math.Copysign(math.FMA(math.FMA(-y, n, math.FMA(y, -2, n)), inverse, y), x)
}

// Erf is within 2.5 ULPs of the true value. The polynomial is -log(erfc a)/a - 1.
func Erf(x float64) float64 {
	a := atMost(x, 6)
	p := horner(a, 0.12837916709551253, 0.6366197723675939, 0.10277260330121664, -0.01912844699175287,
		horner(a, -0.00020919486358366132, 0.0016962077125957013, -0.000590132558751654, 2.5904786255913632e-05,
			horner(a, 6.441996412562921e-05, -2.9574914158801587e-05, 3.16872115935489e-06, 3.1339702012604717e-06,
				horner(a, -2.038068426467034e-06, 5.712546763655809e-07, -1.2061127373218789e-08, -6.557395770588582e-08,
					horner(a, 0x1.28972p-25, -0x1.719dcp-27, 0x1.43f1ap-29, -0x1.9cdb2p-32,
						math.FMA(math.FMA(math.FMA(-0x1.0254ep-48, a, 0x1.6af61p-43), a, -0x1.d8aaap-39), a, 0x1.79c57p-35))))))
	return math.Copysign(expm1(-math.FMA(p, a, a)), x)
}

// Erfc is within 3.5 ULPs of the true value. As Shepherd and Laframboise showed,
// (1+2a)·exp(a²)·erfc a is nearly flat in q = (a-4)/(a+4). The polynomial is that, less 1.
func Erfc(x float64) float64 {
	a := atMost(x, 27.25) // where the result has become 0
	inverse := reciprocal(a + 4)
	q := math.FMA(inverse, -8, 1)
	q = math.FMA(math.FMA(-q, a, math.FMA(q+1, -4, a)), inverse, q)
	p := horner(q, 0.2329951186255525, -0.13962111684056286, 0.015379652102620756, 0.06809705425473356,
		horner(q, -0.1010390660363362, 0.0937328349969133, -0.06633036581191645, 0.03716751556073352,
			horner(q, -0.016197734055405047, 0.005031969770277345, -0.000757773358954316, -0.0001992555776717056,
				horner(q, 0.000150622284038873, -2.440296036105052e-05, -1.1224811156848126e-05, 5.717513087512699e-06,
					horner(q, 3.012626464882455e-07, -8.347867451034368e-07, 0x1.0e1f2p-24, 0x1.eeae9p-24,
						math.FMA(math.FMA(-0x1.ef77p-30, q, -0x1.d537p-27), q, -0x1.0d5e1p-27))))))

	// factor + lost is (1+p)/(1+2a), and then takes up what rounding a² loses.
	twice := a + a
	inverse = reciprocal(twice + 1)
	factor := math.FMA(p, inverse, inverse)
	lost := (math.FMA(-factor, twice, 1) + (p - factor)) * inverse
	square := a * a
	lost = math.FMA(math.FMA(-a, a, square), factor, lost)

	k, r := splitExp(-square)
	y := scale(factor+math.FMA(math.FMA(r*r, expTail(r), r), factor+lost, lost), k)
	if x < 0 {
		return 2 - y
	}
	return y
}
