// Package arrays compares package array with CUB and cuBLAS on the GPU, and with gonum on the CPU.
package arrays

import (
	"cmp"
	_ "embed"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/gouda-gpu/gouda/array"
	h "github.com/gouda-gpu/gouda/bench/internal/harness"
	"github.com/gouda-gpu/gouda/cuda"
)

//go:embed peers.cu
var peers string

// Suite is package array on the GPU.
var Suite = h.Suite{
	Name:   "array",
	Title:  "Package array against NVIDIA's libraries",
	Source: h.Source{Text: peers, Flags: []string{"-lcublas"}},
	Cases: []h.Case{
		{Name: "sum-float32", Size: "1 GiB", Peer: "CUB", Target: 1 / 0.99, Setup: sum[float32]("sum32", 4, 1e-5)},
		{Name: "sum-float64", Size: "1 GiB", Peer: "CUB", Target: 1 / 0.99, Setup: sum[float64]("sum64", 8, 1e-13)},
		{Name: "sum-8-columns", Size: "2²⁵×8 float32", Peer: "sum-float32", Target: 1 / 0.95, Setup: sumAlong(0, 8)},
		{Name: "sum-1024-columns", Size: "2¹⁸×1024 float32", Peer: "sum-float32", Target: 1 / 0.95, Setup: sumAlong(0, 1024)},
		{Name: "sum-rows", Size: "2¹⁸×1024 float32", Peer: "sum-float32", Target: 1 / 0.95, Setup: sumAlong(1, 1024)},
		{Name: "transpose-square", Size: "16384² float32", Peer: "cuBLAS `geam`", Target: 1, Setup: transpose(1<<14, 64)},
		{Name: "transpose-narrow", Size: "2²⁴×16 float32", Peer: "cuBLAS `geam`", Target: 1, Setup: transpose(16, 16)},
		{Name: "scan", Size: "1 GiB int32", Peer: "CUB", Target: 1 / 0.9, Setup: scan},
		{Name: "sum-to-host", Size: "1,000 float32", Peer: "CUB, copy, wait", Target: 1.1, Setup: sumToHost},
	},
}

// CPUSuite is package array on the CPU device.
var CPUSuite = h.Suite{
	Name:  "array-cpu",
	Title: "Package array on the CPU device against gonum",
	CPU:   true,
	Cases: []h.Case{
		{Name: "sum", Size: "2²⁴ float64", Peer: "`floats.Sum`, one core", Target: 1, Setup: sumOnCPU},
		{Name: "transpose", Size: "2000² float64", Peer: "`Dense.Copy` of `T()`, one core", Target: 1, Setup: transposeOnCPU},
	},
}

func gigabyte(e *h.Env) int { return e.Size(1<<30, 16<<10) }

// scratch is more temporary memory than CUB asks for in any case here.
func scratch(e *h.Env) (address, size h.Arg) {
	const bytes = 4 << 20
	return e.Ptr(h.Make[byte](e, bytes)), h.Int(bytes)
}

func sum[T float32 | float64](peer string, size int, tolerance float64) func(*h.Env) h.Pair {
	return func(e *h.Env) h.Pair {
		n := gigabyte(e) / size
		total, x := h.Make[T](e, 1), h.Random[T](e, n, 0, 1)
		address, bytes := scratch(e)
		return h.Pair{
			Go:    func() error { return array.SumInto(e.Stream, array.Vector(total), array.Vector(x), array.AllAxes) },
			Peer:  e.Peer(peer, address, bytes, e.Ptr(total), e.Ptr(x), h.Int(n)),
			Check: h.Agree(e, tolerance, total),
			Bytes: n * size,
		}
	}
}

func sumAlong(axis, cols int) func(*h.Env) h.Pair {
	return func(e *h.Env) h.Pair {
		n := gigabyte(e) / 4
		x := h.Shaped(e, h.Random[float32](e, n, 0, 1), n/cols, cols)
		if e.Fail(nil) {
			return h.Pair{}
		}
		lines := x.Dim(1 - axis)
		sums, total := h.Make[float32](e, lines), h.Make[float32](e, 1)
		reference := e.Peer("lineSums", e.Ptr(sums), e.Ptr(x.Buffer()), h.Int(lines), h.Int(x.Dim(axis)), h.Int(x.Stride(1-axis)), h.Int(x.Stride(axis)))
		return h.Pair{
			Go:    func() error { return array.SumInto(e.Stream, array.Vector(sums), x, axis) },
			Peer:  func() error { return array.SumInto(e.Stream, array.Vector(total), x, array.AllAxes) },
			Check: func(goSide, _ func() error) error { return h.Agree(e, 1e-6, sums)(goSide, reference) },
			Bytes: 4 * n,
		}
	}
}

