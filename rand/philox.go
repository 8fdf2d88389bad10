package rand

import (
	"cmp"
	"errors"

	"github.com/gouda-gpu/gouda/cuda"
	"github.com/gouda-gpu/gouda/internal/device"
)

// A Philox fills buffers by [Philox4x32], in Go kernels. What it writes to an
// element depends only on the seed, the number of earlier fills that were not
// empty, and the element's index. It keeps that count on the device, so each
// launch of a recorded fill gives new numbers.
type Philox struct {
	serial *device.Serial // keeps a fill and its step of the count together
	state  cuda.Buffer[state]
}

// firstSequence keeps fills clear of the sequences that kernels number from 0.
const firstSequence = 1 << 63

// NewPhilox makes a generator on the device of s.
func NewPhilox(s *cuda.Stream, seed uint64) (_ *Philox, err error) {
	defer note(s, &err)
	const op = "rand.NewPhilox"
	st, err := device.Upload(op, (*device.Stream)(s), []state{{seed, firstSequence}})
	if err != nil {
		return nil, err
	}
	serial, err := (*device.Stream)(s).Device().NewSerial(op, "generator")
	if err != nil {
		_ = st.Span().Free(op) // err says more
		return nil, err
	}
	return &Philox{serial, cuda.Buffer[state](st)}, nil
}

// Seed starts g afresh, in stream order.
func (g *Philox) Seed(s *cuda.Stream, seed uint64) (err error) {
	defer note(s, &err)
	const op = "rand.Philox.Seed"
	if g.held() == nil {
		return noGenerator(op)
	}
	return device.OnBehalfOf(op, g.serial.Do(op, (*device.Stream)(s), func() error { return g.state.Fill(s, state{seed, firstSequence}) }))
}

// Close frees g, once the work that uses it is done.
func (g *Philox) Close() error {
	if g == nil || g.serial == nil {
		return nil
	}
	if err := cmp.Or(g.serial.Close("rand.Philox.Close"), g.state.Free()); !errors.Is(err, cuda.ErrClosed) {
		return err
	}
	return nil
}

func (g *Philox) held() *device.Resource {
	if g == nil {
		return nil
	}
	return device.Buffer[state](g.state).Span().Resource()
}

// count calls launch to queue a fill, and then counts it.
func (g *Philox) count(s *cuda.Stream, launch func() error) error {
	return g.serial.Do("rand.Philox", (*device.Stream)(s), func() error {
		if err := launch(); err != nil {
			return err
		}
		return launchAdvance(s, cuda.Over(1), g.state)
	})
}

func grid(n, perBlock int) cuda.Grid { return cuda.Over(runs(n, perBlock)) }

func (g *Philox) bits32(s *cuda.Stream, dst cuda.Buffer[uint32]) error {
	return g.count(s, func() error { return launchBits32(s, grid(dst.Len(), 4), dst, g.state) })
}

func (g *Philox) bits64(s *cuda.Stream, dst cuda.Buffer[uint64]) error {
	return g.count(s, func() error { return launchBits64(s, grid(dst.Len(), 2), dst, g.state) })
}

func (g *Philox) uniform32(s *cuda.Stream, dst cuda.Buffer[float32]) error {
	return g.count(s, func() error { return launchUniform32(s, grid(dst.Len(), 4), dst, g.state) })
}

func (g *Philox) uniform64(s *cuda.Stream, dst cuda.Buffer[float64]) error {
	return g.count(s, func() error { return launchUniform64(s, grid(dst.Len(), 2), dst, g.state) })
}

func (g *Philox) normal32(s *cuda.Stream, dst cuda.Buffer[float32], mean, stddev float32) error {
	return g.count(s, func() error { return launchNormal32(s, grid(dst.Len(), 4), dst, g.state, mean, stddev) })
}

func (g *Philox) normal64(s *cuda.Stream, dst cuda.Buffer[float64], mean, stddev float64) error {
	return g.count(s, func() error { return launchNormal64(s, grid(dst.Len(), 2), dst, g.state, mean, stddev) })
}

// note keeps a public function's error for the Do that s may belong to.
func note(s *cuda.Stream, err *error) { *err = (*device.Stream)(s).Note(*err) }
