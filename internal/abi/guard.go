package abi

// A Guard is something that a variant assumes about its launches, and that the launcher tests.
type Guard struct {
	Kind GuardKind
	// Expr is at least 0 where the assumption holds. The arguments that it reads name the cause.
	Expr Expr
	// Position is the code that gains by the assumption, or zero if that is no one place.
	Position Position
}

// GuardKind says what a Guard is about.
type GuardKind string

// The kinds of guard.
const (
	GuardSize      GuardKind = "size"      // a length or an argument is small, or not negative
	GuardAlignment GuardKind = "alignment" // an address or an argument is a multiple: 0 - x%n
	GuardOverlap   GuardKind = "overlap"   // two slices share no memory
	GuardIndex     GuardKind = "index"     // an index is in range
	GuardGrid      GuardKind = "grid"      // the grid has some size or shape
	GuardWork      GuardKind = "work"      // there is enough work to fill the GPU
)

// Position is a line of Go. File is as in a Site.
type Position struct {
	File string
	Line int
}
