package opt_test

import (
	"testing"

	"github.com/gouda-gpu/gouda/internal/test/kerneltest"
	"github.com/gouda-gpu/gouda/kernel"
)

//gouda:kernel
func addsTheOneBefore(t kernel.Thread, out, x []int32, at []int8) {
	for i := range t.Range(len(out)) {
		j := at[i]
		out[i] = x[j] + x[j-1]
	}
}

// Only the check of j shows that j-1 does not wrap.
func TestACheckIsNotDroppedOnItsOwnWord(t *testing.T) {
	kerneltest.Check(t, addsTheOneBefore, kerneltest.Blocks(1, 1), make([]int32, 1), make([]int32, 200), []int8{-128})
}

//gouda:kernel
func addsThreeAround(t kernel.Thread, out, x []int32, at []int8) {
	for i := range t.Range(len(out)) {
		j := at[i]
		out[i] = x[int(j)+1] + x[j-1] + x[j]
	}
}

func TestACheckIsNotDroppedOnTheWordOfOneThatItStandsFor(t *testing.T) {
	kerneltest.Check(t, addsThreeAround, kerneltest.Blocks(1, 1), make([]int32, 1), make([]int32, 200), []int8{-128})
}

//gouda:kernel
func searchesToTheLastByte(t kernel.Thread, x, marks []int32, out []int, n int) {
	for v := range t.Range(len(out)) {
		at := -1
		for i := 1; i < n; i++ {
			if marks[x[int8(i)]] == 1 {
				at = i
				break
			}
			if i >= 127 {
				break
			}
		}
		out[v] = at
	}
}

// Only the second way out keeps int8(i) from wrapping.
func TestAStreamDoesNotWrapPastAWayOut(t *testing.T) {
	kerneltest.Check(t, searchesToTheLastByte, kerneltest.Blocks(1, 1), make([]int32, 200), []int32{0}, make([]int, 1), 200)
}
