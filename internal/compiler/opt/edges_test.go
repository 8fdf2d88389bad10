package opt_test

import (
	"strings"
	"testing"

	"github.com/gouda-gpu/gouda/internal/test/kerneltest"
	"github.com/gouda-gpu/gouda/kernel"
)

func sumAround(x []int32, w, h, column, row, radius int, inside func(i, n int) int) (sum int32) {
	for d := -radius; d <= radius; d++ {
		sum += x[inside(row+d, h)*w+inside(column-d, w)]
	}
	return sum
}

func mirrored(i, n int) int {
	if i < 0 {
		return -i
	}
	if i >= n {
		return 2*n - 2 - i
	}
	return i
}

func wrapped(i, n int) int {
	if i < 0 {
		i += n
	}
	if i >= n {
		i -= n
	}
	return i
}

//gouda:kernel
func mirrorsByIfs(t kernel.Thread, out, x []int32, w, h, radius int) {
	for column, row := range t.Range2D(w, h) {
		out[row*w+column] = sumAround(x, w, h, column, row, radius, mirrored) + sumAround(x, w, h, column, row, 2, mirrored)
	}
}

//gouda:kernel
func mirrorsByExtremes(t kernel.Thread, out, x []int32, w, h, radius int) {
	for column, row := range t.Range2D(w, h) {
		out[row*w+column] = sumAround(x, w, h, column, row, radius, func(i, n int) int { return min(max(i, -i), 2*n-2-max(i, -i)) })
	}
}

//gouda:kernel
func wrapsByIfs(t kernel.Thread, out, x []int32, w, h, radius int) {
	for column, row := range t.Range2D(w, h) {
		out[row*w+column] = sumAround(x, w, h, column, row, radius, wrapped)
	}
}

//gouda:kernel
func stepsBack(t kernel.Thread, out, x []int32, w, h, _ int) {
	for column, row := range t.Range2D(w, h) {
		out[row*w+column] = sumAround(x, w, h, column, row, 2, func(i, n int) int {
			switch {
			case i < 0:
				return i + 2
			case i >= n:
				return i - 2
			}
			return i
		})
	}
}

//gouda:kernel
func readsBesideAFlatIndex(t kernel.Thread, out, x []int32, w, h, _ int) {
	for i := range t.Range(w * h) {
		if column, row := i%w, i/w; column != 0 && row != 0 && column != w-1 && row != h-1 {
			out[i] = x[i-1] + x[i+1] + x[i-w] + x[i+w]
		}
	}
}

func TestStencilsOnBuffersOfExactlyTheirSizeKeepNoCheck(t *testing.T) {
	const w, h, radius = 9, 7, 3
	x := make([]int32, w*h)
	for i := range x {
		x[i] = int32(i * i)
	}
	for what, f := range map[string]func(kernel.Thread, []int32, []int32, int, int, int){
		"mirrored by ifs": mirrorsByIfs, "mirrored by extremes": mirrorsByExtremes, "wrapped": wrapsByIfs, "stepped back": stepsBack, "flat": readsBesideAFlatIndex,
	} {
		if name := check(t, f, kerneltest.Blocks(1, 32), make([]int32, w*h), x, w, h, radius).Name; name == "general" || strings.Contains(name, "checked") {
			t.Errorf("%s: ran %s", what, name)
		}
		if outcome := kerneltest.Check(t, f, kerneltest.Blocks(1, 1), make([]int32, w*h), x[:w*h-2], w, h, radius); outcome.Fault == nil {
			t.Errorf("%s: a short buffer did not fault", what)
		}
	}
}

//gouda:kernel
func scalesByOneIfPresent(t kernel.Thread, out, x []int32, w, h int) {
	if row := t.Global().X; row < h {
		for column := range w {
			var scale int32
			if at := (w + w<<1) | 4; at >= 0 && at < len(x) {
				scale = x[at]
			}
			out[row*w+column] = x[row*w+column] * scale
		}
	}
}

// The test before the interior needs a sum that the kernel makes only within it.
func TestAnInteriorsTestComputesWhatItNeeds(t *testing.T) {
	for _, n := range []int{14, 21, 22, 40} {
		x := make([]int32, n)
		for i := range x {
			x[i] = int32(i + 1)
		}
		kerneltest.Check(t, scalesByOneIfPresent, kerneltest.Blocks(2, 1), make([]int32, 14), x, 7, 2)
	}
}
