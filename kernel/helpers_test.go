package kernel_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"unsafe"

	"github.com/gouda-gpu/gouda/cuda"
	"github.com/gouda-gpu/gouda/kernel"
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

// filledArray makes an array whose texels, level by level, are those that next gives.
func filledArray[T kernel.Texel](t testing.TB, s *cuda.Stream, shape cuda.ArrayShape, next func() T) cuda.Array[T] {
	t.Helper()
	a, err := cuda.MakeArray[T](s, shape)
	check(t, err)
	for i := range a.Shape().Levels {
		level, err := a.Levels(i, i+1)
		check(t, err)
		texels := make([]T, level.Size().X*level.Size().Y*level.Size().Z)
		for i := range texels {
			texels[i] = next()
		}
		check(t, level.CopyFrom(s, texels))
	}
	return a
}

// randomBits returns a seeded source of values with any bits. Floats lie between -2 and 2.
func randomBits[T kernel.Texel](seed uint64) func() T {
	random := rand.NewChaCha8([32]byte{byte(seed), byte(seed >> 8)})
	return func() (v T) {
		bytes := unsafe.Slice((*byte)(unsafe.Pointer(&v)), unsafe.Sizeof(v))
		_, _ = random.Read(bytes) // it never fails
		if name, size := fmt.Sprintf("%T", v), int(unsafe.Alignof(v)); strings.Contains(name, "loat") {
			for top := size - 1; top < len(bytes); top += size {
				bytes[top] = bytes[top]&0x83 | 0x3c
			}
		}
		return v
	}
}

func wantFault(t *testing.T, s *cuda.Stream, file, message string) {
	t.Helper()
	err := s.Recover()
	if f, ok := errors.AsType[*cuda.Fault](err); !ok || f.File != file || f.Message != message {
		t.Errorf("got %v, want a fault in %s: %s", err, file, message)
	}
}
