package harness

import (
	"cmp"
	"runtime"

	"github.com/gouda-gpu/gouda/array"
	"github.com/gouda-gpu/gouda/cuda"
)

// An Env is where one case runs. Its device is closed afterwards, which frees all that the
// case allocated. Helpers that take an Env keep the first error in it, and the harness
// reports that error instead of running the case.
type Env struct {
	Device *cuda.Device
	Stream *cuda.Stream
	// Options is for a case that runs itself in a second process too.
	Options Options

	cleanups []func() error
	small    bool
	library  *library
	twins    *cuda.Module
	lent     []lender // buffers whose addresses C++ holds, kept from the garbage collector
	err      error
	seed     uint64
}

// Fail keeps err, unless it is nil or an earlier error is kept. It reports whether any is.
func (e *Env) Fail(err error) bool {
	e.err = cmp.Or(e.err, err)
	return e.err != nil
}

// Cleanup has f called when the case is over, before its device is closed.
func (e *Env) Cleanup(f func() error) { e.cleanups = append(e.cleanups, f) }

// Size returns full in a benchmark, and small in a test of the benchmark.
func (e *Env) Size(full, small int) int {
	if e.small {
		return small
	}
	return full
}

// Make returns a zeroed buffer.
func Make[T any](e *Env, n int) cuda.Buffer[T] {
	b, err := cuda.Make[T](e.Stream, n)
	e.Fail(err)
	return b
}

// Upload returns a buffer that holds src.
func Upload[T any](e *Env, src []T) cuda.Buffer[T] {
	b, err := cuda.Upload(e.Stream, src)
	e.Fail(err)
	return b
}

// Shaped returns b as a row-major array.
func Shaped[T any](e *Env, b cuda.Buffer[T], shape ...int) array.Array[T] {
	a, err := array.Of(b, shape...)
	e.Fail(err)
	return a
}

// prepare runs a case's Setup.
func (e *Env) prepare(c Case) (Pair, error) {
	p := c.Setup(e)
	runtime.GC() // of what Setup built on the host, and not in the middle of a sample
	return p, cmp.Or(e.err, e.Stream.Sync())
}

// Small sets c up at its small size, with no C++, for a test of its Go side.
func Small(dev *cuda.Device, c Case) (Pair, error) {
	return (&Env{Device: dev, Stream: dev.Stream(), small: true}).prepare(c)
}

// Download returns what b holds.
func Download[T any](e *Env, b cuda.Buffer[T]) []T {
	values, err := cuda.Download(e.Stream, b)
	e.Fail(err)
	return values
}
