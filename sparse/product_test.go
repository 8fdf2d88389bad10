package sparse_test

import (
	"errors"
	"fmt"
	"math/cmplx"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	gonumblas "gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/gonum"

	"github.com/gouda-gpu/gouda/array"
	"github.com/gouda-gpu/gouda/cuda"
	"github.com/gouda-gpu/gouda/internal/bindings/cusparse"
	"github.com/gouda-gpu/gouda/internal/bindings/scalars"
	"github.com/gouda-gpu/gouda/internal/dl"
	"github.com/gouda-gpu/gouda/internal/test/devtest"
	"github.com/gouda-gpu/gouda/sparse"
)

// must is for calls that make a test's data.
func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func eachDevice(t *testing.T, f func(*testing.T, *cuda.Device)) {
	devtest.EachWith(t, dl.CuSPARSE, f)
}

func TestProductsAgreeWithGonum(t *testing.T) {
	eachDevice(t, func(t *testing.T, dev *cuda.Device) {
		for seed := range uint64(300) {
			product[float32](t, dev.Stream(), seed)
			product[float64](t, dev.Stream(), seed)
			product[complex64](t, dev.Stream(), seed)
			product[complex128](t, dev.Stream(), seed)
		}
	})
}

// widened pads its result, since gonum checks lengths even where a size is 0.
func widened[T sparse.Number](values []T) []complex128 {
	wide := make([]complex128, len(values)+40)
	for i, v := range values {
		wide[i] = scalars.Widen(v)
	}
	return wide
}

// product uses small whole numbers, so that every order of summing is exact.
func product[T sparse.Number](t *testing.T, s *cuda.Stream, seed uint64) {
	r := rand.New(rand.NewPCG(seed, 0))
	size := func() int { return []int{0, 1, 2, 3, 4, 7, 32, 37}[r.IntN(8)] }
	number := func() T { return scalars.Narrow[T](complex(float64(r.IntN(7)-3), float64(r.IntN(3)-1))) }
	m, k, n, vector := size(), size(), size(), r.IntN(3) == 0
	if vector {
		n = 1
	}
	dense := func(rows, cols int) array.Array[T] {
		strides := [][]int{{cols, 1}, {cols + 3, 1}, {1, rows}, {1, rows + 3}, {2*cols + 1, 2}}[r.IntN(5)]
		values := make([]T, 1+rows*strides[0]+cols*strides[1])
		for i := range values {
			values[i] = number()
		}
		return must(array.Strided(must(cuda.Upload(s, values)).Slice(r.IntN(2), len(values)), []int{rows, cols}, strides))
	}
	var entries []sparse.Triplet[T]
	for range r.IntN(m*k + 1) {
		entries = append(entries, sparse.Triplet[T]{Row: r.IntN(m), Col: r.IntN(k), Val: number()})
	}
	onHost := must(sparse.FromTriplets(m, k, entries))
	a, b, dst, alpha, beta := must(sparse.Upload(s, onHost)), dense(k, n), dense(m, n), number(), number()
	if r.IntN(3) == 0 {
		beta = 0
		if err := dst.Buffer().Fill(s, scalars.Narrow[T](cmplx.NaN())); err != nil {
			t.Fatal(err)
		}
	}
	want := widened(must(array.Download(s, dst)))
	gonum.Implementation{}.Zgemm(gonumblas.NoTrans, gonumblas.NoTrans, m, n, k, scalars.Widen(alpha), widened(elements(onHost)), max(k, 1),
		widened(must(array.Download(s, b))), max(n, 1), scalars.Widen(beta), want, max(n, 1))

	var err error
	switch {
	case vector && dst.IsContiguous():
		err = sparse.MulVec(s, dst.Buffer(), alpha, a, b.Index(1, 0), beta)
	case vector:
		err = sparse.MulVec(s, dst.Index(1, 0), alpha, a, b.Index(1, 0), beta)
	default:
		err = sparse.MulDense(s, dst, alpha, a, b, beta)
	}
	if got := widened(must(array.Download(s, dst))); err != nil || !slices.Equal(got, want) {
		t.Fatalf("%T, seed %d, %d×%d×%d, vector %t, alpha %v, beta %v: %v\ngot  %v\nwant %v", alpha, seed, m, k, n, vector, alpha, beta, err, got[:m*n], want[:m*n])
	}
	if back := must(sparse.Download(s, a)); fmt.Sprint(back) != fmt.Sprint(onHost) {
		t.Fatalf("uploaded %v, downloaded %v", onHost, back)
	}
}

