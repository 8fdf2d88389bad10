// Package opt holds the passes from IR to IR. A file's name says what it is:
//
//	pipeline.go, variants*.go the list of passes, and the variants that it is run for
//	dump.go                   a variant as text
//	pass_*.go                 one pass each, under its name in that list; testdata shows it at work
//	analysis_*.go             what passes ask about a kernel
//	prover*.go                the analysis that shows indexes to be in range
//	simplify*.go              the clean-up that follows most passes
//	edit_*.go                 ways of changing the IR that passes share
package opt

import (
	"fmt"
	"slices"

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
	Guards []abi.Guard // what it has assumed, for the launcher to test
	Cover  []abi.Expr  // see abi.Variant
	Polls  bool        // a loop may wait on an atomic

	KeepsWidth   bool     // see abi.Variant
	CoverThreads int      // likewise
	CoverBlocks  abi.Expr // likewise
	Shared       abi.Expr // likewise
	Reciprocals  []abi.Expr

	// Combined says that each block gathers its atomic updates of small slices in shared memory.
	Combined bool
	// Checked says that the variant makes no bet: it assumes only what every correct
	// launch meets, given the sizes, alignment and separate buffers of its level.
	Checked bool

	traits  Traits
	form    string // of a tile kernel, whose variants have no other names
	special string // names the likely values that it takes some arguments to have
	ragged  bool   // a loop's loads are not worth a promise about the length of rows

	// What the guards promise.
	separate         bool    // no slice that is written overlaps another
	smallGrid        [3]bool // on each axis, 32 bits can number the threads
	assumed          map[*ir.Value]interval
	evaluatedExactly map[*ir.Value]bool  // by the launcher, so without wrapping
	multiples        map[*ir.Value]int64 // a power of two that divides the value

	// What one pass leaves for a later one.
	neededIf       map[*ir.Value][]test // the tests without which a load's value is not used, or a store changes nothing
	remainders     map[*ir.Block]bool   // the headers of loops that take what an unrolled one leaves
	checksRemoved  bool                 // remove-checks has run
	longIterations bool                 // a widened Range holds a loop
	tableBytes     abi.Expr             // of a Combined variant whose grid the launcher chooses
	spared         sparing

	// What decides which other variants are worth compiling.
	bets           bool // a correct launch may fail one of its guards
	widened        bool
	missedVectors  bool
	alignedVectors bool // it has vectors that rest on a promise of alignment
	alignedRows    bool // some of those are along a loop, and rest on a promise of their own
	couldCombine   bool
}

// backEnd says what a pass is good for.
type backEnd int

const (
	anywhere backEnd = iota // it would serve any processor
	gpu                     // it is about threads, or a GPU's memory or registers
)

// A pass called a-b is in pass_a_b.go.
type pass struct {
	name   string
	from   Level
	serves backEnd
	run    func(*Variant)
}

