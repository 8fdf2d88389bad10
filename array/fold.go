package array

import (
	"cmp"
	"slices"

	"github.com/gouda-gpu/gouda/cuda"
	"github.com/gouda-gpu/gouda/kernel"
)

// ReduceInto sets dst, which has src's shape without the axis, to identity combined with each line
// along that axis, in order. For [AllAxes], dst has one element, and the order is row-major. It does not wait.
//
// f is associative, and need not commute. It is compiled as the function of [Map] is. identity is used
// once, before a line's first element, so it may be any value to start from.
func ReduceInto[T any](s *cuda.Stream, dst, src Array[T], axis int, identity T, f func(a, b T) T) error {
	return fold("array.ReduceInto", s, dst, src, absent(src), axis, identity, unchanged[T]{}, combineFunc[T](f))
}

// MapReduceInto is [ReduceInto] of m of each element, with no array in between.
func MapReduceInto[A, X any](s *cuda.Stream, dst Array[A], x Array[X], axis int, identity A, m func(X) A, f func(a, b A) A) error {
	return fold("array.MapReduceInto", s, dst, x, absent(x), axis, identity, func1[A, X](m), combineFunc[A](f))
}

// Map2ReduceInto is [MapReduceInto] with two sources of one shape.
func Map2ReduceInto[A, X, Y any](s *cuda.Stream, dst Array[A], x Array[X], y Array[Y], axis int, identity A, m func(X, Y) A, f func(a, b A) A) error {
	return fold("array.Map2ReduceInto", s, dst, x, y, axis, identity, func2[A, X, Y](m), combineFunc[A](f))
}

// ReduceWithInto is [MapReduceInto] with methods for its functions. r's fields are as for [MapWith].
func ReduceWithInto[A, X any, R interface {
	Map(X) A
	Combine(a, b A) A
}](s *cuda.Stream, dst Array[A], x Array[X], axis int, identity A, r R) error {
	const op = "array.ReduceWithInto"
	if err := checkFields(op, s, untypedOf(dst), r); err != nil {
		return err
	}
	return fold(op, s, dst, x, absent(x), axis, identity, method1[A, X, R]{r}, r)
}

type (
	combiner[A any]    interface{ Combine(a, b A) A }
	combineFunc[A any] func(a, b A) A
	unchanged[A any]   struct{}
)

func (f combineFunc[A]) Combine(a, b A) A { return f(a, b) }
func (unchanged[A]) Map(a A, _, _ none) A { return a }

func fold[A, X, Y any, M mapper[A, X, Y, none], C combiner[A]](op string, s *cuda.Stream, dst Array[A], x Array[X], y Array[Y], axis int, identity A, m M, c C) (err error) {
	defer note(s, &err)
	if !slices.Equal(x.layout.dims(), y.layout.dims()) {
		return invalid(op, "x has shape %s, but y has shape %s", tuple(x.Shape()), tuple(y.Shape()))
	}
	return withWorkspace(op, s, func(w *workspace) error {
		if err := cmp.Or(checkReduction(w, untypedOf(dst), axis, untypedOf(x)), checkReduction(w, untypedOf(dst), axis, untypedOf(y))); err != nil {
			return err
		}
		whole := axis == AllAxes
		return reducer[A]{
			first: func(p sweep, dst cuda.Buffer[A]) error {
				return launchFoldChunks(s, p.grid(), dst, x.data, y.data, p, p.isLast(whole), identity, m, c)
			},
			again: func(s *cuda.Stream, g cuda.Grid, dst, partials cuda.Buffer[A], p sweep) error {
				return launchFoldChunks(s, g, dst, partials, cuda.Buffer[none]{}, p, p.isLast(whole), identity, unchanged[A]{}, c)
			},
			inOrder: true,
		}.run(w, dst.data, dst.layout, x.layout, y.layout, axis)
	})
}

const warpBits = 5

// foldChunks reduces each chunk in order. A team of lanes takes a share of the chunk in rounds, in
// which each member has a run of neighbours. A team is one lane, unless neighbouring lanes have neighbouring elements.
//
//gouda:kernel
func foldChunks[A, X, Y any, M mapper[A, X, Y, none], C combiner[A]](t kernel.Thread, dst []A, x []X, y []Y, p sweep, isLast bool, identity A, m M, c C) {
	slots := kernel.Shared[[blockThreads]A](t)
	p.eachSeat(t, func(s seat) {
		run, teamBits := int32(itemsAtOnce[X, Y, none]()), uint8(0)
		if p.lanesFirst {
			teamBits = min(p.laneBits, warpBits)
		}
		n, mine, members := int32(s.end-s.first), s.line < p.kept.n, uint32(1)<<teamBits
		member, round := s.lane&(members-1), run<<teamBits
		share := ((n-1)>>(p.laneBits%16)/run + 1) * round
		from := int32(s.lane>>teamBits) * share
		to, start := min(from+share, n), s.start.plus(s.first, p.along.offsets)

		var total A
		for at := from; at < to; at += round {
			first := at + int32(member)*run
			var part A
			if mine && first < to {
				part = foldRun(x, y, start.plus(int(first), p.along.offsets), p.along.offsets, int(to-1-first), m, c)
			}
			for step := range uint8(warpBits) {
				if step == teamBits {
					break
				}
				apart := uint32(1) << step
				next := kernel.ShuffleDown(t, part, int(apart))
				if mine && member&(2*apart-1) == 0 && first+int32(apart)*run < to {
					part = c.Combine(part, next)
				}
			}
			if mine && member == 0 && at > from {
				part = c.Combine(total, part)
			}
			total = part
		}

		slots[s.ahead(0)] = total
		for apart := members; apart < s.lanes; apart *= 2 {
			t.SyncBlock()
			if mine && s.lane&(2*apart-1) == 0 && from+int32(apart>>teamBits)*share < n {
				total = c.Combine(total, slots[s.ahead(apart)])
				slots[s.ahead(0)] = total
			}
		}
		if !mine || s.lane != 0 {
			return
		}
		if n == 0 {
			total = identity
		} else if isLast {
			total = c.Combine(identity, total)
		}
		dst[s.start.dst+s.chunk*p.along.dst] = total
	})
}

// foldRun reduces elements 0 to last, or a whole run if that is fewer. All loads start before the first is waited for.
func foldRun[A, X, Y any, M mapper[A, X, Y, none], C combiner[A]](x []X, y []Y, first, step offsets, last int, m M, c C) A {
	var (
		xs [mostItems]X
		ys [mostItems]Y
	)
	for k := range itemsAtOnce[X, Y, none]() {
		at := first.plus(min(k, last), step)
		xs[k], ys[k] = element(x, at.x), element(y, at.y)
	}
	total := m.Map(xs[0], ys[0], none{})
	for k := 1; k < itemsAtOnce[X, Y, none](); k++ {
		if k <= last {
			total = c.Combine(total, m.Map(xs[k], ys[k], none{}))
		}
	}
	return total
}
