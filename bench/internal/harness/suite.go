// Package harness times Go code against a peer that does the same work, in one run,
// after checking that the two give the same answer.
package harness

import (
	"cmp"
	"time"
)

// A Suite is a group of cases that share a device and a C++ file.
type Suite struct {
	Name       string  // selects the suite on the command line
	Title      string  // heads its table
	CPU        bool    // run on the CPU device, and not on the GPU
	Source     Source  // the C++ peers, if there are any
	Kernels    bool    // each case is a Go kernel and its twin, and is checked by an Answer
	MeanTarget float64 // for Kernels, the most that the geometric mean of the ratios may be
	Cases      []Case

	first bool // made by FirstLaunches
}

// A Case is one row of a table.
type Case struct {
	Name   string
	Size   string        // the problem, for the reader
	Peer   string        // what Go is compared with, for the reader
	Target float64       // the most that Go's time over the peer's may be; 0 if there is no target
	Limit  time.Duration // for a case with no peer, the most that one operation may take
	Aside  bool          // leave it out of the suite's mean
	Setup  func(*Env) Pair
}

// A Pair is the two sides of a case, ready to run any number of times. A side need only
// queue its work on the Env's stream: the harness waits for it.
type Pair struct {
	Go, Peer func() error
	Reset    func() error // if not nil, is needed before each call of a side; its own time is subtracted
	Check    Check        // nil only where the work has no result, as with an empty launch
	Ops      int          // operations in one call of a side; 0 means 1
	Bytes    int          // bytes that one operation must move, if that is what limits it
	Note     string       // anything else that was measured
}

// Sides returns Go and Peer, each with Reset before it.
func (p Pair) Sides() (goSide, peer func() error) {
	return sequence(p.Reset, p.Go), sequence(p.Reset, p.Peer)
}

// sequence returns the side that calls first and then last. It leaves out a nil first, and is nil if last is.
func sequence(first, last func() error) func() error {
	if first == nil || last == nil {
		return last
	}
	return func() error { return cmp.Or(first(), last()) }
}

// A Check runs each side and reports whether their answers agree.
type Check func(goSide, peer func() error) error

// Repeat returns the side that calls f count times, or nil if f is.
func Repeat(count int, f func() error) func() error {
	if f == nil {
		return nil
	}
	return func() error {
		for range count {
			if err := f(); err != nil {
				return err
			}
		}
		return nil
	}
}
