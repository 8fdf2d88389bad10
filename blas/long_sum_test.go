package blas_test

import (
	"fmt"
	"math"
	"testing"

	"github.com/gouda-gpu/gouda/array"
	"github.com/gouda-gpu/gouda/blas"
	"github.com/gouda-gpu/gouda/cuda"
	"github.com/gouda-gpu/gouda/internal/bindings/scalars"
	"github.com/gouda-gpu/gouda/kernel"
)

// Equal terms round the same way each time, which is the worst case.
func TestLongSumsKeepTheirPrecision(t *testing.T) {
	eachDevice(t, func(t *testing.T, dev *cuda.Device) {
		shapes := [][2]int{{2, 1<<17 + 3}}
		if dev.IsGPU() {
			shapes = append(shapes, [2]int{1, 1<<27 + 3}, [2]int{2, 1<<24 + 3}, [2]int{300, 1<<17 + 3}, [2]int{2100, 1<<16 + 3}, [2]int{2100, 1 << 16})
		}
		for _, shape := range shapes {
			longSums[float32](t, dev.Stream(), shape[0], shape[1])
			longSums[complex64](t, dev.Stream(), shape[0], shape[1])
		}
	})
}

func longSums[T blas.Number](t *testing.T, s *cuda.Stream, m, k int) {
	const tenth = 0.1
	name, sum := fmt.Sprintf("%T, %d×%d: ", T(0), m, k), complex(tenth*float64(k), 0)
	a, x, dst := filled[T](s, tenth, m, k), filled[T](s, 1, k), filled[T](s, 0, m, m)
	defer a.Free()
	defer x.Free()
	row := a.Index(0, 0)
	wantClose(t, name+"Dot", scalars.Widen(must(blas.Dot(s, row, x))), sum)
	wantClose(t, name+"Dotc", scalars.Widen(must(blas.Dotc(s, row, x))), sum)
	wantClose(t, name+"Asum", complex(must(blas.Asum(s, row)), 0), sum)
	wantClose(t, name+"Nrm2", complex(must(blas.Nrm2(s, row)), 0), complex(tenth*math.Sqrt(float64(k)), 0))
	for _, a := range []array.Array[T]{a, must(a.Reshape(k, m)).T()} {
		must(0, blas.Gemv(s, dst.Index(1, m-1), 1, a, x, 0))
		wantClose(t, name+"Gemv", lastOf(s, dst), sum)
		must(0, blas.Gemm(s, dst, 10, a, a.T(), 0))
		wantClose(t, name+"Gemm", lastOf(s, dst), sum)
		must(0, blas.Syrk(s, dst, blas.Upper, 10, a, 1))
		wantClose(t, name+"Syrk", lastOf(s, dst), 2*sum)
	}
}

func TestLongSumsOfAnyLayoutAreRight(t *testing.T) {
	trials(t, 12, longProducts[float32], longProducts[complex64])
}

// longProducts has sums that a GPU cuts into pieces, in turn or at once.
func longProducts[T blas.Number](t *trial) {
	count, m, n, k := 1+t.IntN(2), 1+t.IntN(3), 1+t.IntN(2), []int{4097, 9000, 21000, 70000}[t.IntN(4)]
	alpha, wideAlpha := factor[T](t)
	beta, wideBeta := factor[T](t)
	opts, tolerance := t.options(blas.ConjA, blas.ConjB), 2e-3
	dst, a, b := newSample[T](t, count, m, n), newSample[T](t, count, m, k), newSample[T](t, k, n)
	dst.spoil(t, wideBeta)
	t.must(blas.Gemm(t.s, dst.Array, alpha, a.Array, b.Array, beta, opts))
	multiply(dst, count, m, n, k, wideAlpha, a, b, wideBeta, opts)
	dst.check(t, tolerance)

	y, x := newSample[T](t, m), newSample[T](t, k)
	t.must(blas.Gemv(t.s, y.Array, alpha, a.Array.Index(0, 0), x.Array, beta))
	multiply(y, 1, m, 1, k, wideAlpha, a, x, wideBeta, 0)
	y.check(t, tolerance)

	square := newSample[T](t, m, m)
	triangle, uplo := pickTriangle(t)
	t.must(blas.Syrk(t.s, square.Array, triangle, alpha, a.Array.Index(0, 0), beta))
	reference.Zsyrk(uplo, plain, m, k, wideAlpha, a.want, k, wideBeta, square.want, m)
	square.check(t, tolerance)
}

func TestGemmHalfKeepsPartialSumsWide(t *testing.T) {
	eachDevice(t, func(t *testing.T, dev *cuda.Device) {
		s, shapes := dev.Stream(), [][2]int{{1, 4096}, {8, 20000}}
		if dev.IsGPU() {
			shapes = append(shapes, [2]int{16, 4096}, [2]int{20, 16384}, [2]int{64, 16384}, [2]int{128, 1 << 17})
		}
		for _, shape := range shapes {
			// Each sum leaves Float16's range, and comes back to 0.
			n, k := shape[0], shape[1]
			a, b, dst := filled(s, kernel.NewFloat16(32), n, k), filled(s, kernel.NewFloat16(32), k, n), filled(s, kernel.NewFloat16(3), n, n)
			must(0, b.Slice(0, k/2, k).Fill(s, kernel.NewFloat16(-32)))
			must(0, blas.GemmHalf(s, dst, 1, a, b, 2))
			if least, most := must(array.Min(s, dst)).Float32(), must(array.Max(s, dst)).Float32(); least != 6 || most != 6 {
				t.Errorf("%d×%d: got %v to %v, want 6", n, k, least, most)
			}
		}
		k, v, dst := 1<<17, kernel.NewFloat16(0.1), filled[float32](s, 0, 8, 8)
		if dev.IsGPU() {
			k = 1 << 24
		}
		a := filled(s, v, 8, k)
		must(0, blas.GemmHalf(s, dst, 1, a, a.T(), 0))
		wantClose(t, "a long sum", lastOf(s, dst), complex(float64(k)*float64(v.Float32()*v.Float32()), 0))
	})
}
