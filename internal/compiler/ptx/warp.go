package ptx

import (
	"slices"
	"strconv"

	"github.com/gouda-gpu/gouda/internal/compiler/ir"
)

const (
	warpSize = 32
	allLanes = "0xffffffff"
)

func (w *writer) warpReduce(v *ir.Value) string {
	op, c, x := ir.Op(v.Int), classOfType(v.Type), w.register(v.Args[0])
	name := integerOps[op].name
	if w.f.Target < ir.SM80 {
		for step := 1; step < warpSize; step *= 2 {
			other := w.mapWords(v.Type, x, func(word string) string {
				return w.compute(bits32, "shfl.sync.bfly.b32", word, strconv.Itoa(step), "31", allLanes)
			})
			x = w.compute(c, name+width(v.Type), x, other)
		}
		return x
	}
	redux := func(word string) string { return w.compute(bits32, "redux.sync."+name+"32", word, allLanes) }
	switch {
	case v.Type == ir.I32 || op.Class() == ir.Logic:
		return w.mapWords(v.Type, x, redux)
	case op == ir.OpAdd: // in three parts, whose sums a word holds
		const partBits = 22
		total := "0"
		for shift := 0; shift < 64; shift += partBits {
			part := w.compute(bits32, "cvt.u32.u64", w.compute(bits64, "shr.u64", x, strconv.Itoa(shift)))
			sum := w.compute(bits64, "cvt.u64.u32", redux(w.compute(bits32, "and.b32", part, literal(1<<partBits-1))))
			total = w.compute(bits64, "add.s64", w.compute(bits64, "shl.b64", sum, strconv.Itoa(shift)), total)
		}
		return total
	}
	// The low word is the extreme among the lanes whose high word is.
	low, high := w.halves(x)
	best, extreme, worst := redux(high), "max", "0"
	if op == ir.OpSMin || op == ir.OpUMin {
		extreme, worst = "min", "-1"
	}
	low = w.choose(bits32, w.compute(predicate, "setp.eq.u32", high, best), low, worst)
	return w.compute(bits64, "mov.b64", braces([]string{w.compute(bits32, "redux.sync."+extreme+".u32", low, allLanes), best}))
}

func hasFences(f *ir.Func) bool {
	return slices.ContainsFunc(f.Blocks, func(b *ir.Block) bool { return slices.ContainsFunc(b.Values, (*ir.Value).IsFence) })
}

// addsOncePerAddress reports whether v is an atomic addition that another lane may do on this one's behalf.
// A fence would not cover what another lane did. The assembler itself combines integers that all go to one argument.
func (w *writer) addsOncePerAddress(v *ir.Value) bool {
	base, _ := v.Args[0].Base()
	return v.Op == ir.OpAtomicAdd && v.Int == ir.Relaxed && w.uses[v.ID] == 0 && w.space(base) == ir.Global &&
		!w.fences && (base.Op != ir.OpParam || v.Type.IsFloat())
}

// A crowdTest is a predicate that says whether lanes seemed to share addresses at an atomic addition.
type crowdTest struct {
	at     *ir.Value
	result string
}

// crowded tests whether two lanes half a warp apart have v's address; memory copes well with short runs of
// neighbours. It is only a guess, so an earlier addition to the same slice answers for v too.
func (w *writer) crowded(v *ir.Value) string {
	for _, test := range w.crowdTests {
		if w.nest.Dominates(test.at.Block, v.Block) && slices.Equal(w.origins.Of(test.at.Args[0]).Roots, w.origins.Of(v.Args[0]).Roots) {
			return test.result
		}
	}
	lanes, low := w.compute(bits32, "activemask.b32"), w.compute(bits32, "cvt.u32.u64", w.register(v.Args[0]))
	same := w.compute(predicate, "setp.eq.u32", low, w.compute(bits32, "shfl.sync.bfly.b32", low, "16", "31", lanes))
	havePartners := w.permute(lanes, lanes, 0x1032)
	agree := w.compute(bits32, "and.b32", w.compute(bits32, "vote.sync.ballot.b32", same, lanes), havePartners)
	result := w.compute(predicate, "setp.ne.u32", agree, "0")
	w.crowdTests = append(w.crowdTests, crowdTest{v, result})
	return result
}

// addOncePerAddress has one lane add for all those that have the same address, since memory takes such
// additions one at a time. Finding those lanes is slow too, so a stub does it, and only for a crowd.
func (w *writer) addOncePerAddress(v *ir.Value, a atomicAccess) {
	c, address := classOfType(a.typ), w.register(v.Args[0])
	stub, again, summed, done := w.newLabel(), w.newLabel(), w.newLabel(), w.newLabel()
	w.emit("@"+w.crowded(v)+" bra", stub)
	w.contended(a, "", false)
	w.label(done)

	defer w.into(&w.stubs)()
	w.label(stub)
	lanes := w.compute(bits32, "activemask.b32")
	from := func(x, lane string) string { return w.compute(bits32, "shfl.sync.idx.b32", x, lane, "31", lanes) }

	// Each lane links to the last of its peers that its sum lacks, and each round doubles the links' length.
	peers := w.compute(bits32, "match.any.sync.b64", address, lanes)
	peersIn := func(mask string) string {
		return w.compute(bits32, "and.b32", peers, w.compute(bits32, "mov.u32", mask))
	}
	link, sum := w.compute(bits32, "bfind.u32", peersIn("%lanemask_lt")), w.compute(c, "mov.b"+width(a.typ), a.operands[0])
	w.label(again)
	linked := w.compute(predicate, "setp.ge.s32", link, "0")
	w.emit("@!"+w.compute(predicate, "vote.sync.any.pred", linked, lanes)+" bra", summed)
	below := w.mapWords(a.typ, sum, func(word string) string { return from(word, link) })
	next := from(link, link)
	w.emit("@"+linked+" mov.b"+width(a.typ), sum, w.updated(atomicAccess{op: a.op, typ: a.typ, operands: []string{below}}, sum))
	w.emit("@"+linked+" mov.b32", link, next)
	w.emit("bra", again)

	// The barriers keep the addition between each peer's earlier and later accesses.
	w.label(summed)
	w.emit("bar.warp.sync", lanes)
	added, total := w.newLabel(), a
	total.operands = []string{sum}
	w.emit("@"+w.compute(predicate, "setp.ne.u32", peersIn("%lanemask_gt"), "0")+" bra", added)
	w.contended(total, "", false)
	w.label(added)
	w.emit("bar.warp.sync", lanes)
	w.emit("bra", done)
}

// mapWords passes each 32 bits of x through f.
func (w *writer) mapWords(t ir.Type, x string, f func(string) string) string {
	if t.Size() == 4 {
		return w.compute(classOfType(t), "mov.b32", f(w.compute(bits32, "mov.b32", x)))
	}
	low, high := w.halves(x)
	return w.compute(classOfType(t), "mov.b64", braces([]string{f(low), f(high)}))
}
