package ir

import "github.com/gouda-gpu/gouda/internal/abi"

// Target is the oldest kind of GPU that a function's code must run on.
type Target = abi.Target

// The targets. Each has the instructions of those before it.
const (
	SM70  = abi.SM70
	SM80  = abi.SM80
	SM90a = abi.SM90a
)

// Targets lists them all, oldest first.
var Targets = []Target{SM70, SM80, SM90a}
