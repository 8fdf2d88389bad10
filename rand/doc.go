// Package rand makes random numbers on either device. None of it is fit for secrets.
//
// [Uniform], [Normal], [Bits] and [Integers] fill buffers from a [Generator]. The
// usual one is [Philox], which is Go kernels and needs no library: a seed gives the
// same integers and uniforms on every device, and normals that agree to about
// the precision of their type. [CuRAND] has NVIDIA's generators, on a GPU.
//
// A kernel draws its own numbers from a [Source].
package rand

//go:generate go tool stringer -output names_gen.go -type Algorithm
