package blas

import (
	"cmp"
	"math/bits"
	"strconv"
	"strings"

	"github.com/gouda-gpu/gouda/array"
	"github.com/gouda-gpu/gouda/cuda"
	"github.com/gouda-gpu/gouda/internal/bindings/cublas"
	"github.com/gouda-gpu/gouda/internal/device"
)

// A call is one use of a routine. It goes through three steps: checking the
// arguments, making operands of them, and running. It keeps its first error, after
// which the later steps do nothing, so a refused call queues no work.
type call struct {
	op         string
	s          *cuda.Stream
	err        error
	uses       []*device.Resource
	afterwards []func() error // each takes a temporary output to where it belongs
	temporary  []func() error // frees
}

func begin(op string, s *cuda.Stream) *call { return &call{op: op, s: s} }

func (c *call) stream() *device.Stream { return (*device.Stream)(c.s) }

func (c *call) refuse(format string, args ...any) {
	if c.err == nil {
		c.err = device.Errorf(device.ErrInvalid, c.op, format, args...)
	}
}

// options merges those given, and refuses any that is not allowed.
func (c *call) options(given []Option, allowed Option) (all Option) {
	for _, o := range given {
		all |= o
	}
	if extra := bits.TrailingZeros(uint(all &^ allowed)); extra < len(optionNames) {
		c.refuse("the option %s does not apply", optionNames[extra])
	} else if all&^allowed != 0 {
		c.refuse("%d is not an Option", all)
	}
	return all
}

func (c *call) triangle(t Triangle) {
	if t != Upper && t != Lower {
		c.refuse("the triangle is %d, neither Upper nor Lower", t)
	}
}

// A signature gives each argument's axes as letters, such as "c:mn a:mk b:kn".
// Axes with the same letter must have the same length; "1" is a length of 1.
type signature string

// shapes checks the arguments' shapes against sig.
func (c *call) shapes(sig signature, shapes ...[]int) {
	var lengths [128]int // by letter; one more than the length, once it is known
	lengths['1'] = 2
	i := 0
	for argument := range strings.FieldsSeq(string(sig)) {
		_, letters, _ := strings.Cut(argument, ":")
		shape := shapes[i]
		i++
		fits := len(shape) == len(letters)
		for axis := 0; fits && axis < len(letters); axis++ {
			known := &lengths[letters[axis]]
			*known = cmp.Or(*known, shape[axis]+1)
			fits = *known == shape[axis]+1
		}
		if !fits {
			c.refuse("the shapes are %s; they must be %s", sig.describe(shapes), sig.describe(nil))
			return
		}
	}
}

// describe writes the shapes, or with none the signature's own.
func (sig signature) describe(shapes [][]int) string {
	arguments := strings.Fields(string(sig))
	for i, argument := range arguments {
		name, letters, _ := strings.Cut(argument, ":")
		axes := strings.Split(letters, "")
		if shapes != nil {
			axes = axes[:0]
			for _, n := range shapes[i] {
				axes = append(axes, strconv.Itoa(n))
			}
		}
		arguments[i] = name + " (" + strings.Join(axes, "×") + ")"
	}
	return strings.Join(arguments, ", ")
}

func resource[T any](a array.Array[T]) *device.Resource {
	return device.Buffer[T](a.Buffer()).Span().Resource()
}

// writes notes the output and the inputs, and refuses any overlap with the output.
func writes[Out, In any](c *call, out array.Array[Out], inputs ...array.Array[In]) {
	if out.Repeats() {
		c.refuse("the output's strides may make its elements overlap")
	}
	c.uses = append(c.uses, resource(out))
	for _, in := range inputs {
		c.uses = append(c.uses, resource(in))
		if array.Overlap(out, in) {
			c.refuse("the output overlaps an input")
		}
	}
}

// usable ends the checking, and reports whether all was well.
func (c *call) usable() bool {
	if c.err == nil {
		c.err = c.stream().Check(c.op, c.uses...)
	}
	return c.err == nil
}

// done is usable for a routine of cuBLAS. It reports whether the call is over, because it was
// refused or because its output has no elements.
func (c *call) done(outputLen int) bool {
	if c.usable() && outputLen > 0 && c.stream().HasDriver() {
		c.err = pool.Ready(c.stream(), c.op)
	}
	return c.err != nil || outputLen == 0
}

// run queues the device's form of the routine, and ends the call.
func (c *call) run(onCPU func(), onGPU func(cublas.Handle) error) error {
	switch s := c.stream(); {
	case c.err != nil:
	case s.HasDriver():
		c.err = withHandle(s, c.op, onGPU, c.uses...)
	default:
		c.err = s.Queue(c.op, func() error { onCPU(); return nil }, c.uses...)
	}
	return c.end()
}

// end stores the temporary outputs, unless the call has failed, and frees what was temporary.
func (c *call) end() error {
	for _, write := range c.afterwards {
		if c.err == nil {
			c.err = write()
		}
	}
	for _, free := range c.temporary {
		c.err = cmp.Or(c.err, free())
	}
	return device.OnBehalfOf(c.op, c.err)
}

// note keeps a public function's error for the Do that s may belong to.
func note(s *cuda.Stream, err *error) { *err = (*device.Stream)(s).Note(*err) }
