// Package views makes seeded random arrays for the tests of libraries, with every layout that a
// caller can give them.
package views

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"unsafe"

	"github.com/gouda-gpu/gouda/array"
	"github.com/gouda-gpu/gouda/cuda"
	"github.com/gouda-gpu/gouda/internal/bindings/scalars"
	"github.com/gouda-gpu/gouda/internal/device"
)

// A Trial is one seeded problem.
type Trial struct {
	*testing.T
	*rand.Rand
	Stream *cuda.Stream
	Story  string // what has been drawn so far, for failures
}

// NewTrial starts a problem on the device's default stream.
func NewTrial(t *testing.T, dev *cuda.Device, seed int) *Trial {
	return &Trial{t, rand.New(rand.NewPCG(uint64(seed), 0)), dev.Stream(), fmt.Sprint("seed ", seed)}
}

// Must ends the test on an error.
func (t *Trial) Must(err error) {
	t.Helper()
	if err != nil {
		t.Fatalf("%s: %v", t.Story, err)
	}
}

// OneOf draws one of the choices.
func (t *Trial) OneOf(choices ...int) int { return choices[t.IntN(len(choices))] }

// Numbers draws n numbers that a T can hold, with parts between -1 and 1.
func Numbers[T scalars.Number](t *Trial, n int) []complex128 {
	values := make([]complex128, n)
	for i := range values {
		values[i] = scalars.Widen(scalars.Narrow[T](complex(2*t.Float64()-1, 2*t.Float64()-1)))
	}
	return values
}

// Count returns the number of elements of a shape.
func Count(shape ...int) int {
	count := 1
	for _, n := range shape {
		count *= n
	}
	return count
}

// A View is an array within a larger buffer.
type View[T scalars.Number] struct {
	Array  array.Array[T] // not embedded, or its methods would be compiled again for each T
	whole  cuda.Buffer[T]
	before []T   // of whole
	at     []int // where each element is in whole
}

// New returns a view that holds the values, in row-major order, or else random ones. Its axes may
// lie in any order, with gaps along any, and it may have no more alignment than Go promises.
func New[T scalars.Number](t *Trial, values []complex128, shape ...int) *View[T] {
	t.Helper()
	order, gap := t.Perm(len(shape)), t.OneOf(0, 0, 3)
	if t.IntN(2) == 0 {
		slices.SortFunc(order, func(a, b int) int { return b - a })
	}
	strides, span, offset := make([]int, len(shape)), t.OneOf(1, 1, 1, 1, 2), t.IntN(2)
	for _, axis := range order {
		strides[axis] = span
		span = span*max(shape[axis], 1) + t.IntN(2)*gap
	}
	t.Story += fmt.Sprintf(", %T %v by %v from %d", T(0), shape, strides, offset)
	v := &View[T]{before: make([]T, offset+span+1), at: []int{offset}}
	for i, x := range Numbers[T](t, len(v.before)) {
		v.before[i] = scalars.Narrow[T](x)
	}
	for axis, n := range shape {
		next := make([]int, 0, len(v.at)*n)
		for _, start := range v.at {
			for i := range n {
				next = append(next, start+i*strides[axis])
			}
		}
		v.at = next
	}
	for i, x := range values {
		v.before[v.at[i]] = scalars.Narrow[T](x)
	}
	var err error
	if t.IntN(12) == 0 {
		t.Story += " pinned"
		v.whole, err = cuda.Pin(t.Stream.Device(), LeastAligned(v.before))
	} else {
		v.whole, err = cuda.Upload(t.Stream, v.before)
	}
	t.Must(err)
	v.Array, err = array.Strided(v.whole.Slice(offset, v.whole.Len()), shape, strides)
	t.Must(err)
	return v
}

// LeastAligned copies values to memory that has only the alignment that Go promises.
func LeastAligned[T any](values []T) []T {
	room := make([]T, len(values)+1)
	shifted := unsafe.Slice((*T)(unsafe.Add(unsafe.Pointer(&room[0]), unsafe.Alignof(room[0]))), len(values))
	copy(shifted, values)
	return shifted
}

// Result returns the elements, sees that the memory between them is as it was, and frees the view.
func (v *View[T]) Result(t *Trial) []complex128 {
	t.Helper()
	now, err := cuda.Download(t.Stream, v.whole)
	t.Must(err)
	values := make([]complex128, len(v.at))
	for i, at := range v.at {
		values[i], now[at] = scalars.Widen(now[at]), v.before[at]
	}
	v.compare(t, now, "memory outside a view")
	return values
}

// Unchanged sees that all of the memory is as it was, and frees the view.
func (v *View[T]) Unchanged(t *Trial) {
	t.Helper()
	now, err := cuda.Download(t.Stream, v.whole)
	t.Must(err)
	v.compare(t, now, "an argument")
}

func (v *View[T]) compare(t *Trial, now []T, what string) {
	t.Helper()
	if !slices.Equal(device.Bytes(now), device.Bytes(v.before)) {
		t.Fatalf("%s: %s changed", t.Story, what)
	}
	t.Must(v.whole.Free())
}
