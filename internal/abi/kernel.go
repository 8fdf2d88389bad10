// Package abi is what compiled kernels and the host agree on. Users commit generated files, which
// hold these types field by field. So a type here may gain a field, and never loses or renames one.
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

// MaxVariants lets a set of variants be one word.
const MaxVariants = 64

// Kernel describes one instance of a kernel.
type Kernel struct {
	Name        string // the Go name, with type arguments: "sum[float32]"
	Package     string // the import path of its package
	Module      string // and of that package's module
	ArgBytes    int    // the argument block's size, a multiple of 8
	SharedBytes int    // static shared memory

	// SharedIsDynamic says that SharedBytes is too much to declare, so the kernel
	// takes it from the start of dynamic shared memory. Plan and Clamp make room.
	SharedIsDynamic bool
	// KeepsGrid says that the CPU device must use the caller's grid, since code that only it runs may depend on that.
	KeepsGrid bool
	// Elastic says that any number of threads gives the same result.
	Elastic bool
	// AnyBlocks says that any number of blocks does, if they keep their shape.
	AnyBlocks bool
	// Block, if set, is the only shape that a block may have.
	Block [3]int
	// LeastThreads is the smallest block in which a RangeWarps has anyone to give its indexes to.
	LeastThreads int
	// Cooperative says that threads wait for each other in barriers or warp operations.
	Cooperative bool
	// SyncsGrid says that all blocks must run at once, and that the Status's Barrier must start at zero.
	SyncsGrid bool
	// Prints says that the Status needs a print buffer.
	Prints bool
	// Polls says that a loop may wait on an atomic variable.
	Polls bool
	// Stoppable says that the kernel heeds TagStoppable. It does no harm, and ends, whichever of its
	// blocks and of earlier kernels' are left out.
	Stoppable bool
	// Columns are for the CPU device.
	Columns []Column
	// ReadOnly has the offset in the argument block of each slice that the kernel never writes.
	ReadOnly []int

	// Counts has, for each Range loop, an expression that is positive if the loop may have elements.
	Counts []Expr

	// Variants are in order of preference. The last has no guards, and code for every target that can run the kernel.
	Variants []Variant
	Guards   []Guard // of all the variants, each once
	Args     []Arg   // the arguments that the guards read
	Sites    []Site
	Formulas []Formula
	Texts    []Text // the constant strings of messages

	Variables []Variable
	Local     Local // zero unless it is more than FreeLocalBytes

	// Parts are the tables, functions and entries from which the variants' modules are made.
	// In a Part, ".loc n" stands for Lines[n].
	Parts []string
	Lines []Position

	packed string // Parts, until Unpack is called on a stored kernel
}

// FreeLocalBytes is the local memory that the driver holds for every thread anyway.
const FreeLocalBytes = 1 << 10

// Local describes a thread's variables in local memory.
type Local struct {
	Bytes   int
	Largest string // "the variable a"
}

// Variant is the kernel compiled for launches that meet some conditions.
type Variant struct {
	Name   string // for users: "aligned"
	Entry  string
	Guards []int // indexes into the kernel's
	// Cover, if set, is the number of threads that an elastic kernel needs on
	// each of one or two axes. It replaces the caller's grid.
	Cover []Expr
	// CoverBlocks, if set, is likewise the number of blocks that a kernel with AnyBlocks needs.
	CoverBlocks Expr
	// CoverThreads, if set, is the most threads that a block of such a grid may have. It is a power of two.
	CoverThreads int
	// KeepsWidth says that the blocks of such a grid stay as narrow as the caller's. Its threads
	// go different ways, and those of a compact warp are the most alike.
	KeepsWidth bool
	// Shared, if set, is the dynamic shared memory that the variant needs for itself.
	Shared Expr
	// Threads is set in a tile kernel, whose blocks have so many, and TileBytes of dynamic shared memory.
	// Pieces is how many blocks are of use, or empty for one. Maps are the launcher's to fill.
	Threads, TileBytes int
	Pieces             Expr
	Maps               []TensorMap
	// Slower says why a tile kernel has no faster form than this, its first.
	Slower string
	// Reciprocals are numbers, read as unsigned, that the variant divides by. It takes a word for each after the
	// argument block: the largest uint64 over that number.
	Reciprocals []Expr
	// Code is by rising target. A target is left out if the code before it would be the same.
	Code []Code
}

// Code is a variant's module for one target.
type Code struct {
	Target Target
	Parts  []int // indexes into the kernel's, each after those that it names
}

// Arg names a scalar in the argument block as Go would: "n", "len(x)", "m.data".
type Arg struct {
	Offset  int64
	Name    string
	Address bool // it is where the slice of that name starts
}
