package opt_test

import (
	"testing"

	"github.com/gouda-gpu/gouda/internal/test/kerneltest"
	"github.com/gouda-gpu/gouda/kernel"
)

//gouda:kernel
func doWhile(t kernel.Thread, x []int32, n int) {
	for i := range t.Range(len(x)) {
		v := int32(1)
		for j := 0; ; {
			v *= 3
			if j++; j >= n {
				break
			}
		}
		x[i] += v
	}
}

func TestWideningTakesAnInnerLoopThatTestsAtItsEnd(t *testing.T) {
	o := kerneltest.Check(t, doWhile, kerneltest.Blocks(1, 4), make([]int32, 18), 3)
	if o.Fault != nil {
		t.Error(o.Fault)
	}
}
