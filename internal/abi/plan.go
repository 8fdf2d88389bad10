package abi

import (
	"cmp"
	"encoding/binary"
	"iter"
	"math"
	"math/bits"
	"slices"
	"sync/atomic"
)

// Grid is a launch's shape. Every dimension is at least 1.
type Grid struct {
	Blocks, Threads [3]int
	SharedBytes     int
}

// MaxBlocks is the hardware's limit on each axis of a grid.
var MaxBlocks = [3]int{1<<31 - 1, 65535, 65535}

// CoverThreads is the largest block that a Planner chooses. It fits whatever the register count.
const CoverThreads = 256

const warpThreads = 32

// The most that any GPU's multiprocessor holds.
const (
	processorThreads   = 2048
	processorBlocks    = 32
	processorRegisters = 64 << 10
)

// MostRegisters returns how many registers each of so many threads can have on one multiprocessor.
func MostRegisters(threads int) int {
	// Warps are dealt out to four register files, and a thread's registers come in eights.
	const threadUnit, registerUnit = 4 * warpThreads, 8
	return processorRegisters / (ceilDiv(threads, threadUnit) * threadUnit) &^ (registerUnit - 1)
}

// A Planner chooses among a kernel's variants.
type Planner struct {
	kernel    *Kernel
	available uint64 // the variants that have code for the target, as a set
	tooLarge  uint64 // those taken from it by LimitShared
	groups    []group
	// afterCover has, by variant, the guards that read the grid which its Cover makes.
	afterCover []conditions
	registers  []atomic.Int32 // by variant, once it is loaded
	explained  atomic.Uint64
}

// A group is the guards that one set of variants needs.
type group struct {
	variants uint64
	conditions
}

// Planner does once the part of planning that is the same for every launch on a target.
func (k *Kernel) Planner(target Target) *Planner {
	p := &Planner{kernel: k, afterCover: make([]conditions, len(k.Variants)), registers: make([]atomic.Int32, len(k.Variants))}
	neededBy := make([]uint64, len(k.Guards))
	for i, v := range k.Variants {
		if v.codeFor(target) != nil {
			p.available |= 1 << i
		}
		for _, guard := range v.Guards {
			if g := k.Guards[guard]; (len(v.Cover) > 0 || len(v.CoverBlocks) > 0) && g.Expr.readsGrid() && g.Kind != GuardCoverage {
				p.afterCover[i].add(g)
			} else {
				neededBy[guard] |= 1 << i
			}
		}
	}
	for guard, variants := range neededBy {
		i := slices.IndexFunc(p.groups, func(g group) bool { return g.variants == variants })
		if i < 0 {
			i, p.groups = len(p.groups), append(p.groups, group{variants: variants})
		}
		p.groups[i].add(k.Guards[guard])
	}
	return p
}

// NoteRegisters tells the planner how many registers each thread of a variant takes.
func (p *Planner) NoteRegisters(variant, registers int) { p.registers[variant].Store(int32(registers)) }

// Available returns the variants that Plan may choose.
func (p *Planner) Available() iter.Seq[int] {
	return func(yield func(int) bool) {
		for left := p.available; left != 0 && yield(bits.TrailingZeros64(left)); {
			left &= left - 1
		}
	}
}

// Plan chooses the variant for a launch, and the grid to run it on, which has g's
// shape unless the kernel leaves that open. args is the argument block and processors the
// GPU's multiprocessor count. Plan does not allocate, and tests no guard twice on one grid.
func (p *Planner) Plan(args []byte, g Grid, processors int) (variant int, run Grid) {
	if g = p.kernel.Clamp(g); p.kernel.AnyBlocks {
		// The caller may have counted a thread for each index, where it takes a warp or a block.
		g.Blocks = [3]int{max(processors, 1) * min(processorThreads/(g.Threads[0]*g.Threads[1]*g.Threads[2]), processorBlocks), 1, 1}
	}
	last := len(p.afterCover) - 1
	left := p.available &^ (1<<last | p.unwanted())
	tested := uint64(0) // the variants whose groups have all been tested
	for left != 0 {
		best := bits.TrailingZeros64(left)
		bit := uint64(1) << best
		for i := range p.groups {
			if group := &p.groups[i]; group.variants&bit != 0 && group.variants&tested == 0 && !group.hold(args, &g, processors) {
				left &^= group.variants
			}
		}
		if left&bit != 0 {
			if run, ok := p.grid(best, args, g, processors); ok && p.afterCover[best].hold(args, &run, processors) {
				return best, run
			}
		}
		left, tested = left&^bit, tested|bit
	}
	if v := &p.kernel.Variants[last]; v.Threads > 0 {
		return last, v.tileGrid(args, processors)
	}
	return last, g
}

