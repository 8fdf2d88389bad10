package blas

import (
	"math"

	"github.com/gouda-gpu/gouda/array"
	"github.com/gouda-gpu/gouda/cuda"
	"github.com/gouda-gpu/gouda/driver"
	"github.com/gouda-gpu/gouda/internal/bindings/cublas"
	"github.com/gouda-gpu/gouda/internal/bindings/scalars"
	"github.com/gouda-gpu/gouda/kernel"
)

// DotInto sets dst, of length 1, to the sum of x[i]·y[i].
func DotInto[T Number, X, Y Vector[T]](s *cuda.Stream, dst cuda.Buffer[T], x X, y Y) error {
	return dot(begin("blas.DotInto", s), dst, asArray[T](x), asArray[T](y), false)
}

// DotcInto is [DotInto] with the conjugate of x.
func DotcInto[T Number, X, Y Vector[T]](s *cuda.Stream, dst cuda.Buffer[T], x X, y Y) error {
	return dot(begin("blas.DotcInto", s), dst, asArray[T](x), asArray[T](y), true)
}

func dot[T Number](c *call, dst cuda.Buffer[T], x, y array.Array[T], conjugate bool) error {
	result := array.Vector(dst)
	c.shapes("dst:1 x:n y:n", result.Shape(), x.Shape(), y.Shape())
	if writes(c, result, x, y); c.done(1) {
		return c.err
	}
	n, out, xs, ys := max(x.Len(), 1), use(c, result, written), use(c, x, read), use(c, y, read)
	goC, goZ, cuC, cuZ := onHost.Cdotu, onHost.Zdotu, cublas.Cdotu, cublas.Zdotu
	if conjugate {
		goC, goZ, cuC, cuZ = onHost.Cdotc, onHost.Zdotc, cublas.Cdotc, cublas.Zdotc
	}
	return c.run(func() {
		out.host[0] = pickGo[T, func(int, []T, int, []T, int) T](onHost.Sdot, onHost.Ddot, goC, goZ)(
			n, xs.host, xs.step, ys.host, ys.step)
	}, toDevice(func(h cublas.Handle) error {
		return scalars.Pick[T](cublas.Sdot, cublas.Ddot, cuC, cuZ)(
			h, int64(n), xs.address, int64(xs.step), ys.address, int64(ys.step), out.address)
	}))
}

// Nrm2Into sets dst, of length 1, to the Euclidean length of x. R is T, or the type of T's real part.
func Nrm2Into[R Real, T Number, X Vector[T]](s *cuda.Stream, dst cuda.Buffer[R], x X) error {
	c := begin("blas.Nrm2Into", s)
	checkRealPart[R, T](c)
	return reduce(c, dst, asArray[T](x), func(n int, x []T, step int) R {
		return pickGo[T, func(int, []T, int) R](onHost.Snrm2, onHost.Dnrm2, onHost.Scnrm2, onHost.Dznrm2)(n, x, step)
	}, scalars.Pick[T](cublas.Snrm2, cublas.Dnrm2, cublas.Scnrm2, cublas.Dznrm2))
}

// AsumInto sets dst, of length 1, to the sum of the magnitudes in x. As in all BLAS, a
// complex number's magnitude here is |re| + |im|. R is T, or the type of T's real part.
func AsumInto[R Real, T Number, X Vector[T]](s *cuda.Stream, dst cuda.Buffer[R], x X) error {
	c := begin("blas.AsumInto", s)
	checkRealPart[R, T](c)
	return reduce(c, dst, asArray[T](x), func(n int, x []T, step int) R {
		return pickGo[T, func(int, []T, int) R](onHost.Sasum, onHost.Dasum, onHost.Scasum, onHost.Dzasum)(n, x, step)
	}, scalars.Pick[T](cublas.Sasum, cublas.Dasum, cublas.Scasum, cublas.Dzasum))
}

func checkRealPart[R Real, T Number](c *call) {
	if scalars.Bits[R]() != scalars.Bits[T]() {
		c.refuse("dst holds %T, which is not the precision of %T", R(0), T(0))
	}
}

// IamaxInto sets dst, of length 1, to the index of the first element of x that has the largest
// magnitude, as [AsumInto] measures it. The index counts from 0, and is -1 if x is empty.
func IamaxInto[T Number, X Vector[T]](s *cuda.Stream, dst cuda.Buffer[int], x X) error {
	return search(begin("blas.IamaxInto", s), dst, asArray[T](x),
		pickGo[T, func(int, []T, int) int](onHost.Isamax, onHost.Idamax, onHost.Icamax, onHost.Izamax),
		scalars.Pick[T](cublas.Isamax, cublas.Idamax, cublas.Icamax, cublas.Izamax))
}

// IaminInto is [IamaxInto] for the smallest magnitude.
func IaminInto[T Number, X Vector[T]](s *cuda.Stream, dst cuda.Buffer[int], x X) error {
	return search(begin("blas.IaminInto", s), dst, asArray[T](x), smallest[T],
		scalars.Pick[T](cublas.Isamin, cublas.Idamin, cublas.Icamin, cublas.Izamin))
}

// smallest is the routine that gonum lacks.
func smallest[T Number](n int, x []T, step int) (at int) {
	least := math.Inf(1)
	for i := range n {
		v := scalars.Widen(x[i*step])
		if size := math.Abs(real(v)) + math.Abs(imag(v)); size < least {
			at, least = i, size
		}
	}
	return at
}

func search[T Number](c *call, dst cuda.Buffer[int], x array.Array[T], onCPU func(int, []T, int) int, onGPU reduction) error {
	switch err := reduce(c, dst, x, onCPU, onGPU); {
	case err != nil:
		return err
	case x.Len() == 0:
		return dst.Fill(c.s, -1)
	case c.stream().IsGPU():
		return launchCountFromZero(c.s, cuda.Over(1), dst)
	}
	return nil
}

//gouda:kernel
func countFromZero(t kernel.Thread, indexes []int) {
	for i := range t.Range(len(indexes)) {
		indexes[i]--
	}
}

// A reduction is a cuBLAS routine from one vector to one number.
type reduction = func(h cublas.Handle, n int64, x driver.DevicePtr, step int64, result driver.DevicePtr) error

func reduce[R any, T Number](c *call, dst cuda.Buffer[R], x array.Array[T], onCPU func(int, []T, int) R, onGPU reduction) error {
	result := array.Vector(dst)
	c.shapes("dst:1 x:n", result.Shape(), x.Shape())
	if writes(c, result, x); c.done(1) {
		return c.err
	}
	n, out, xs := max(x.Len(), 1), use(c, result, written), use(c, x, read)
	return c.run(func() {
		out.host[0] = onCPU(n, xs.host, xs.step)
	}, toDevice(func(h cublas.Handle) error {
		return onGPU(h, int64(n), xs.address, int64(xs.step), out.address)
	}))
}
