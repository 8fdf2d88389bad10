package array

import (
	"slices"

	"github.com/gouda-gpu/gouda/cuda"
	"github.com/gouda-gpu/gouda/kernel"
)

// Scan sets each element of dst to the sum of src's along the axis, up to and including
// the one in the same place. The shapes are the same, and the arrays do not overlap.
// Integers wrap, half floats are added in float32, and every run gives the same bits.
func Scan[T Number](s *cuda.Stream, dst, src Array[T], axis int) error {
	return scan("array.Scan", s, dst, src, axis, false)
}

// ScanExclusive is [Scan] without the element in the same place, so that each line of dst starts with 0.
func ScanExclusive[T Number](s *cuda.Stream, dst, src Array[T], axis int) error {
	return scan("array.ScanExclusive", s, dst, src, axis, true)
}

func scan[T Number](op string, s *cuda.Stream, dst, src Array[T], along int, exclusive bool) error {
	if err := checkAxis(op, src.layout, along); err != nil {
		return err
	}
	if err := checkDst(op, dst, src.Shape(), src); err != nil {
		return err
	}
	if err := checkUse(op, s, dst.span(), src.span()); err != nil || src.Len() == 0 {
		return err
	}
	kept := axesOf(dst.layout, src.layout, layout{})
	line := kept[along]
	p := newSweep(s, line, simplify(slices.Delete(kept, along, along+1), byX))
	to, from := castBuffer[byte](dst.data), castBuffer[byte](src.data)
	return withWorkspace(op, s, func(w *workspace) error {
		switch f := formatOf[T](); {
		case f.isHalf():
			return scanHalves(w, castBuffer[uint16](to), castBuffer[uint16](from), p, exclusive, f.class == brain)
		case f.parts == 2 && f.size == 4:
			return scanAs[complex64](w, to, from, p, exclusive)
		case f.parts == 2:
			return scanAs[complex128](w, to, from, p, exclusive)
		case f.class == float && f.size == 4:
			return scanAs[float32](w, to, from, p, exclusive)
		case f.class == float:
			return scanAs[float64](w, to, from, p, exclusive)
		case f.size == 1:
			return scanAs[uint8](w, to, from, p, exclusive)
		case f.size == 2:
			return scanAs[uint16](w, to, from, p, exclusive)
		case f.size == 8:
			return scanAs[uint64](w, to, from, p, exclusive)
		case s.Device().IsGPU() && p.kept.n == 1 && p.chunks > 1 && line.offsets == offsets{dst: 1, x: 1}:
			return scanInOnePass(w, castBuffer[uint32](to), castBuffer[uint32](from), exclusive)
		}
		return scanAs[uint32](w, to, from, p, exclusive)
	})
}

func scanAs[A addend](w *workspace, to, from cuda.Buffer[byte], p sweep, exclusive bool) error {
	dst, src := castBuffer[A](to), castBuffer[A](from)
	carries, err := findCarries(w, p, func(p sweep, sums cuda.Buffer[A]) error {
		return launchSumChunks(w.stream, p.grid(), sums, src, p)
	})
	if err != nil {
		return err
	}
	return launchScanChunks(w.stream, p.grid(), dst, src, carries, p, exclusive)
}

func scanHalves(w *workspace, dst, src cuda.Buffer[uint16], p sweep, exclusive, isBrain bool) error {
	carries, err := findCarries(w, p, func(p sweep, sums cuda.Buffer[float32]) error {
		return launchSumHalfChunks(w.stream, p.grid(), sums, src, src, p, isBrain, false)
	})
	if err != nil {
		return err
	}
	return launchScanHalfChunks(w.stream, p.grid(), dst, src, carries, p, exclusive, isBrain)
}

// findCarries returns, for each chunk of each line, the sum of the chunks before it.
// There are none if a line is one chunk.
func findCarries[A addend](w *workspace, p sweep, sumChunks func(sweep, cuda.Buffer[A]) error) (carries cuda.Buffer[A], err error) {
	if p.chunks == 1 {
		return carries, nil
	}
	sums, err := temporary[A](w, p.kept.n*p.chunks)
	if err == nil {
		err = sumChunks(p.toPartials(), sums.data)
	}
	if err != nil {
		return carries, err
	}
	// A thread writes only what it has read, so this scan can be in place.
	lines := axis{p.kept.n, offsets{dst: p.chunks, x: p.chunks}}
	bytes := castBuffer[byte](sums.data)
	return sums.data, scanAs[A](w, bytes, bytes, newSweep(w.stream, axis{p.chunks, offsets{dst: 1, x: 1}}, []axis{lines}), true)
}

//gouda:kernel
func scanChunks[A addend](t kernel.Thread, dst, src, carries []A, p sweep, exclusive bool) {
	slots := kernel.Shared[[blockThreads]A](t)
	scanRuns(t, &p, slots, carries, exclusive,
		func(at int) A { return src[at] },
		func(at int, v A) { dst[at] = v })
}

//gouda:kernel
func scanHalfChunks(t kernel.Thread, dst, src []uint16, carries []float32, p sweep, exclusive, isBrain bool) {
	slots := kernel.Shared[[blockThreads]float32](t)
	scanRuns(t, &p, slots, carries, exclusive,
		func(at int) float32 { return widen(src[at], isBrain) },
		func(at int, v float32) { dst[at] = narrow(v, isBrain) })
}

// scanRun is the number of neighbouring elements that a thread scans by itself.
const scanRun = 8

// scanRuns goes along each chunk in steps, in which each lane takes the next run.
func scanRuns[A addend](t kernel.Thread, p *sweep, slots *[blockThreads]A, carries []A, exclusive bool,
	load func(at int) A, store func(at int, v A),
) {
	p.eachSeat(t, func(s seat) {
		var carry A
		mine := s.line < p.kept.n
		if mine && p.chunks > 1 {
			carry = carries[s.line*p.chunks+s.chunk]
		}
		for first := s.first; first < s.end; first += int(s.lanes) * scanRun {
			k := first + int(s.lane)*scanRun
			at, n := s.start.plus(k, p.along.offsets), min(s.end-k, scanRun)
			if !mine {
				n = 0
			}
			var run [scanRun]A
			if n == scanRun { // a path with no tests between the loads
				for i := range run {
					run[i] = load(at.x + i*p.along.x)
				}
			} else {
				for i := range scanRun - 1 {
					if i < n {
						run[i] = load(at.x + i*p.along.x)
					}
				}
			}
			for i := range scanRun - 1 {
				run[i+1] += run[i]
			}
			before, total := scanLanes(t, s, slots, run[scanRun-1])
			var previous A
			for i := range run {
				result := run[i]
				if exclusive {
					result, previous = previous, result
				}
				if i < n {
					store(at.dst+i*p.along.dst, carry+(before+result))
				}
			}
			carry += total
		}
	})
}

// scanLanes returns the sum of the v of the lanes before the thread's on its line, and of them all.
func scanLanes[A addend](t kernel.Thread, s seat, slots *[blockThreads]A, v A) (before, total A) {
	if s.lanes == 1 {
		return 0, v
	}
	for reach := uint32(1); ; reach *= 2 {
		t.SyncBlock()
		slots[s.ahead(0)] = v
		t.SyncBlock()
		if reach == s.lanes {
			break
		}
		if s.lane >= reach {
			v += slots[s.ahead(-reach)]
		}
	}
	if s.lane > 0 {
		before = slots[uint8(s.id-s.laneStep)]
	}
	return before, slots[s.ahead(s.lanes-1-s.lane)]
}
