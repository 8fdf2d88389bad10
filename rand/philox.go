package rand

import (
	"errors"

	"github.com/gouda-gpu/gouda/cuda"
)

// A Philox fills buffers by [Philox4x32], in Go kernels. What it writes to an
// element depends only on the seed, the number of earlier fills that were not
// empty, and the element's index. It keeps that count on the device, so each
// launch of a recorded fill gives new numbers.
type Philox struct{ state cuda.Buffer[state] }

// firstSequence keeps fills clear of the sequences that kernels number from 0.
const firstSequence = 1 << 63

// NewPhilox makes a generator on the device of s.
func NewPhilox(s *cuda.Stream, seed uint64) (*Philox, error) {
	st, err := cuda.Upload(s, []state{{seed, firstSequence}})
	if err != nil {
		return nil, err
	}
	return &Philox{st}, nil
}

// Seed starts g afresh, in stream order.
func (g *Philox) Seed(s *cuda.Stream, seed uint64) error {
	return g.state.Fill(s, state{seed, firstSequence})
}

// Close frees g, once the work that uses it is done.
func (g *Philox) Close() error {
	if err := g.state.Free(); !errors.Is(err, cuda.ErrClosed) {
		return err
	}
	return nil
}

// next follows the launch of a fill of n elements.
func (g *Philox) next(s *cuda.Stream, n int, launchErr error) error {
	if launchErr != nil || n == 0 {
		return launchErr
	}
	return launchAdvance(s, cuda.Over(1), g.state)
}

func grid(n, perBlock int) cuda.Grid { return cuda.Over(runs(n, perBlock)) }

func (g *Philox) bits32(s *cuda.Stream, dst cuda.Buffer[uint32]) error {
	return g.next(s, dst.Len(), launchBits32(s, grid(dst.Len(), 4), dst, g.state))
}

func (g *Philox) bits64(s *cuda.Stream, dst cuda.Buffer[uint64]) error {
	return g.next(s, dst.Len(), launchBits64(s, grid(dst.Len(), 2), dst, g.state))
}

func (g *Philox) uniform32(s *cuda.Stream, dst cuda.Buffer[float32]) error {
	return g.next(s, dst.Len(), launchUniform32(s, grid(dst.Len(), 4), dst, g.state))
}

func (g *Philox) uniform64(s *cuda.Stream, dst cuda.Buffer[float64]) error {
	return g.next(s, dst.Len(), launchUniform64(s, grid(dst.Len(), 2), dst, g.state))
}

func (g *Philox) normal32(s *cuda.Stream, dst cuda.Buffer[float32], mean, stddev float32) error {
	return g.next(s, dst.Len(), launchNormal32(s, grid(dst.Len(), 4), dst, g.state, mean, stddev))
}

func (g *Philox) normal64(s *cuda.Stream, dst cuda.Buffer[float64], mean, stddev float64) error {
	return g.next(s, dst.Len(), launchNormal64(s, grid(dst.Len(), 2), dst, g.state, mean, stddev))
}
