package cuda_test

import (
	"fmt"
	"testing"

	"github.com/gouda-gpu/gouda/cuda"
	"github.com/gouda-gpu/gouda/driver"
)

func TestEnumsPrintTheirNames(t *testing.T) {
	got := fmt.Sprint(cuda.WaitBlock, cuda.FilterLinear, cuda.OnHost, cuda.AddressMirror, cuda.BoundaryZero, cuda.PreferL1,
		cuda.LimitStackSize, cuda.Place(7), driver.CU_LIMIT_STACK_SIZE, driver.Limit(99))
	if want := "WaitBlock FilterLinear OnHost AddressMirror BoundaryZero PreferL1 LimitStackSize Place(7) CU_LIMIT_STACK_SIZE Limit(99)"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
