package main

import (
	"strings"
	"testing"

	"github.com/gouda-gpu/gouda/cuda"
	"github.com/gouda-gpu/gouda/internal/dl"
	"github.com/gouda-gpu/gouda/internal/test/devtest"
)

func TestLossFalls(t *testing.T) {
	devtest.EachWith(t, dl.CuBLAS, func(t *testing.T, dev *cuda.Device) {
		var out strings.Builder
		err := train(&out, dev)
		t.Log("\n", &out)
		if err != nil {
			t.Fatal(err)
		}
		if !strings.Contains(out.String(), "step    0  loss 1.") {
			t.Error("an untrained network should do no better than guessing")
		}
	})
}