func transpose(fullCols, smallCols int) func(*h.Env) h.Pair {
	return func(e *h.Env) h.Pair {
		n, cols := gigabyte(e)/4, e.Size(fullCols, smallCols)
		dst, src := h.Shaped(e, h.Make[float32](e, n), cols, n/cols), h.Shaped(e, h.Random[float32](e, n, -1, 1), n/cols, cols)
		return h.Pair{
			Go:    func() error { return array.Transpose(e.Stream, dst, src) },
			Peer:  e.Peer("transpose", e.Ptr(dst.Buffer()), e.Ptr(src.Buffer()), h.Int(n/cols), h.Int(cols)),
			Check: h.Agree(e, 0, dst.Buffer()),
			Bytes: 8 * n,
		}
	}
}

func scan(e *h.Env) h.Pair {
	n := gigabyte(e) / 4
	dst, x := h.Make[int32](e, n), h.Random[int32](e, n, 0, 8)
	address, bytes := scratch(e)
	return h.Pair{
		Go:    func() error { return array.Scan(e.Stream, array.Vector(dst), array.Vector(x), 0) },
		Peer:  e.Peer("scan", address, bytes, e.Ptr(dst), e.Ptr(x), h.Int(n)),
		Check: h.Agree(e, 0, dst),
		Bytes: 8 * n,
	}
}

// checkResult is the check of a Go side that leaves its answer in *result and a peer that leaves it in total.
func checkResult[T h.Real](e *h.Env, tolerance float64, result *T, total cuda.Buffer[T]) h.Check {
	return func(goSide, peer func() error) error {
		return h.Agree(e, tolerance, total)(func() error { return cmp.Or(goSide(), total.Fill(e.Stream, *result)) }, peer)
	}
}

func sumToHost(e *h.Env) h.Pair {
	const n = 1000
	count := e.Size(100, 1)
	total, x := h.Make[float32](e, 1), h.Random[float32](e, n, 0, 1)
	address, bytes := scratch(e)
	var result float32
	return h.Pair{
		Go: h.Repeat(count, func() (err error) {
			result, err = array.Sum(e.Stream, array.Vector(x))
			return err
		}),
		Peer:  e.Peer("sumToHost", h.Int(count), address, bytes, e.Ptr(total), e.Ptr(x), h.Int(n)),
		Check: checkResult(e, 1e-6, &result, total),
		Ops:   count,
	}
}

func sumOnCPU(e *h.Env) h.Pair {
	n := e.Size(1<<24, 1000)
	total, x := h.Make[float64](e, 1), h.Random[float64](e, n, 0, 1)
	values, result := h.Download(e, x), make([]float64, 1)
	return h.Pair{
		Go: func() error { return array.SumInto(e.Stream, array.Vector(total), array.Vector(x), array.AllAxes) },
		Peer: func() error {
			result[0] = floats.Sum(values)
			return nil
		},
		Check: h.AgreeOnHost(e, 1e-11, total, result),
		Bytes: 8 * n,
	}
}

func transposeOnCPU(e *h.Env) h.Pair {
	n := e.Size(2000, 70) // not a power of two, at which gonum's columns fight over cache sets
	dst, src := h.Shaped(e, h.Make[float64](e, n*n), n, n), h.Shaped(e, h.Random[float64](e, n*n, -1, 1), n, n)
	result := make([]float64, n*n)
	to, from := mat.NewDense(n, n, result), mat.NewDense(n, n, h.Download(e, src.Buffer()))
	return h.Pair{
		Go: func() error { return array.Transpose(e.Stream, dst, src) },
		Peer: func() error {
			to.Copy(from.T())
			return nil
		},
		Check: h.AgreeOnHost(e, 0, dst.Buffer(), result),
		Bytes: 16 * n * n,
	}
}
