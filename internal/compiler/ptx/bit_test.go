package ptx_test

import (
	"math/bits"
	"testing"
	"unsafe"

	"github.com/gouda-gpu/gouda/internal/abi"
	"github.com/gouda-gpu/gouda/internal/test/kerneltest"
	"github.com/gouda-gpu/gouda/kernel"
)

//gouda:kernel
func placeByEachBit[T uint8 | int32 | uint64](t kernel.Thread, out []uint32, x []T) {
	id := t.ThreadIdx().X
	if id == 0 {
		out[16*len(x)] = 1
	}
	word, own, sum := x[id], out[16*id:][:16], uint32(0)
	for k := range min(16, 8*int(unsafe.Sizeof(word))) {
		set := word&(1<<k) != 0
		sum += uint32(bits.OnesCount32(t.Ballot(set)))
		place := sum
		if !set {
			place = uint32(id) - sum
		}
		own[k] = place
	}
}

func spread[T uint8 | int32 | uint64](n int) []T {
	x := make([]T, n)
	for i := range x {
		x[i] = T(i * 0x9E3779B9)
	}
	return x
}

func TestTestsOfManyBitsAroundVotesAssemble(t *testing.T) {
	for _, c := range []struct{ kernel, x any }{
		{placeByEachBit[uint8], spread[uint8](32)}, {placeByEachBit[int32], spread[int32](32)}, {placeByEachBit[uint64], spread[uint64](32)},
	} {
		kerneltest.Check(t, c.kernel, kerneltest.Blocks(1, 32), make([]uint32, 16*32+1), c.x)
		t.Run("ptxas", func(t *testing.T) {
			k := kerneltest.Compiled(t, c.kernel)
			kerneltest.AssembleFor(t, "sm_90a", k.Optimised.PTX(abi.SM90a))
			kerneltest.AssembleFor(t, "sm_90", k.Plain.PTX(abi.SM70))
		})
	}
}
