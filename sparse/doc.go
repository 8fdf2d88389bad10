// Package sparse holds sparse matrices in compressed sparse row form.
//
// A [CSR] is plain Go data. It is built by [FromTriplets] or
// [ReadMatrixMarket], and it is also what a kernel takes as a parameter.
// [Upload] puts one on a device as a [Matrix], which [MulVec] and [MulDense]
// multiply: with cuSPARSE on a GPU, and with Go on the CPU device. Nothing but
// those two products needs cuSPARSE to be installed.
package sparse
