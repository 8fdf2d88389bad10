package abi

// A Column is places in a slice that a kernel only updates, with one atomic operation whose
// result it never uses. Where the slice overlaps no other, updates may be gathered and applied late.
type Column struct {
	Slice          int64  // the slice's offset in the argument block
	Offset, Period int64  // the places are at Offset + k*Period bytes; a Period of 0 makes just one
	Op             string // "add", "min", "max", "and", "or" or "xor"
	Type           string // "int32", "uint32", "int64", "uint64", "float32" or "float64"
	Identity       int64  // the bits of the operand that changes nothing
}
