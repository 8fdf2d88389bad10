package cpu

import (
	"runtime"
	"strings"
	"testing"
)

// With any other address a barrier would still be right, but would walk the whole stack.
func TestCallSitesEndWhereTheKernelIsCalled(t *testing.T) {
	if name := runtime.FuncForPC(kernelReturn).Name(); !strings.HasSuffix(name, "(*thread).call") {
		t.Errorf("kernelReturn is in %q", name)
	}
}
