package opt

import (
	"math/bits"
	"slices"

	"github.com/gouda-gpu/gouda/internal/compiler/ir"
)

// maxStreams bounds the registers that a loop's vectors take.
const maxStreams = 4

// A stream is the read-only elements of a slice that a loop walks along, one in each iteration.
type stream struct {
	slice ir.Slice
	start address // of the element for a counter of 0
	typ   ir.Type
	pos   *ir.Pos
	loads map[*ir.Value]int64 // each with its distance from the iteration's element
	width int64               // the bytes of a vector, which the start may be aligned to
}

// streamsOf returns those of an inner loop that vectors could load.
func (a *analysis) streamsOf(l loop, c *counter) (streams []*stream) {
	if a.Level < Fast || len(l.Children) > 0 || !c.countsUp() ||
		!a.intervalOf(c.init).inside(interval{-4 * maxSmall, 4 * maxSmall}) {
		return nil
	}
	var others []*stream // of one load each, which may read what a stream does
	for v := range l.Values {
		if v.Op != ir.OpLoad || !v.ReadOnly || v.Type.Size() > wordBytes {
			continue
		}
		at := a.addressOf(v.Args[0])
		i := slices.IndexFunc(a.Slices, func(s ir.Slice) bool { return at.root.Op == ir.OpParam && s.Offset == at.root.Int })
		if stride, ok := a.strideAlong(l, c, v); !ok || stride != v.Type.Size() || i < 0 || a.intervalOf(a.Param(ir.I64, at.root.Int+8)).hi > maxSmall {
			continue
		}
		_, at.bytes, _ = at.bytes.split(c.phi)
		s := &stream{slice: a.Slices[i], start: at, typ: v.Type, pos: v.Pos, loads: map[*ir.Value]int64{v: 0}}
		s.width = a.alignable(at.bytes.plus(a.wrapped(c.init).times(number(v.Type.Size()))))
		if a.nest.Dominates(v.Block, l.latch()) && s.width >= shortStep*v.Type.Size() && len(streams) < maxStreams && !slices.ContainsFunc(streams, s.isNear) {
			streams = append(streams, s)
		} else {
			others = append(others, s)
		}
	}
	for _, other := range others {
		if i := slices.IndexFunc(streams, other.isNear); i >= 0 {
			for load := range other.loads {
				streams[i].loads[load] = other.start.bytes.minus(streams[i].start.bytes).constant / other.typ.Size()
			}
		}
	}
	return streams
}

// isNear reports whether s reads the elements of another stream, less than a vector from it.
func (s *stream) isNear(other *stream) bool {
	d := s.start.bytes.minus(other.start.bytes)
	return s.start.root == other.start.root && s.typ == other.typ && d.isConst() && d.constant%s.typ.Size() == 0 && max(d.constant, -d.constant) < vectorBytes
}

// alignable returns the largest vector that an offset is a multiple of, or that the launcher could promise it to be.
func (a *analysis) alignable(offset poly) int64 {
	zeros := bits.TrailingZeros64(uint64(offset.constant) | vectorBytes)
	for _, t := range offset.terms {
		own := bits.TrailingZeros64(uint64(t.factor))
		for _, x := range t.atoms() {
			own += a.trailingZeros(x, 0)
		}
		if a.ragged || !slices.ContainsFunc(t.atoms(), a.isSmallArgument) {
			zeros = min(zeros, own)
		}
	}
	return 1 << zeros
}

func (a *analysis) isSmallArgument(x *ir.Value) bool {
	_, small := a.assumed[x]
	return small && x.Op == ir.OpParam
}

// toFillStreams returns how many iterations it takes to use a vector of each.
func toFillStreams(streams []*stream) (iterations int) {
	for _, s := range streams {
		iterations = max(iterations, int(s.width/s.typ.Size()))
	}
	return iterations
}

// mayStopEarly reports whether an iteration's loads may be out of range, for all that the header's test says.
func (l loop) mayStopEarly() bool { return len(l.Exiting()) > 1 || l.has(l.mayGuardAnyLoad) }
