package ptx

import (
	"fmt"
	"math/bits"
	"slices"
	"strings"

	"github.com/gouda-gpu/gouda/internal/abi"
	"github.com/gouda-gpu/gouda/internal/compiler/ir"
)

var spaceNames = map[ir.Space]string{ir.Global: ".global", ir.Shared: ".shared", ir.Local: ".local"}

func memoryType(t ir.Type) string {
	if t.IsFloat() {
		return "." + t.String()
	}
	return fmt.Sprintf(".u%d", t.Bits())
}

func (w *writer) memory(v *ir.Value) string {
	if v.Op == ir.OpAlloca {
		return w.addressOf(v)
	}
	p := v.Args[0]
	space := spaceNames[w.space(p)]
	if v.Op.Class() == ir.Access && w.streams(p) {
		space += ".cs"
	}
	if v.ReadOnly && w.space(p) == ir.Global {
		space += ".nc"
	}
	switch v.Op {
	case ir.OpOffset, ir.OpElem:
		return w.advance(v)
	case ir.OpLoad:
		if w.readSigned[v] {
			return w.compute(bits32, fmt.Sprintf("ld%s.s%d", space, v.Type.Bits()), w.address(p))
		}
		return w.load("ld"+space, v.Type, w.address(p))
	case ir.OpStore:
		w.emit("st"+space+memoryType(v.Args[1].Type), w.address(p), w.stored(v.Args[1]))
	case ir.OpLoadVector:
		t := ir.Type(v.Int)
		for range v.Len {
			w.tuples[v] = append(w.tuples[v], w.temporary(classOfType(t)))
		}
		w.emit(fmt.Sprintf("ld%s.v%d%s", space, v.Len, memoryType(t)), braces(w.tuples[v]), w.address(p))
	case ir.OpStoreVector:
		var parts []string
		for _, a := range v.Args[1:] {
			parts = append(parts, w.stored(a))
		}
		w.emit(fmt.Sprintf("st%s.v%d%s", space, len(parts), memoryType(v.Args[1].Type)), w.address(p), braces(parts))
	}
	return ""
}

// streams reports whether p points into slices that the caches need not keep.
func (w *writer) streams(p *ir.Value) bool {
	roots := w.origins.Of(p).Roots
	return len(roots) > 0 && w.space(p) == ir.Global && !slices.ContainsFunc(roots, func(root *ir.Value) bool {
		return root.Op != ir.OpParam || !slices.ContainsFunc(w.f.Slices, func(s ir.Slice) bool { return s.Offset == root.Int && s.Streaming })
	})
}

// asyncCopy starts a copy, or waits for some. Before sm_80 a copy is over at once.
func (w *writer) asyncCopy(v *ir.Value) {
	const wordBytes = 4
	switch hasAsync := w.f.Target >= ir.SM80; {
	case v.Op == ir.OpCloseCopies && hasAsync:
		w.emit("cp.async.commit_group")
	case v.Op == ir.OpAwaitCopies && hasAsync:
		w.emit("cp.async.wait_group", literal(v.Int))
	case v.Op != ir.OpCopyAsync:
	case hasAsync && v.Int == vectorBytes: // only this size can go round the first-level cache
		w.emit("cp.async.cg.shared.global", w.address(v.Args[0]), w.address(v.Args[1]), literal(v.Int))
	case hasAsync:
		w.emit("cp.async.ca.shared.global", w.address(v.Args[0]), w.address(v.Args[1]), literal(v.Int))
	default:
		data, typ := w.temporary(bits32), ".u32"
		if words := []string{data}; v.Int > wordBytes {
			for range v.Int/wordBytes - 1 {
				words = append(words, w.temporary(bits32))
			}
			data, typ = braces(words), fmt.Sprintf(".v%d.u32", len(words))
		}
		w.emit("ld.global.nc"+typ, data, w.address(v.Args[1]))
		w.emit("st.shared"+typ, w.address(v.Args[0]), data)
	}
}

// findSignedLoads returns the loads of 8 or 16 bits whose sign is extended, which the load can do itself.
func findSignedLoads(f *ir.Func) map[*ir.Value]bool {
	loads := map[*ir.Value]bool{}
	for v := range f.Values {
		if v.Op == ir.OpSExt && v.Args[0].Op == ir.OpLoad && v.Args[0].Type < ir.I32 {
			loads[v.Args[0]] = true
		}
	}
	return loads
}

func braces(parts []string) string { return "{" + strings.Join(parts, ", ") + "}" }

