package opt

import (
	"math/rand/v2"
	"slices"

	"github.com/gouda-gpu/gouda/internal/compiler/ir"
)

// Shared memory has 32 banks, each a word wide. In one turn each serves one word, to any number of lanes.
const (
	banks        = 32
	bankRowBytes = banks * wordBytes
)

// A modelWarp guesses the integers of a block's first warp, in the first iteration of each loop. Nothing but speed rests on it.
type modelWarp struct {
	*analysis
	divergence *ir.Divergence
	shape      shape
	guesses    map[*ir.Value]*[warpThreads]int64
	data       *rand.Rand
}

func newModelWarp(a *analysis, objects []*ir.Object) *modelWarp {
	shapes, axes := a.spared.shapes, a.spared.axes
	if len(shapes) == 0 {
		t := newSharedTrace(a.Func, objects)
		shapes, axes = t.likelyShapes(), t.axes
	}
	w := &modelWarp{a, a.FindDivergence(), shapes[0], map[*ir.Value]*[warpThreads]int64{}, rand.New(rand.NewPCG(1, 1))}
	if !a.HasShape() && (!axes[0] || !axes[1] && !axes[2]) {
		w.shape[0] = max(w.shape[0], warpThreads)
	}
	return w
}

func (w *modelWarp) lanesOf(v *ir.Value) *[warpThreads]int64 {
	if w.guesses[v] == nil {
		w.guesses[v] = new([warpThreads]int64)
		for lane := range int64(warpThreads) {
			w.guesses[v][lane] = v.Type.Wrap(w.guess(v, lane))
		}
	}
	return w.guesses[v]
}

func (w *modelWarp) guess(v *ir.Value, lane int64) int64 {
	of := func(i int) int64 { return w.lanesOf(v.Args[i])[lane] }
	switch s := ir.Special(v.Int); {
	case v.IsConst():
		return v.Int
	case v.Op == ir.OpSpecial && s < ir.BlockIdx:
		return shape{lane % w.shape[0], lane / w.shape[0] % w.shape[1], lane / w.shape[0] / w.shape[1]}[s]
	case v.Op == ir.OpSpecial && s < ir.BlockDim:
		return 0
	case v.Op == ir.OpSpecial && s < ir.GridDim:
		return w.shape[s-ir.BlockDim]
	case v.Op == ir.OpPhi:
		return of(fromEntry)
	case v.Op == ir.OpSelect:
		return of(2 - int(of(0)&1))
	case v.Op.IsInteger() || v.ComparesIntegers() || convertsInteger(v):
		bits, _ := evaluateOn(v, of(0), of(len(v.Args)-1))
		return bits
	case w.divergence.Value(v)&ir.ByThread == 0:
		return 1
	}
	return w.data.Int64N(warpThreads / 2)
}

// An accessPattern is where the lanes of a warp make one access.
type accessPattern struct {
	offsets [warpThreads]int64 // negative for a lane that would be outside the variable
	size    int64
	weight  int // how often it may run
}

func (w *modelWarp) patternOf(access *ir.Value, o *ir.Object) accessPattern {
	pattern := accessPattern{size: accessBytes(access), weight: w.likelyRuns(access.Block)}
	for lane := range pattern.offsets {
		offset := offsetOf(access.Args[0])
		for _, e := range elemsOf(access.Args[0]) {
			offset += w.lanesOf(e.Args[1])[lane] * e.Int
		}
		if offset >= o.Size {
			offset = -1
		}
		pattern.offsets[lane] = offset
	}
	return pattern
}

// turns returns how many it takes. Lanes that move more than a word each go half or a quarter of the warp at a time.
func (p accessPattern) turns(padding rowPadding) (turns int) {
	for lanes := range slices.Chunk(p.offsets[:], int(bankRowBytes/max(p.size, wordBytes))) {
		var asked [banks]int
		words := make([]int64, 0, warpThreads)
		for _, offset := range lanes {
			if word := padding.place(offset) / wordBytes; offset >= 0 && !slices.Contains(words, word) {
				words = append(words, word)
				asked[word%banks]++
			}
		}
		turns += slices.Max(asked[:])
	}
	return turns
}
