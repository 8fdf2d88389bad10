package fft

import (
	"math/cmplx"
	"runtime"
	"slices"

	"github.com/gouda-gpu/gouda/array"
	"github.com/gouda-gpu/gouda/internal/bindings/operands"
	"github.com/gouda-gpu/gouda/internal/bindings/scalars"
	"github.com/gouda-gpu/gouda/internal/device"
	"github.com/gouda-gpu/gouda/internal/device/hostmem"
)

// pointCost is the work of transforming one element, as the bytes that could be copied meanwhile.
const pointCost = 128

// passOnCPU transforms each line along an axis in complex128, whatever the types.
func passOnCPU[D, S scalars.Number](c *call, d direction, dst array.Array[D], src array.Array[S], axis int) {
	n := signalLength(dst, src, axis)
	count := dst.Len() / dst.Dim(axis)
	c.Do(func() error { return device.CheckHostMemory(c.Op, min(count, runtime.GOMAXPROCS(0))*lineBytes(n)) })
	order := append(batchAxes(dst, []int{axis}), axis)
	c.Do(func() error {
		return c.Real().Queue(c.Op, func() error {
			to, from := linesOf(permute(dst, order)), linesOf(permute(src, order))
			hostmem.Split(count, n*pointCost, func(lo, hi int) {
				t := takeTransformer(n)
				defer t.release()
				for i := lo; i < hi; i++ {
					from.load(t.line, i)
					if !scalars.IsComplex[D]() {
						completeSpectrum(t.line)
					}
					t.run(d)
					to.store(i, t.line)
				}
			})
			return nil
		}, operands.Resource(dst), operands.Resource(src))
	})
}

// completeSpectrum fills in what follows from the first half, for a real signal.
func completeSpectrum(x []complex128) {
	for k := range halfLength(len(x)) {
		if opposite := (len(x) - k) % len(x); opposite == k {
			x[k] = complex(real(x[k]), 0)
		} else {
			x[opposite] = cmplx.Conj(x[k])
		}
	}
}

// lines is an array in host memory, seen as lines along its last axis.
type lines[T scalars.Number] struct {
	data           []T
	shape, strides []int // of the batch
	n, step        int
}

func linesOf[T scalars.Number](a array.Array[T]) lines[T] {
	last := a.Axes() - 1
	l := lines[T]{data: device.Host(device.Buffer[T](a.Buffer())), shape: a.Shape()[:last], n: a.Dim(last), step: a.Stride(last)}
	for axis := range last {
		l.strides = append(l.strides, a.Stride(axis))
	}
	return l
}

func (l *lines[T]) from(i int) []T {
	start := 0
	for axis, n := range slices.Backward(l.shape) {
		start += i % n * l.strides[axis]
		i /= n
	}
	return l.data[start:]
}

func (l *lines[T]) load(dst []complex128, i int) {
	line := l.from(i)
	for j := range dst[:l.n] {
		dst[j] = scalars.Widen(line[j*l.step])
	}
}

func (l *lines[T]) store(i int, src []complex128) {
	line := l.from(i)
	for j, v := range src[:l.n] {
		line[j*l.step] = scalars.Narrow[T](v)
	}
}
