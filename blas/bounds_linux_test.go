package blas_test

import (
	"errors"
	"os"
	"testing"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/gouda-gpu/gouda/array"
	"github.com/gouda-gpu/gouda/blas"
	"github.com/gouda-gpu/gouda/cuda"
)

func TestTheCPUDeviceStaysInsideItsVectors(t *testing.T) {
	dev := must(cuda.Open("cpu"))
	defer dev.Close()
	endAtAGuardPage[float32](t, dev)
	endAtAGuardPage[float64](t, dev)
	endAtAGuardPage[complex64](t, dev)
	endAtAGuardPage[complex128](t, dev)
}

// beforeGuardPage returns a page, after which any access kills the process.
func beforeGuardPage[T blas.Number](t *testing.T, dev *cuda.Device) cuda.Buffer[T] {
	page := os.Getpagesize()
	memory := must(unix.Mmap(-1, 0, 2*page, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_ANON|unix.MAP_PRIVATE))
	must(0, unix.Mprotect(memory[page:], unix.PROT_NONE))
	t.Cleanup(func() { must(0, unix.Munmap(memory)) })
	return must(cuda.Pin(dev, unsafe.Slice((*T)(unsafe.Pointer(&memory[0])), page/int(unsafe.Sizeof(T(0))))))
}

func endAtAGuardPage[T blas.Number](t *testing.T, dev *cuda.Device) {
	s, first, second := dev.Stream(), beforeGuardPage[T](t, dev), beforeGuardPage[T](t, dev)
	for n := 1; n < 10; n++ {
		for step := 1; step < 3; step++ {
			atEnd := func(b cuda.Buffer[T]) array.Array[T] {
				must(0, b.Fill(s, 1))
				return array.Vector(b.Slice(b.Len()-1-(n-1)*step, b.Len())).Step(0, step)
			}
			x, y, a := atEnd(first), atEnd(second), filled[T](s, 1, n, n)
			if dot, dotc := must(blas.Dot(s, x, y)), must(blas.Dotc(s, x, y)); dot != fromReal[T](float64(n)) || dotc != dot {
				t.Errorf("%d ones gave %v and %v", n, dot, dotc)
			}
			must(blas.Nrm2(s, x))
			must(blas.Iamax(s, x))
			must(0, errors.Join(blas.Axpy(s, y, T(2), x), blas.Scal(s, x, T(2)), blas.Swap(s, x, y), blas.Gemv(s, y, 1, a, x, 1),
				blas.Gemv(s, y, 1, a.T(), x, 1), blas.Gerc(s, a, 1, x, y), blas.Trsv(s, x, a, blas.Upper), s.Sync()))
		}
	}
}
