// Package libraries compares blas, sparse, rand and the solver of examples/cg with
// NVIDIA's libraries called from C++.
package libraries

import (
	"cmp"
	_ "embed"
	"encoding/binary"
	"fmt"
	"math"
	"slices"

	"github.com/gouda-gpu/gouda/array"
	h "github.com/gouda-gpu/gouda/bench/internal/harness"
	"github.com/gouda-gpu/gouda/blas"
	"github.com/gouda-gpu/gouda/cuda"
	"github.com/gouda-gpu/gouda/examples/cg/solver"
	"github.com/gouda-gpu/gouda/kernel"
	"github.com/gouda-gpu/gouda/rand"
	"github.com/gouda-gpu/gouda/sparse"
)

//go:embed peers.cu
var peers string

// Suite is the libraries against their peers.
var Suite = h.Suite{
	Name:   "libraries",
	Title:  "Libraries and a whole solver against NVIDIA's, called from C++",
	Source: h.Source{Text: peers, Flags: []string{"-lcublas", "-lcusparse", "-lcurand"}},
	Cases: []h.Case{
		{Name: "cg", Size: "4096² Poisson, one iteration", Peer: "cuSPARSE and cuBLAS", Target: 1, Setup: setupCG},
		{Name: "gemm-float32", Size: "4096²", Peer: "cuBLAS", Target: 1.02, Setup: setupGemm},
		{Name: "gemm-bfloat16", Size: "4096², float32 result", Peer: "cuBLAS", Target: 1.02, Setup: setupGemmHalf},
		{Name: "sparse-product", Size: "4096² Poisson, float64", Peer: "cuSPARSE", Target: 1.02, Setup: setupMulVec},
		{Name: "uniform-float32", Size: "2²⁸", Peer: "cuRAND Philox", Target: 1, Setup: setupUniform[float32]},
		{Name: "uniform-float64", Size: "2²⁷", Peer: "cuRAND Philox", Target: 1, Setup: setupUniform[float64]},
		{Name: "normal-float32", Size: "2²⁸", Peer: "cuRAND Philox", Target: 1, Setup: setupNormal[float32]},
		{Name: "normal-float64", Size: "2²⁷", Peer: "cuRAND Philox", Target: 1, Setup: setupNormal[float64]},
	},
}

func square[T any](e *h.Env, b cuda.Buffer[T], n int) array.Array[T] {
	a, err := array.Of(b, n, n)
	e.Fail(err)
	return a
}

func setupGemm(e *h.Env) h.Pair {
	n := e.Size(4096, 32)
	c, a, b := h.Make[float32](e, n*n), h.Random[float32](e, n*n, -1, 1), h.Random[float32](e, n*n, -1, 1)
	dst, left, right := square(e, c, n), square(e, a, n), square(e, b, n)
	return h.Pair{
		Go:    func() error { return blas.Gemm(e.Stream, dst, 1, left, right, 0) },
		Peer:  e.Peer("gemmSingle", e.Ptr(c), e.Ptr(a), e.Ptr(b), h.Int(n)),
		Check: h.Agree(e, 1e-5, c),
	}
}

func setupGemmHalf(e *h.Env) h.Pair {
	n := e.Size(4096, 32)
	values := make([]kernel.BFloat16, 2*n*n)
	source := rand.NewSource(1, 0)
	for i := range values {
		values[i] = kernel.NewBFloat16(2*source.Float32() - 1)
	}
	c, a, b := h.Make[float32](e, n*n), h.Upload(e, values[:n*n]), h.Upload(e, values[n*n:])
	dst, left, right := square(e, c, n), square(e, a, n), square(e, b, n)
	return h.Pair{
		Go:    func() error { return blas.GemmHalf(e.Stream, dst, 1, left, right, 0) },
		Peer:  e.Peer("gemmBrain", e.Ptr(c), e.Ptr(a), e.Ptr(b), h.Int(n)),
		Check: h.Agree(e, 1e-4, c),
	}
}

// upload puts a on the device, and returns the arguments by which C++ knows it too.
func upload(e *h.Env, a sparse.CSR[float64]) (*sparse.Matrix[float64], []h.Arg) {
	m, err := sparse.Upload(e.Stream, a)
	if e.Fail(err) {
		return nil, nil
	}
	return m, []h.Arg{h.Int(a.Rows), h.Int(len(a.Val)), e.Ptr(m.Arg().RowStart), e.Ptr(m.Arg().Col), e.Ptr(m.Arg().Val)}
}

