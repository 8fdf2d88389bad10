package opt

import (
	"slices"

	"github.com/gouda-gpu/gouda/internal/abi"
	"github.com/gouda-gpu/gouda/internal/compiler/ir"
)

const (
	maxWidenedSize = 1600
	// shortIteration is the size of a body whose time is all in its accesses.
	shortIteration = 120
	// threadsPerProcessor is how many threads keep a multiprocessor busy in a long loop.
	threadsPerProcessor = 256
	// fullProcessor is how many it can hold. Lanes that share nothing pay only if there are that many.
	fullProcessor = 2048
)

// widenRanges gives each thread several neighbouring elements of a Range at a
// time, as lanes that run in step. Their accesses can then be merged, and what
// they have in common is done once. All Range loops get the same width, since
// equal extents must give a thread the same indexes.
func widenRanges(k *Variant) {
	a, origins := analyse(k), k.FindOrigins()
	var plans []*lanePlan
	width, ranges := int64(vectorBytes), 0
	for v := range k.Values {
		if v.Op == ir.OpRangeBegin {
			ranges++
		}
	}
	for _, l := range a.nest.Loops {
		if !(loop{l}).isRange() {
			continue
		}
		p := planLanes(a, loop{l})
		if p == nil || !p.lanesAreIndependent(origins) {
			return
		}
		plans, width = append(plans, p), min(width, p.bestWidth(origins))
	}
	if len(plans) == 0 || len(plans) != ranges || width < 2 {
		return
	}
	for _, p := range plans {
		if len(p.Children) > 0 && !p.sharesLoads {
			p.assumeEnoughWork(width * fullProcessor)
		} else if len(p.Children) > 0 || p.size() > shortIteration {
			p.assumeEnoughWork(width * threadsPerProcessor)
		}
		k.longIterations = k.longIterations || len(p.Children) > 0
		if p.hasEdges {
			p.assumeLongRows(width)
		}
		for _, length := range p.rowLengths {
			if !length.IsConst() {
				a.assumeMultiple(length, width)
			}
		}
	}
	for _, p := range plans {
		p.widen(int(width))
	}
	k.widened = true
	k.Compact()
	dropUnreachable(k.Func)
	Simplify(k.Func)
}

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
	var scattered []*ir.Value
	smallest, rereads := int64(vectorBytes), false
	for v := range p.Values {
		if v.Op != ir.OpLoad && v.Op != ir.OpStore || origins.Of(v.Args[0]).Space() != ir.Global {
			continue
		}
		at, inner := p.a.addressOf(v.Args[0]), p.a.nest.LoopOf(v.Block) != p.Loop
		stride, exact, ok := p.slopeOf(at.bytes, 0)
		switch stride = max(stride, -stride); {
		case (!ok || p.varies[at.root]) && at.root.Object != nil:
		case !ok || p.varies[at.root]:
			if scattered = append(scattered, v); inner || !isLoad(v) && !p.isScattered(v.Args[0], map[*ir.Value]bool{}) {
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
	if len(scattered) > maxScattered && largest > 2 {
		width = min(width, p.widthForSharing(scattered))
	}
	if p.sharesLoads {
		width = min(max(width, 2), 4)
	}
	if rereads {
		width = min(width, max(2, vectorBytes/2/largest)) // what a block reads again has to stay in the cache
	}
	for width = min(width, p.widest); width > 1 && (int(width)*p.size() > maxWidenedSize || int(width)*p.carried() > maxCarried); {
		width /= 2
	}
	// A long body is not waiting for memory, and more lanes would only cost registers.
	for width > 4 && int(width)*p.size() > maxWidenedSize/2 {
		width /= 2
	}
	return width
}

// widthForSharing returns how many lanes it pays to have for the sake of what they compute alike.
func (p *lanePlan) widthForSharing(scattered []*ir.Value) int64 {
	const slowCost = 10
	var shared, own int
	for v := range p.a.Values {
		cost := 1
		if v.Op.IsSlow() {
			cost = slowCost
		}
		if p.varies[v] {
			own += cost
		} else {
			shared += cost
		}
	}
	switch {
	case 5*shared < own:
		return 1
	case slices.ContainsFunc(scattered, func(v *ir.Value) bool { return accessType(v).Size() > 2 }):
		return 2
	}
	return 4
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

// lanesAreIndependent reports whether the lanes' accesses may be interleaved.
func (p *lanePlan) lanesAreIndependent(origins ir.Origins) bool {
	var accesses, atomics []*ir.Value
	for v := range p.Values {
		switch {
		case v.Op == ir.OpAlloca || v.Op == ir.OpPoll || v.Op == ir.OpPrint || ordersMemory(v):
			return false
		case !isAccess(v):
			continue
		case !isLoad(v) && origins.Of(v.Args[0]).Space() != ir.Global && origins.Of(v.Args[0]).Space() != ir.Shared:
			return false
		case v.Op.IsAtomic():
			atomics = append(atomics, v)
		}
		accesses = append(accesses, v)
	}
	// Any two elements of an elastic kernel may be in different threads, so neither can rely on the other.
	if p.a.traits.Elastic || len(atomics) > 1 {
		return p.a.traits.Elastic
	}
	for _, write := range accesses {
		if isLoad(write) {
			continue
		}
		at := p.a.addressOf(write.Args[0])
		stride, constant := p.strideOf(write)
		// One instruction's lanes run in order; otherwise each lane must keep to its own element.
		for _, other := range accesses {
			if other == write && p.a.nest.LoopOf(write.Block) == p.Loop || other.Op.IsAtomic() && write.Op.IsAtomic() && other != write ||
				!p.a.mayOverlap(origins.Of(write.Args[0]), origins.Of(other.Args[0])) {
				continue
			}
			there := p.a.addressOf(other.Args[0])
			d := there.bytes.minus(at.bytes)
			if !constant || there.root != at.root || !d.isConst() || !p.keepsItsPlace(at) ||
				max(accessType(write).Size(), d.constant+accessType(other).Size())-min(d.constant, 0) > max(stride, -stride) {
				return false
			}
		}
	}
	return true
}

// keepsItsPlace reports whether an address is the same throughout one element's iteration.
func (p *lanePlan) keepsItsPlace(at address) bool {
	steady := func(v *ir.Value) bool { return p.invariant(v) || p.a.nest.LoopOf(v.Block) == p.Loop }
	return steady(at.root) && at.bytes.all(steady)
}

// assumeEnoughWork keeps a kernel with long iterations narrow unless it still fills the GPU.
func (p *lanePlan) assumeEnoughWork(perProcessor int64) {
	elements := literal(1)
	if slices.ContainsFunc(p.begin.Args, func(extent *ir.Value) bool { return !p.a.onHost(extent) }) {
		return
	}
	for _, extent := range p.begin.Args {
		elements = apply(abi.Mul, elements, p.a.hostExpr(extent))
	}
	p.a.guard(abi.GuardWork, apply(abi.Sub, elements, apply(abi.Mul, abi.Expr{{Op: abi.Processors}}, literal(perProcessor))), p.begin.Pos)
}

// assumeLongRows keeps a kernel narrow if most warps would meet an edge, and so run both its forms.
// Rows of any length will do for the interpreter, which has no multiprocessors.
func (p *lanePlan) assumeLongRows(width int64) {
	const leastWarps = 4
	least := apply(abi.Mul, apply(abi.Min, abi.Expr{{Op: abi.Processors}}, literal(1)), literal(leastWarps*warpThreads*width))
	for _, length := range append(slices.Clip(p.rowLengths), p.begin.Args[0]) {
		if e := p.a.hostExpr(length); e != nil {
			p.a.guard(abi.GuardWork, apply(abi.Sub, e, least), p.begin.Pos)
		}
	}
}

// widen makes the Range count groups of elements. A whole group runs in step.
// The old body, in a loop, takes a short group or one whose lanes part ways.
func (p *lanePlan) widen(width int) {
	f, header, latch := p.a.Func, p.Header, p.latch()
	extent := p.begin.Args[0]
	small := p.a.intervalOf(extent).hi <= maxSmall
	rewrite(p.begin.Block, func(b *builder, v *ir.Value) *ir.Value {
		if v == p.begin {
			last := b.withConst(ir.OpSDiv, b.withConst(ir.OpAdd, b.withConst(ir.OpSMax, extent, 1), -1), int64(width))
			v.Args[0] = b.binary(ir.OpSMin, extent, b.withConst(ir.OpAdd, last, 1))
		}
		return nil
	})
	body := header.SplitEdge(header.Succs[0])
	start, whole, fallback, single, done := f.NewBlock(), f.NewBlock(), f.NewBlock(), f.NewBlock(), f.NewBlock()
	header.Redirect(body, start)
	b := atEnd(start)
	first := b.withConst(ir.OpMul, start.Emit(ir.OpRangeIndex, ir.I64, p.begin), int64(width))
	left := b.binary(ir.OpSub, extent, first)
	if small {
		p.a.assumed[first] = interval{0, maxSmall} // it is below the extent wherever it is used
	}
	start.Branch(b.binary(ir.OpSLe, b.Const(ir.I64, int64(width)), left), whole, fallback)

	carried, next := header.Phis(), phiArgs(header, fromLatch, ir.Mapping{})
	end, results := p.runInStep(width, first, whole, body.Succs[0], body, fallback)

	b = atEnd(fallback)
	stop := b.binary(ir.OpAdd, first, b.withConst(ir.OpSMin, left, int64(width)))
	fallback.Jump(single)
	latch.Redirect(header, single)
	single.Rolled = true
	inner := ir.Mapping{Values: map[*ir.Value]*ir.Value{}}
	for _, phi := range carried {
		inner.Values[phi] = single.NewPhi(phi.Type, phi, nil)
	}
	index := single.NewPhi(ir.I64, first, nil)
	index.Args[fromLatch], inner.Values[p.index] = latch.Emit(ir.OpAdd, ir.I64, index, f.Const(ir.I64, 1)), index
	for _, block := range p.Blocks[1:] {
		for _, v := range block.Values {
			for i, arg := range v.Args {
				v.Args[i] = inner.Value(arg)
			}
		}
		if block.Cond != nil {
			block.Cond = inner.Value(block.Cond)
		}
	}
	single.Branch(single.Emit(ir.OpSLt, ir.Bool, index, stop), body, done)
	end.Jump(done)
	done.Jump(header)
	for i, phi := range carried {
		inner.Values[phi].Args[fromLatch] = inner.Value(next[i])
		phi.Args = append(phi.Args, done.NewPhi(phi.Type, inner.Values[phi], results[i]))
	}
}
