package ptx

import (
	"fmt"
	"strings"

	"github.com/gouda-gpu/gouda/internal/abi"
	"github.com/gouda-gpu/gouda/internal/compiler/ir"
)

// vectorBytes is the widest access, and the alignment of all that the module declares.
const vectorBytes = 16

// writer writes one entry or function.
type writer struct {
	*Module
	f         *ir.Func
	params    string // the argument block's name
	origins   ir.Origins
	uses      []int
	meetsGrid bool // it is an entry with a grid barrier
	fences    bool

	hasWords       bool                 // see faultOperands
	frame          map[*ir.Object]int64 // set if the local variables share memory
	sharesFaults   bool
	faultPath      string // the label of the call that they share
	faultRegisters []string
	indexes        indexing

	foldedUses map[*ir.Value]int
	readSigned map[*ir.Value]bool
	joined     map[*ir.Value]bool
	separated  map[*ir.Block]*ir.Loop
	apartBits  uint64

	nest       *ir.Nest
	crowdTests []crowdTest

	registers []string               // by value ID, with room for the header's fields
	tuples    map[*ir.Value][]string // the registers of a Tuple's parts
	shadows   map[*ir.Value]string   // where predecessors leave a phi's next value
	carried   map[result]*ir.Value   // phis that are their own shadows
	inPlace   map[*ir.Value]bool     // the same
	objects   map[*ir.Object]string
	counts    [classCount]int
	labels    int
	polls     string // the register that counts them
	position  ir.Pos

	declarations, prologue, body, stubs strings.Builder
	out                                 *strings.Builder
}

func newWriter(m *Module, f *ir.Func) *writer {
	w := &writer{Module: m, f: f, params: "$args", origins: f.FindOrigins(), nest: f.FindLoops(), uses: f.UseCounts(), foldedUses: countFoldedUses(f),
		registers: make([]string, f.NumValues()+abi.HeaderBytes/8), tuples: map[*ir.Value][]string{},
		shadows: map[*ir.Value]string{}, objects: map[*ir.Object]string{}}
	w.out, w.fences, w.readSigned, w.joined = &w.body, hasFences(f), findSignedLoads(f), findJoinedExtremes(f)
	w.sharesFaults, w.apartBits = countChecks(f) > maxOwnFaults, w.findApartBits()
	w.indexes, w.separated = findIndexing(f), findLoopsToSeparate(w.nest, w.origins)
	w.carried, w.inPlace = findCarried(f, w.nest.Dom), map[*ir.Value]bool{}
	for _, phi := range w.carried {
		w.inPlace[phi] = true
	}
	w.declareFrame()
	return w
}

func (w *writer) blocks() {
	order := w.f.Order()
	for i, b := range order {
		var next *ir.Block
		if i+1 < len(order) {
			next = order[i+1]
		}
		w.block(b, next)
	}
}

func writeEntry(m *Module, f *ir.Func, name string) {
	w := newWriter(m, f)
	if m.Stoppable {
		w.stopIfAsked()
	}
	w.beginGridBarriers()
	w.blocks()
	fmt.Fprintf(&m.entries, ".visible .entry %s(.param .align %d .b8 %s[%d])\n", name, max(f.ArgAlign, 8), w.params, f.ArgBytes)
	m.entries.WriteString(directives(f.Bounds))
	w.finish()
}

// directives tells the assembler how many registers it may use.
func directives(b ir.Bounds) (text string) {
	if b.HasShape() {
		text = fmt.Sprintf(".reqntid %d, %d, %d\n", b.Shape[0], b.Shape[1], b.Shape[2])
	} else if b.MaxThreads > 0 {
		text = fmt.Sprintf(".maxntid %d\n", b.MaxThreads)
	}
	if b.MinBlocks > 0 {
		text += fmt.Sprintf(".minnctapersm %d\n", b.MinBlocks)
	}
	if b.Registers > 0 {
		text += fmt.Sprintf(".maxnreg %d\n", b.Registers)
	}
	return text
}

// finish writes the body that has been collected.
func (w *writer) finish() {
	m := w.Module
	m.entries.WriteString("{\n")
	for c, n := range w.counts {
		if n > 0 {
			fmt.Fprintf(&m.entries, "\t.reg .%s %s<%d>;\n", classes[c].typ, classes[c].prefix, n)
		}
	}
	m.entries.WriteString(w.declarations.String() + w.prologue.String() + w.body.String() + w.stubs.String() + "}\n")
	m.endFunction()
}

// emit writes one instruction.
func (w *writer) emit(instruction string, operands ...string) {
	w.out.WriteString("\t" + instruction)
	if len(operands) > 0 {
		w.out.WriteString(" " + strings.Join(operands, ", "))
	}
	w.out.WriteString(";\n")
}

// compute writes an instruction whose result goes to a new register.
func (w *writer) compute(c class, instruction string, operands ...string) string {
	result := w.temporary(c)
	w.emit(instruction, append([]string{result}, operands...)...)
	return result
}

// into redirects output until the returned function is called.
func (w *writer) into(out *strings.Builder) (restore func()) {
	before := w.out
	w.out = out
	return func() { w.out = before }
}

func (w *writer) newLabel() string {
	w.labels++
	return fmt.Sprintf("$L%d", w.labels)
}

