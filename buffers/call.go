package buffers

import (
	"cmp"
	"reflect"

	"github.com/gouda-gpu/gouda/cuda"
	"github.com/gouda-gpu/gouda/internal/device"
)

// A call is one use of an exported function.
type call struct {
	s      *cuda.Stream
	onGPU  bool
	memory *device.Workspace
	err    error // the first failure to get temporary memory
}

// An operand is an argument of a call, under its name in the docs.
type operand struct {
	name    string
	span    device.Span
	written bool
}

func reads[T any](name string, b cuda.Buffer[T]) operand  { return operand{name, spanOf(b), false} }
func writes[T any](name string, b cuda.Buffer[T]) operand { return operand{name, spanOf(b), true} }

// readsOrIs is reads for a source that may be the very same view as dst.
func readsOrIs[T, D any](name string, b cuda.Buffer[T], dst cuda.Buffer[D]) operand {
	if spanOf(b) == spanOf(dst) {
		return operand{}
	}
	return reads(name, b)
}

// withFields adds to operands the buffers among the fields of v, which kernels only read.
func withFields[V any](v V, operands ...operand) []operand {
	for _, span := range device.SpansBehind(v) {
		operands = append(operands, operand{name: "a field of " + reflect.TypeFor[V]().String(), span: span})
	}
	return operands
}

// run calls f, unless mismatch is an error, an operand cannot be used on s, or a written one overlaps another.
func run(op string, s *cuda.Stream, mismatch error, operands []operand, f func(*call) error) error {
	stream := (*device.Stream)(s)
	if err := cmp.Or(mismatch, checkOperands(op, stream, operands)); err != nil {
		return stream.Note(device.OnBehalfOf(op, err))
	}
	return stream.WithWorkspace(op, func(memory *device.Workspace) error {
		return f(&call{s: s, onGPU: stream.IsGPU(), memory: memory})
	})
}

func checkOperands(op string, s *device.Stream, operands []operand) error {
	for i, a := range operands {
		if err := s.Check(op, a.span.Resource()); err != nil {
			return err
		}
		for _, b := range operands[:i] {
			if (a.written || b.written) && device.Overlap(a.span, b.span) {
				return invalid("%s overlaps %s", b.name, a.name)
			}
		}
	}
	return nil
}

// invalid returns an error that run puts its name to.
func invalid(format string, args ...any) error {
	return device.Errorf(cuda.ErrInvalid, "buffers", format, args...)
}

func sameLength[A, B any](aName string, a cuda.Buffer[A], bName string, b cuda.Buffer[B]) error {
	if a.Len() != b.Len() {
		return invalid("%s has length %d and %s %d; they must be equal", aName, a.Len(), bName, b.Len())
	}
	return nil
}

func oneElement[T any](name string, b cuda.Buffer[T]) error {
	if b.Len() != 1 {
		return invalid("%s has length %d; it must have length 1", name, b.Len())
	}
	return nil
}

// temporary returns memory of unspecified contents that lasts until the call ends. It sets c.err if there is none.
func temporary[T any](c *call, n int) cuda.Buffer[T] { return allocate(c, n, device.Temporary[T]) }

// private is temporary for memory that a panic may leave unwritten. It holds nothing from another stream.
func private[T any](c *call, n int) cuda.Buffer[T] { return allocate(c, n, device.Private[T]) }

func allocate[T any](c *call, n int, from func(*device.Workspace, int) (device.Buffer[T], error)) cuda.Buffer[T] {
	if c.err != nil {
		return cuda.Buffer[T]{}
	}
	b, err := from(c.memory, n)
	c.err = err
	return cuda.Buffer[T](b)
}

// zeroed is temporary with zeros in it.
func zeroed[T any](c *call, n int) cuda.Buffer[T] {
	b := temporary[T](c, n)
	c.err = cmp.Or(c.err, cast[byte](b).Fill(c.s, 0))
	return b
}

// cloned is temporary with a copy of src in it.
func cloned[T any](c *call, src cuda.Buffer[T]) cuda.Buffer[T] {
	b := temporary[T](c, src.Len())
	if c.err == nil {
		c.err = cuda.Copy(c.s, b, src)
	}
	return b
}

// apartFrom returns src, or a copy if it is the same view as dst.
func apartFrom[T, D any](c *call, src cuda.Buffer[T], dst cuda.Buffer[D]) cuda.Buffer[T] {
	if device.Overlap(spanOf(src), spanOf(dst)) {
		return cloned(c, src)
	}
	return src
}

// await waits for the one value that into queues the writing of.
func await[T any](op string, s *cuda.Stream, into func(dst cuda.Buffer[T]) error) (T, error) {
	receive, stream := device.Receive[T], (*device.Stream)(s)
	if size := sizeOf[T](); size == 0 || size > device.ResultBytes {
		receive = download[T]
	}
	v, err := receive(op, stream, func(dst device.Buffer[T]) error { return into(cuda.Buffer[T](dst)) })
	return v, stream.Note(device.OnBehalfOf(op, err))
}

// download is device.Receive for a value of any size.
func download[T any](op string, s *device.Stream, send func(dst device.Buffer[T]) error) (v T, err error) {
	if err := s.Immediate(op); err != nil {
		return v, err
	}
	memory, err := device.MakeInternal[T](op, s, 1)
	if err != nil {
		return v, err
	}
	if err = send(memory); err == nil {
		v, err = cuda.Buffer[T](memory).Get((*cuda.Stream)(s), 0)
	}
	return v, cmp.Or(err, memory.Span().Free(op))
}

func spanOf[T any](b cuda.Buffer[T]) device.Span { return device.Buffer[T](b).Span() }

func cast[To, From any](b cuda.Buffer[From]) cuda.Buffer[To] {
	return cuda.Buffer[To](device.Cast[To](device.Buffer[From](b)))
}

func linear(blocks, threads int) cuda.Grid {
	return cuda.Grid{Blocks: cuda.Dim3{X: blocks}, Threads: cuda.Dim3{X: threads}}
}

// blocks returns a grid in which a block has so many threads on a GPU. On the CPU device, whose
// barriers are slow, it has one, which does the block's work in a plain loop.
func (c *call) blocks(n, threads int) cuda.Grid {
	if !c.onGPU {
		threads = 1
	}
	return linear(n, threads)
}
