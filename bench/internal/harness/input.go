package harness

import (
	"math/rand/v2"
	"runtime"
	"sync"

	"github.com/gouda-gpu/gouda/cuda"
)

// Real is what Random makes and Agree compares.
type Real interface {
	~int8 | ~uint8 | ~int16 | ~uint16 | ~int32 | ~uint32 | ~int64 | ~uint64 | ~int | ~float32 | ~float64
}

// period is the length after which random data repeats, so that the device can make a gigabyte of
// it by copying. It is prime, so no shape or tile lines up with it.
const period = 1_000_003

// Random returns a buffer of seeded random numbers in [lo, hi).
func Random[T Real](e *Env, n int, lo, hi float64) cuda.Buffer[T] {
	return RandomOf(e, n, func(r *rand.Rand) T { return T(lo + (hi-lo)*r.Float64()) })
}

// RandomOf returns a buffer of what next draws, which repeats after about a million elements.
func RandomOf[T any](e *Env, n int, next func(*rand.Rand) T) cuda.Buffer[T] {
	first := Draw(e, min(n, period), func(_ int, r *rand.Rand) T { return next(r) })
	b := Make[T](e, n)
	if e.err != nil {
		return b
	}
	e.Fail(b.Slice(0, len(first)).CopyFrom(e.Stream, first))
	for done := len(first); done < n; done *= 2 {
		more := min(done, n-done)
		e.Fail(cuda.Copy(e.Stream, b.Slice(done, done+more), b.Slice(0, more)))
	}
	return b
}

// Draw returns f(i) for each i below n, as Each calls it.
func Draw[T any](e *Env, n int, f func(i int, r *rand.Rand) T) []T {
	values := make([]T, n)
	Each(e, n, func(i int, r *rand.Rand) { values[i] = f(i, r) })
	return values
}

// Each calls f for each i below n, on all cores. What f draws does not depend on their number.
func Each(e *Env, n int, f func(i int, r *rand.Rand)) {
	const run = 1 << 12 // calls that share a generator
	e.seed++
	Parallel((n+run-1)/run, func(lo, hi int) {
		for k := lo; k < hi; k++ {
			r := rand.New(rand.NewPCG(e.seed, uint64(k)))
			for i := k * run; i < min((k+1)*run, n); i++ {
				f(i, r)
			}
		}
	})
}

// Rand returns a new seeded generator.
func (e *Env) Rand() *rand.Rand {
	e.seed++
	return rand.New(rand.NewPCG(e.seed, 0))
}

// Uniform draws a number in [lo, hi).
func Uniform(r *rand.Rand, lo, hi float32) float32 { return lo + (hi-lo)*r.Float32() }

// Tabulate returns f(i) for each i below n, in order.
func Tabulate[T any](n int, f func(i int) T) []T {
	values := make([]T, n)
	for i := range values {
		values[i] = f(i)
	}
	return values
}

// Offsets returns where each part starts when they are joined, and then where the last ends.
func Offsets[T any](parts [][]T) []int32 {
	starts := make([]int32, len(parts)+1)
	for i, part := range parts {
		starts[i+1] = starts[i] + int32(len(part))
	}
	return starts
}

// Parallel is the loop that a Go programmer writes by hand: it gives each core one run of [0, n).
func Parallel(n int, f func(lo, hi int)) {
	var wg sync.WaitGroup
	workers := min(runtime.GOMAXPROCS(0), n)
	for w := range workers {
		wg.Go(func() { f(n*w/workers, n*(w+1)/workers) })
	}
	wg.Wait()
}
