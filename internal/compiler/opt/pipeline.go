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
	// Aligned assumes that buffers and rows start where vectors can.
	Aligned
	// Wide gives a thread several elements of a Range at a time.
	Wide
)

func (l Level) String() string { return [...]string{"plain", "general", "fast", "aligned", "wide"}[l] }

// Variant is a kernel being compiled at one level.
type Variant struct {
	*ir.Func
	Level  Level
	Guards []abi.Expr // what it has assumed, for the launcher to test
	Cover  []abi.Expr // see abi.Variant
	Polls  bool       // a loop may wait on an atomic

	traits                 Traits
	widened, missedVectors bool
	longIterations         bool // a widened Range holds a loop
	separate               bool // no slice that is written overlaps another
	assumed                map[*ir.Value]interval
	evaluatedExactly       map[*ir.Value]bool // by the launcher, so without wrapping
}

type pass struct {
	name string
	from Level
	run  func(*Variant)
}

var passes = []pass{
	{"drop checks", Plain, dropChecks},
	{"unroll constant loops", General, unrollConstantLoops},
	{"read arguments in place", General, readArgumentsInPlace},
	{"branches to selects", General, branchesToSelects},
	{"mark read-only", General, markReadOnly},
	{"forward loads", General, forwardLoads},
	{"hoist invariants", General, hoistInvariants},
	{"normalise loops", General, normaliseLoops},
	{"poll", Plain, pollInWaits},
	{"assume small", Fast, assumeSmall},
	{"widen indexes", Fast, widenIndexes},
	{"remove checks", General, removeChecks},
	{"hoist invariants", General, hoistInvariants},
	{"version loops", General, versionLoops},
	{"accumulate in registers", General, accumulateInRegisters},
	{"widen ranges", Wide, widenRanges},
	{"cover ranges", Fast, coverRanges},
	{"lower ranges", Plain, lowerRanges},
	{"normalise loops", Fast, normaliseLoops},
	{"unroll counted loops", General, unrollCountedLoops},
	{"load ahead", Fast, loadAhead},
	{"overlap loads", General, overlapLoads},
	{"gather checks", General, gatherChecks},
	{"merge accesses", General, mergeAccesses},
	{"reduce addresses", General, reduceAddresses},
	{"hoist invariants", General, hoistInvariants},
	{"merge checks", General, mergeChecks},
	{"narrow integers", General, narrowIntegers},
	{"divide in 32 bits", General, divideIn32Bits},
	{"fuse products", General, fuseProducts},
}

// compile runs the passes on a copy of f.
func compile(f *ir.Func, traits Traits, level Level, verify bool) (*Variant, error) {
	v := &Variant{Func: f.Clone(), Level: level, traits: traits,
		assumed: map[*ir.Value]interval{}, evaluatedExactly: map[*ir.Value]bool{}}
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
