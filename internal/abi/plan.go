package abi

import "math/bits"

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

// A Planner chooses among a kernel's variants.
type Planner struct {
	kernel  *Kernel
	choices []choice // for each variant but the last
}

type choice struct {
	guards guards
	cover  []Expr
}

// Planner does once the part of planning that is the same for every launch.
func (k *Kernel) Planner() Planner {
	p := Planner{kernel: k}
	for _, v := range k.Variants[:len(k.Variants)-1] {
		p.choices = append(p.choices, choice{newGuards(v.Guards), v.Cover})
	}
	return p
}

// Plan chooses the variant for a launch, and the grid to run it on, which has g's
// shape unless the kernel is elastic. args is the argument block and processors the
// GPU's multiprocessor count. Plan does not allocate.
func (p *Planner) Plan(args []byte, g Grid, processors int) (variant int, run Grid) {
	g = p.kernel.Clamp(g)
	for i := range p.choices {
		if run, ok := p.choices[i].plan(args, g, processors); ok {
			return i, run
		}
	}
	return len(p.choices), g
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

func (c *choice) plan(args []byte, g Grid, processors int) (Grid, bool) {
	if len(c.cover) > 0 {
		need := [2]int{1, 1}
		for axis, e := range c.cover {
			n, ok := e.Eval(args, &g, processors)
			if !ok || n > int64(MaxBlocks[0]) {
				return g, false
			}
			need[axis] = max(int(n), 1)
		}
		g.Threads = coverBlock(need, len(c.cover), processors)
		g.Blocks = [3]int{ceilDiv(need[0], g.Threads[0]), ceilDiv(need[1], g.Threads[1]), 1}
		if g.Blocks[1] > MaxBlocks[1] {
			return g, false
		}
	}
	ok := c.guards.hold(args, &g, processors)
	return g, ok
}

// coverBlock shapes a block for a launch that needs so many threads on each axis.
func coverBlock(need [2]int, axes, processors int) [3]int {
	// With few blocks, smaller ones spread more evenly over the multiprocessors.
	const blocksPerProcessor = 4
	size := CoverThreads
	for size > 2*warpThreads && need[0]*need[1] < size*blocksPerProcessor*processors {
		size /= 2
	}
	if axes == 1 {
		return [3]int{size, 1, 1}
	}
	rows := min(size/min(ceilPow2(need[0]), warpThreads), ceilPow2(need[1]))
	return [3]int{size / rows, rows, 1}
}

func ceilDiv(n, d int) int { return (n + d - 1) / d }

func ceilPow2(n int) int { return 1 << bits.Len(uint(n-1)) }
