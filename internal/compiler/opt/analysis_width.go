package opt

import (
	"slices"

	"github.com/gouda-gpu/gouda/internal/compiler/ir"
)

// strideOf returns how far an access moves from one lane to the next, if that is constant.
func (p *lanePlan) strideOf(access *ir.Value) (int64, bool) {
	at := p.a.addressOf(access.Args[0])
	stride, exact, ok := p.slopeOf(at.bytes, 0)
	return stride, ok && exact && !p.varies[at.root]
}

// slopeOf returns what q gains from one lane to the next. Unless it is exact, that holds only
// away from some edge, or is rounded down to 0.
func (p *lanePlan) slopeOf(q poly, depth int) (slope int64, exact, ok bool) {
	const maxDepth, maxSlope = 4, 1 << 20
	exact = true
	for _, t := range q.terms {
		x := t.monomial[0]
		switch {
		case !slices.ContainsFunc(t.atoms(), func(v *ir.Value) bool { return p.varies[v] }):
			continue
		case len(t.atoms()) > 1 || depth > maxDepth || t.factor < -maxSlope || t.factor > maxSlope:
			return 0, false, false
		case p.consecutive[x]:
			slope += t.factor
			continue
		}
		_, divisor, divides := quotient(x)
		wraps := (x.Op == ir.OpURem || x.Op == ir.OpSRem || x.Op == ir.OpAnd) && !p.varies[x.Args[1]]
		if _, header := p.a.headerLoop(x); header || !isChoice(x) && !divides && !wraps {
			return 0, false, false
		}
		var steepest int64
		for _, operand := range x.Args {
			if operand.Type == ir.Bool {
				continue
			}
			s, _, ok := p.slopeOf(p.a.wrapped(operand), depth+1)
			if !ok {
				return 0, false, false
			}
			steepest = max(steepest, s, -s)
		}
		slope, exact = slope+t.factor*steepest/max(divisor, 1), false
	}
	return slope, exact, !q.tooBig
}

// isScattered reports whether an address rests on something that each lane has loaded or computed in floating point.
func (p *lanePlan) isScattered(v *ir.Value, seen map[*ir.Value]bool) bool {
	if !p.varies[v] || seen[v] || v == p.index {
		return false
	}
	seen[v] = true
	return v.Effect() != ir.Pure || v.Type.IsFloat() || slices.ContainsFunc(v.Args, func(arg *ir.Value) bool { return p.isScattered(arg, seen) })
}

// bestWidth fills a vector with the largest elements that the lanes access side by side.
func (p *lanePlan) bestWidth(origins ir.Origins) int64 {
	var largestLoad, largestStore int64
	smallest, rereads, scattered := int64(vectorBytes), false, 0
	for v := range p.Values {
		if v.Op != ir.OpLoad && v.Op != ir.OpStore || origins.Of(v.Args[0]).Space() != ir.Global {
			continue
		}
		at, inner := p.a.addressOf(v.Args[0]), p.a.nest.LoopOf(v.Block) != p.Loop
		stride, exact, ok := p.slopeOf(at.bytes, 0)
		switch stride = max(stride, -stride); {
		case (!ok || p.varies[at.root]) && at.root.Object != nil:
		case !exact && p.inRegion[v.Block] && isLoad(v) && !inner && p.loadsInStep(at.root): // likely a neighbour, which the cache has
		case !ok || p.varies[at.root]:
			if scattered++; inner || !isLoad(v) && !p.isScattered(v.Args[0], map[*ir.Value]bool{}) {
				return 1
			}
		case stride == 0:
			p.sharesLoads = p.sharesLoads || exact && isLoad(v) && inner
		case p.inRegion[v.Block] && (!isLoad(v) || !p.isEdge(v.Block)), !exact && (inner || !isLoad(v)):
			return 1 // lanes apart would spoil the warp's coalescing
		case isLoad(v) && !inner:
			// The cache serves the second half of a sector.
			largestLoad, smallest = max(largestLoad, stride), min(smallest, stride)
		default:
			largestStore, smallest, rereads = max(largestStore, stride), min(smallest, stride), rereads || p.rereads(v, at)
		}
	}
	// Three numbers to an element take three smaller vectors.
	width, largest := int64(1), max(largestLoad, largestStore)
	for largest > 0 && 2*width*largestStore <= vectorBytes*3/2 && 2*width*largestLoad <= 2*vectorBytes && 2*width*smallest <= vectorBytes*3/2 {
		width *= 2
	}
	// Neighbouring threads' scattered accesses are often close, and many of them then count for more than a vector.
	const maxScattered = 2
	if scattered > maxScattered && largest > 2 {
		return 1
	}
	// A long iteration needs many threads more than it needs wide vectors.
	if p.narrowElements = smallest < 4; len(p.Children) > 0 {
		width = min(width, 4)
	}
	if p.sharesLoads {
		width = min(max(width, 2), 4)
	}
	if p.hasEdges && len(p.Children) > 0 {
		width = min(width, 2) // at an edge the lanes run their loops one after another
	}
	if rereads {
		width = min(width, max(2, vectorBytes/2/largest)) // what a block reads again has to stay in the cache
	}
	for width = min(width, p.widest); width > 1 && (p.sizeFor(width) > maxWidenedSize || int(width)*p.carried() > maxCarried); {
		width /= 2
	}
	// A long body is not waiting for memory, and more lanes would only cost registers.
	for width > 4 && int(width)*p.size() > maxWidenedSize/2 {
		width /= 2
	}
	return width
}

// loadsInStep reports whether the lanes all load adjacent elements of a slice.
func (p *lanePlan) loadsInStep(root *ir.Value) bool {
	return p.has(func(v *ir.Value) bool {
		if v.Op != ir.OpLoad || p.inRegion[v.Block] || v.Args[0].Root() != root {
			return false
		}
		stride, constant := p.strideOf(v)
		return constant && stride > 0
	})
}

// sizeFor estimates the body's size with so many lanes. What they share is there once.
func (p *lanePlan) sizeFor(width int64) int {
	size := p.size()
	for v := range p.Values {
		if p.varies[v] || p.chained[v] {
			size += int(width) - 1
		}
	}
	return size + (int(width)-1)*len(p.inRegion)
}

// rereads reports whether an outer loop has each element's iteration go through the same addresses again.
func (p *lanePlan) rereads(access *ir.Value, at address) bool {
	inner := p.a.nest.LoopOf(access.Block)
	return inner != p.Loop && inner.Parent != p.Loop && at.bytes.all(func(v *ir.Value) bool { return p.a.nest.LoopOf(v.Block) != inner.Parent })
}

// maxCarried bounds the values that all lanes together keep in registers around an inner loop.
const maxCarried = 48

func (p *lanePlan) carried() (most int) {
	for _, inner := range p.Children {
		most = max(most, len(slices.DeleteFunc(slices.Clone(inner.Header.Phis()), func(phi *ir.Value) bool { return !p.varies[phi] })))
	}
	return most
}

// isEdge reports whether a block stands behind a test that nearly all lanes agree on.
func (p *lanePlan) isEdge(b *ir.Block) bool {
	cond, _ := entryCondition(b)
	return cond != nil && p.mostlyAgree(cond) && !p.inRegion[b.Preds[0]]
}
