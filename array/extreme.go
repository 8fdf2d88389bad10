package array

import (
	"math"
	"reflect"

	"github.com/gouda-gpu/gouda/cuda"
	"github.com/gouda-gpu/gouda/kernel"
)

// Min waits, and returns src's least element. As with Go's min, that is NaN if any element is,
// and -0 is less than 0. An empty src is an error.
func Min[T Real](s *cuda.Stream, src Array[T]) (T, error) {
	return toHost[T]("array.Min", s, search{untypedOf(src), AllAxes, least, bitsField}.run)
}

// Max is [Min] for the greatest element, or NaN.
func Max[T Real](s *cuda.Stream, src Array[T]) (T, error) {
	return toHost[T]("array.Max", s, search{untypedOf(src), AllAxes, greatest, bitsField}.run)
}

// ArgMin waits, and returns the position, in row-major order, of the first element that is [Min].
func ArgMin[T Real](s *cuda.Stream, src Array[T]) (int, error) {
	return toHost[int]("array.ArgMin", s, search{untypedOf(src), AllAxes, least, indexField}.run)
}

// ArgMax waits, and returns the position, in row-major order, of the first element that is [Max].
func ArgMax[T Real](s *cuda.Stream, src Array[T]) (int, error) {
	return toHost[int]("array.ArgMax", s, search{untypedOf(src), AllAxes, greatest, indexField}.run)
}

// MinInto is [Min] along an axis, with dst and axis as for [SumInto].
func MinInto[T Real](s *cuda.Stream, dst, src Array[T], axis int) error {
	return search{untypedOf(src), axis, least, bitsField}.into("array.MinInto", s, untypedOf(dst))
}

// MaxInto is [Max] along an axis, with dst and axis as for [SumInto].
func MaxInto[T Real](s *cuda.Stream, dst, src Array[T], axis int) error {
	return search{untypedOf(src), axis, greatest, bitsField}.into("array.MaxInto", s, untypedOf(dst))
}

// ArgMinInto is [ArgMin] along an axis, with dst and axis as for [SumInto].
func ArgMinInto[T Real](s *cuda.Stream, dst Array[int], src Array[T], axis int) error {
	return search{untypedOf(src), axis, least, indexField}.into("array.ArgMinInto", s, untypedOf(dst))
}

// ArgMaxInto is [ArgMax] along an axis, with dst and axis as for [SumInto].
func ArgMaxInto[T Real](s *cuda.Stream, dst Array[int], src Array[T], axis int) error {
	return search{untypedOf(src), axis, greatest, indexField}.into("array.ArgMaxInto", s, untypedOf(dst))
}

// A candidate is the best element so far.
type candidate struct {
	bits  uint64
	index int
	rank  uint64
}

// The byte offsets of the fields of a candidate that can be a result.
const bitsField, indexField = 0, 8

// A direction is what to XOR a rank with.
const least, greatest uint64 = 0, math.MaxUint64

// A search finds the best candidates of src, and gives one of their fields.
type search struct {
	src       untyped
	axis      int
	direction uint64
	field     int
}

func (job search) into(op string, s *cuda.Stream, dst untyped) error {
	return withWorkspace(op, s, func(w *workspace) error { return job.run(w, dst) })
}

func (job search) run(w *workspace, dst untyped) error {
	src := job.src
	if err := checkReduction(w, dst, job.axis, src); err != nil {
		return err
	}
	if src.layout.size() == 0 && dst.layout.size() > 0 {
		return invalid(w.op, "shape %s has no elements to choose from", src.shapeText())
	}
	// The kernel finds an element's index as its offset in a second, imaginary source.
	indexes, err := rowMajor(w.op, src.layout.dims())
	if err != nil {
		return err
	}
	if job.axis != AllAxes {
		indexes.strides = [MaxAxes]int{}
		indexes.strides[job.axis] = 1
	}
	order := newRanking(formatOf(src.element), job.direction)
	first := func(p sweep, dst cuda.Buffer[candidate]) error {
		switch src.elementSize() {
		case 1:
			return launchSearchChunks(w.stream, p.grid(), dst, elementsIn[uint8](src.span), p, order)
		case 2:
			return launchSearchChunks(w.stream, p.grid(), dst, elementsIn[uint16](src.span), p, order)
		case 4:
			return launchSearchChunks(w.stream, p.grid(), dst, elementsIn[uint32](src.span), p, order)
		}
		return launchSearchChunks(w.stream, p.grid(), dst, elementsIn[uint64](src.span), p, order)
	}
	best, err := w.temporary(reflect.TypeFor[candidate](), dst.layout.dims()...)
	if err == nil {
		err = reducer[candidate]{first: first, again: launchMergeCandidates}.run(w, elementsIn[candidate](best.span), best.layout, src.layout, indexes, job.axis)
	}
	if err != nil {
		return err
	}
	// Both devices are little-endian, so a narrow element is the first bytes of its field.
	for i := range best.layout.strides {
		best.layout.strides[i] *= sizeOf[candidate]() / dst.elementSize()
	}
	best.element = dst.element
	return copyView(w.op, w.stream, dst, best.view(job.field/dst.elementSize(), best.layout))
}

// A ranking maps an element's bits to an unsigned number that is least for the best element.
// So one kernel for each size serves every type, in both directions.
type ranking struct {
	flip     uint64 // applied to every element
	negative uint64 // applied too if the sign bit is set
	infinity uint64 // greater magnitudes are NaN, which has rank 0
}

func newRanking(f format, direction uint64) ranking {
	sign := uint64(1) << (8*f.size - 1)
	r := ranking{flip: direction, infinity: sign}
	if f.class != unsigned {
		r.flip ^= sign
	}
	if !f.isInteger() {
		r.negative, r.infinity = sign-1, encodeFloat(math.Inf(1), f)
	}
	return r
}

// reflectNegative reverses the order of negative floats. It is its own inverse.
func reflectNegative[W word](bits W, r ranking) W {
	if bits > ^W(0)>>1 {
		return bits ^ W(r.negative)
	}
	return bits
}

func rankOf[W word](bits W, r ranking) W {
	if bits&(^W(0)>>1) > W(r.infinity) {
		return 0
	}
	return reflectNegative(bits, r) ^ W(r.flip)
}

func noCandidate() candidate { return candidate{index: math.MaxInt, rank: math.MaxUint64} }

func better(a, b candidate) candidate {
	if b.rank < a.rank || b.rank == a.rank && b.index < a.index {
		return b
	}
	return a
}

//gouda:kernel
func searchChunks[W word](t kernel.Thread, dst []candidate, x []W, p sweep, order ranking) {
	slots := kernel.Shared[[blockThreads]candidate](t)
	reduceChunks(t, &p, slots, dst, func(at, step offsets, n int) candidate {
		if n == 0 {
			return noCandidate()
		}
		best, where := ^W(0), int32(0)
		eachBatch(n, func(i int) W { return x[at.x+i*step.x] }, func(i int, bits W) {
			if rank := rankOf(bits, order); rank < best {
				best, where = rank, int32(i)
			}
		}, func() {})
		return candidate{uint64(reflectNegative(best^W(order.flip), order)), at.y + int(where)*step.y, uint64(best)}
	}, better)
}

//gouda:kernel
func mergeCandidates(t kernel.Thread, dst, x []candidate, p sweep) {
	slots := kernel.Shared[[blockThreads]candidate](t)
	reduceChunks(t, &p, slots, dst, func(at, step offsets, n int) candidate {
		best := noCandidate()
		for i := range n {
			best = better(best, x[at.x+i*step.x])
		}
		return best
	}, better)
}
