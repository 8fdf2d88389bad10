package devtest_test

import (
	"slices"
	"testing"

	"github.com/gouda-gpu/gouda/cuda"
	"github.com/gouda-gpu/gouda/internal/test/devtest"
)

func TestEachGivesAWorkingCPUAndGPUEveryTime(t *testing.T) {
	var isGPU []bool
	for range 2 {
		devtest.Each(t, func(t *testing.T, dev *cuda.Device) {
			isGPU = append(isGPU, dev.IsGPU())
			b, err := cuda.Upload(dev.Stream(), []int{4, 5})
			if err != nil {
				t.Fatal(err)
			}
			if got, err := b.Get(dev.Stream(), 1); got != 5 || err != nil {
				t.Error(got, err)
			}
		})
	}
	if !slices.Equal(isGPU, []bool{false, true, false, true}) {
		t.Error(isGPU)
	}
}
