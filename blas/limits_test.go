package blas_test

import (
	"errors"
	"flag"
	"fmt"
	"testing"

	"github.com/gouda-gpu/gouda/array"
	"github.com/gouda-gpu/gouda/blas"
	"github.com/gouda-gpu/gouda/cuda"
	"github.com/gouda-gpu/gouda/internal/dl"
	"github.com/gouda-gpu/gouda/internal/test/devtest"
)

var past32Bits = flag.Bool("big", false, "also test sizes past 2³¹, which take 17 GiB of GPU memory")

// A library's kernels may put a dimension in a field that is too small for it, and not check.
func TestEachDimensionInTurnIsLong(t *testing.T) {
	eachDevice(t, func(t *testing.T, dev *cuda.Device) {
		sizes := [][2]int{{1<<16 + 8, 2}}
		if dev.IsGPU() {
			sizes = append(sizes, [2]int{1<<20 + 8, 2}, [2]int{1<<24 + 8, 2})
		}
		if dev.IsGPU() && *past32Bits {
			sizes = append(sizes, [2]int{1<<31 + 8, 1})
		}
		for _, size := range sizes {
			t.Run(fmt.Sprint(size[0]), func(t *testing.T) { longDimensions(t, dev.Stream(), size[0], size[1]) })
		}
	})
}

// longDimensions gives each routine an input of ones that ends in a 2, along an axis of length n.
func longDimensions(t *testing.T, s *cuda.Stream, n, other int) {
	type A = array.Array[float32]
	ones, square, f := filled[float32](s, 1, other), filled[float32](s, 1, other, other), float32(other)
	for _, c := range []struct {
		name       string
		shape      []int
		call       func(dst, src A) error // dst holds 5
		rest, last float32
	}{
		{"Axpy", []int{n}, func(dst, src A) error { return blas.Axpy(s, dst, float32(2), src) }, 7, 9},
		{"Copy and Scal", []int{n}, func(dst, src A) error { return errors.Join(blas.Copy(s, dst, src), blas.Scal(s, dst, float32(3))) }, 3, 6},
		{"Swap", []int{n}, func(dst, src A) error { return blas.Swap(s, dst, src) }, 1, 2},
		{"Rot", []int{n}, func(dst, src A) error { return blas.Rot(s, dst, src, 1, float32(1)) }, 6, 7},
		{"Rotm", []int{n}, func(dst, src A) error { return blas.Rotm(s, dst, src, [2][2]float32{{1, 1}, {0, 1}}) }, 6, 7},
		{"Gemv", []int{n, other}, func(dst, src A) error {
			return errors.Join(blas.Gemv(s, dst.Index(1, 0), 1, src, ones, 0), blas.Gemv(s, dst.Index(1, other-1), 1, src, ones, 0))
		}, f, 2 * f},
		{"Ger", []int{n, other}, func(dst, src A) error { return blas.Ger(s, dst, 1, src.Index(1, 0), ones) }, 6, 7},
		{"Gemm", []int{n, other}, func(dst, src A) error { return blas.Gemm(s, dst, 1, src, square, 0) }, f, 2 * f},
		{"Gemm, batched", []int{n, other, other}, func(dst, src A) error { return blas.Gemm(s, dst, 1, src, square, 0) }, f, 2 * f},
		{"Trsm", []int{n, other}, func(dst, src A) error {
			return errors.Join(array.Copy(s, dst, src), blas.Trsm(s, dst, 3, filled[float32](s, 0, other, other), blas.Lower, blas.Right, blas.UnitDiagonal))
		}, 3, 6},
	} {
		for layout := range 2 {
			if layout == 1 && (len(c.shape) != 2 || other == 1) {
				continue
			}
			dst, src := filled[float32](s, 5, c.shape...), filled[float32](s, 1, c.shape...)
			if layout == 1 {
				dst, src = must(dst.Reshape(other, n)).T(), must(src.Reshape(other, n)).T()
			}
			must(0, src.Index(0, n-1).Fill(s, 2))
			if err := c.call(dst, src); err != nil {
				t.Fatalf("%s, layout %d: %v", c.name, layout, err)
			}
			rest, last := dst.Slice(0, 0, n-1), dst.Index(0, n-1)
			got := [4]float32{must(array.Min(s, rest)), must(array.Max(s, rest)), must(array.Min(s, last)), must(array.Max(s, last))}
			if want := [4]float32{c.rest, c.rest, c.last, c.last}; got != want {
				t.Errorf("%s, layout %d: the results range over %v, want %v", c.name, layout, got, want)
			}
			must(0, errors.Join(dst.Free(), src.Free()))
		}
	}
	x := filled[float32](s, 1, n)
	defer x.Free()
	must(0, x.Index(0, n-1).Fill(s, 2))
	if at := must(blas.Iamax(s, x)); at != n-1 {
		t.Errorf("Iamax gave %d", at)
	}
	wantClose(t, "Dot", complex(float64(must(blas.Dot(s, x, x))), 0), complex(float64(n+3), 0))
	wantClose(t, "Asum", complex(must(blas.Asum(s, x)), 0), complex(float64(n+1), 0))
}

func TestStridesPast32Bits(t *testing.T) {
	if !*past32Bits {
		t.Skip("needs -big")
	}
	s := devtest.RealGPU(t).Stream()
	devtest.Need(t, dl.CuBLAS)
	const n = 1<<31 + 1<<10
	far, c := must(array.Strided(must(cuda.Make[float32](s, n)), []int{2, 1}, []int{n - 1, 1})), must(array.Make[float32](s, 2, 2))
	must(0, errors.Join(far.Index(0, 1).Fill(s, 1), blas.Scal(s, far.Index(1, 0), float32(3)), blas.Gemm(s, c, 1, far, far.T(), 0)))
	wantValues(t, s, c, 0, 0, 0, 9)
}
