package device

import (
	"github.com/gouda-gpu/gouda/internal/abi"
	"github.com/gouda-gpu/gouda/kernel"
)

// A Grid is the shape of a launch. cuda.Grid documents the fields.
type Grid struct {
	Blocks, Threads kernel.Dim3
	SharedBytes     int
}

func axes(d kernel.Dim3) [3]int { return [3]int{d.X, d.Y, d.Z} }

// checkGrid holds g against the device's limits, and returns it with each Y or Z of 0 made 1.
// The grid is empty if Blocks[0] is 0.
func (d *Device) checkGrid(op string, g Grid, elastic bool, staticShared int) (abi.Grid, error) {
	info := &d.info
	run := abi.Grid{Blocks: axes(g.Blocks), Threads: axes(g.Threads), SharedBytes: g.SharedBytes}
	if min(g.Blocks.X, g.Blocks.Y, g.Blocks.Z, g.Threads.X, g.Threads.Y, g.Threads.Z, g.SharedBytes) < 0 {
		return run, Errorf(ErrInvalid, op, "the grid has a negative size: %+v", g)
	}
	if g.Blocks.X == 0 {
		return run, nil
	}
	if g.Threads.X == 0 {
		return run, Errorf(ErrInvalid, op, "the grid's blocks have no threads: Threads.X is 0")
	}
	maxThreads, maxBlocks := axes(info.MaxThreads), axes(info.MaxBlocks)
	for axis := range 3 {
		run.Blocks[axis], run.Threads[axis] = max(run.Blocks[axis], 1), max(run.Threads[axis], 1)
		if n, limit := run.Threads[axis], maxThreads[axis]; n > limit {
			return run, Errorf(ErrInvalid, op, "Threads.%c is %d, and the limit is %d", "XYZ"[axis], n, limit)
		}
		if n, limit := run.Blocks[axis], maxBlocks[axis]; n > limit && !elastic {
			return run, Errorf(ErrInvalid, op, "Blocks.%c is %d, and the limit is %d", "XYZ"[axis], n, limit)
		}
	}
	if n := blockSize(&run); n > info.MaxThreadsPerBlock {
		return run, Errorf(ErrInvalid, op, "a block has %d threads, and the limit is %d", n, info.MaxThreadsPerBlock)
	}
	if g.SharedBytes > info.MaxSharedBytes-staticShared {
		return run, tooMuchShared(op, g.SharedBytes, staticShared, info.MaxSharedBytes)
	}
	return run, nil
}

func blockSize(g *abi.Grid) int { return g.Threads[0] * g.Threads[1] * g.Threads[2] }

func tooMuchShared(op string, dynamic, static, limit int) error {
	return Errorf(ErrInvalid, op, "a block needs %d bytes of shared memory from SharedBytes and %d for the kernel's variables, and the limit is %d in all",
		dynamic, static, limit)
}
