package array

import (
	"cmp"
	"slices"
	"unsafe"

	"github.com/gouda-gpu/gouda/internal/device"
)

// Overlap reports whether two arrays share an element. Views that only interleave, such as two
// columns of a matrix, do not. Where the strides are so irregular that a short search cannot
// tell, it reports true.
func Overlap[T, U any](a Array[T], b Array[U]) bool { return overlap(untypedOf(a), untypedOf(b)) }

func overlap(a, b untyped) bool {
	spanA, spanB := a.span, b.span
	if !device.Overlap(spanA, spanB) {
		return false
	}
	// A byte of a, counted up from its first, must meet a byte of b, counted down from its last.
	terms := append(a.terms(), b.terms()...)
	slices.SortFunc(terms, func(s, t term) int { return cmp.Compare(t.step, s.step) })
	joined := terms[:1]
	for _, t := range terms[1:] {
		if last := &joined[len(joined)-1]; t.step == last.step {
			last.most += t.most
		} else {
			joined = append(joined, t)
		}
	}
	distance := spanB.Offset - spanA.Offset
	if spanA.Allocation != spanB.Allocation {
		distance = int(address(spanB) - address(spanA))
	}
	patience := 1 << 16
	return reaches(joined, distance+spanB.Size-1, &patience)
}

// A term contributes any multiple of step from 0 to most×step.
type term struct{ step, most int }

// terms returns the terms whose sums are the offsets of a's bytes.
func (a *untyped) terms() []term {
	terms := []term{{1, a.elementSize() - 1}}
	for i, n := range a.layout.dims() {
		if stride := a.layout.strides[i]; n > 1 && stride > 0 {
			terms = append(terms, term{stride * a.elementSize(), n - 1})
		}
	}
	return terms
}

// reaches reports whether terms, largest step first and ending with a step of 1, can sum to total.
func reaches(terms []term, total int, patience *int) bool {
	first, bytes := terms[0], terms[len(terms)-1]
	if len(terms) == 1 {
		return total <= bytes.most
	}
	rest, divisor := bytes.most, first.step
	for _, t := range terms[1 : len(terms)-1] {
		rest += t.step * t.most
		divisor = gcd(divisor, t.step)
	}
	if total%divisor > bytes.most {
		return false
	}
	for i := ceilDiv(max(total-rest, 0), first.step); i <= min(first.most, total/first.step); i++ {
		if *patience--; *patience < 0 || reaches(terms[1:], total-i*first.step, patience) {
			return true
		}
	}
	return false
}

func gcd(a, b int) int {
	for b != 0 {
		a, b = b, a%b
	}
	return a
}

// address returns where kernels see a span, on either device.
func address(span device.Span) uint64 {
	if host := span.Host(); host != nil && span.Addr() == uint64(span.Offset) {
		return uint64(uintptr(unsafe.Pointer(unsafe.SliceData(host))))
	}
	return span.Addr()
}

// Repeats reports whether two indexes may name one element, in which case a cannot be a
// destination. Only [Strided] and [Array.Broadcast] can make such a view.
func (a Array[T]) Repeats() bool { return a.layout.repeats() }

func (l layout) repeats() bool {
	if l.contiguous() {
		return false
	}
	reach := 0
	for _, next := range simplify(axesOf(l, l, l), byDst) {
		if next.dst <= reach {
			return true
		}
		reach += (next.n - 1) * next.dst
	}
	return false
}

// checkDst refuses a destination that does not have the given shape, or that cannot be
// written safely while the sources are read.
func checkDst(op string, dst untyped, shape []int, sources ...untyped) error {
	if !slices.Equal(dst.layout.dims(), shape) {
		return invalid(op, "the destination has shape %s, but a source of shape %s needs %s", dst.shapeText(), sources[0].shapeText(), tuple(shape))
	}
	if dst.layout.repeats() {
		return invalid(op, "the destination, of shape %s and strides %s, may repeat elements", dst.shapeText(), tuple(dst.layout.strides[:dst.layout.axes()]))
	}
	for _, src := range sources {
		if overlap(dst, src) {
			return invalid(op, "the destination, of shape %s, overlaps the source, of shape %s", dst.shapeText(), src.shapeText())
		}
	}
	return nil
}
