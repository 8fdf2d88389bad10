package memorytest

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/gouda-gpu/gouda/cuda"
	"github.com/gouda-gpu/gouda/kernel"
)

//gouda:kernel
func add(t kernel.Thread, x []int32, v int32) {
	for i := range t.Range(len(x)) {
		x[i] += v
	}
}

func addTo(t *testing.T, s *cuda.Stream, x cuda.Buffer[int32], v int32) {
	t.Helper()
	must(t, launchAdd(s, cuda.Over(x.Len()), x, v))
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// made returns a function that gives v, or fails the test with err.
func made[T any](v T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		must(t, err)
		return v
	}
}

func errorOf[T any](_ T, err error) error { return err }

func open(t *testing.T, name string) *cuda.Device {
	t.Helper()
	dev := made(cuda.Open(name))(t)
	t.Cleanup(func() { must(t, dev.Close()) })
	return dev
}

func same[T comparable](t *testing.T, got []T, want ...T) {
	t.Helper()
	if len(got) != len(want) {
		t.Fatalf("got %d elements, want %d", len(got), len(want))
	}
	for i := range got {
		if got[i] != want[i] {
			t.Fatalf("element %d of %d is %v, want %v", i, len(got), got[i], want[i])
		}
	}
}

func holds[T comparable](t *testing.T, s *cuda.Stream, b cuda.Buffer[T], want ...T) {
	t.Helper()
	same(t, made(cuda.Download(s, b))(t), want...)
}

func refused(t *testing.T, err, kind error, words ...string) {
	t.Helper()
	if !errors.Is(err, kind) || slices.ContainsFunc(words, func(w string) bool { return !strings.Contains(err.Error(), w) }) {
		t.Errorf("got %v, want %v with %q", err, kind, words)
	}
}

// hold stops the stream until release is called.
func hold(t *testing.T, s *cuda.Stream) (release func()) {
	t.Helper()
	gate := make(chan struct{})
	must(t, s.Call(func() error { <-gate; return nil }))
	return func() { close(gate) }
}

func count(n int) []int32 {
	values := make([]int32, n)
	for i := range values {
		values[i] = int32(i)
	}
	return values
}
