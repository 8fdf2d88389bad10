package math32_test

import (
	"fmt"

	"github.com/gouda-gpu/gouda/kernel/math32"
)

// The same function serves a kernel and the host.
func Example() {
	sigmoid := func(x float32) float32 { return 1 / (1 + math32.Exp(-x)) }
	fmt.Printf("%.4f\n", sigmoid(1))
	// Output: 0.7311
}
