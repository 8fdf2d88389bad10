// Package math32 has the functions of package math that float32 kernels need,
// without the cost of going through float64.
//
// Arguments such as NaN, ±Inf and -0 give what package math gives, and
// subnormal numbers are honoured. Each function states its largest error on the
// GPU in ULPs: the distance, counted in float32 values, from the correctly
// rounded result. On the CPU the error is at most 1 ULP.
//
// The functions whose names begin with Fast are the GPU's own approximations.
// They take an instruction or two and promise less, as each one says.
package math32