func TestProductsCanBeRecorded(t *testing.T) {
	eachDevice(t, func(t *testing.T, dev *cuda.Device) {
		recordProducts[float32](t, dev)
		recordProducts[float64](t, dev)
	})
}

func recordProducts[T float32 | float64](t *testing.T, dev *cuda.Device) {
	s := dev.Stream()
	a, x := must(sparse.Upload(s, diagonal[T](2, 3))), filled[T](s, 1, 2, 2, false)
	y := filled[T](s, 0, 2, 3, true).Slice(1, 1, 3) // off alignment, in single precision
	g := must(dev.Record(func(s *cuda.Stream) error {
		return errors.Join(sparse.MulDense(s, y, 1, a, x, 0), sparse.MulVec(s, x.Index(1, 0), 1, a, y.Index(1, 0), 0),
			sparse.MulVec(s, y.Index(1, 1), 1, a, y.Index(1, 0), 0))
	}))
	if err := errors.Join(a.Free(), g.Launch(s), g.Launch(s)); err != nil {
		t.Fatal(err)
	}
	if got := must(array.Download(s, y)); !slices.Equal(got, []T{8, 16, 27, 81}) {
		t.Errorf("got %v", got)
	}
	if err := sparse.MulDense(s, y, 1, a, x, 0); !errors.Is(err, cuda.ErrClosed) {
		t.Errorf("use after Free gave %v", err)
	}
}

func TestBadProductsAreRefused(t *testing.T) {
	devtest.Each(t, func(t *testing.T, dev *cuda.Device) {
		s := dev.Stream()
		a, x, b := must(sparse.Upload(s, diagonal(2.0, 3))), must(cuda.Make[float64](s, 3)), must(array.Make[float64](s, 2, 2))
		wantInvalid(t, sparse.MulVec(s, x, 1, a, b.Buffer(), 0), "a is 2×2, so y and x cannot have lengths 3 and 4")
		wantInvalid(t, sparse.MulVec(s, x, 1, a, b, 0), "must have one axis")
		wantInvalid(t, sparse.MulVec(s, x.Slice(0, 2), 1, a, x.Slice(1, 3), 0), "overlaps")
		wantInvalid(t, sparse.MulVec(s, a.Arg().Val, 1, a, x.Slice(1, 3), 0), "overlaps")
		wantInvalid(t, sparse.MulDense(s, b, 1, a, array.Vector(x), 0), "shapes are [2 2] and [3]")
		wantInvalid(t, sparse.MulDense(s, must(array.Strided(x, []int{2, 2}, []int{1, 1})), 1, a, b, 0), "elements overlap")
		_, err := sparse.Upload(s, sparse.CSR[float64]{Rows: 1})
		wantInvalid(t, err, "RowStart")
	})
}

func TestAMissingLibraryIsNamed(t *testing.T) {
	s := devtest.GPU(t).Stream()
	devtest.Uninstall(t, dl.CuSPARSE)
	err := sparse.MulVec(s, must(cuda.Make[float64](s, 1)), 1, must(sparse.Upload(s, diagonal(1.0))), must(cuda.Make[float64](s, 1)), 0)
	if !errors.Is(err, cuda.ErrNotInstalled) || !strings.HasPrefix(err.Error(), "sparse.MulVec: cuSPARSE not found") {
		t.Errorf("got %v", err)
	}
}

func TestRawHandle(t *testing.T) {
	eachDevice(t, func(t *testing.T, dev *cuda.Device) {
		err := sparse.WithHandle(dev.Stream(), func(h uintptr) error {
			return cusparse.SetPointerMode(cusparse.Handle(h), cusparse.CUSPARSE_POINTER_MODE_HOST)
		})
		if dev.IsGPU() && err != nil || !dev.IsGPU() && !errors.Is(err, errors.ErrUnsupported) {
			t.Errorf("got %v", err)
		}
	})
}
