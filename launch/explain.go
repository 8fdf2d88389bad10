package launch

import (
	"slices"
	"unsafe"

	"github.com/gouda-gpu/gouda/internal/abi"
	"github.com/gouda-gpu/gouda/internal/device"
)

// The CPU device explains a launch as it would go on an H100.
const (
	modelTarget     = abi.SM90a
	modelProcessors = 132
)

// explain reports the variant that a GPU would have taken for a launch on the CPU device.
func (in *instance) explain(g device.Grid, args unsafe.Pointer) {
	if g.Blocks.X == 0 {
		return
	}
	block, grid := in.modelLaunch(g, args)
	variant, _ := in.explainer.Plan(block, grid, modelProcessors)
	in.explainer.Explain(variant, block, grid, modelProcessors)
}

// modelLaunch returns what a kernel's expressions would read on a GPU.
func (in *instance) modelLaunch(g device.Grid, args unsafe.Pointer) ([]byte, abi.Grid) {
	block := make([]byte, in.kernel.ArgBytes)
	params := block[abi.HeaderBytes:]
	for _, m := range in.plan.values {
		copy(params[m.to:], bytesAt(args, m.from, m.size))
	}
	// A GPU's allocations start at multiples of 256, which Go's do not. So addresses are made up.
	var allocations []*device.Resource
	for _, m := range in.plan.buffers {
		b := (*device.Buffer[byte])(unsafe.Add(args, m.from))
		if b.Len() > 0 {
			allocations = append(allocations, b.Span().Resource())
			start := uint64(slices.Index(allocations, b.Span().Resource())+1) << 44
			putSlice(params[m.to:], start+uint64(b.Span().Offset), b.Len())
		}
	}
	return block, abi.Grid{
		Blocks:      [3]int{g.Blocks.X, max(g.Blocks.Y, 1), max(g.Blocks.Z, 1)},
		Threads:     [3]int{g.Threads.X, max(g.Threads.Y, 1), max(g.Threads.Z, 1)},
		SharedBytes: g.SharedBytes,
	}
}
