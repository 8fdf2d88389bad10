package ir

// Target is the oldest kind of GPU that a function's code must run on.
type Target uint8

// The targets. Each has the instructions of those before it.
const (
	SM70 Target = iota
	SM80
	SM90a
)

// Targets lists them all, oldest first.
var Targets = []Target{SM70, SM80, SM90a}

// String returns the name that PTX gives the target.
func (t Target) String() string { return [...]string{"sm_70", "sm_80", "sm_90a"}[t] }
