package blas_test

import (
	"errors"
	"slices"
	"strings"
	"sync"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/gouda-gpu/gouda/array"
	"github.com/gouda-gpu/gouda/blas"
	"github.com/gouda-gpu/gouda/cuda"
	"github.com/gouda-gpu/gouda/driver"
	"github.com/gouda-gpu/gouda/internal/bindings/cublas"
	"github.com/gouda-gpu/gouda/internal/dl"
	"github.com/gouda-gpu/gouda/internal/test/devtest"
	"github.com/gouda-gpu/gouda/kernel"
)

// must is for calls that make a test's data.
func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func wantValues[T comparable](t *testing.T, s *cuda.Stream, a array.Array[T], want ...T) {
	t.Helper()
	if got, err := array.Download(s, a); err != nil || !slices.Equal(got, want) {
		t.Errorf("got %v, %v; want %v", got, err, want)
	}
}

func TestBadCallsAreRefusedAndChangeNothing(t *testing.T) {
	eachDevice(t, func(t *testing.T, dev *cuda.Device) {
		s := dev.Stream()
		a, square := must(array.Upload(s, []float32{1, 2, 3, 4, 5, 6}, 2, 3)), must(array.Upload(s, []float32{1, 2, 3, 4}, 2, 2))
		x, wide := must(cuda.Upload(s, []float32{7, 8})), must(cuda.Make[float64](s, 1))
		repeated := must(array.Strided(x, []int{2, 2}, []int{0, 1}))
		half, brain := must(array.Make[kernel.Float16](s, 2, 2)), must(array.Make[kernel.BFloat16](s, 2, 2))
		other := must(cuda.Open("cpu"))
		defer other.Close()
		for want, err := range map[string]error{
			"blas.Gemm: the shapes are dst (2×2), a (2×3), b (2×3); they must be dst (m×n), a (m×k), b (k×n)": blas.Gemm(s, square, 1, a, a, 0),

			"y (2), x (6)":               blas.Axpy(s, x, 1, a.Buffer()),
			"x (2×3); they must be x (n": blas.Scal(s, a, 2),
			"dst (2), x (3), y (3)":      blas.DotInto(s, x, a.Index(0, 0), a.Index(0, 1)),
			"y (2), a (2×3), x (2)":      blas.Gemv(s, x, 1, a, square.Index(0, 0), 0),
			"a (n×n)":                    blas.Trsm(s, a, 1, square, blas.Upper, blas.Right),
			"dst (2×2), a (3×2)":         blas.Syrk(s, square, blas.Lower, 1, a.T(), 0),
			"neither Upper nor Lower":    blas.Trsv(s, x, square, 0),
			"option Right does not":      blas.Trsv(s, x, square, blas.Upper, blas.Right),
			"is not an Option":           blas.Trsv(s, x, square, blas.Upper, 1<<20),
			"overlaps an input":          blas.Gemm(s, square, 1, square, square, 0),
			"its elements overlap":       blas.Gemm(s, repeated, 1, a, a.T(), 0),
			"not the precision":          blas.Nrm2Into(s, wide, x),
			"cannot be stored as":        blas.GemmHalf(s, half, 1, brain, brain, 0),
			"another Device":             blas.Copy(s, x, must(cuda.Make[float32](other.Stream(), 2))),
		} {
			if !errors.Is(err, cuda.ErrInvalid) || !strings.Contains(err.Error(), want) {
				t.Errorf("got %v, want ErrInvalid with %q", err, want)
			}
		}
		wantValues(t, s, a, 1, 2, 3, 4, 5, 6)
		wantValues(t, s, square, 1, 2, 3, 4)
		wantValues(t, s, array.Vector(x), 7, 8)
		if err := errors.Join(x.Free(), blas.Scal(s, x, 2)); !errors.Is(err, cuda.ErrClosed) {
			t.Errorf("use after Free gave %v", err)
		}
	})
}

func TestPartsOfOneMatrixAndRepeatedInputs(t *testing.T) {
	eachDevice(t, func(t *testing.T, dev *cuda.Device) {
		s := dev.Stream()
		a := must(array.Upload(s, []float64{1, 2, 3, 4, 5, 6, 7, 8, 9}, 3, 3))
		ones := must(array.Strided(must(cuda.Upload(s, []float64{1})), []int{3}, []int{0}))
		top, rest := a.Slice(0, 0, 1), a.Slice(0, 1, 3)
		if err := errors.Join(
			blas.Swap(s, a.Index(1, 0), a.Index(1, 2)),
			blas.Axpy(s, a.Index(1, 1), 10, ones),
			blas.Gemm(s, rest.Slice(1, 1, 3), -1, rest.Slice(1, 0, 1), top.Slice(1, 1, 3), 1), // a step of LU
		); err != nil {
			t.Fatal(err)
		}
		wantValues(t, s, a, 3, 12, 1, 6, 15-72, 4-6, 9, 18-108, 7-9)
	})
}

