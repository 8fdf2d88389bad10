package harness

import (
	"embed"
	"fmt"
	"io/fs"
	"slices"

	"github.com/gouda-gpu/gouda/cuda"
)

//go:embed twin.h
var twinHeader string

// Twins returns the source that is twin.h and then each file of a folder.
func Twins(files embed.FS) Source {
	text := twinHeader
	names, _ := fs.Glob(files, "*") // the pattern is well formed
	for _, name := range names {
		data, _ := files.ReadFile(name) // an embedded file always reads
		text += fmt.Sprintf("#line 1 %q\n%s", name, data)
	}
	return Source{Text: text, cubin: true}
}

// Twin returns the side that launches a kernel of the suite's Twins, or nil if they are not loaded.
// An int among args is passed as an int32.
func (e *Env) Twin(name string, grid cuda.Grid, args ...any) func() error {
	if e.twins == nil {
		return nil
	}
	f, err := e.twins.Function(name)
	e.Fail(err)
	for i, arg := range args {
		if n, ok := arg.(int); ok {
			args[i] = int32(n)
		}
	}
	return func() error { return f.Launch(e.Stream, grid, args...) }
}

// Linear returns a grid of so many blocks of so many threads.
func Linear(blocks, threads int) cuda.Grid {
	return cuda.Grid{Blocks: cuda.Dim3{X: blocks}, Threads: cuda.Dim3{X: threads}}
}

// Image returns the grid of 32×8 blocks that covers w×h points.
func Image(w, h int) cuda.Grid {
	return cuda.Cover(cuda.Dim3{X: w, Y: h}, cuda.Dim3{X: 32, Y: 8})
}

// Fastest tunes a peer, as its author would: it tries the side for each setting, and returns the one that takes least time.
func (e *Env) Fastest(settings []int, side func(setting int) func() error) func() error {
	sides := Tabulate(len(settings), func(i int) func() error { return side(settings[i]) })
	if sides[0] == nil || e.err != nil {
		return nil
	}
	samples, err := interleave(e.Stream, sides, 2)
	if e.Fail(err) {
		return nil
	}
	times := Tabulate(len(sides), func(i int) float64 { return slices.Min(samples[i]) })
	return sides[slices.Index(times, slices.Min(times))]
}

// TwinOver is Twin with a thread for each of n, in blocks of the size that is fastest.
func (e *Env) TwinOver(name string, n int, args ...any) func() error {
	return e.Fastest([]int{64, 128, 256}, func(threads int) func() error {
		return e.Twin(name, cuda.Cover(cuda.Dim3{X: n}, cuda.Dim3{X: threads}), args...)
	})
}

// TwinOver2D is Twin with a thread for each of w×h points, in blocks of the shape that is fastest.
func (e *Env) TwinOver2D(name string, w, h int, args ...any) func() error {
	return e.Fastest([]int{16, 32, 128}, func(width int) func() error {
		return e.Twin(name, cuda.Cover(cuda.Dim3{X: w, Y: h}, cuda.Dim3{X: width, Y: 256 / width}), args...)
	})
}
