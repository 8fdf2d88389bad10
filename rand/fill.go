package rand

import (
	"math"

	"github.com/gouda-gpu/gouda/cuda"
	"github.com/gouda-gpu/gouda/internal/device"
)

// Integer is a type that [Integers] can fill.
type Integer interface {
	int32 | uint32 | int64 | uint64 | int
}

// A Generator is a [*Philox] or a [*CuRAND]. Like a buffer, it belongs to one
// device. Goroutines, streams and graphs may share it: its fills
// run one after another, in the order in which they were queued.
type Generator interface {
	// Close frees the generator, once the work that uses it is done.
	Close() error

	// held returns what holds the state, or nil if the generator was not made by this package.
	held() *device.Resource
	bits32(s *cuda.Stream, dst cuda.Buffer[uint32]) error
	bits64(s *cuda.Stream, dst cuda.Buffer[uint64]) error
	uniform32(s *cuda.Stream, dst cuda.Buffer[float32]) error
	uniform64(s *cuda.Stream, dst cuda.Buffer[float64]) error
	normal32(s *cuda.Stream, dst cuda.Buffer[float32], mean, stddev float32) error
	normal64(s *cuda.Stream, dst cuda.Buffer[float64], mean, stddev float64) error
}

func noGenerator(op string) error {
	return device.Errorf(device.ErrInvalid, op, "the generator is nil or was not made by this package")
}

// fillAs calls f to fill dst, unless that is empty, and puts op on its error.
func fillAs[T any](op string, s *cuda.Stream, dst cuda.Buffer[T], g Generator, f func() error) error {
	switch {
	case g == nil || g.held() == nil:
		return noGenerator(op)
	case dst.Len() == 0:
		return (*device.Stream)(s).Check(op, g.held(), device.Buffer[T](dst).Span().Resource())
	}
	return device.OnBehalfOf(op, f())
}

// Bits fills dst with random bits.
func Bits[T uint32 | uint64](s *cuda.Stream, dst cuda.Buffer[T], g Generator) (err error) {
	defer note(s, &err)
	return fillAs("rand.Bits", s, dst, g, func() error {
		if narrow, ok := any(dst).(cuda.Buffer[uint32]); ok {
			return g.bits32(s, narrow)
		}
		return g.bits64(s, any(dst).(cuda.Buffer[uint64]))
	})
}

// Uniform fills dst with numbers in [0, 1), or in (0, 1] if g is a [*CuRAND].
func Uniform[T float32 | float64](s *cuda.Stream, dst cuda.Buffer[T], g Generator) (err error) {
	defer note(s, &err)
	return fillAs("rand.Uniform", s, dst, g, func() error {
		if narrow, ok := any(dst).(cuda.Buffer[float32]); ok {
			return g.uniform32(s, narrow)
		}
		return g.uniform64(s, any(dst).(cuda.Buffer[float64]))
	})
}

// Normal fills dst, whatever its length, with normally distributed numbers.
func Normal[T float32 | float64](s *cuda.Stream, dst cuda.Buffer[T], g Generator, mean, stddev T) (err error) {
	defer note(s, &err)
	if v := float64(stddev); v < 0 || math.IsNaN(v) || math.IsInf(v, 0) {
		return device.Errorf(device.ErrInvalid, "rand.Normal", "the standard deviation is %v; it must be finite and not negative", stddev)
	}
	return fillAs("rand.Normal", s, dst, g, func() error {
		if narrow, ok := any(dst).(cuda.Buffer[float32]); ok {
			return g.normal32(s, narrow, float32(mean), float32(stddev))
		}
		return g.normal64(s, any(dst).(cuda.Buffer[float64]), float64(mean), float64(stddev))
	})
}

// Integers fills dst with integers in [lo, hi), all equally likely.
func Integers[T Integer](s *cuda.Stream, dst cuda.Buffer[T], g *Philox, lo, hi T) (err error) {
	defer note(s, &err)
	if lo >= hi {
		return device.Errorf(device.ErrInvalid, "rand.Integers", "the range [%d, %d) is empty", lo, hi)
	}
	return fillAs("rand.Integers", s, dst, g, func() error {
		return g.count(s, func() error {
			return launchIntegers(s, cuda.Over(dst.Len()), dst, g.state, lo, uint64(hi)-uint64(lo))
		})
	})
}
