package array

import (
	"slices"

	"github.com/gouda-gpu/gouda/cuda"
	"github.com/gouda-gpu/gouda/kernel"
)

// Scan sets each element of dst to the sum of src's along the axis, up to and including
// the one in the same place. The shapes are the same, and the arrays do not overlap.
// Integers wrap, half floats are added in float32, and every run gives the same bits.
// As in a plain loop, the sum stays the same at a 0, and falls only at a negative number.
func Scan[T Number](s *cuda.Stream, dst, src Array[T], axis int) error {
	return scan("array.Scan", s, untypedOf(dst), untypedOf(src), axis, false)
}

// ScanExclusive is [Scan] without the element in the same place, so that each line of dst starts with 0.
func ScanExclusive[T Number](s *cuda.Stream, dst, src Array[T], axis int) error {
	return scan("array.ScanExclusive", s, untypedOf(dst), untypedOf(src), axis, true)
}

func scan(op string, s *cuda.Stream, dst, src untyped, along int, exclusive bool) error {
	if err := checkAxis(op, src.layout, along); err != nil {
		return err
	}
	if err := checkDst(op, dst, src.layout.dims(), src); err != nil {
		return err
	}
	if src.layout.size() == 0 {
		return checkIdle(op, s, dst.span, src.span)
	}
	kept := axesOf(dst.layout, src.layout, layout{})
	line := kept[along]
	to, from := elementsIn[byte](dst.span), elementsIn[byte](src.span)
	return withWorkspace(op, s, func(w *workspace) error {
		p := newSweep(s, line, simplify(slices.Delete(kept, along, along+1), byX))
		switch f := formatOf(src.element); {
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

// Rounding would let a sum fall where two ways of adding up the same elements meet, so there is
// only one way. A line is cut into nested parts: runs, groups of lanes, steps, chunks, and groups of
// chunks to any depth. A result starts as the sum within its run, and takes in, from the inside out,
// the sum of the parts before its own. Each of those is made in order, so a part's first result
// builds on the very number that the part before it ended with.
const (
	scanRun   = 8  // neighbouring elements that a thread scans by itself
	scanGroup = 16 // lanes, chunks or groups in a group
)

// A scanPass is what one launch over the input does.
type scanPass struct {
	totalsOnly bool // it stores each chunk's total among the carries, and no results
	exclusive  bool
	carries    int // of one line: one for each chunk, then for each group of those, and so on
}

// groupsAbove returns how many groups hold n parts, or 0 if they need no further level.
func groupsAbove(n int) int {
	if n <= scanGroup {
		return 0
	}
	return ceilDiv(n, scanGroup)
}

func scanAs[A addend](w *workspace, to, from cuda.Buffer[byte], p sweep, exclusive bool) error {
	return scanLines(w, p, exclusive, func(carries cuda.Buffer[A], pass scanPass) error {
		return launchScanChunks(w.stream, p.grid(), castBuffer[A](to), castBuffer[A](from), carries, p, pass)
	})
}

func scanHalves(w *workspace, dst, src cuda.Buffer[uint16], p sweep, exclusive, isBrain bool) error {
	return scanLines(w, p, exclusive, func(carries cuda.Buffer[float32], pass scanPass) error {
		return launchScanHalfChunks(w.stream, p.grid(), dst, src, carries, p, pass, isBrain)
	})
}

func scanLines[A addend](w *workspace, p sweep, exclusive bool, launch func(carries cuda.Buffer[A], pass scanPass) error) error {
	if p.chunks == 1 {
		return launch(cuda.Buffer[A]{}, scanPass{exclusive: exclusive})
	}
	perLine := 0
	for n := p.chunks; n > 0; n = groupsAbove(n) {
		perLine += n
	}
	carries, err := temporaryBuffer[A](w, p.kept.n*perLine)
	if err == nil {
		err = launch(carries, scanPass{totalsOnly: true, carries: perLine})
	}
	for level, n := 0, p.chunks; n > 0 && err == nil; level, n = level+n, groupsAbove(n) {
		err = launchScanTotals(w.stream, rowGrid(ceilDiv(n, scanGroup), p.kept.n), carries, p.kept.n, perLine, level, n)
	}
	if err != nil {
		return err
	}
	return launch(carries, scanPass{exclusive: exclusive, carries: perLine})
}

// scanTotals works on the n totals of each line that start at level. It replaces each by the sum
// of those before it in its group, and stores the groups' totals as the next level.
//
//gouda:kernel
func scanTotals[A addend](t kernel.Thread, carries []A, lines, perLine, level, n int) {
	for group, line := range t.Range2D(ceilDiv(n, scanGroup), lines) {
		start := line*perLine + level
		totals := carries[start+group*scanGroup : start+min((group+1)*scanGroup, n)]
		var sum A
		for i, total := range totals {
			totals[i] = sum
			sum += total
		}
		if groupsAbove(n) > 0 {
			carries[start+n+group] = sum
		}
	}
}

// laneSums holds the totals of a block's runs, and of its groups of lanes.
type laneSums[A addend] struct{ runs, groups [blockThreads]A }

//gouda:kernel
func scanChunks[A addend](t kernel.Thread, dst, src, carries []A, p sweep, pass scanPass) {
	scanRuns(t, &p, kernel.Shared[laneSums[A]](t), carries, pass,
		func(at int) A { return src[at] },
		func(at int, v A) { dst[at] = v })
}

//gouda:kernel
func scanHalfChunks(t kernel.Thread, dst, src []uint16, carries []float32, p sweep, pass scanPass, isBrain bool) {
	scanRuns(t, &p, kernel.Shared[laneSums[float32]](t), carries, pass,
		func(at int) float32 { return widen(src[at], isBrain) },
		func(at int, v float32) { dst[at] = narrow(v, isBrain) })
}

// scanRuns goes along each chunk in steps, in which each lane takes the next run.
func scanRuns[A addend](t kernel.Thread, p *sweep, sums *laneSums[A], carries []A, pass scanPass,
	load func(at int) A, store func(at int, v A),
) {
	p.eachSeat(t, func(s seat) {
		var earlierSteps A
		mine := s.line < p.kept.n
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
			var sum A
			for i := range run {
				before := sum
				sum += run[i]
				if run[i] = sum; pass.exclusive {
					run[i] = before
				}
			}
			earlierLanes, earlierGroups, total := scanLanes(t, s, sums, sum)
			if n > 0 && !pass.totalsOnly {
				for i := range run {
					run[i] = earlierSteps + (earlierGroups + (earlierLanes + run[i]))
				}
				addCarries(&run, carries[s.line*pass.carries:][:pass.carries], s.chunk, p.chunks)
				for i := range run {
					if i < n {
						store(at.dst+i*p.along.dst, run[i])
					}
				}
			}
			earlierSteps += total
		}
		if pass.totalsOnly && mine && s.lane == 0 {
			carries[s.line*pass.carries+s.chunk] = earlierSteps
		}
	})
}

// addCarries takes in what comes before part, which is one of n, at each level of a line's carries.
func addCarries[A addend](run *[scanRun]A, carries []A, part, n int) {
	for len(carries) > 0 {
		carry := carries[part]
		for i := range run {
			run[i] += carry
		}
		carries, part, n = carries[n:], part/scanGroup, groupsAbove(n)
	}
}

// scanLanes sums the v of the lanes before the thread's in its group, of the groups before that
// one, and of all the lanes on its line.
func scanLanes[A addend](t kernel.Thread, s seat, sums *laneSums[A], v A) (earlierLanes, earlierGroups, total A) {
	if s.lanes == 1 {
		return 0, 0, v
	}
	size := min(s.lanes, scanGroup)
	leader := s.lane &^ (size - 1)
	sums.runs[s.ahead(0)] = v
	t.SyncBlock()
	for lane := leader; lane < s.lane; lane++ {
		earlierLanes += sums.runs[s.ahead(lane-s.lane)]
	}
	if s.lane == leader+size-1 {
		sums.groups[s.ahead(leader-s.lane)] = earlierLanes + v
	}
	t.SyncBlock()
	for lane := uint32(0); lane < s.lanes; lane += size {
		if lane == leader {
			earlierGroups = total
		}
		total += sums.groups[s.ahead(lane-s.lane)]
	}
	return earlierLanes, earlierGroups, total
}
