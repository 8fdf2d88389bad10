package blas

import (
	"github.com/gouda-gpu/gouda/cuda"
	"github.com/gouda-gpu/gouda/internal/bindings/scalars"
	"github.com/gouda-gpu/gouda/internal/device"
)

// Dot waits for s and returns what [DotInto] computes.
func Dot[T Number, X, Y Vector[T]](s *cuda.Stream, x X, y Y) (T, error) {
	return result("blas.Dot", s, func(dst cuda.Buffer[T]) error { return DotInto(s, dst, x, y) })
}

// Dotc waits for s and returns what [DotcInto] computes.
func Dotc[T Number, X, Y Vector[T]](s *cuda.Stream, x X, y Y) (T, error) {
	return result("blas.Dotc", s, func(dst cuda.Buffer[T]) error { return DotcInto(s, dst, x, y) })
}

// Nrm2 waits for s and returns what [Nrm2Into] computes.
func Nrm2[T Number, X Vector[T]](s *cuda.Stream, x X) (float64, error) {
	return realResult[T]("blas.Nrm2", s, x, Nrm2Into[float32, T, X], Nrm2Into[float64, T, X])
}

// Asum waits for s and returns what [AsumInto] computes.
func Asum[T Number, X Vector[T]](s *cuda.Stream, x X) (float64, error) {
	return realResult[T]("blas.Asum", s, x, AsumInto[float32, T, X], AsumInto[float64, T, X])
}

// Iamax waits for s and returns what [IamaxInto] computes.
func Iamax[T Number, X Vector[T]](s *cuda.Stream, x X) (int, error) {
	return result("blas.Iamax", s, func(dst cuda.Buffer[int]) error { return IamaxInto[T](s, dst, x) })
}

// Iamin waits for s and returns what [IaminInto] computes.
func Iamin[T Number, X Vector[T]](s *cuda.Stream, x X) (int, error) {
	return result("blas.Iamin", s, func(dst cuda.Buffer[int]) error { return IaminInto[T](s, dst, x) })
}

func realResult[T Number, X any](op string, s *cuda.Stream, x X,
	single func(*cuda.Stream, cuda.Buffer[float32], X) error, double func(*cuda.Stream, cuda.Buffer[float64], X) error,
) (float64, error) {
	if scalars.Bits[T]() == 64 {
		return result(op, s, func(dst cuda.Buffer[float64]) error { return double(s, dst, x) })
	}
	v, err := result(op, s, func(dst cuda.Buffer[float32]) error { return single(s, dst, x) })
	return float64(v), err
}

func result[R any](op string, s *cuda.Stream, compute func(cuda.Buffer[R]) error) (v R, err error) {
	if err := (*device.Stream)(s).Immediate(op); err != nil {
		return v, err
	}
	dst, err := cuda.Make[R](s, 1)
	if err != nil {
		return v, err
	}
	defer dst.Free()
	if err := compute(dst); err != nil {
		return v, err
	}
	return dst.Get(s, 0)
}
