package array_test

import (
	"flag"
	"iter"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"github.com/gouda-gpu/gouda/array"
	"github.com/gouda-gpu/gouda/cuda"
	"github.com/gouda-gpu/gouda/internal/test/devtest"
	"github.com/gouda-gpu/gouda/kernel"
)

var rounds = flag.Int("rounds", 1, "multiplies the number of random cases")

// A model is a random view on a device, and what plain Go makes of the same view.
type model[T any] struct {
	Array   array.Array[T] // not embedded, or its methods would be compiled again for each T
	whole   cuda.Buffer[T]
	memory  []T   // what whole holds
	offsets []int // in memory, of each element in row-major order
}

func (m model[T]) values() []T {
	values := make([]T, len(m.offsets))
	for i, at := range m.offsets {
		values[i] = m.memory[at]
	}
	return values
}

// A trial is one random case.
type trial struct {
	*testing.T
	*rand.Rand
	s     *cuda.Stream
	shape []int
}

// forRandomShapes runs f on each device, for shapes with at least leastAxes axes.
func forRandomShapes(t *testing.T, leastAxes int, f func(trial)) {
	devtest.Each(t, func(t *testing.T, dev *cuda.Device) {
		count, most := 12, 3000
		switch {
		case devtest.Simulated(dev):
			count, most = 2, 300
		case dev.IsGPU():
			count, most = 40, 100_000
		}
		seed := uint64(0)
		for _, c := range t.Name() {
			seed = seed*31 + uint64(c)
		}
		for i := range count * *rounds {
			c := trial{T: t, Rand: rand.New(rand.NewPCG(seed, uint64(i))), s: dev.Stream()}
			c.shape = c.randomShape(leastAxes, most)
			f(c)
		}
	})
}

func (c trial) randomShape(leastAxes, most int) []int {
	lengths := []int{1, 1, 2, 3, 5, 7, 8, 13, 16, 31, 64, 67, 257, 1009, 4099, 65537}
	shape := make([]int, max([]int{0, 1, 1, 2, 2, 2, 2, 3, 3, 4, 6, array.MaxAxes}[c.IntN(12)], leastAxes))
	for _, axis := range c.Perm(len(shape)) {
		fitting, _ := slices.BinarySearch(lengths, most+1)
		if len(shape) > 3 {
			fitting = min(fitting, 5)
		}
		shape[axis] = lengths[c.IntN(fitting)]
		most /= shape[axis]
	}
	if len(shape) > 0 && c.IntN(12) == 0 {
		shape[c.IntN(len(shape))] = 0
	}
	return shape
}

// indexes yields each index of a shape in row-major order.
func indexes(shape []int) iter.Seq[[]int] {
	return func(yield func([]int) bool) {
		index := make([]int, len(shape))
		for more := !slices.Contains(shape, 0); more && yield(index); {
			more = false
			for axis := len(shape) - 1; axis >= 0 && !more; axis-- {
				index[axis] = (index[axis] + 1) % shape[axis]
				more = index[axis] > 0
			}
		}
	}
}

func offsetsOf(first int, shape, strides []int) (offsets []int) {
	for index := range indexes(shape) {
		at := first
		for axis, i := range index {
			at += i * strides[axis]
		}
		offsets = append(offsets, at)
	}
	return offsets
}

// randomView makes a view with its axes in any order, gaps, and an offset. A source may repeat elements.
func randomView[T any](c trial, shape []int, isSource bool, value func() T) model[T] {
	c.Helper()
	strides, size, gaps := make([]int, len(shape)), 1, c.IntN(3)
	order := c.Perm(len(shape))
	if c.IntN(3) == 0 {
		slices.Sort(order)
		slices.Reverse(order)
	}
	for _, axis := range order {
		if isSource && c.IntN(12) == 0 {
			continue
		}
		if gaps > 0 && c.IntN(2) == 0 {
			size, gaps = size+1+c.IntN(2), gaps-1
		}
		strides[axis] = size
		size *= max(shape[axis], 1)
	}
	first := []int{0, 0, 1, 3, 16}[c.IntN(5)]
	m := model[T]{memory: make([]T, first+size+1), offsets: offsetsOf(first, shape, strides)}
	for i := range m.memory {
		m.memory[i] = value()
	}
	m.whole = must(cuda.Upload(c.s, m.memory))
	m.Array = must(array.Strided(m.whole.Slice(first, m.whole.Len()), shape, strides))
	return m
}