func (w *writer) label(name string) { w.out.WriteString(name + ":\n") }

func blockLabel(b *ir.Block) string { return fmt.Sprintf("$B%d", b.ID) }

func (w *writer) block(b, next *ir.Block) {
	if len(b.Preds) > 0 {
		w.label(blockLabel(b))
	}
	if w.separated[b] != nil {
		w.emit(loopSeparator)
		w.label(againLabel(b))
	}
	if b.Rolled {
		w.emit(`.pragma "nounroll"`)
	}
	for _, v := range b.Values {
		if p := v.Pos; p != nil && p.Line > 0 && (p.Line != w.position.Line || p.File != w.position.File) {
			w.position = *p
			w.out.WriteString(w.loc(p))
		}
		w.registers[v.ID] = w.value(v)
	}
	for _, s := range b.Succs {
		for _, phi := range s.Phis() {
			w.emit("mov."+classes[w.classOf(phi)].typ, w.shadow(phi), w.operandFor(phi, phi.Args[s.PredIndex(b)]))
		}
	}
	switch {
	case len(b.Succs) == 0:
		w.leaveGrid()
		w.emit("ret")
		return
	case len(b.Succs) == 1:
	case b.Succs[0] == next:
		w.emit("@!"+w.operand(b.Cond)+" bra", w.target(b, b.Succs[1]))
		return
	default:
		w.emit("@"+w.operand(b.Cond)+" bra", w.target(b, b.Succs[0]))
	}
	if last := b.Succs[len(b.Succs)-1]; last != next {
		w.emit("bra", w.target(b, last))
	}
}

func (w *writer) shadow(phi *ir.Value) string {
	if w.shadows[phi] == "" {
		w.shadows[phi] = w.temporary(w.classOf(phi))
	}
	return w.shadows[phi]
}

// value writes v and returns the register that holds it, if it has one.
func (w *writer) value(v *ir.Value) string {
	switch op := v.Op; {
	case w.inPlace[v]:
		return w.shadow(v)
	case op == ir.OpPhi:
		c := w.classOf(v)
		return w.compute(c, "mov."+classes[c].typ, w.shadow(v))
	case op == ir.OpSelect:
		return w.choose(w.classOf(v), w.operand(v.Args[0]), w.operandFor(v, v.Args[1]), w.operandFor(v, v.Args[2]))
	case op.IsInteger():
		return w.integer(v)
	case op.IsCompare():
		return w.compare(v)
	case op.Class() == ir.Floating:
		return w.float(v)
	case op.Class() == ir.Conversion:
		return w.convert(v)
	case op.Class() == ir.Packed:
		return w.packed(v)
	case op == ir.OpWarpReduce:
		return w.warpReduce(v)
	case op == ir.OpAlloca, op.Class() == ir.Address, op.Class() == ir.Access:
		return w.memory(v)
	case op.IsAtomic():
		return w.atomic(v)
	case op == ir.OpLoadParam:
		at := w.compute(bits64, "add.s64", w.compute(bits64, "mov.u64", w.params), w.operand(v.Args[0]))
		return w.load("ld.param", v.Type, "["+at+"]")
	case op == ir.OpExtract:
		return w.tuples[v.Args[0]][v.Int]
	case v.IsCall():
		return w.call(v)
	case op == ir.OpArguments:
		w.arguments(v)
	case op == ir.OpReturn:
		w.results(v)
	case op == ir.OpAsm:
		return w.asm(v)
	case op == ir.OpBarrier:
		w.emit("bar.sync", "0")
	case op == ir.OpGridBarrier:
		w.gridBarrier()
	case op.Class() == ir.Half:
		return w.half(v)
	case op == ir.OpCopyAsync, op == ir.OpCloseCopies, op == ir.OpAwaitCopies:
		w.asyncCopy(v)
	case op == ir.OpCheck:
		w.check(v)
	case op == ir.OpReport:
		w.report(v)
	case op == ir.OpPoll:
		w.poll(v)
	case op == ir.OpPrint:
		w.print(v)
	default:
		panic("no PTX for " + v.Definition())
	}
	return ""
}

func (w *writer) choose(c class, cond, then, otherwise string) string {
	if c != predicate {
		return w.compute(c, "selp."+classes[c].typ, then, otherwise, cond)
	}
	result := w.compute(c, "mov.pred", otherwise)
	w.emit("@"+cond+" mov.pred", result, then)
	return result
}

func (w *writer) asm(v *ir.Value) string {
	var operands []string
	for i, t := range v.Asm.Results {
		if phi := w.carried[result{v, i}]; phi != nil {
			operands = append(operands, w.shadow(phi))
		} else {
			operands = append(operands, w.temporary(classOfType(t)))
		}
	}
	results := len(operands)
	for _, a := range v.Args {
		operands = append(operands, w.portable(a))
	}
	var pairs []string
	for i := len(operands) - 1; i >= 0; i-- { // $10 before $1
		pairs = append(pairs, fmt.Sprintf("$%d", i), operands[i])
	}
	w.out.WriteString("\t" + strings.NewReplacer(pairs...).Replace(v.Asm.For(w.f.Target)) + "\n")
	w.tuples[v] = operands[:results]
	if results == 0 {
		return ""
	}
	return operands[0]
}