var passes = []pass{
	{"drop-checks", Plain, anywhere, dropChecks},
	{"read-arguments-in-place", General, gpu, readArgumentsInPlace},
	{"reduce-by-keys", General, gpu, reduceByKeys},
	{"unroll-constant-loops", General, anywhere, unrollConstantLoops},
	{"unroll-array-loops", General, gpu, unrollArrayLoops},
	{"branches-to-selects", General, anywhere, branchesToSelects},
	{"unroll-swaps", General, gpu, unrollSwaps},
	{"mark-read-only", General, gpu, markReadOnly},
	{"read-originals-in-place", Plain, anywhere, readOriginalsInPlace},
	{"select-array-elements", General, gpu, selectArrayElements},
	{"forward-loads", General, anywhere, forwardLoads},
	{"hoist-invariants", General, anywhere, hoistInvariants},
	{"normalise-loops", General, anywhere, normaliseLoops},
	{"poll-in-waits", Plain, gpu, pollInWaits},
	{"assume-small", Fast, anywhere, assumeSmall},
	{"assume-whole-warps", Fast, gpu, assumeWholeWarps},
	{"version-conversions", Fast, gpu, versionConversions},
	{"normalise-loops", Fast, anywhere, normaliseLoops},
	{"unswitch-loops", Fast, anywhere, unswitchLoops},
	{"peel-first-iterations", Fast, anywhere, peelFirstIterations},
	{"widen-indexes", Fast, anywhere, widenIndexes},
	{"settle-comparisons", General, anywhere, settleComparisons},
	{"unroll-constant-loops", Fast, anywhere, unrollConstantLoops},
	{"narrow-array-elements", General, gpu, narrowArrayElements},
	{"remove-checks", General, anywhere, removeChecks},
	{"narrow-shuffles", General, gpu, narrowShuffles},
	{"pad-shared", General, gpu, padShared},
	{"spare-shared", General, gpu, spareShared},
	{"compare-ranges", Plain, gpu, compareRanges},
	{"hoist-invariants", General, anywhere, hoistInvariants},
	{"version-loops", General, anywhere, versionLoops},
	{"forward-swaps", General, gpu, forwardSwaps},
	{"unroll-bounded-loops", General, anywhere, unrollBoundedLoops},
	{"load-fields-together", Fast, gpu, loadFieldsTogether},
	{"hoist-loads", Fast, anywhere, hoistLoads},
	{"accumulate-in-registers", General, anywhere, accumulateInRegisters},
	{"speculate-loads", Wide, gpu, speculateLoads},
	{"merge-branches", General, anywhere, mergeBranches},
	{"store-back", Wide, gpu, storeBack},
	{"merge-loads", Fast, gpu, mergeLoads},
	{"merge-stores", Fast, anywhere, mergeStores},
	{"branches-to-selects", Fast, anywhere, branchesToSelects},
	{"combine-atomics", Fast, gpu, combineAtomics},
	{"note-indexes", Plain, gpu, noteIndexes},
	{"widen-ranges", Wide, gpu, widenRanges},
	{"cover-ranges", Fast, gpu, coverRanges},
	{"lower-ranges", Plain, gpu, lowerRanges},
	{"version-conversions", Wide, gpu, versionConversions},
	{"normalise-loops", Fast, anywhere, normaliseLoops},
	{"settle-comparisons", Fast, anywhere, settleComparisons},
	{"version-edges", Fast, gpu, versionEdges},
	{"split-loops", Fast, anywhere, splitLoops},
	{"narrow-recurrences", Fast, gpu, narrowRecurrences},
	{"count-in-floats", Fast, gpu, countInFloats},
	{"pack-byte-stores", Fast, gpu, packByteStores},
	{"align-byte-loops", Fast, gpu, alignByteLoops},
	{"speculate-searches", Fast, gpu, speculateSearches},
	{"unroll-counted-loops", General, anywhere, unrollCountedLoops},
	{"express-indexes", General, gpu, expressIndexes},
	{"stage-arguments", Fast, gpu, stageArguments},
	{"move-arrays-to-shared", Fast, gpu, moveArraysToShared},
	{"sink-stores", Fast, gpu, sinkStores},
	{"load-ahead", Fast, gpu, loadAhead},
	{"load-before-stores", Fast, gpu, loadBeforeStores},
	{"overlap-loads", General, gpu, overlapLoads},
	{"gather-checks", General, anywhere, gatherChecks},
	{"merge-accesses", General, gpu, mergeAccesses},
	{"load-unaligned-words", Fast, gpu, loadUnalignedWords},
	{"unpack-late", General, gpu, unpackLate},
	{"avoid-bank-conflicts", General, gpu, avoidBankConflicts},
	{"copy-async", Fast, gpu, copyAsync},
	{"coalesce-stores", Fast, gpu, coalesceStores},
	{"pair-halves", General, gpu, pairHalves},
	{"relate-indexes", Fast, anywhere, relateIndexes},
	{"reduce-addresses", General, anywhere, reduceAddresses},
	{"hoist-invariants", General, anywhere, hoistInvariants},
	{"flatten-gathers", Fast, gpu, flattenGathers},
	{"merge-checks", General, anywhere, mergeChecks},
	{"saturate-conversions", General, gpu, saturateConversions},
	{"join-comparisons", General, anywhere, joinComparisons},
	{"clamp-limits", General, gpu, clampLimits},
	{"narrow-integers", General, gpu, narrowIntegers},
	{"divide-by-arguments", Fast, gpu, divideByArguments},
	{"divide-by-constants", General, anywhere, divideByConstants},
	{"divide-in-32-bits", General, gpu, divideIn32Bits},
	{"fuse-products", General, anywhere, fuseProducts},
	{"divide-floats", General, gpu, divideFloats},
	{"share-between-arms", Fast, gpu, shareBetweenArms},
	{"split-shared-sums", General, gpu, splitSharedSums},
	{"reduce-warps", General, gpu, reduceWarps},
	{"count-bytes", General, gpu, countBytes},
	{"promote-bytes", General, gpu, promoteBytes},
	{"dot-bytes", General, gpu, dotBytes},
	{"count-bits-together", General, gpu, countBitsTogether},
	{"add-in-32-bits", General, gpu, addIn32Bits},
	{"convert-bytes", General, gpu, convertBytes},
	{"pair-bytes", General, gpu, pairBytes},
	{"permute-bytes", General, gpu, permuteBytes},
	{"flatten-checks", General, gpu, flattenChecks},
	{"repeat-comparisons", Fast, gpu, repeatComparisons},
	{"zero-shared", Plain, gpu, zeroShared},
}

// An Observer is shown a variant after each pass.
type Observer func(pass string, v *Variant) error

// Verify is the Observer that checks the IR.
func Verify(_ string, v *Variant) error { return v.Verify() }

func newVariant(f *ir.Func, traits Traits, level Level) *Variant {
	return &Variant{Func: f, Level: level, traits: traits, assumed: map[*ir.Value]interval{}, multiples: map[*ir.Value]int64{},
		neededIf: map[*ir.Value][]test{}, remainders: map[*ir.Block]bool{}, evaluatedExactly: map[*ir.Value]bool{}}
}

// sharedPasses is how many passes come before the first that depends on the variant. They run once for all.
var sharedPasses = slices.IndexFunc(passes, func(p pass) bool { return p.name == "mark-read-only" })

// run runs those of the passes that belong to the variant's level.
func (k *Variant) run(passes []pass, observe Observer) error {
	for _, p := range passes {
		if k.Level < p.from {
			continue
		}
		p.run(k)
		if observe == nil {
			continue
		}
		if err := observe(p.name, k); err != nil {
			return fmt.Errorf("after pass %q in variant %s: %w\n%v", p.name, k.Name(), err, k.Func)
		}
	}
	return nil
}
