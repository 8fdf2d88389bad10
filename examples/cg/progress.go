package main

import (
	"fmt"
	"io"
	"os"
	"time"

	"github.com/gouda-gpu/gouda/examples/cg/solver"
)

// A meter shows a long solve's progress on one line of a terminal.
type meter struct {
	terminal io.Writer
	every    time.Duration
}

func newMeter(f *os.File) meter {
	if info, err := f.Stat(); err != nil || info.Mode()&os.ModeCharDevice == 0 {
		return meter{terminal: io.Discard}
	}
	return meter{f, 250 * time.Millisecond}
}

// watch finishes c's solve with the line shown, and then wipes the line.
func (m meter) watch(c *solver.Solver, doing string) (solver.Status, error) {
	shown, width := time.Now(), 0
	status, err := c.Finish(func(s solver.Status) {
		if time.Since(shown) >= m.every {
			width, _ = fmt.Fprintf(m.terminal, "\r%s: iteration %d, residual %.2e", doing, s.Iterations, s.Residual)
			shown = time.Now()
		}
	})
	if width > 0 {
		fmt.Fprintf(m.terminal, "\r%*s\r", width, "")
	}
	return status, err
}
