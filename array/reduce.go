package array

import (
	"math"
	"slices"

	"github.com/gouda-gpu/gouda/cuda"
)

// AllAxes, given as the axis of a reduction, reduces the whole array to one element.
const AllAxes = math.MinInt32

// checkReduction refuses an axis that the sources lack, and a destination that is not their
// shape without that axis.
func checkReduction(w *workspace, dst untyped, along int, sources ...untyped) error {
	op := w.op
	for i := range sources {
		if sources[i].layout.size() > 0 {
			continue
		}
		if err := checkIdle(op, w.stream, dst.span, sources[i].span); err != nil {
			return err
		}
	}
	if along == AllAxes {
		if dst.layout.size() == 1 {
			return checkDst(op, dst, dst.layout.dims(), sources...)
		}
		return checkDst(op, dst, nil, sources...)
	}
	src := sources[0]
	if err := checkAxis(op, src.layout, along); err != nil {
		return err
	}
	return checkDst(op, dst, slices.Delete(slices.Clone(src.layout.dims()), along, along+1), sources...)
}

func checkAxis(op string, l layout, axis int) error {
	if axis < 0 || axis >= l.axes() {
		return invalid(op, "shape %s has no axis %d", tuple(l.dims()), axis)
	}
	return nil
}

// A reducer is the two kernels of a reduction whose running totals have type A.
type reducer[A any] struct {
	first func(p sweep, dst cuda.Buffer[A]) error // reads the sources
	again func(s *cuda.Stream, g cuda.Grid, dst, partials cuda.Buffer[A], p sweep) error
	// inOrder keeps a whole array's elements in row-major order, and not in that of memory.
	inOrder bool
}

// run reduces sources laid out as x and y to dst, which is laid out as to. It launches until one chunk is left of each line.
func (r reducer[A]) run(w *workspace, dst cuda.Buffer[A], to, x, y layout, along int) error {
	var line axis
	var kept []axis
	whole := along == AllAxes
	switch {
	case !whole:
		kept = axesOf(layout{}, x, y)
		line = kept[along]
		kept = slices.Delete(kept, along, along+1)
		for i := range kept {
			kept[i].dst = to.strides[i]
		}
		kept = simplify(kept, byX)
	case x.size() > 0 && r.inOrder:
		kept = axesOf(layout{}, x, y)
		slices.Reverse(kept)
		line, kept = takeFirst(simplify(kept, func(_, _ axis) int { return 0 }))
	case x.size() > 0:
		line, kept = takeFirst(simplify(axesOf(layout{}, x, y), byX))
	}

	var previous cuda.Buffer[A]
	started := false
	launch := func(p sweep, dst cuda.Buffer[A]) error {
		if started {
			return r.again(w.stream, p.grid(), dst, previous, p)
		}
		return r.first(p, dst)
	}
	p := newSweep(w.stream, line, kept)
	for !p.isLast(whole) {
		partials, err := temporaryBuffer[A](w, p.kept.n*p.chunks)
		if err != nil {
			return err
		}
		p = p.toPartials()
		if err := launch(p, partials); err != nil {
			return err
		}
		line = axis{p.chunks, offsets{x: 1}}
		if whole {
			line.n, kept = partials.Len(), nil
		}
		for i := range kept {
			kept[i].x, kept[i].y = p.kept.axes[i].dst, 0
		}
		p, previous, started = newSweep(w.stream, line, kept), partials, true
	}
	return launch(p, dst)
}