func TestCallsCanBeRecorded(t *testing.T) {
	eachDevice(t, func(t *testing.T, dev *cuda.Device) {
		s := dev.Stream()
		scattered := must(array.Upload(s, []float64{1, 0, 1, 0, 0, 0, 1, 0}, 2, 4)).Step(1, 2)
		x, y := must(cuda.Upload(s, []float64{0, 1})), must(cuda.Make[float64](s, 2))
		dot, at := must(cuda.Make[float64](s, 1)), must(cuda.Make[int](s, 1))
		g := must(dev.Record(func(s *cuda.Stream) error {
			return errors.Join(blas.Gemv(s, y, 1, scattered, x, 0), blas.Copy(s, x, y), blas.DotInto(s, dot, x, y), blas.IaminInto(s, at, x))
		}))
		wantValues(t, s, array.Vector(x), 0, 1)
		if err := errors.Join(g.Launch(s), g.Launch(s), g.Launch(s), g.Close()); err != nil {
			t.Fatal(err)
		}
		wantValues(t, s, array.Vector(x), 3, 1)
		wantValues(t, s, array.Vector(dot), 10)
		wantValues(t, s, array.Vector(at), 1)
	})
}

func TestGoroutinesShareStreamsAndHandles(t *testing.T) {
	eachDevice(t, func(t *testing.T, dev *cuda.Device) {
		const n = 100000
		streams := []*cuda.Stream{dev.Stream(), must(dev.NewStream()), must(dev.NewStream())}
		var wg sync.WaitGroup
		for i := range 9 {
			wg.Go(func() {
				s := streams[i%3]
				x, y, sum := must(cuda.Upload(s, slices.Repeat([]float64{1}, n))), must(cuda.Make[float64](s, n)), must(cuda.Make[float64](s, 1))
				for round := range 20 {
					if err := errors.Join(blas.Axpy(s, y, float64(i), x), blas.DotInto(s, sum, x, y)); err != nil {
						t.Error(err)
					}
					wantValues(t, s, array.Vector(sum), float64(n*i*(round+1)))
				}
			})
		}
		wg.Wait()
	})
}

func TestTF32OnlyWhenAskedFor(t *testing.T) {
	dev := devtest.RealGPU(t)
	devtest.Need(t, dl.CuBLAS)
	s := dev.Stream()
	const n, fine = 512, 1 + 0x1p-13
	a, b, c := must(array.Upload(s, slices.Repeat([]float32{fine}, n*n), n, n)), must(array.Upload(s, slices.Repeat([]float32{1}, n*n), n, n)), must(array.Make[float32](s, n, n))
	first := func(options ...blas.Option) float32 {
		if err := blas.Gemm(s, c, 1, a, b, 0, options...); err != nil {
			t.Fatal(err)
		}
		return must(c.Buffer().Get(s, 0))
	}
	if rounded := first(blas.TF32); rounded == n*fine {
		t.Skip("this GPU has no TF32")
	} else if rounded != n {
		t.Errorf("with TF32 got %v, want %v", rounded, n)
	}
	if got := first(); got != n*fine {
		t.Errorf("got %v, want %v", got, n*fine)
	}
}

func TestAMissingLibraryIsNamed(t *testing.T) {
	s := devtest.GPU(t).Stream()
	devtest.Uninstall(t, dl.CuBLAS)
	err := blas.Scal(s, must(cuda.Make[float32](s, 1)), 2)
	if !errors.Is(err, cuda.ErrNotInstalled) || !strings.HasPrefix(err.Error(), "blas.Scal: cuBLAS not found") {
		t.Errorf("got %v", err)
	}
}

func TestRawHandle(t *testing.T) {
	eachDevice(t, func(t *testing.T, dev *cuda.Device) {
		s := dev.Stream()
		if !dev.IsGPU() {
			if err := blas.WithHandle(s, func(uintptr) error { return nil }); !errors.Is(err, errors.ErrUnsupported) {
				t.Error(err)
			}
			return
		}
		x := must(cuda.Upload(s, []float32{1, 2, 0, 0}))
		if err := x.Lend(s, func(p driver.DevicePtr) error {
			return blas.WithHandle(s, func(h uintptr) error { return cublas.Scopy(cublas.Handle(h), 2, p, 1, p+8, -1) })
		}); err != nil {
			t.Fatal(err)
		}
		wantValues(t, s, array.Vector(x), 1, 2, 2, 1)
	})
}

func TestDenseGoesBothWays(t *testing.T) {
	eachDevice(t, func(t *testing.T, dev *cuda.Device) {
		s := dev.Stream()
		m := mat.NewDense(3, 3, []float64{1, 2, 3, 4, 5, 6, 7, 8, 9}).Slice(0, 3, 1, 3)
		a := must(blas.UploadDense[float32](s, m.T()))
		wantValues(t, s, a, 2, 5, 8, 3, 6, 9)
		if back := must(blas.DownloadDense(s, a.T())); !mat.Equal(back, m) {
			t.Errorf("got %v", back)
		}
		if back := must(blas.DownloadDense(s, must(blas.UploadDense[float64](s, new(mat.Dense))))); !back.IsEmpty() {
			t.Errorf("got %v", back)
		}
		if _, err := blas.DownloadDense(s, a.Index(0, 0)); !errors.Is(err, cuda.ErrInvalid) {
			t.Errorf("a vector gave %v", err)
		}
	})
}
