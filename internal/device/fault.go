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

// Err returns the stream's fault, or else the reason why the stream is unusable.
func (s *Stream) Err() error {
	if s.Device() != nil {
		if fault := s.peekFault(); fault != nil {
			return fault
		}
	}
	return s.usable("cuda.Stream.Err")
}

// Fail makes err the stream's fault, unless it has one.
func (s *Stream) Fail(err error) {
	if err == nil {
		return
	}
	s.faultMu.Lock()
	defer s.faultMu.Unlock()
	s.fault = cmp.Or(s.firstFault(), err)
}

// firstFault needs faultMu.
func (s *Stream) firstFault() error {
	if s.fault == nil && !s.detached {
		s.fault = s.queue.Fault()
	}
	return s.fault
}

func (s *Stream) peekFault() error {
	s.faultMu.Lock()
	defer s.faultMu.Unlock()
	return s.firstFault()
}

func (s *Stream) takeFault() error {
	s.faultMu.Lock()
	defer s.faultMu.Unlock()
	fault := s.firstFault()
	if fault != nil && !s.detached {
		s.fault = nil
		s.queue.ForgetFault()
	}
	return fault
}
