package robust

import (
	"errors"
	"fmt"
	"runtime"
	"runtime/metrics"
	"slices"
	"testing"
	"time"

	"github.com/gouda-gpu/gouda/cuda"
	"github.com/gouda-gpu/gouda/internal/test/devtest"
)

var oneThread = grid(1, 1)

func grid(blocks, threads int) cuda.Grid {
	return cuda.Grid{Blocks: cuda.Dim3{X: blocks}, Threads: cuda.Dim3{X: threads}}
}

func check(t *testing.T, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

// must is for setting a test up.
func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func wantError(t *testing.T, what string, err, want error) {
	t.Helper()
	if !errors.Is(err, want) {
		t.Errorf("%s: got %v, want %v", what, err, want)
	}
}

// ramp returns n numbers that rise from first.
func ramp(n int, first int32) []int32 {
	x := make([]int32, n)
	for i := range x {
		x[i] = first + int32(i)
	}
	return x
}

var errWrongResult = errors.New("wrong result")

// holds returns an error unless b holds want.
func holds(s *cuda.Stream, b cuda.Buffer[int32], want []int32) error {
	got, err := cuda.Download(s, b)
	if err == nil && !slices.Equal(got, want) {
		return fmt.Errorf("%w: %v..., want %v...", errWrongResult, got[:min(len(got), 4)], want[:min(len(want), 4)])
	}
	return err
}

// isPokeFault returns an error unless err is the fault of poke at index i.
func isPokeFault(err error, i, length int) error {
	want := fmt.Sprintf("index out of range [%d] with length %d", i, length)
	f, ok := errors.AsType[*cuda.Fault](err)
	switch {
	case ok && f.Kernel == "poke" && f.File == "kernels_test.go" && f.Message == want:
		return nil
	case ok || err == nil:
		return fmt.Errorf("%w: %v, want the fault %q", errWrongResult, err, want) //nolint:errorlint // it is the result, not the cause
	}
	return err
}

// eventually collects garbage until ok holds, and reports whether it came to that.
func eventually(ok func() bool) bool {
	for deadline := time.Now().Add(20 * time.Second); time.Now().Before(deadline); time.Sleep(time.Millisecond) {
		if runtime.GC(); ok() {
			return true
		}
	}
	return false
}

func metric(name string) int {
	sample := []metrics.Sample{{Name: name}}
	metrics.Read(sample)
	return int(sample[0].Value.Uint64())
}

func osThreads() int { return metric("/sched/threads/total:threads") }

// scaled returns n, or a part of it where the race detector or the simulation slow a test down.
func scaled(dev *cuda.Device, n int) int {
	if raceEnabled || devtest.Simulated(dev) {
		return n / 20
	}
	return n
}
