package harness

import (
	"cmp"
	"fmt"
	"math"

	"github.com/gouda-gpu/gouda/cuda"
)

// An Answer says where a case leaves its result, and what the result should be.
type Answer[T comparable] struct {
	Out   cuda.Buffer[T]         // zeroed before each side runs; an answer that stays zero is wrong
	Plain func() []T             // the result by plain Go, asked for only at the small size
	Same  func(got, want T) bool // nil means ==
	Stray float64                // the fraction of elements that rounding may change altogether
	Order func([]T) []T          // if not nil, puts in order a result that depends on the threads' timing
}

// Check compares Go's result with plain Go's at the small size, and with the peer's if there is a peer.
func (a Answer[T]) Check(e *Env) Check {
	result := func(side func() error) cuda.Buffer[T] {
		e.Fail(cmp.Or(a.Out.Fill(e.Stream, *new(T)), side(), e.Stream.Sync()))
		if a.Order != nil && e.err == nil {
			return Upload(e, a.Order(Download(e, a.Out)))
		}
		kept := Make[T](e, a.Out.Len())
		e.Fail(cuda.Copy(e.Stream, kept, a.Out))
		return kept
	}
	judge := func([]T) func(got, want T) bool { return a.Same }
	return func(goSide, peer func() error) error {
		got := result(goSide)
		defer got.Free()
		if e.small && e.err == nil {
			e.Fail(compare(e, got, Upload(e, a.Plain()), "plain Go", a.Stray, judge))
		}
		if peer != nil && e.err == nil {
			want := result(peer)
			defer want.Free()
			e.Fail(compare(e, got, want, "the peer", a.Stray, judge))
		}
		return e.err
	}
}

// Within compares numbers by their relative error, or by their absolute error where want is below floor.
func Within[T float32 | float64](tolerance, floor T) func(got, want T) bool {
	return func(got, want T) bool { return max(got-want, want-got) <= tolerance*max(want, -want, floor) }
}

// HalvesWithin is Within for 16-bit floats.
func HalvesWithin[T interface{ Float32() float32 }](tolerance, floor float32) func(got, want T) bool {
	within := Within(tolerance, floor)
	return func(got, want T) bool { return within(got.Float32(), want.Float32()) }
}

// Agree is the check that both sides leave the same values in each of outputs, which it zeroes
// before each side runs. A value may differ by tolerance times the largest value near it.
// Outputs that stay zero do not agree.
func Agree[T Real](e *Env, tolerance float64, outputs ...cuda.Buffer[T]) Check {
	s := e.Stream
	answer := func(side func() error) error {
		for _, out := range outputs {
			e.Fail(out.Fill(s, 0))
		}
		e.Fail(side())
		e.Fail(s.Sync())
		return e.err
	}
	judge := func(want []T) func(got, want T) bool {
		var largest float64
		for _, w := range want {
			if size := math.Abs(float64(w)); size > largest {
				largest = size
			}
		}
		return func(got, want T) bool { return math.Abs(float64(got)-float64(want)) < tolerance*largest }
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
			if err := compare(e, got[i], want, "the peer", 0, judge); err != nil {
				return fmt.Errorf("output %d: %w", i, err)
			}
		}
		return nil
	}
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
