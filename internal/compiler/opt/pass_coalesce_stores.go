package opt

import (
	"cmp"
	"slices"

	"github.com/gouda-gpu/gouda/internal/abi"
	"github.com/gouda-gpu/gouda/internal/compiler/ir"
)

var (
	// sameInWholeWarp is true if all 32 lanes come to it together, and with one operand.
	sameInWholeWarp = &ir.Asm{Template: "{ .reg .b32 lanes; activemask.b32 lanes; match.all.sync.b64 lanes, $1, lanes; setp.eq.u32 $0, lanes, 0xffffffff; }",
		Results: []ir.Type{ir.Bool}, Effect: ir.Reads}
	warpBarrier = &ir.Asm{Template: "bar.warp.sync 0xffffffff;", Effect: ir.Syncs}
)

// A record is the stores by which a thread fills one element, in order of address.
type record struct {
	stores []member
	size   int64
}

// coalesceStores passes the elements that a warp writes side by side through shared memory, if each takes several stores, as a struct
// of nine floats does, and the kernel does little else. Every store then fills whole sectors, where each would have written a little of many.
func coalesceStores(k *Variant) {
	const largest = 96
	if k.Cover == nil || k.Shared != nil {
		return
	}
	threads := int64(cmp.Or(k.CoverThreads, abi.CoverThreads))
	room := min(largest, sharedRoom(k.Func, maxDeclaredShared)/threads)
	a, origins := analyse(k), k.FindOrigins()
	usual := k.usualBlocks()
	var work int64
	for _, block := range usual {
		outer := a.nest.LoopOf(block)
		for outer != nil && outer.Parent != nil {
			outer = outer.Parent
		}
		// A wide variant's last elements have a loop that stores one at a time.
		if !k.widened || !isLeftOver(outer) || !(loop{outer}).has(isStore) {
			work += int64(len(block.Values) * a.likelyRuns(block))
		}
	}
	var records []record
	buffer := &ir.Object{Name: "records", Space: ir.Shared, Align: vectorBytes}
	for _, block := range usual {
		for _, r := range a.findRecords(block, origins) {
			if placedSize(r.size) <= room && r.saving() > work && len(records) < maxCopiedLoops {
				records, buffer.Size = append(records, r), max(buffer.Size, placedSize(r.size)*threads)
			}
		}
	}
	for _, r := range records {
		r.coalesce(k.Addr(buffer), buffer.Size/threads)
	}
	Simplify(k.Func)
}

func (a *analysis) findRecords(block *ir.Block, origins ir.Origins) (records []record) {
	type key struct {
		root  *ir.Value
		shape string
	}
	var keys []key
	found := map[key]*record{}
	for place, v := range block.Values {
		if !isStore(v) || v.Args[0].Root().Op != ir.OpParam {
			continue
		}
		at := a.addressOf(v.Args[0])
		stride, _, ok := at.bytes.split(a.Special(ir.ThreadIdx))
		if id := (key{at.root, at.bytes.shape()}); ok && stride.isConst() {
			if found[id] == nil {
				keys, found[id] = append(keys, id), &record{size: stride.constant}
			}
			found[id].stores = append(found[id].stores, member{v, at.bytes.constant, place})
		}
	}
	for _, id := range keys {
		r := found[id]
		between := block.Values[r.stores[0].place:r.stores[len(r.stores)-1].place]
		written := origins.Of(r.stores[0].Args[0])
		canTell := func(v *ir.Value) bool {
			return v.Effect() != ir.Pure && !isCheck(v) && !v.ReadOnly && !slices.ContainsFunc(r.stores, func(m member) bool { return m.Value == v }) &&
				(!isLoad(v) && !isStore(v) || a.mayOverlap(written, origins.Of(v.Args[0])))
		}
		slices.SortFunc(r.stores, func(p, q member) int { return cmp.Compare(p.offset, q.offset) })
		if accessBytes(r.stores[0].Value) < vectorBytes && r.isWhole() && !slices.ContainsFunc(between, canTell) {
			records = append(records, *r)
		}
	}
	return records
}

// saving guesses, in instructions, what a warp pays for the sectors that it writes more than once.
func (r *record) saving() int64 {
	const sectorBytes, eachSector = 32, 3
	return eachSector * (int64(len(r.stores))*min(r.size, sectorBytes) - r.size) * warpThreads / sectorBytes
}

// isWhole reports whether the stores fill the element once, and would be aligned in a copy of it.
func (r *record) isWhole() bool {
	var filled int64
	for _, m := range r.stores {
		size := accessBytes(m.Value)
		if m.offset-r.stores[0].offset != filled || filled%size != 0 || r.size%size != 0 {
			return false
		}
		filled += size
	}
	return filled == r.size && accessBytes(r.stores[0].Value) >= wordBytes
}

// coalesce takes the place of the last store. Each thread has so many bytes of the buffer. A warp whose elements are not side by side stores as before.
func (r record) coalesce(buffer *ir.Value, each int64) {
	last := slices.MaxFunc(r.stores, func(p, q member) int { return cmp.Compare(p.place, q.place) })
	b, first, unit := atEnd(last.Block), r.stores[0].Args[0], accessBytes(r.stores[0].Value)
	b.pos = last.Pos
	after, together, apart := b.block.Split(slices.Index(b.block.Values, last.Value)+1), b.NewBlock(), b.NewBlock()
	for _, m := range r.stores {
		m.Block.Values = slices.DeleteFunc(m.Block.Values, func(v *ir.Value) bool { return v == m.Value })
		apart.Append(m.Value)
	}
	rank := b.rankInCover()
	lane := b.withConst(ir.OpAnd, rank, warpThreads-1)
	start := b.elem(first, b.withConst(ir.OpMul, lane, -r.size/unit), unit)
	adjacent := b.block.Emit(ir.OpAsm, ir.Bool, b.op(ir.OpBitcast, ir.I64, start))
	adjacent.Asm = sameInWholeWarp
	b.block.Branch(adjacent, together, apart)

	b.block = together
	staged := b.elem(buffer, b.withConst(ir.OpAnd, rank, -warpThreads), each)
	for _, m := range r.stores {
		c := b.Duplicate(m.Value)
		c.Args[0] = b.offset(b.elem(staged, lane, r.size), m.offset-r.stores[0].offset)
		together.Append(c)
	}
	together.Emit(ir.OpAsm, ir.Void).Asm = warpBarrier
	for at := int64(0); at < warpThreads*r.size; at += warpThreads * unit {
		b.copyWords(b.offset(b.elem(start, lane, unit), at), b.offset(b.elem(staged, lane, unit), at), unit/wordBytes)
	}
	// The buffer is free again, and a lane's later accesses come after the stores that others have made for it.
	together.Emit(ir.OpAsm, ir.Void).Asm = warpBarrier
	together.Jump(after)
	apart.Jump(after)
}

// copyWords copies one word, or one vector of them.
func (b *builder) copyWords(to, from *ir.Value, words int64) {
	if words == 1 {
		b.op(ir.OpStore, ir.Void, to, b.op(ir.OpLoad, ir.I32, from))
		return
	}
	load, args := b.block.Emit(ir.OpLoadVector, ir.Tuple, from), []*ir.Value{to}
	load.Int, load.Len = int64(ir.I32), words
	for i := range words {
		args = append(args, b.block.Emit(ir.OpExtract, ir.I32, load))
		args[i+1].Int = i
	}
	b.op(ir.OpStoreVector, ir.Void, args...)
}
