package blas_test

import (
	"fmt"
	"math/cmplx"
	"math/rand/v2"
	"slices"
	"testing"
	"unsafe"

	"gonum.org/v1/gonum/blas/gonum"

	"github.com/gouda-gpu/gouda/array"
	"github.com/gouda-gpu/gouda/blas"
	"github.com/gouda-gpu/gouda/cuda"
	"github.com/gouda-gpu/gouda/internal/bindings/scalars"
	"github.com/gouda-gpu/gouda/internal/dl"
	"github.com/gouda-gpu/gouda/internal/test/devtest"
)

// Every type is compared with gonum's complex128 routines on packed, untransposed data.
var reference gonum.Implementation

func eachDevice(t *testing.T, f func(*testing.T, *cuda.Device)) {
	devtest.EachWith(t, dl.CuBLAS, f)
}

// trials runs each function, one for each type, on many seeded random problems.
func trials(t *testing.T, count int, fs ...func(*trial)) {
	eachDevice(t, func(t *testing.T, dev *cuda.Device) {
		for i, f := range fs {
			for seed := range count {
				f(&trial{
					T: t, s: dev.Stream(), Rand: rand.New(rand.NewPCG(uint64(i), uint64(seed))),
					story: fmt.Sprintf("type %d, seed %d", i, seed), sizes: []int{0, 1, 1, 2, 3, 5, 8, 33},
				})
			}
		}
	})
}

type trial struct {
	*testing.T
	*rand.Rand
	s     *cuda.Stream
	story string
	sizes []int
}

func (t *trial) must(err error) {
	t.Helper()
	if err != nil {
		t.Fatalf("%s: %v", t.story, err)
	}
}

func (t *trial) size() int  { return t.sizes[t.IntN(len(t.sizes))] }
func (t *trial) coin() bool { return t.IntN(2) == 0 }

// options returns a random choice of those given.
func (t *trial) options(from ...blas.Option) (chosen blas.Option) {
	for _, o := range from {
		if t.coin() {
			chosen |= o
		}
	}
	t.story += fmt.Sprintf(", options %b", chosen)
	return chosen
}

func number[T blas.Number](t *trial) T {
	return scalars.Narrow[T](complex(2*t.Float64()-1, 2*t.Float64()-1))
}

// factor returns an alpha or a beta, often one that libraries treat specially.
func factor[T blas.Number](t *trial) (T, complex128) {
	v := []T{0, 1, number[T](t), number[T](t)}[t.IntN(4)]
	t.story += fmt.Sprint(", factor ", v)
	return v, scalars.Widen(v)
}

// A sample is an array on the device, within a larger buffer, and what it should hold.
type sample[T any] struct {
	Array array.Array[T] // not embedded, or its methods would be compiled again for each T
	want  []complex128   // row-major

	whole  cuda.Buffer[T]
	before []T   // of whole
	at     []int // where each element is in whole
	widen  func(T) complex128
	narrow func(complex128) T
}

func newSample[T blas.Number](t *trial, shape ...int) *sample[T] {
	return newSampleOf(t, scalars.Widen[T], scalars.Narrow[T], shape)
}

// newSampleOf lays random numbers out with its axes in any order, gaps along any of them, and any alignment.
func newSampleOf[T any](t *trial, widen func(T) complex128, narrow func(complex128) T, shape []int) *sample[T] {
	strides, span, offset := make([]int, len(shape)), []int{1, 1, 1, 2}[t.IntN(4)], t.IntN(2)
	for _, axis := range t.Perm(len(shape)) {
		strides[axis] = span
		span = span*max(shape[axis], 1) + t.IntN(2)*3
	}
	t.story += fmt.Sprintf(", %v by %v", shape, strides)
	m := &sample[T]{before: make([]T, offset+span), at: []int{offset}, widen: widen, narrow: narrow}
	for i := range m.before {
		m.before[i] = narrow(number[complex128](t))
	}
	for axis, n := range shape {
		var next []int
		for _, start := range m.at {
			for i := range n {
				next = append(next, start+i*strides[axis])
			}
		}
		m.at = next
	}
	for _, at := range m.at {
		m.want = append(m.want, widen(m.before[at]))
	}
	var err error
	if t.IntN(8) == 0 {
		t.story += " pinned"
		m.whole, err = cuda.Pin(t.s.Device(), leastAligned(m.before))
	} else {
		m.whole, err = cuda.Upload(t.s, m.before)
	}
	t.must(err)
	m.Array, err = array.Strided(m.whole.Slice(offset, m.whole.Len()), shape, strides)
	t.must(err)
	return m
}

// leastAligned copies values to memory that has only the alignment that Go promises.
func leastAligned[T any](values []T) []T {
	room := make([]T, len(values)+1)
	shifted := unsafe.Slice((*T)(unsafe.Add(unsafe.Pointer(&room[0]), unsafe.Alignof(room[0]))), len(values))
	copy(shifted, values)
	return shifted
}

// set changes the elements, on the device too.
func (m *sample[T]) set(t *trial, f func(i int, old complex128) complex128) {
	for i, at := range m.at {
		m.before[at] = m.narrow(f(i, m.want[i]))
		m.want[i] = m.widen(m.before[at])
	}
	t.must(m.whole.CopyFrom(t.s, m.before))
}

// spoil fills the elements with NaN if beta says that they are not to be read.
func (m *sample[T]) spoil(t *trial, beta complex128) {
	if beta == 0 {
		m.set(t, func(int, complex128) complex128 { return cmplx.NaN() })
	}
}

// check compares the elements with want, and sees that the gaps are as they were.
func (m *sample[T]) check(t *trial, tolerance float64) {
	t.Helper()
	got, err := cuda.Download(t.s, m.whole)
	t.must(err)
	for i, at := range m.at {
		g, w := m.widen(got[at]), m.want[i]
		if !(cmplx.Abs(g-w) <= tolerance*(1+cmplx.Abs(w))) && (!cmplx.IsNaN(g) || !cmplx.IsNaN(w)) {
			t.Fatalf("%s: element %d is %v, want %v", t.story, i, g, w)
		}
		got[at], m.before[at] = m.narrow(0), m.narrow(0)
	}
	if !slices.EqualFunc(got, m.before, func(a, b T) bool { return m.widen(a) == m.widen(b) }) {
		t.Fatalf("%s: memory outside the view changed", t.story)
	}
	t.must(m.whole.Free())
}

func tolerance[T blas.Number]() float64 { return scalars.Pick[T](2e-5, 1e-13, 2e-5, 1e-13) }

// input returns the elements for gonum, conjugated if asked, and padded: gonum checks
// lengths even where a size is 0.
func (m *sample[T]) input(conjugate bool) []complex128 {
	padded := append(slices.Clone(m.want), make([]complex128, 40)...)
	for i, v := range padded {
		if conjugate {
			padded[i] = cmplx.Conj(v)
		}
	}
	return padded
}
