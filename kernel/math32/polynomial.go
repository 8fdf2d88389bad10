package math32

// The polynomials in this package are minimax fits of the relative error. Each
// coefficient, lowest first, was rounded to float32 before the rest were fitted
// again. polyN evaluates one with N coefficients, lowest first.

func poly3(x, c0, c1, c2 float32) float32 { return FMA(FMA(c2, x, c1), x, c0) }

func poly4(x, c0, c1, c2, c3 float32) float32 { return FMA(poly3(x, c1, c2, c3), x, c0) }

func poly5(x, c0, c1, c2, c3, c4 float32) float32 { return FMA(poly4(x, c1, c2, c3, c4), x, c0) }

func poly6(x, c0, c1, c2, c3, c4, c5 float32) float32 {
	return FMA(poly5(x, c1, c2, c3, c4, c5), x, c0)
}

func poly7(x, c0, c1, c2, c3, c4, c5, c6 float32) float32 {
	return FMA(poly6(x, c1, c2, c3, c4, c5, c6), x, c0)
}

func poly8(x, c0, c1, c2, c3, c4, c5, c6, c7 float32) float32 {
	return FMA(poly7(x, c1, c2, c3, c4, c5, c6, c7), x, c0)
}

func poly9(x, c0, c1, c2, c3, c4, c5, c6, c7, c8 float32) float32 {
	return FMA(poly8(x, c1, c2, c3, c4, c5, c6, c7, c8), x, c0)
}

func poly10(x, c0, c1, c2, c3, c4, c5, c6, c7, c8, c9 float32) float32 {
	return FMA(poly9(x, c1, c2, c3, c4, c5, c6, c7, c8, c9), x, c0)
}

// integerShift, added to a number below 2²², rounds it to an integer and leaves
// that integer in the sum's low bits.
const integerShift = 0x1.8p23
