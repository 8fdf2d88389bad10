package opt_test

import (
	"testing"

	"github.com/gouda-gpu/gouda/internal/test/kerneltest"
	"github.com/gouda-gpu/gouda/kernel"
)

func bucket(i int) int { return int(uint32(i * i * 1000003)) }

//gouda:kernel
func probesTheNextBucketToo(t kernel.Thread, out, x []int32, at []uint8, n int) {
	for v := range t.Range(len(out)) {
		var s int32
		for i := range n {
			j := int(at[3*i])
			s += x[bucket(i)+j]
			s += x[bucket(i)]
			s += x[bucket(i+1)+int(at[3*(i+1)])]
		}
		out[v] = s
	}
}

// Only the first check keeps x[bucket(i)] in range. Unrolled, it repeats the last of the iteration before.
func TestALoadStaysBehindTheCheckThatReplacesItsOwn(t *testing.T) {
	kerneltest.Check(t, probesTheNextBucketToo, kerneltest.Blocks(1, 1), make([]int32, 16), make([]int32, 4), make([]uint8, 100), 32)
}

//gouda:kernel
func looksInTwoTables(t kernel.Thread, out, x, y []int32, at []uint8, seed uint32) {
	for i := range t.Range(len(out)) {
		j := int(at[i])
		k := int(uint32(i) ^ seed)
		small, large := (*[256]int32)(y), (*[300]int32)(x)
		out[i] = small[k+j] + large[k+j] + large[k]
	}
}

// The second check makes the third needless, and the first the second.
func TestALoadDoesNotPassACheckWhoseBoundsSettleTheOneItNeeds(t *testing.T) {
	kerneltest.Check(t, looksInTwoTables, kerneltest.Blocks(1, 1), make([]int32, 16), make([]int32, 300), make([]int32, 256), make([]uint8, 16), uint32(1<<20))
}

//gouda:kernel
func looksInTheSecondIfItCan(t kernel.Thread, out, x, y []int32, at []uint8) {
	for i := range t.Range(len(out)) {
		small, large := (*[256]int32)(y), (*[300]int32)(x)
		j, k := int(at[i]), bucket(i)
		s := small[k+j]
		if k+j+1 < 300 {
			s += large[k]
		}
		out[i] = s
	}
}

func TestALoadDoesNotPassACheckWhoseBoundsSettleItsBranch(t *testing.T) {
	kerneltest.Check(t, looksInTheSecondIfItCan, kerneltest.Blocks(1, 1), make([]int32, 16), make([]int32, 300), make([]int32, 256), make([]uint8, 16))
}
