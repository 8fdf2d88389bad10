package device

import (
	"cmp"
	"fmt"

	"github.com/gouda-gpu/gouda/kernel"
)

// A Fault is a panic in a kernel.
type Fault struct {
	Kernel, File  string // File is a base name; outside the kernel's package, the import path comes first
	Line          int    // the innermost position, inside a helper too
	Message       string // Go's words with no prefix, or panic's text
	Block, Thread kernel.Dim3
}

func (f *Fault) Error() string {
	return fmt.Sprintf("kernel %s: %s:%d: %s", f.Kernel, f.File, f.Line, f.Message)
}

// Err returns any fault so far, or else the reason why the stream is unusable.
func (s *Stream) Err() error {
	if s.Device() != nil {
		if fault := s.fault(); fault != nil {
			return fault
		}
		if fault := s.faults.Load().end().peek(); fault != nil {
			return fault
		}
	}
	return s.usable("cuda.Stream.Err")
}

// fault returns the stream's fault, as far as its work is known to have finished.
func (s *Stream) fault() error { return s.faults.Load().settle(s.progress.done.Load()) }

// reportFault is fault for a wait that began in a log, so that a Recover which ends first does not
// take the fault from it. A program that was told before and has gone on is told how to.
func (s *Stream) reportFault(began *faultLog) error { return s.report(began, true) }

// repeatFault is reportFault for a wait that covers work which Sync may have reported on.
func (s *Stream) repeatFault(began *faultLog) error { return s.report(began, began.synced.Load()) }

func (s *Stream) report(began *faultLog, wentOn bool) error {
	log := s.faults.Load()
	if log != began {
		if fault := began.settle(retired); fault != nil {
			return fault
		}
	}
	fault := log.settle(s.progress.done.Load())
	if fault != nil && log.reported.Swap(true) && wentOn {
		return fmt.Errorf("%w (an earlier fault: a stream stays failed until its Recover is called)", fault)
	}
	return fault
}

// Recover waits for the stream, and then returns its fault and clears it.
func (s *Stream) Recover() error {
	const op = "cuda.Stream.Recover"
	if err := s.Immediate(op); err != nil {
		return err
	}
	if err := s.AwaitAll(op); err != nil || s.fault() == nil {
		return err
	}
	var fault error
	err := s.Locked(op, nil, func() error {
		// No kernel may run while its fault record is cleared.
		if err := s.AwaitAll(op); err != nil {
			return err
		}
		fault = s.faults.Load().close()
		if err := s.queue.ClearFault(); err != nil {
			return err
		}
		s.order.lastUntagged, s.order.checkpointed = 0, 0
		s.faults.Store(newFaultLog(s))
		return nil
	})
	return cmp.Or(err, fault) // after an error the fault is still there
}
