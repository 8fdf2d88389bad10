package buffers_test

import (
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/gouda-gpu/gouda/buffers"
	"github.com/gouda-gpu/gouda/cuda"
	"github.com/gouda-gpu/gouda/internal/device"
	"github.com/gouda-gpu/gouda/internal/test/devtest"
	"github.com/gouda-gpu/gouda/internal/test/testenv"
	"github.com/gouda-gpu/gouda/kernel"
)

// An env is one test on one device.
type env struct {
	*testing.T
	dev *cuda.Device
	s   *cuda.Stream
	r   *rand.Rand
}

func newEnv(t *testing.T, dev *cuda.Device) env {
	return env{t, dev, dev.Stream(), rand.New(rand.NewPCG(1, 2))}
}

func each(t *testing.T, test func(e env)) {
	t.Helper()
	devtest.Each(t, func(t *testing.T, dev *cuda.Device) { test(newEnv(t, dev)) })
}

// eachAtScale is each for a test that needs a large size, which only a thorough run interprets.
func eachAtScale(t *testing.T, test func(e env)) {
	t.Helper()
	each(t, func(e env) {
		if devtest.Simulated(e.dev) {
			testenv.SkipUnlessThorough(e)
		}
		test(e)
	})
}

func (e env) must(err error) {
	e.Helper()
	if err != nil {
		e.Fatal(err)
	}
}

func (e env) count(n int, err error) int {
	e.Helper()
	e.must(err)
	return n
}

// fault expects the stream to have failed with a message that holds text, and clears that.
func (e env) fault(text string) (file string, line int) {
	e.Helper()
	var fault *cuda.Fault
	if err := e.s.Recover(); !errors.As(err, &fault) || !strings.Contains(fault.Message, text) {
		e.Fatalf("got %v, want a fault that says %q", err, text)
	}
	return fault.File, fault.Line
}

// sampled reports whether to try only some cases, since the interpreter is slow.
func (e env) sampled() bool { return devtest.Simulated(e.dev) && !testenv.Thorough() }

// sizes returns the smallest lengths, those around a tile, and one of several tiles. A real GPU also gets a large one.
func (e env) sizes(tile int) []int {
	if e.sampled() {
		return []int{0, 1, 33, tile, 2*tile + 77}
	}
	sizes := []int{0, 1, 2, 33, tile - 1, tile, tile + 1, 2*tile + 77}
	if e.dev.IsGPU() && !devtest.Simulated(e.dev) {
		sizes = append(sizes, 70*tile+5)
	}
	return sizes
}

// upload returns a view that starts off alignment every other time, with elements on both sides that must stay zero.
func upload[T any](e env, values []T) cuda.Buffer[T] {
	e.Helper()
	before := []int{1, 16}[e.r.IntN(2)]
	whole, err := cuda.Upload(e.s, slices.Concat(make([]T, before), values, make([]T, 1)))
	e.must(err)
	e.Cleanup(func() {
		all, err := cuda.Download(e.s, whole)
		if err == nil && slices.ContainsFunc(device.Bytes(slices.Delete(all, before, before+len(values))), func(b byte) bool { return b != 0 }) {
			e.Errorf("memory beside a buffer of %d %T was written", len(values), values)
		}
	})
	return whole.Slice(before, before+len(values))
}

func zeros[T any](e env, n int) cuda.Buffer[T] { return upload(e, make([]T, n)) }

func download[T any](e env, b cuda.Buffer[T]) []T {
	e.Helper()
	values, err := cuda.Download(e.s, b)
	e.must(err)
	return values
}

// expect compares bits, so that it tells NaNs and zeros apart. T has no padding.
func expect[T any](e env, what string, b cuda.Buffer[T], want []T) {
	e.Helper()
	got := download(e, b)
	if len(got) != len(want) {
		e.Fatalf("%s: got %d %T, want %d", what, len(got), got, len(want))
	}
	for i := range got {
		if !slices.Equal(device.Bytes(got[i:i+1]), device.Bytes(want[i:i+1])) {
			e.Fatalf("%s of %d %T: [%d] is %v, want %v", what, len(got), got, i, got[i], want[i])
		}
	}
}

// expectStart checks the first n elements of b, and that the rest are still zero.
func expectStart[T any](e env, what string, b cuda.Buffer[T], n int, want []T) {
	e.Helper()
	if n != len(want) {
		e.Fatalf("%s of %d %T: counted %d, want %d", what, b.Len(), want, n, len(want))
	}
	expect(e, what, b, slices.Concat(want, make([]T, b.Len()-n)))
}

func tabulate[T any](n int, f func(i int) T) []T {
	values := make([]T, n)
	for i := range values {
		values[i] = f(i)
	}
	return values
}

func pick[T any, I buffers.Position](values []T, indexes []I) []T {
	return tabulate(len(indexes), func(i int) T { return values[indexes[i]] })
}

// numbers returns random bits, of which a quarter are repeats of the type's awkward values.
func numbers[T buffers.Ordered](e env, n int) []T {
	values := make([]T, n)
	bytes := device.Bytes(values)
	for i := range bytes {
		bytes[i] = byte(e.r.Uint32())
	}
	awkward := awkwardValues[T]()
	for range n / 4 {
		values[e.r.IntN(n)] = awkward[e.r.IntN(len(awkward))]
	}
	return values
}

// awkwardValues returns the integers at each end and around 0. As floats those are both zeros and NaNs of both signs.
func awkwardValues[T buffers.Ordered]() []T {
	values := make([]T, 6)
	for i, top := range []byte{0, 0x80, 0x7f, 0xff} {
		bytes := device.Bytes(values[i : i+1])
		for k := range bytes {
			bytes[k] = 0xff * (top & 1)
		}
		bytes[len(bytes)-1] = top
	}
	for i, infinity := range []float64{math.Inf(1), math.Inf(-1)} {
		switch v := any(&values[4+i]).(type) {
		case *float32:
			*v = float32(infinity)
		case *float64:
			*v = infinity
		case *kernel.Float16:
			*v = kernel.NewFloat16(float32(infinity))
		case *kernel.BFloat16:
			*v = kernel.NewBFloat16(float32(infinity))
		}
	}
	return values
}

// stableOrder returns the indexes that sort keys.
func stableOrder[T any](keys []T, cmp func(a, b T) int) []int {
	order := tabulate(len(keys), func(i int) int { return i })
	slices.SortFunc(order, func(a, b int) int {
		if c := cmp(keys[a], keys[b]); c != 0 {
			return c
		}
		return a - b
	})
	return order
}
