package opt

import (
	"math/bits"
	"slices"

	"github.com/gouda-gpu/gouda/internal/compiler/ir"
)

// A rowPadding leaves pad bytes free after each row of so many bytes. The zero value is none.
type rowPadding struct{ row, pad int64 }

func (p rowPadding) place(offset int64) int64 {
	if p.row == 0 {
		return offset
	}
	return offset + offset/p.row*p.pad
}

// avoidBankConflicts pads the rows of a shared variable where the lanes of a warp would meet in a bank, as they do down a column of a tile.
func avoidBankConflicts(k *Variant) {
	objects, accesses := accessesOf(k.Func, ir.Shared)
	if len(objects) == 0 {
		return
	}
	a := analyse(k)
	warp := newModelWarp(a, objects)
	moved := map[*ir.Value]func(*builder) *ir.Value{}
	small, large := sharedRoom(k.Func, maxDeclaredShared/2), sharedRoom(k.Func, maxDeclaredShared)
	for _, o := range objects {
		// A large variable may grow only a little, or fewer blocks would fit.
		p := a.bestPadding(o, accesses[o], warp, max(min(small, o.Size/4), min(large, o.Size/16)))
		if p.row == 0 {
			continue
		}
		padded := *o
		padded.Size = p.place(o.Size)
		growth := placedSize(padded.Size) - placedSize(o.Size)
		small, large = small-growth, large-growth
		if i := slices.Index(k.spared.objects, o); i >= 0 {
			k.spared.objects[i] = &padded
		}
		for _, v := range accesses[o] {
			at, _ := a.rowOf(v.Args[0], p.row)
			moved[v] = func(b *builder) *ir.Value { return b.paddedAddress(k.Addr(&padded), at, p) }
		}
	}
	redirectAccesses(k.Func, moved)
}

// bestPadding returns the one that adds at most room bytes and saves most, if that is worth having.
func (a *analysis) bestPadding(o *ir.Object, accesses []*ir.Value, warp *modelWarp, room int64) (best rowPadding) {
	const maxRows = 8
	unit, rows := int64(wordBytes), []int64{bankRowBytes}
	var patterns []accessPattern
	for _, v := range accesses {
		unit, patterns = max(unit, accessBytes(v)), append(patterns, warp.patternOf(v, o))
		for _, t := range a.addressOf(v.Args[0]).bytes.terms {
			if row := max(t.factor, -t.factor); row > vectorBytes && row < o.Size && len(rows) < maxRows && !slices.Contains(rows, row) {
				rows = append(rows, row)
			}
		}
	}
	// Costs are in instructions, of which a multiprocessor issues four while shared memory takes one turn.
	turns := func(p rowPadding) (cost int) {
		for _, pattern := range patterns {
			cost += 4 * pattern.weight * pattern.turns(p)
		}
		return cost
	}
	least := turns(rowPadding{}) * 7 / 8
	for _, row := range rows {
		extra, possible := 0, row%unit == 0
		for i, v := range accesses {
			at, ok := a.rowOf(v.Args[0], row)
			extra, possible = extra+patterns[i].weight*at.instructions(), possible && ok
		}
		for pad := unit; possible && pad <= 2*vectorBytes && o.Size/row*pad <= room; pad *= 2 {
			if cost := extra + turns(rowPadding{row, pad}); cost < least {
				best, least = rowPadding{row, pad}, cost
			}
		}
	}
	return best
}

// A rowAddress is a place in a variable, with the row that it is in: the indexes whose strides are whole rows,
// plus rows, plus unknown over the row's length.
type rowAddress struct {
	elems   []*ir.Value // from the variable inward
	offset  int64
	rows    poly
	unknown poly
}

func (r rowAddress) instructions() int { return len(r.rows.terms) + 2*len(r.unknown.terms) }

// rowOf fails if finding the row would take a division.
func (a *analysis) rowOf(p *ir.Value, row int64) (r rowAddress, ok bool) {
	r.elems, r.offset = elemsOf(p), offsetOf(p)
	column, within := point(r.offset), number(r.offset)
	for _, e := range r.elems {
		if e.Int%row == 0 {
			continue
		}
		bytes := a.exact(e.Args[1]).times(number(e.Int))
		if within = within.plus(bytes); e.Len > 0 && e.Len*e.Int <= row {
			column = column.plus(interval{0, (e.Len - 1) * e.Int})
			continue
		}
		for _, t := range bytes.terms {
			if t.factor%row == 0 {
				r.rows, bytes = r.rows.with(t.factor/row, t.atoms()...), bytes.with(-t.factor, t.atoms()...)
			}
		}
		column = column.plus(bytes.bounds(a.intervalOf))
	}
	if column.inside(interval{0, maxSharedBytes}) && column.lo/row == column.hi/row {
		r.rows = r.rows.with(column.lo / row)
		return r, !r.rows.tooBig
	}
	// What the constant adds within a step of the terms never reaches another row, and neighbours can then share the work.
	step := row
	for _, t := range within.terms {
		step = min(step, t.factor&-t.factor)
	}
	r.rows, r.unknown = number(within.constant/row), poly{terms: within.terms, constant: within.constant % row &^ (step - 1)}
	// The unknown part is found in 32 bits, so no other part may be large.
	bounded := !slices.ContainsFunc(r.elems, func(e *ir.Value) bool { return e.Int%row == 0 && e.Len == 0 })
	return r, row&(row-1) == 0 && bounded && !within.tooBig && step > 0 && point(within.constant).inside(interval{-maxSharedBytes, maxSharedBytes})
}

func (b *builder) paddedAddress(p *ir.Value, at rowAddress, padding rowPadding) *ir.Value {
	for _, e := range at.elems {
		c := b.NewValue(ir.OpElem, ir.Ptr, p, e.Args[1].Resolve())
		if c.Int, c.Len = e.Int, e.Len; e.Int%padding.row == 0 {
			c.Int = padding.place(e.Int)
		}
		p = b.add(c)
	}
	p = b.elem(p, b.compute(poly{terms: at.rows.terms}), padding.pad)
	rows := b.withConst(ir.OpSShr, b.resize(b.compute(at.unknown), ir.I32), int64(bits.TrailingZeros64(uint64(padding.row))))
	return b.offset(b.elem(p, b.resize(rows, ir.I64), padding.pad), at.offset+at.rows.constant*padding.pad)
}