// expect checks that the view holds want, and that no other element of its buffer has changed.
func (m model[T]) expect(c trial, err error, want []T, what string, sources ...array.Array[T]) {
	c.Helper()
	if err != nil {
		c.Fatalf("%s of shape %v: %v", what, c.shape, err)
	}
	memory := slices.Clone(m.memory)
	for i, at := range m.offsets {
		memory[at] = want[i]
	}
	for at, got := range must(cuda.Download(c.s, m.whole)) {
		if !same(got, memory[at]) {
			for _, src := range sources {
				c.Logf("source: %v, strides %v", src, stridesOf(src))
			}
			c.Fatalf("%s of shape %v into %v, strides %v: element %d (at %d) is %v, want %v",
				what, c.shape, m, stridesOf(m.Array), slices.Index(m.offsets, at), at, got, memory[at])
		}
	}
}

func stridesOf[T any](a array.Array[T]) (strides []int) {
	for axis := range a.Axes() {
		strides = append(strides, a.Stride(axis))
	}
	return strides
}

// same is ==, except that NaNs are equal.
func same[T any](a, b T) bool {
	return any(a) == any(b) || isNaN(a) && isNaN(b)
}

func isNaN[T any](v T) bool {
	if half, ok := any(v).(interface{ Float32() float32 }); ok {
		return math.IsNaN(float64(half.Float32()))
	}
	return any(v) != any(v)
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// number converts z to a T. An integer wraps, and a real type takes the real part.
func number[T array.Number](z complex128) (v T) {
	switch p := any(&v).(type) {
	case *kernel.Float16:
		*p = kernel.NewFloat16(float32(real(z)))
	case *kernel.BFloat16:
		*p = kernel.NewBFloat16(float32(real(z)))
	default:
		switch r := reflect.ValueOf(p).Elem(); {
		case r.CanInt():
			r.SetInt(int64(real(z)))
		case r.CanUint():
			r.SetUint(uint64(int64(real(z))))
		case r.CanFloat():
			r.SetFloat(real(z))
		default:
			r.SetComplex(z)
		}
	}
	return v
}

// value is the inverse of number.
func value[T array.Number](v T) complex128 {
	if half, ok := any(v).(interface{ Float32() float32 }); ok {
		return complex(float64(half.Float32()), 0)
	}
	switch r := reflect.ValueOf(v); {
	case r.CanInt():
		return complex(float64(r.Int()), 0)
	case r.CanUint():
		return complex(float64(int64(r.Uint())), 0)
	case r.CanFloat():
		return complex(r.Float(), 0)
	default:
		return r.Complex()
	}
}

// smallWhole returns a source of whole numbers, whose sums are exact in any order.
func smallWhole[T array.Number](c trial) func() T {
	return func() T { return number[T](complex(float64(c.IntN(8)-3), float64(c.IntN(3)-1))) }
}

// lines returns the row-major positions of each line along an axis, or of the whole array,
// and the shape that the lines form.
func lines(shape []int, axis int) (positions [][]int, rest []int) {
	strides, size := make([]int, len(shape)), 1
	for k, n := range slices.Backward(shape) {
		strides[k], size = size, size*n
	}
	if axis == array.AllAxes {
		return [][]int{offsetsOf(0, shape, strides)}, nil
	}
	rest = slices.Delete(slices.Clone(shape), axis, axis+1)
	for _, first := range offsetsOf(0, rest, slices.Delete(slices.Clone(strides), axis, axis+1)) {
		positions = append(positions, offsetsOf(first, shape[axis:axis+1], strides[axis:axis+1]))
	}
	return positions, rest
}

func (c trial) randomAxis() int {
	if axis := c.IntN(len(c.shape) + 1); axis < len(c.shape) {
		return axis
	}
	return array.AllAxes
}
