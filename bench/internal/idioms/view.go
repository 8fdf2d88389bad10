package idioms

import (
	"github.com/gouda-gpu/gouda/array"
	h "github.com/gouda-gpu/gouda/bench/internal/harness"
	"github.com/gouda-gpu/gouda/cuda"
	"github.com/gouda-gpu/gouda/kernel"
)

//gouda:kernel
func blurView(t kernel.Thread, dst, src array.View[float32]) {
	for x, y := range t.Range2D(dst.Dim(1), dst.Dim(0)) {
		*dst.At(y, x) = 0.2 * (*src.At(y, x+1) + *src.At(y+1, x) + *src.At(y+1, x+1) + *src.At(y+1, x+2) + *src.At(y+2, x+1))
	}
}

//gouda:kernel
func blurSlice(t kernel.Thread, dst, src []float32, width, height, pitch int) {
	for x, y := range t.Range2D(width, height) {
		i := (y+1)*pitch + x + 1
		dst[y*width+x] = 0.2 * (src[i-pitch] + src[i-1] + src[i] + src[i+1] + src[i+pitch])
	}
}

func setupBlur(side int) func(*h.Env) h.Pair {
	return func(e *h.Env) h.Pair {
		n := e.Size(side, 12)
		pitch, grid := n+4, cuda.Over2D(n, n)
		dst, src := h.Make[float32](e, n*n), h.Random[float32](e, (n+2)*pitch, 0, 1)
		to, from := h.Shaped(e, dst, n, n), h.Shaped(e, src, n+2, pitch)
		return h.Pair{
			Go:    func() error { return launchBlurView(e.Stream, grid, to, from) },
			Peer:  func() error { return launchBlurSlice(e.Stream, grid, dst, src, n, n, pitch) },
			Check: h.Agree(e, 1e-6, dst),
			Bytes: 8 * n * n,
		}
	}
}

//gouda:kernel
func addView(t kernel.Thread, c, a, b array.View[float32]) {
	for x, y := range t.Range2D(c.Dim(2), c.Dim(1)) {
		for z := range c.Dim(0) {
			*c.At(z, y, x) = *a.At(z, y, x) + *b.At(z, y, x)
		}
	}
}

//gouda:kernel
func addSlice(t kernel.Thread, c, a, b []float32, width, height, depth int) {
	for x, y := range t.Range2D(width, height) {
		for z := range depth {
			i := (z*height+y)*width + x
			c[i] = a[i] + b[i]
		}
	}
}

func setupAdd(planes int) func(*h.Env) h.Pair {
	return func(e *h.Env) h.Pair {
		depth, side := e.Size(planes, 3), e.Size(512, 12)
		n, grid := depth*side*side, cuda.Over2D(side, side)
		c, a, b := h.Make[float32](e, n), h.Random[float32](e, n, 0, 1), h.Random[float32](e, n, 0, 1)
		cube := func(b cuda.Buffer[float32]) array.Array[float32] { return h.Shaped(e, b, depth, side, side) }
		vc, va, vb := cube(c), cube(a), cube(b)
		return h.Pair{
			Go:    func() error { return launchAddView(e.Stream, grid, vc, va, vb) },
			Peer:  func() error { return launchAddSlice(e.Stream, grid, c, a, b, side, side, depth) },
			Check: h.Agree(e, 0, c),
			Bytes: 12 * n,
		}
	}
}

// addAnyAxes adds arrays of any one shape, as a library's author would write it.
//
//gouda:kernel
func addAnyAxes(t kernel.Thread, c, a, b array.View[float32]) {
	for i := range t.Range(c.Len()) {
		var at [array.MaxAxes]int
		index := at[:c.Axes()]
		for axis := len(index) - 1; axis >= 0; axis-- {
			index[axis], i = i%c.Dim(axis), i/c.Dim(axis)
		}
		*c.At(index...) = *a.At(index...) + *b.At(index...)
	}
}

//gouda:kernel
func addStrided(t kernel.Thread, c, a, b []float32, width, height, plane, row int) {
	for i := range t.Range(len(c)) {
		at := i/width/height*plane + i/width%height*row + i%width
		c[at] = a[at] + b[at]
	}
}

func setupAddAnyAxes(e *h.Env) h.Pair {
	depth, side := e.Size(256, 3), e.Size(512, 12)
	n := depth * side * side
	c, a, b := h.Make[float32](e, n), h.Random[float32](e, n, 0, 1), h.Random[float32](e, n, 0, 1)
	cube := func(b cuda.Buffer[float32]) array.Array[float32] { return h.Shaped(e, b, depth, side, side) }
	vc, va, vb := cube(c), cube(a), cube(b)
	return h.Pair{
		Go:    func() error { return launchAddAnyAxes(e.Stream, cuda.Over(n), vc, va, vb) },
		Peer:  func() error { return launchAddStrided(e.Stream, cuda.Over(n), c, a, b, side, side, side*side, side) },
		Check: h.Agree(e, 0, c),
		Bytes: 12 * n,
	}
}
