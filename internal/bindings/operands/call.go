package operands

import (
	"cmp"
	"slices"

	"github.com/gouda-gpu/gouda/array"
	"github.com/gouda-gpu/gouda/cuda"
	"github.com/gouda-gpu/gouda/internal/device"
)

// A Call is one use of a library's function that takes several steps. It keeps its first error,
// after which the later steps do nothing, so a refused call queues no work.
type Call struct {
	Op     string
	Stream *cuda.Stream
	Err    error

	frees []func() error
}

// Real returns the object behind the call's stream.
func (c *Call) Real() *device.Stream { return (*device.Stream)(c.Stream) }

// Do takes a step, unless the call has failed.
func (c *Call) Do(step func() error) {
	if c.Err == nil {
		err := step() // which may fail the call itself
		c.Err = cmp.Or(c.Err, err)
	}
}

// Fail fails the call with an error of the given kind.
func (c *Call) Fail(kind error, format string, args ...any) {
	if c.Err == nil {
		c.Err = device.Errorf(kind, c.Op, format, args...)
	}
}

// Refuse fails the call for a wrong argument.
func (c *Call) Refuse(format string, args ...any) { c.Fail(device.ErrInvalid, format, args...) }

// Scope returns a function that frees the temporary arrays made from now until it is called.
func (c *Call) Scope() (end func()) {
	before := len(c.frees)
	return func() { c.Err = cmp.Or(c.Err, c.takeFrom(before)()) }
}

// Keep makes the temporary arrays outlast the call, and returns the function that frees them.
func (c *Call) Keep() (free func() error) { return c.takeFrom(0) }

// End frees the temporary arrays, and returns the call's error.
func (c *Call) End() error {
	return c.Real().Note(device.OnBehalfOf(c.Op, cmp.Or(c.Err, c.takeFrom(0)())))
}

func (c *Call) takeFrom(first int) func() error {
	frees := slices.Clone(c.frees[first:])
	c.frees = c.frees[:first]
	return func() (err error) {
		for _, free := range frees {
			err = cmp.Or(err, free())
		}
		return err
	}
}

// Temporary returns row-major zeros that last until the call ends, or the zero Array if it has failed.
func Temporary[T any](c *Call, shape ...int) (a array.Array[T]) {
	c.Do(func() (err error) {
		if a, err = array.Make[T](c.Stream, shape...); err == nil {
			c.frees = append(c.frees, a.Free)
		}
		return err
	})
	return a
}

// Copy is [array.Copy] as a step of a call.
func Copy[T any](c *Call, dst, src array.Array[T]) {
	c.Do(func() error { return array.Copy(c.Stream, dst, src) })
}

// Resource returns what work on a must list as used.
func Resource[T any](a array.Array[T]) *device.Resource {
	return device.Buffer[T](a.Buffer()).Span().Resource()
}
