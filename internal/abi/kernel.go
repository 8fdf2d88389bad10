// Package abi is what compiled kernels and the host agree on. Users commit
// generated files, so everything here is a stored format.
//
// A kernel takes one parameter, the argument block: a Header, then the Go
// parameters after the Thread, laid out as a Go struct. A slice is its device
// address, its length and its length again.
package abi

// Header starts the argument block.
type Header struct {
	Status uint64 // the device address of a Status
	Tag    uint64 // returned in faults and printed lines, so that the host knows the kernel
}

// Sizes of the argument block.
const (
	HeaderBytes = 16
	MaxArgBytes = 4096 // header included
)

// Kernel describes one instance of a kernel.
type Kernel struct {
	Name        string `json:"name"`             // the Go name, with type arguments: "sum[float32]"
	ArgBytes    int    `json:"args"`             // the argument block's size, a multiple of 8
	SharedBytes int    `json:"shared,omitempty"` // static shared memory

	// SharedIsDynamic says that SharedBytes is too much to declare, so the kernel
	// takes it from the start of dynamic shared memory. Plan and Clamp make room.
	SharedIsDynamic bool `json:"sharedIsDynamic,omitempty"`
	// Elastic says that any number of threads gives the same result.
	Elastic bool `json:"elastic,omitempty"`
	// Cooperative says that threads wait for each other in barriers or warp operations.
	Cooperative bool `json:"cooperative,omitempty"`
	// Prints says that the Status needs a print buffer.
	Prints bool `json:"prints,omitempty"`
	// Polls says that a loop may wait on an atomic variable.
	Polls bool `json:"polls,omitempty"`

	// Variants are in order of preference. The last has no guards.
	Variants []Variant `json:"variants"`
	Sites    []Site    `json:"sites,omitempty"`

	// Package is the import path of the kernel's package.
	Package string `json:"package,omitempty"`
	// Signature is a hash of the name, the type arguments and the parameters' layout.
	Signature string `json:"signature,omitempty"`
	// Source has the declarations of its own package that the kernel reaches.
	Source []Declaration `json:"source,omitempty"`

	// PTX is a whole module that holds every variant.
	PTX string `json:"-"`
}

// Variant is the kernel compiled for launches that meet some conditions.
type Variant struct {
	Entry string `json:"entry"`
	// Guards must each be at least 0.
	Guards []Expr `json:"guards,omitempty"`
	// Cover, if set, is the number of threads that an elastic kernel needs on
	// each of one or two axes. It replaces the caller's grid.
	Cover []Expr `json:"cover,omitempty"`
}

// Declaration is a top-level declaration as it was when the kernel was compiled.
type Declaration struct {
	File string `json:"file"` // a base name
	Line int    `json:"line"`
	Hash string `json:"hash"`
}
