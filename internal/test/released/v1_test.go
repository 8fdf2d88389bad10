package released

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/gouda-gpu/gouda/array"
	"github.com/gouda-gpu/gouda/cuda"
	"github.com/gouda-gpu/gouda/internal/test/devtest"
	v1 "github.com/gouda-gpu/gouda/internal/test/released/testdata/v1"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func expect[T comparable](t *testing.T, launchErr error, s *cuda.Stream, b cuda.Buffer[T], want ...T) {
	t.Helper()
	got, err := cuda.Download(s, b)
	if err = errors.Join(launchErr, err); err != nil || !slices.Equal(got, want) {
		t.Errorf("got %v, %v; want %v", got, err, want)
	}
}

func expectFault(t *testing.T, launchErr error, s *cuda.Stream, want string) {
	t.Helper()
	err := errors.Join(launchErr, s.Sync())
	if fault, ok := errors.AsType[*cuda.Fault](err); !ok || fault.Error() != want {
		t.Errorf("got %v; want the fault %q", err, want)
	}
}

func axpy[T float32 | int64](t *testing.T, s *cuda.Stream) {
	const n = 1000
	repeat := func(v T) []T { return slices.Repeat([]T{v}, n) }
	x, y := must(cuda.Upload(s, repeat(3))), must(cuda.Upload(s, repeat(1)))
	// Aligned, misaligned and overlapping buffers each choose another variant.
	expect(t, v1.LaunchAxpy(s, cuda.Over(n), 2, x, y), s, y, repeat(7)...)
	expect(t, v1.LaunchAxpy(s, cuda.Over(n), 2, x, y.Slice(1, n)), s, y.Slice(1, n), repeat(13)[1:]...)
	expect(t, v1.LaunchAxpy(s, cuda.Over(n), 2, x, x), s, x, repeat(9)...)
	expectFault(t, v1.LaunchAxpy(s, cuda.Over(n), 2, x.Slice(1, n), y), s,
		fmt.Sprintf("kernel Axpy[%T]: kernels.go:17: index out of range [999] with length 999", T(0)))
}

func TestV1Runs(t *testing.T) {
	devtest.Each(t, func(t *testing.T, dev *cuda.Device) {
		s := dev.Stream()
		axpy[float32](t, s)
		axpy[int64](t, s)

		values := must(cuda.Upload(s, slices.Repeat([]uint8{0, 100, 200, 250}, 100)))
		h := v1.HistogramArg{Width: 100, Counts: must(cuda.Make[int32](s, 3))}
		grid := cuda.Over(values.Len())
		grid.SharedBytes = 3 * 4
		expect(t, v1.LaunchCount(s, grid, h, values), s, h.Counts, 100, 100, 200)

		numbers := must(cuda.Make[int](s, 6))
		expect(t, v1.LaunchNumber(s, cuda.Over2D(2, 3), must(array.Of(numbers, 2, 3)).T()), s, numbers, 0, 10, 20, 1, 11, 21)

		shape, doubled := cuda.ArrayShape{Width: 3}, make([]float32, 3)
		dst, src := must(cuda.MakeArray[float32](s, shape)), must(cuda.MakeArray[float32](s, shape))
		err := errors.Join(
			src.CopyFrom(s, []float32{1, 2, 3}),
			v1.LaunchDouble(s, cuda.Over(3), must(cuda.NewSurface(dst, cuda.BoundaryFault)), must(cuda.NewTexture[float32](src, cuda.Sampling{}))),
			dst.CopyTo(s, doubled))
		if err != nil || !slices.Equal(doubled, []float32{2, 4, 6}) {
			t.Errorf("doubled to %v, %v", doubled, err)
		}
	})
}

// println writes past os.Stderr, so a child process runs the kernel.
func TestV1PrintsAndPanics(t *testing.T) {
	if os.Getenv("GOUDA_TEST_CHILD") != "" {
		devtest.Each(t, func(t *testing.T, dev *cuda.Device) {
			one := cuda.Dim3{X: 1}
			expectFault(t, v1.LaunchComplain(dev.Stream(), cuda.Cover(one, one), -7), dev.Stream(), "kernel Complain: kernels.go:70: no")
		})
		return
	}
	child := exec.Command(must(os.Executable()), "-test.run=^"+t.Name()+"$")
	child.Env = append(os.Environ(), "GOUDA_TEST_CHILD=1")
	if out, err := child.CombinedOutput(); err != nil || strings.Count(string(out), "code -7 true\n") != 2 {
		t.Errorf("want a line from each device; got %v:\n%s", err, out)
	}
}
