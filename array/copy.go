package array

import (
	"slices"

	"github.com/gouda-gpu/gouda/cuda"
	"github.com/gouda-gpu/gouda/internal/device"
	"github.com/gouda-gpu/gouda/kernel"
)

// Copy copies src to dst, which has the same shape and does not overlap it.
func Copy[T any](s *cuda.Stream, dst, src Array[T]) error {
	return copyArray(s, untypedOf(dst), untypedOf(src))
}

func copyArray(s *cuda.Stream, dst, src untyped) (err error) {
	defer note(s, &err)
	const op = "array.Copy"
	if err := checkDst(op, dst, src.layout.dims(), src); err != nil {
		return err
	}
	return copyView(op, s, dst, src)
}

// Transpose copies src to dst with the axes reversed. It is Copy from src.T().
func Transpose[T any](s *cuda.Stream, dst, src Array[T]) error {
	return transpose(s, untypedOf(dst), untypedOf(src))
}

func transpose(s *cuda.Stream, dst, src untyped) (err error) {
	defer note(s, &err)
	const op = "array.Transpose"
	reversed := src
	reversed.layout.reverse()
	if err := checkDst(op, dst, reversed.layout.dims(), src); err != nil {
		return err
	}
	return copyView(op, s, dst, reversed)
}

// Fill sets every element of a to v.
func (a Array[T]) Fill(s *cuda.Stream, v T) error { return fill(s, untypedOf(a), device.Bytes([]T{v})) }

func fill(s *cuda.Stream, a untyped, value []byte) (err error) {
	defer note(s, &err)
	const op = "array.Fill"
	if err := checkDst(op, a, a.layout.dims()); err != nil {
		return err
	}
	if a.layout.size() == a.layout.span() { // no gaps, in whatever order
		return device.OnBehalfOf(op, (*device.Stream)(s).Fill(op, a.span, value))
	}
	return withWorkspace(op, s, func(w *workspace) error {
		one, err := w.temporary(a.element)
		if err == nil {
			err = (*device.Stream)(s).Fill(op, one.span, value)
		}
		if err != nil {
			return err
		}
		one.layout.last, one.layout.shape = a.layout.last, a.layout.shape
		return copyView(op, s, a, one)
	})
}

// A unit is what a thread of a copy moves at once.
type unit interface {
	uint8 | uint16 | uint32 | uint64 | [2]uint64
}

func copyView(op string, s *cuda.Stream, dst, src untyped) error {
	if src.layout.size() == 0 || src.elementSize() == 0 {
		return checkIdle(op, s, dst.span, src.span)
	}
	return device.OnBehalfOf(op, copyBytes(s, dst, src))
}

// copyBytes works on bytes, so that it serves any element type, and moves them in the widest
// unit that the strides and addresses allow.
func copyBytes(s *cuda.Stream, dst, src untyped) error {
	size := src.elementSize()
	axes := axesOf(dst.layout, src.layout, layout{})
	for i := range axes {
		axes[i].offsets = offsets{}.plus(size, axes[i].offsets)
	}
	axes = simplify(append(axes, axis{size, offsets{dst: 1, x: 1}}), byDst)
	run := axis{1, offsets{dst: 1, x: 1}} // the bytes that lie together on both sides
	if len(axes) > 0 && axes[0].offsets == run.offsets {
		run, axes = takeFirst(axes)
	}
	to, from := elementsIn[byte](dst.span), elementsIn[byte](src.span)
	if len(axes) == 0 {
		return cuda.Copy(s, to, from)
	}
	misaligned := 16 | run.n | int(address(dst.span)|address(src.span))
	for _, a := range axes {
		misaligned |= a.dst | a.x
	}
	width := misaligned & -misaligned
	for i := range axes {
		axes[i].dst /= width
		axes[i].x /= width
	}
	if run.n /= width; run.n > 1 {
		axes = slices.Insert(axes, 0, run)
	}
	switch width {
	case 1:
		return copyUnits[uint8](s, to, from, axes)
	case 2:
		return copyUnits[uint16](s, to, from, axes)
	case 4:
		return copyUnits[uint32](s, to, from, axes)
	case 8:
		return copyUnits[uint64](s, to, from, axes)
	}
	return copyUnits[[2]uint64](s, to, from, axes)
}

// copyUnits takes axes in the destination's order, fastest first.
func copyUnits[U unit](s *cuda.Stream, to, from cuda.Buffer[byte], axes []axis) error {
	dst, src := castBuffer[U](to), castBuffer[U](from)
	inner, outer := takeFirst(axes)
	if across := slices.Index(outer, slices.MinFunc(axes, byX)); across >= 0 && min(inner.n, outer[across].n) >= leastTileSide {
		cols := outer[across]
		return transposeUnits(s, dst, src, inner, cols, slices.Delete(outer, across, across+1))
	}
	rows := newWalk(outer)
	return launchCopyRows(s, rowGrid(ceilDiv(inner.n, copyItems), rows.n), dst, src, inner, rows)
}

// rowGrid covers rows of n elements with blocks that are no wider than a row needs.
func rowGrid(n, rows int) cuda.Grid {
	width := 1 << min(ceilLog2(n), blockBits)
	return cuda.Cover(cuda.Dim3{X: n, Y: rows}, cuda.Dim3{X: width, Y: blockThreads / width})
}

// copyItems is how many units a thread of copyRows loads before it waits for one.
const copyItems = 4

//gouda:kernel
func copyRows[U unit](t kernel.Thread, dst, src []U, inner axis, rows walk) {
	apart := ceilDiv(inner.n, copyItems)
	for first, row := range t.Range2D(apart, rows.n) {
		at := rows.at(row)
		var items [copyItems]U
		for k := range items {
			items[k] = src[at.x+min(first+k*apart, inner.n-1)*inner.x]
		}
		for k := range items {
			if i := first + k*apart; i < inner.n {
				dst[at.dst+i*inner.dst] = items[k]
			}
		}
	}
}
