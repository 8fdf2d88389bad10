// Package opt holds the passes from IR to IR.
package opt

import (
	"fmt"

	"github.com/gouda-gpu/gouda/internal/abi"
	"github.com/gouda-gpu/gouda/internal/compiler/ir"
)

// Level says how much a variant may assume about its launches.
type Level int

// The levels. Each does all that the one before it does.
const (
	// Plain does only what the PTX writer needs.
	Plain Level = iota
	// General optimises, and assumes nothing.
	General
	// Fast assumes that indexes are in range and small, and that buffers do not overlap.
	Fast
	// Wide assumes alignment too, and gives a thread several elements at a time.
	Wide
)

func (l Level) String() string { return [...]string{"plain", "general", "fast", "wide"}[l] }

// Variant is a kernel being compiled at one level.
type Variant struct {
	*ir.Func
	Level  Level
	Guards []abi.Expr // what it has assumed, for the launcher to test
	Cover  []abi.Expr // see abi.Variant

	traits Traits
}

type pass struct {
	name string
	from Level
	run  func(*Variant)
}

var passes = []pass{
	{"drop checks", Plain, dropChecks},
	{"poll", Plain, pollInWaits},
	{"lower ranges", Plain, lowerRanges},
	{"fuse", General, fuseProducts},
}

// Compile runs the passes on a copy of f. With verify it checks the IR after each.
func Compile(f *ir.Func, traits Traits, level Level, verify bool) (*Variant, error) {
	v := &Variant{Func: f.Clone(), Level: level, traits: traits}
	for _, p := range passes {
		if level < p.from {
			continue
		}
		p.run(v)
		if !verify {
			continue
		}
		if err := v.Verify(); err != nil {
			return nil, fmt.Errorf("after pass %q at level %v: %w\n%v", p.name, level, err, v.Func)
		}
	}
	return v, nil
}
