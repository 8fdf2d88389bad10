// Package memorytest tests package cuda's pinned, managed, pitched, peer and
// shareable memory, with kernels of its own.
package memorytest

//go:generate go tool gouda gen
