package array

import (
	"github.com/gouda-gpu/gouda/cuda"
	"github.com/gouda-gpu/gouda/kernel"
)

// Sum waits, and returns the sum of src's elements: 0 if there are none.
//
// Integers wrap. Floats are added pairwise, half floats in float32, and in an order that
// depends only on src's shape and strides and on the kind of device.
func Sum[T Number](s *cuda.Stream, src Array[T]) (T, error) {
	return toHost[T]("array.Sum", s, func(w *workspace, dst untyped) error { return sum[T](w, dst, untypedOf(src), AllAxes) })
}

// SumInto sets dst, which has src's shape without the axis, to the sums along that axis.
// For [AllAxes], dst has one element. It does not wait.
func SumInto[T Number](s *cuda.Stream, dst, src Array[T], axis int) error {
	return withWorkspace("array.SumInto", s, func(w *workspace) error { return sum[T](w, untypedOf(dst), untypedOf(src), axis) })
}

// Dot is [Sum] of the products of the elements of x and y, which have the same shape.
// Neither is conjugated.
func Dot[T Number](s *cuda.Stream, x, y Array[T]) (T, error) {
	return toHost[T]("array.Dot", s, func(w *workspace, dst untyped) error { return dot[T](w, dst, untypedOf(x), untypedOf(y), AllAxes) })
}

// DotInto is [SumInto] of the products of the elements of x and y.
func DotInto[T Number](s *cuda.Stream, dst, x, y Array[T], axis int) error {
	return withWorkspace("array.DotInto", s, func(w *workspace) error { return dot[T](w, untypedOf(dst), untypedOf(x), untypedOf(y), axis) })
}

func add[A addend](a, b A) A { return a + b }

//gouda:kernel
func sumChunks[A addend](t kernel.Thread, dst, x []A, p sweep) {
	slots := kernel.Shared[[blockThreads]A](t)
	reduceChunks(t, &p, slots, dst, func(at, step offsets, n int) A { return sumShare(x, at.x, step.x, n) }, add)
}

// sumShare adds each leaf in the iteration after the one that loads it, for the reason given at
// eachBatch. It takes no function, since on the CPU a call for each element would cost more than the load.
func sumShare[A addend](x []A, at, step, n int) (sum A) {
	for range n % leafSize {
		sum += x[at]
		at += step
	}
	var v [leafSize]A
	for range n / leafSize {
		sum += sumLeaf(&v)
		for i := range v {
			v[i] = x[at+i*step]
		}
		at += leafSize * step
	}
	return sum + sumLeaf(&v)
}

func sumLeaf[A addend](v *[leafSize]A) A {
	return (((v[0] + v[1]) + (v[2] + v[3])) + ((v[4] + v[5]) + (v[6] + v[7]))) +
		(((v[8] + v[9]) + (v[10] + v[11])) + ((v[12] + v[13]) + (v[14] + v[15])))
}

// addTerms adds the terms made from n loads, in sums of a batch each.
func addTerms[A addend, T any](n int, load func(i int) T, term func(T) A) A {
	var sum, partial A
	eachBatch(n, load, func(_ int, v T) { partial += term(v) }, func() { sum, partial = sum+partial, 0 })
	return sum + partial
}

//gouda:kernel
func dotChunks[A addend](t kernel.Thread, dst, x, y []A, p sweep) {
	slots := kernel.Shared[[blockThreads]A](t)
	reduceChunks(t, &p, slots, dst, func(at, step offsets, n int) A {
		return addTerms(n,
			func(i int) [2]A { return [2]A{x[at.x+i*step.x], y[at.y+i*step.y]} },
			func(v [2]A) A { return v[0] * v[1] })
	}, add)
}

//gouda:kernel
func sumHalfChunks(t kernel.Thread, dst []float32, x, y []uint16, p sweep, isBrain, products bool) {
	slots := kernel.Shared[[blockThreads]float32](t)
	reduceChunks(t, &p, slots, dst, func(at, step offsets, n int) float32 {
		if products {
			return addTerms(n,
				func(i int) [2]uint16 { return [2]uint16{x[at.x+i*step.x], y[at.y+i*step.y]} },
				func(v [2]uint16) float32 { return widen(v[0], isBrain) * widen(v[1], isBrain) })
		}
		return addTerms(n, func(i int) uint16 { return x[at.x+i*step.x] }, func(v uint16) float32 { return widen(v, isBrain) })
	}, add)
}
