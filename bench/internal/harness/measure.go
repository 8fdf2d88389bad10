package harness

import (
	"errors"
	"fmt"
	"runtime"
	"slices"
	"time"

	"github.com/gouda-gpu/gouda/bench/internal/report"
	"github.com/gouda-gpu/gouda/cuda"
)

// sampleTime is long enough that the wait at the end of a sample, some microseconds, does not show.
const sampleTime = 8 * time.Millisecond

// Options say how suites are run.
type Options struct {
	Rounds int    // samples of each side
	Cache  string // the folder of compiled C++
	Arch   string // the GPU's architecture, such as sm_90
	Small  bool   // use the cases' small sizes
}

// Run measures each case of the suite. A case that fails has the reason in its row.
func (suite Suite) Run(opts Options) report.Table {
	var lib *library
	var err error
	if suite.Source.Text != "" {
		var path string
		if path, err = suite.Source.Compile(opts.Cache, opts.Arch); err == nil {
			lib, err = openLibrary(path)
		}
	}
	device := "gpu"
	if suite.CPU {
		device = "cpu"
	}
	table := report.Table{Name: suite.Name, Title: suite.Title, MeanTarget: suite.MeanTarget}
	for _, c := range suite.Cases {
		row := report.Row{Name: c.Name, Size: c.Size, PeerName: c.Peer, Target: c.Target, Limit: c.Limit.Seconds(), Aside: c.Aside}
		if opts.Small { // sizes and targets are those of the full problem
			row.Size, row.Target, row.Limit, table.MeanTarget = "small", 0, 0, 0
		}
		failure := err
		if failure == nil {
			failure = c.measure(&row, device, lib, opts)
		}
		if failure != nil {
			row.Error = failure.Error()
		}
		table.Rows = append(table.Rows, row)
	}
	return table
}

func (c Case) measure(row *report.Row, device string, lib *library, opts Options) (err error) {
	dev, err := cuda.Open(device)
	if err != nil {
		return err
	}
	e := &Env{Device: dev, Stream: dev.Stream(), Options: opts, library: lib, small: opts.Small}
	defer func() {
		for _, cleanup := range e.cleanups {
			err = errors.Join(err, cleanup())
		}
		if closing := dev.Close(); !errors.Is(err, closing) {
			err = errors.Join(err, closing)
		}
		runtime.KeepAlive(e)
	}()
	p, err := e.prepare(c)
	if err != nil {
		return err
	}
	if p.Check != nil {
		if err := p.Check(p.Go, p.Peer); err != nil {
			return fmt.Errorf("check: %w", err)
		}
		runtime.GC()
	}
	sides := []func() error{p.Go}
	if p.Peer != nil {
		sides = append(sides, p.Peer)
	}
	samples, err := interleave(e.Stream, sides, opts.Rounds)
	if err != nil {
		return err
	}
	row.Bytes, row.Note = p.Bytes, p.Note
	row.Go = summarize(samples[0], p.Ops)
	if p.Peer != nil {
		row.Peer = summarize(samples[1], p.Ops)
	}
	return nil
}

// interleave returns, for each side, the seconds that one call took in each round. The sides take
// turns, and turns at going first, so that a drift in clocks or heat falls on both.
func interleave(s *cuda.Stream, sides []func() error, rounds int) ([][]float64, error) {
	fastest := sampleTime
	for range 2 { // the first call loads and compiles
		for _, side := range sides {
			took, err := sample(s, side, 1)
			if err != nil {
				return nil, err
			}
			fastest = min(fastest, took)
		}
	}
	calls := int(sampleTime / max(fastest, 10*time.Microsecond))
	samples := make([][]float64, len(sides))
	for round := range rounds {
		for turn := range sides {
			i := (round + turn) % len(sides)
			took, err := sample(s, sides[i], calls)
			if err != nil {
				return nil, err
			}
			samples[i] = append(samples[i], took.Seconds()/float64(calls))
		}
	}
	return samples, nil
}

func sample(s *cuda.Stream, side func() error, calls int) (time.Duration, error) {
	start := time.Now()
	for range calls {
		if err := side(); err != nil {
			return 0, err
		}
	}
	err := s.Sync()
	return time.Since(start), err
}

func summarize(samples []float64, ops int) report.Timing {
	slices.Sort(samples)
	quartile := func(q int) float64 {
		at := q * (len(samples) - 1)
		return (samples[at/4] + samples[(at+3)/4]) / 2 / float64(max(ops, 1))
	}
	return report.Timing{Median: quartile(2), Low: quartile(1), High: quartile(3)}
}
