package main

import (
	"strings"
	"testing"

	"github.com/gouda-gpu/gouda/cuda"
	"github.com/gouda-gpu/gouda/internal/test/devtest"
)

func TestRun(t *testing.T) {
	devtest.Each(t, func(t *testing.T, dev *cuda.Device) {
		var out strings.Builder
		if err := run(&out, dev, 1001, 3); err != nil || !strings.Contains(out.String(), "\nratio ") {
			t.Errorf("error %v, output:\n%s", err, &out)
		}
	})
}
