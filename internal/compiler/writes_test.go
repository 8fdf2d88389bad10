package compiler_test

import (
	"slices"
	"testing"

	"github.com/gouda-gpu/gouda/internal/abi"
	"github.com/gouda-gpu/gouda/internal/test/kerneltest"
)

func TestTheDescriptionListsTheSlicesThatAreNeverWritten(t *testing.T) {
	const a, b, c = abi.HeaderBytes, abi.HeaderBytes + 24, abi.HeaderBytes + 48
	for body, want := range map[string][]int{
		"a[0] = b[0]":                   {b, c},
		"copy(b[1:], a)":                {a, c},
		"kernel.AtomicAdd(&c[a[0]], 1)": {a, b},
		"p := &a[0]; if c[0] > 0 { p = &b[0] }; *p = 1": {c},
		"all := [2][]int32{a, b}; all[c[0]&1][0] = 1":   nil, // or c alone, if the pointer can be followed
	} {
		k := kerneltest.FromSource(t, `package p
			import "github.com/gouda-gpu/gouda/kernel"
			//gouda:kernel
			func k(t kernel.Thread, a, b, c []int32) { `+body+` }`, "k")
		if got := k.Optimised.ReadOnly; !slices.Equal(got, want) && (want != nil || !slices.Equal(got, []int{c})) {
			t.Errorf("%s: got %v, want %v", body, got, want)
		}
	}
}
