package cuda_test

import (
	"errors"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/gouda-gpu/gouda/cuda"
	"github.com/gouda-gpu/gouda/internal/test/devtest"
)

// patience is how long a test waits for what should take no time.
const patience = 10 * time.Second

func ok(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// A result is a value and its error, so that a call can be checked in one expression.
type result[T any] struct {
	value T
	err   error
}

func try[T any](value T, err error) result[T] { return result[T]{value, err} }

func (r result[T]) must(t testing.TB) T {
	t.Helper()
	ok(t, r.err)
	return r.value
}

// refused checks that err is of a kind, and holds each of the phrases.
func refused(t testing.TB, err, kind error, phrases ...string) {
	t.Helper()
	if !errors.Is(err, kind) {
		t.Errorf("got error %v, want one that is %q", err, kind)
		return
	}
	for _, phrase := range phrases {
		if !strings.Contains(err.Error(), phrase) {
			t.Errorf("error %q lacks %q", err, phrase)
		}
	}
}

func holds[T comparable](t testing.TB, s *cuda.Stream, b cuda.Buffer[T], want []T) {
	t.Helper()
	got := try(cuda.Download(s, b)).must(t)
	if len(got) != len(want) {
		t.Fatalf("the buffer has length %d, want %d", len(got), len(want))
	}
	for i := range got {
		if got[i] != want[i] {
			t.Fatalf("element %d of %d is %v, want %v", i, len(got), got[i], want[i])
		}
	}
}

func repeat[T any](v T, n int) []T { return slices.Repeat([]T{v}, n) }

func count(n int) []int32 {
	numbers := make([]int32, n)
	for i := range numbers {
		numbers[i] = int32(i)
	}
	return numbers
}

// stall holds up a stream until resume is called. A GPU's driver runs one host function at a time,
// so a test stalls one stream at a time.
func stall(t testing.TB, s *cuda.Stream) (resume func()) {
	t.Helper()
	resumed := make(chan struct{})
	ok(t, s.Call(func() error {
		select {
		case <-resumed:
			return nil
		case <-time.After(patience):
			return errors.New("the test waited for a stream that it had stalled")
		}
	}))
	resume = sync.OnceFunc(func() { close(resumed) })
	t.Cleanup(resume)
	return resume
}

// staysBusy checks that a stream which should be held up does not finish.
func staysBusy(t testing.TB, s *cuda.Stream) {
	t.Helper()
	time.Sleep(10 * time.Millisecond)
	if try(s.Done()).must(t) {
		t.Fatal("the stream finished, though it should be waiting")
	}
}

func eventually(t testing.TB, what string, done func() bool) {
	t.Helper()
	for start := time.Now(); !done(); time.Sleep(time.Millisecond) {
		if time.Since(start) > patience {
			t.Fatalf("%s did not happen", what)
		}
	}
}

// reopen opens another Device on the same hardware, which the test closes or leaves to its cleanup.
func reopen(t testing.TB, dev *cuda.Device) *cuda.Device {
	t.Helper()
	other := try(cuda.Open(dev.Info().ID)).must(t)
	t.Cleanup(func() { _ = other.Close() })
	return other
}

// bySpeed returns large on a real GPU, and small elsewhere.
func bySpeed(dev *cuda.Device, small, large int) int {
	if dev.IsGPU() && !devtest.Simulated(dev) {
		return large
	}
	return small
}

// childVariable holds the test's name in a process that runAgain started.
const childVariable = "GOUDA_TEST_CHILD"

// runAgain runs the test in a process of its own, under a tool if one is given.
func runAgain(t *testing.T, tool ...string) (output string, err error) {
	t.Helper()
	line := slices.Concat(tool, []string{os.Args[0], "-test.v", "-test.timeout=1m", "-test.run=^" + t.Name() + "$"})
	child := exec.Command(line[0], line[1:]...)
	child.Env = append(os.Environ(), childVariable+"="+t.Name())
	text, err := child.CombinedOutput()
	t.Logf("%s", text)
	return string(text), err
}