// AppendReciprocals completes the argument block of a launch on the grid that Plan has given.
func (v *Variant) AppendReciprocals(args []byte, run *Grid, processors int) []byte {
	for _, e := range v.Reciprocals {
		n, _ := e.Eval(args, run, processors) // a guard has seen to it
		args = binary.LittleEndian.AppendUint64(args, math.MaxUint64/max(uint64(n), 1))
	}
	return args
}

// Clamp returns the grid on which the last variant runs: g, cut to the
// hardware's limits if the kernel is elastic, with all its dynamic shared memory.
func (k *Kernel) Clamp(g Grid) Grid {
	if k.SharedIsDynamic {
		g.SharedBytes += k.SharedBytes
	}
	if k.Elastic {
		for axis, limit := range MaxBlocks {
			g.Blocks[axis] = min(g.Blocks[axis], limit)
		}
	}
	return g
}

// grid returns g with the threads and the shared memory that a variant asks for.
func (p *Planner) grid(variant int, args []byte, g Grid, processors int) (_ Grid, ok bool) {
	v := &p.kernel.Variants[variant]
	if v.Threads > 0 {
		return v.tileGrid(args, processors), true
	}
	if g, ok = v.cover(args, g, processors, int(p.registers[variant].Load())); ok && len(v.Shared) > 0 {
		var bytes int64
		bytes, ok = v.Shared.Eval(args, &g, processors)
		g.SharedBytes = int(bytes)
	}
	return g, ok
}

func (v *Variant) cover(args []byte, g Grid, processors, registers int) (Grid, bool) {
	if len(v.CoverBlocks) > 0 {
		n, ok := v.CoverBlocks.Eval(args, &g, processors)
		g.Blocks[0] = max(int(n), 1)
		return g, ok && n <= int64(MaxBlocks[0])
	}
	if len(v.Cover) == 0 {
		return g, true
	}
	need := [2]int{1, 1}
	for axis, e := range v.Cover {
		n, ok := e.Eval(args, &g, processors)
		if !ok || n > int64(MaxBlocks[0]) {
			return g, false
		}
		need[axis] = max(int(n), 1)
	}
	width := warpThreads
	if v.KeepsWidth && g.Threads[1] > 1 {
		width = min(ceilPow2(g.Threads[0]), warpThreads)
	}
	if len(v.Shared) > 0 {
		registers = 0 // each block has a table of its own
	}
	g.Threads = coverBlock(need, len(v.Cover), width, min(coverSize(need[0]*need[1], processors, registers), cmp.Or(v.CoverThreads, CoverThreads)))
	g.Blocks = [3]int{ceilDiv(need[0], g.Threads[0]), ceilDiv(need[1], g.Threads[1]), 1}
	return g, g.Blocks[1] <= MaxBlocks[1]
}

// coverSize chooses the size of a block for so many threads, each with so many registers, or 0 if that is not known.
func coverSize(threads, processors, registers int) int {
	// Where registers keep blocks waiting, smaller ones fill the room that is left sooner.
	const fewRegisters, manyBlocks, smallest = 40, 4, 2 * warpThreads
	size := CoverThreads
	if registers > fewRegisters && threads > processors*processorRegisters/registers {
		size /= 2
	}
	// With few blocks, smaller ones may spread more evenly over the multiprocessors.
	busiest := func(size int) int { return ceilDiv(ceilDiv(threads, size), processors) * size }
	for size > smallest && threads < size*manyBlocks*processors && busiest(size) > busiest(smallest) {
		size /= 2
	}
	return size
}

// coverBlock shapes a block for a launch that needs so many threads on each axis.
func coverBlock(need [2]int, axes, width, size int) [3]int {
	if axes == 1 {
		return [3]int{size, 1, 1}
	}
	// Short rows would leave many threads of their last block idle.
	const leastWidth = 8
	for width > leastWidth && 8*need[0] < 7*ceilDiv(need[0], width)*width {
		width /= 2
	}
	rows := min(size/min(ceilPow2(need[0]), width), ceilPow2(need[1]))
	return [3]int{size / rows, rows, 1}
}

func ceilDiv(n, d int) int { return (n + d - 1) / d }

func ceilPow2(n int) int { return 1 << bits.Len(uint(n-1)) }