func setupMulVec(e *h.Env) h.Pair {
	a := solver.Poisson(e.Size(4096, 12))
	m, args := upload(e, a)
	y, x := h.Make[float64](e, a.Rows), h.Random[float64](e, a.Rows, -1, 1)
	prepare := e.Peer("prepareProduct", append(args, e.Ptr(y), e.Ptr(x))...)
	agree := h.Agree(e, 1e-14, y)
	return h.Pair{
		Go:   func() error { return sparse.MulVec(e.Stream, y, 1, m, x, 0) },
		Peer: e.Peer("multiply"),
		Check: func(goSide, peer func() error) error {
			return after(prepare, func() error { return agree(goSide, peer) })
		},
		Bytes: 12*len(a.Val) + 20*a.Rows,
	}
}

func after(first, then func() error) error {
	if err := first(); err != nil {
		return err
	}
	return then()
}

// setupCG times batches of iterations. The full-sized solve takes thousands to come near its
// end, where the Go side would stop, and the benchmark checks its first batch and times the next.
func setupCG(e *h.Env) h.Pair {
	a := solver.Poisson(e.Size(4096, 40))
	ones, rhs := slices.Repeat([]float64{1}, a.Rows), make([]float64, a.Rows)
	for i := range rhs {
		rhs[i] = a.RowDot(i, ones)
	}
	c, err := solver.New(e.Device, a)
	if e.Fail(err) || e.Fail(c.Start(rhs, solver.Limits{Iterations: math.MaxInt})) {
		return h.Pair{}
	}
	_, args := upload(e, a)
	invDiag := h.Upload(e, slices.Repeat([]float64{1 / a.At(0, 0)}, a.Rows))
	x, r, work := h.Make[float64](e, a.Rows), h.Upload(e, rhs), h.Make[float64](e, 3*a.Rows+8)
	start := e.Peer("startCG", append(args, e.Ptr(invDiag), e.Ptr(x), e.Ptr(r), e.Ptr(work), h.Int(solver.Batch))...)
	return h.Pair{
		Go:   c.Advance,
		Peer: e.Peer("advanceCG"),
		Ops:  solver.Batch,
		Check: func(goSide, peer func() error) error {
			if err := cmp.Or(after(start, peer), goSide()); err != nil {
				return err
			}
			got, err := c.X()
			want, peerErr := cuda.Download(e.Stream, x)
			if err := cmp.Or(err, peerErr); err != nil {
				return err
			}
			for i := range got {
				got[i] -= want[i]
			}
			if gap := solver.Norm(got) / solver.Norm(want); !(gap < 1e-10) {
				return fmt.Errorf("the solutions differ by %g of their size", gap)
			}
			return nil
		},
	}
}

func setupUniform[T float32 | float64](e *h.Env) h.Pair {
	return setupFill(e, "uniform", 0.5, 1.0/12, rand.Uniform[T])
}

func setupNormal[T float32 | float64](e *h.Env) h.Pair {
	return setupFill(e, "normal", 0, 1, func(s *cuda.Stream, dst cuda.Buffer[T], g rand.Generator) error {
		return rand.Normal(s, dst, g, 0, 1)
	})
}

// setupFill checks each side's moments, since the two lay their numbers out differently.
func setupFill[T float32 | float64](e *h.Env, name string, mean, variance float64, fill func(*cuda.Stream, cuda.Buffer[T], rand.Generator) error) h.Pair {
	size := binary.Size(T(0))
	n := e.Size(1<<30/size, 1000)
	dst := h.Make[T](e, n)
	g, err := rand.NewPhilox(e.Stream, 1)
	e.Fail(err)
	moments := func(side func() error) error {
		if err := cmp.Or(dst.Fill(e.Stream, 0), side()); err != nil {
			return err
		}
		tail, err := cuda.Download(e.Stream, dst.Slice(max(n-1<<20, 0), n))
		if err != nil {
			return err
		}
		var sum, squares float64
		for _, v := range tail {
			sum, squares = sum+float64(v)-mean, squares+(float64(v)-mean)*(float64(v)-mean)
		}
		count := float64(len(tail))
		if slack := 7 * math.Sqrt(count); !(math.Abs(sum/math.Sqrt(variance)) < slack && math.Abs(squares/variance-count) < slack) {
			return fmt.Errorf("the mean is %g and the variance %g", mean+sum/count, squares/count)
		}
		return nil
	}
	return h.Pair{
		Go:    func() error { return fill(e.Stream, dst, g) },
		Peer:  e.Peer(fmt.Sprint(name, 8*size), e.Ptr(dst), h.Int(n)),
		Check: func(goSide, peer func() error) error { return cmp.Or(moments(goSide), moments(peer)) },
		Bytes: size * n,
	}
}
