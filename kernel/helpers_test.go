package kernel_test

import (
	"testing"

	"github.com/gouda-gpu/gouda/cuda"
)

//go:generate go tool gouda gen

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func upload[T any](t testing.TB, s *cuda.Stream, values []T) cuda.Buffer[T] {
	t.Helper()
	b, err := cuda.Upload(s, values)
	check(t, err)
	return b
}

func zeros[T any](t testing.TB, s *cuda.Stream, n int) cuda.Buffer[T] {
	t.Helper()
	b, err := cuda.Make[T](s, n)
	check(t, err)
	return b
}

func download[T any](t testing.TB, s *cuda.Stream, b cuda.Buffer[T]) []T {
	t.Helper()
	values, err := cuda.Download(s, b)
	check(t, err)
	return values
}
