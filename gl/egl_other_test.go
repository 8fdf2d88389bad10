//go:build !linux || nogpu

package gl_test

import (
	"testing"

	"github.com/gouda-gpu/gouda/cuda"
)

func headless(t *testing.T) (*cuda.Device, openGL) {
	t.Skip("a headless context needs Linux and a GPU")
	return nil, nil
}
