package cuda_test

import (
	"math"
	"testing"

	"github.com/gouda-gpu/gouda/cuda"
)

func TestGridsCoverTheirSize(t *testing.T) {
	dim := func(x, y, z int) cuda.Dim3 { return cuda.Dim3{X: x, Y: y, Z: z} }
	for _, c := range []struct {
		grid            cuda.Grid
		blocks, threads cuda.Dim3
	}{
		{cuda.Over(0), dim(0, 1, 1), dim(256, 1, 1)},
		{cuda.Over(256), dim(1, 1, 1), dim(256, 1, 1)},
		{cuda.Over(257), dim(2, 1, 1), dim(256, 1, 1)},
		{cuda.Over(math.MaxInt), dim(1<<55, 1, 1), dim(256, 1, 1)},
		{cuda.Over(-1), dim(-1, 1, 1), dim(256, 1, 1)},
		{cuda.Over2D(17, 16), dim(2, 1, 1), dim(16, 16, 1)},
		{cuda.Over2D(17, 0), dim(0, 1, 1), dim(16, 16, 1)},
		{cuda.Over2D(0, 17), dim(0, 2, 1), dim(16, 16, 1)},
		{cuda.Over2D(-1, 0), dim(-1, 1, 1), dim(16, 16, 1)},
		{cuda.Cover(dim(9, 0, 5), dim(4, 0, 2)), dim(3, 1, 3), dim(4, 1, 2)},
		{cuda.Cover(dim(9, 0, 0), dim(0, 0, 0)), dim(9, 1, 1), dim(0, 1, 1)},
	} {
		if want := (cuda.Grid{Blocks: c.blocks, Threads: c.threads}); c.grid != want {
			t.Errorf("got %+v, want %+v", c.grid, want)
		}
	}
}