func (w *writer) load(instruction string, t ir.Type, address string) string {
	if t == ir.Bool {
		return w.compute(predicate, "setp.ne.u32", w.load(instruction, ir.I8, address), "0")
	}
	return w.compute(classOfType(t), instruction+memoryType(t), address)
}

func (w *writer) stored(v *ir.Value) string {
	if v.Type == ir.Bool {
		return w.choose(bits32, w.operand(v), "1", "0")
	}
	return w.portable(v)
}

// advance does address arithmetic.
func (w *writer) advance(v *ir.Value) string {
	c, base := w.classOf(v), w.register(v.Args[0])
	size, amount := "64", v.Int
	if c == bits32 {
		size, amount = "32", int64(int32(v.Int))
	}
	if v.Op == ir.OpOffset {
		if w.uses[v.ID] == w.foldedUses[v] {
			return ""
		}
		return w.compute(c, "add.s"+size, base, literal(amount))
	}
	index := v.Args[1]
	var half string
	if index.Type == ir.I32 {
		half = w.register(index)
	} else if isSignedHalf(index) {
		half = w.halfOf(index)
	}
	if c == bits32 {
		if half == "" {
			half = w.compute(bits32, "cvt.u32.u64", w.register(index))
		}
		return w.compute(c, "mad.lo.s32", half, literal(amount), base)
	}
	// The assembler makes one instruction of a wide product and a sum, and two to four of a mad.wide.
	var bytes string
	switch small := amount == int64(int32(amount)); {
	case half != "" && small:
		bytes = w.compute(c, "mul.wide.s32", half, literal(amount))
	case index.Type == ir.I32:
		bytes = w.compute(c, "mul.lo.s64", w.compute(c, "cvt.s64.s32", half), literal(amount))
	case w.unsignedHalfOf(index) != "" && small && amount > 0:
		bytes = w.compute(c, "mul.wide.u32", w.unsignedHalfOf(index), literal(amount))
	case amount > 0 && amount&(amount-1) == 0:
		bytes = w.compute(c, "shl.b64", w.register(index), literal(int64(bits.TrailingZeros64(uint64(amount)))))
	default:
		bytes = w.compute(c, "mul.lo.s64", w.register(index), literal(amount))
	}
	return w.compute(c, "add.s64", base, bytes)
}

// foldsIntoAddress reports whether an instruction can add p's offset itself.
func foldsIntoAddress(p *ir.Value) bool { return p.Op == ir.OpOffset && p.Int == int64(int32(p.Int)) }

// countFoldedUses counts, for each offset, the loads and stores that add it themselves.
func countFoldedUses(f *ir.Func) map[*ir.Value]int {
	counts := map[*ir.Value]int{}
	for v := range f.Values {
		if v.Op.Class() == ir.Access && foldsIntoAddress(v.Args[0]) {
			counts[v.Args[0]]++
		}
	}
	return counts
}

func (w *writer) address(p *ir.Value) string {
	if foldsIntoAddress(p) {
		return fmt.Sprintf("[%s+%d]", w.register(p.Args[0]), p.Int)
	}
	return "[" + w.register(p) + "]"
}

// addressOf declares v's object if it is new, and puts its address in a register.
func (w *writer) addressOf(v *ir.Value) string {
	o, c := v.Object, w.classOf(v)
	name := w.objects[o]
	switch {
	case o.Space == ir.Local && w.frame != nil:
		return w.compute(c, "add.s64", w.compute(c, "mov.u64", "$frame"), literal(w.frame[o]))
	case o.Space == ir.Constant || o.Dynamic:
		name = w.declare(o)
	case name == "":
		name = fmt.Sprintf("$%s%d", spaceNames[o.Space][1:], len(w.objects))
		w.objects[o] = name
		fmt.Fprintf(&w.declarations, "\t%s .align %d .b8 %s[%d];\n", spaceNames[o.Space], vectorBytes, name, max(o.Size, 1))
	}
	return w.compute(c, "mov.u"+classes[c].typ[1:], name)
}

// FrameOf places f's local variables.
func FrameOf(f *ir.Func) ir.Frame { return f.PlaceLocals(vectorBytes) }

// declareFrame puts the local variables in one array, if that saves memory which is not free. Apart,
// the assembler can still move each to registers.
func (w *writer) declareFrame() {
	frame, apart := FrameOf(w.f), int64(0)
	for o := range frame.Offsets {
		apart += o.Size
	}
	if apart > abi.FreeLocalBytes && frame.Size < apart {
		w.frame = frame.Offsets
		fmt.Fprintf(&w.declarations, "\t.local .align %d .b8 $frame[%d];\n", vectorBytes, frame.Size)
	}
}
