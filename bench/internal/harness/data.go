package harness

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"sync"

	"github.com/gouda-gpu/gouda/cuda"
)

// Real is what Random makes and Agree compares.
type Real interface {
	~uint8 | ~uint16 | ~int32 | ~uint32 | ~int64 | ~uint64 | ~int | ~float32 | ~float64
}

// period is the length after which random data repeats, so that the device can make a gigabyte of
// it by copying. It is prime, so no shape or tile lines up with it.
const period = 1_000_003

// Random returns a buffer of seeded random numbers in [lo, hi).
func Random[T Real](e *Env, n int, lo, hi float64) cuda.Buffer[T] {
	e.seed++
	random := rand.New(rand.NewPCG(e.seed, 0))
	first := make([]T, min(n, period))
	for i := range first {
		first[i] = T(lo + (hi-lo)*random.Float64())
	}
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

// Agree is the check that both sides leave the same values in each of outputs, which it zeroes
// before each side runs. A value may differ by tolerance times the largest value near it.
// Outputs that stay zero do not agree.
func Agree[T Real](e *Env, tolerance float64, outputs ...cuda.Buffer[T]) Check {
	return MostlyAgree(e, tolerance, 0, outputs...)
}

// MostlyAgree is Agree for chaotic problems, in which a fraction of the values may differ.
func MostlyAgree[T Real](e *Env, tolerance, fraction float64, outputs ...cuda.Buffer[T]) Check {
	s := e.Stream
	answer := func(side func() error) error {
		for _, out := range outputs {
			e.Fail(out.Fill(s, 0))
		}
		e.Fail(side())
		e.Fail(s.Sync())
		return e.err
	}
	return func(goSide, peer func() error) error {
		if err := answer(goSide); err != nil {
			return err
		}
		got := make([]cuda.Buffer[T], len(outputs))
		for i, out := range outputs {
			got[i] = Make[T](e, out.Len())
			defer got[i].Free()
			e.Fail(cuda.Copy(s, got[i], out))
		}
		if err := answer(peer); err != nil {
			return err
		}
		for i, want := range outputs {
			if err := compare(s, got[i], want, tolerance, fraction); err != nil {
				return fmt.Errorf("output %d: %w", i, err)
			}
		}
		return nil
	}
}

// compare works on the host, a piece at a time, so that it rests on no kernel.
func compare[T Real](s *cuda.Stream, got, want cuda.Buffer[T], tolerance, fraction float64) error {
	const piece = 1 << 23
	n := want.Len()
	gotPiece, wantPiece := make([]T, min(n, piece)), make([]T, min(n, piece))
	var total difference
	for lo := 0; lo < n; lo += piece {
		hi := min(lo+piece, n)
		g, w := gotPiece[:hi-lo], wantPiece[:hi-lo]
		if err := got.Slice(lo, hi).CopyTo(s, g); err != nil {
			return err
		}
		if err := want.Slice(lo, hi).CopyTo(s, w); err != nil {
			return err
		}
		var mu sync.Mutex
		Parallel(hi-lo, func(from, to int) {
			d := differ(g[from:to], w[from:to], lo+from, tolerance)
			mu.Lock()
			defer mu.Unlock()
			total.add(d)
		})
	}
	if float64(total.count) > fraction*float64(n) {
		return fmt.Errorf("%d of %d values differ, such as %s", total.count, n, total.example)
	}
	if total.largest == 0 {
		return fmt.Errorf("all %d values are zero", n)
	}
	return nil
}

type difference struct {
	count   int
	example string
	largest float64
}

func (d *difference) add(other difference) {
	d.count += other.count
	d.largest = max(d.largest, other.largest)
	if d.example == "" {
		d.example = other.example
	}
}

func differ[T Real](got, want []T, offset int, tolerance float64) (d difference) {
	for _, w := range want {
		if size := math.Abs(float64(w)); size > d.largest {
			d.largest = size
		}
	}
	if slices.Equal(got, want) {
		return d
	}
	for i, w := range want {
		// NaN fails both comparisons.
		if got[i] == w || math.Abs(float64(got[i])-float64(w)) < tolerance*d.largest {
			continue
		}
		if d.count++; d.count == 1 {
			d.example = fmt.Sprintf("[%d], where Go has %v and the peer %v", offset+i, got[i], w)
		}
	}
	return d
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

// AgreeOnHost is Agree for a peer that leaves its answer in a Go slice.
func AgreeOnHost[T Real](e *Env, tolerance float64, output cuda.Buffer[T], peerOutput []T) Check {
	return func(goSide, peer func() error) error {
		return Agree(e, tolerance, output)(goSide, func() error {
			clear(peerOutput)
			return cmp.Or(peer(), output.CopyFrom(e.Stream, peerOutput))
		})
	}
}
