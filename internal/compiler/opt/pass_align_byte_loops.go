package opt

import (
	"slices"

	"github.com/gouda-gpu/gouda/internal/compiler/ir"
)

const (
	wordBytes      = 4
	maxAlignedSize = 32 // a longer body is not held up by its loads
)

// alignByteLoops splits a loop along bytes that start where the data says, as a row's text does. The first
// part goes as far as a word's boundary, so that the second, once unrolled, can load words.
func alignByteLoops(k *Variant) {
	a := analyse(k)
	var edits []func()
	for _, inner := range a.nest.Loops {
		l := loop{inner}
		c := a.wordCounter(l)
		if c == nil || l.has(synchronises) || a.unrollFactor(l, c) < wordBytes {
			continue
		}
		load := a.onlyByteStream(l, c)
		if load == nil {
			continue
		}
		at := a.addressOf(load.Args[0])
		start, small := at.bytes.minus(atom(c.phi)), interval{-4 * maxSmall, 4 * maxSmall}
		if at.root.Op != ir.OpParam || !a.startsByData(start.plus(a.wrapped(c.init))) || !start.bounds(a.intervalOf).inside(small) ||
			!a.intervalOf(c.init).inside(small) || !a.intervalAt(c.limit, endOf(l.preheader())).inside(small) {
			continue
		}
		if k.missedVectors = true; k.Level >= Aligned {
			before := atEnd(l.preheader())
			offset := before.compute(start)
			edits = append(edits, func() { l.alignCounter(c, offset) })
		}
	}
	for _, edit := range slices.Backward(edits[:min(len(edits), maxCopiedLoops)]) {
		edit()
	}
	Simplify(k.Func)
}

// wordCounter returns the counter of a small, plain loop that may run long enough to be split at a word's boundary, or nil.
func (a *analysis) wordCounter(l loop) *counter {
	c := a.counterOf(l)
	if c == nil || !c.countsUp() || isLeftOver(l.Loop) || len(l.Children) > 0 || len(l.Exiting()) > 1 ||
		len(l.Header.Values) > len(l.Header.Phis())+1 || l.size() > maxAlignedSize || a.mostTrips(l) <= 4*wordBytes {
		return nil
	}
	return c
}

// onlyByteStream returns the load by which l walks along read-only bytes, if it has exactly one, and no check before it.
func (a *analysis) onlyByteStream(l loop, c *counter) (stream *ir.Value) {
	checked := false
	for v := range l.Values {
		if checked = checked || isCheck(v); v.Op != ir.OpLoad || v.Type != ir.I8 {
			continue
		}
		if stride, ok := a.strideAlong(l, c, v); !ok || stride != 1 {
			continue
		}
		if stream != nil || checked || !v.ReadOnly || v.Block != c.test.body {
			return nil
		}
		stream = v
	}
	return stream
}

// startsByData reports whether no promise of the launcher's could align a place.
func (a *analysis) startsByData(place poly) bool {
	return slices.ContainsFunc(place.terms, func(t term) bool {
		x := t.monomial[0]
		return len(t.atoms()) == 1 && t.factor%wordBytes != 0 && x.Block != nil && x.Op != ir.OpRangeIndex && a.trailingZeros(x, 0) < 2
	})
}

// alignCounter puts before l a copy that stops where the counter plus offset is a multiple of a word. l then counts that sum.
func (l loop) alignCounter(c *counter, offset *ir.Value) {
	t, _ := l.headerTest()
	b := atEnd(l.preheader())
	first := b.withConst(ir.OpAnd, b.withConst(ir.OpAdd, b.binary(ir.OpAdd, t.phi.Args[fromEntry], offset), wordBytes-1), -wordBytes)
	stop, end := b.binary(ir.OpSMin, t.limit, b.binary(ir.OpSub, first, offset)), b.binary(ir.OpAdd, t.limit, offset)
	l.runFirstUntil(stop)

	place := l.Header.NewPhi(ir.I64, first, nil)
	place.Args[fromLatch] = l.latch().Emit(ir.OpAdd, ir.I64, place, c.step)
	l.Header.Cond = l.Header.Emit(ir.OpSLt, ir.Bool, place, end)
	l.Header.Succs = []*ir.Block{t.body, t.exit}
	t.phi.ReplaceWith(afterPhis(l.Header, ir.OpSub, ir.I64, place, offset))
}
