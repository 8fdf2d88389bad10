package ptx

import (
	"fmt"
	"strconv"
	"unsafe"

	"github.com/gouda-gpu/gouda/internal/abi"
	"github.com/gouda-gpu/gouda/internal/compiler/ir"
)

const (
	faultLabel = "$fault"
	faultSite  = "%site"
	faultX     = "%x"
	faultY     = "%y"
)

func field(base string, offset uintptr) string { return fmt.Sprintf("[%s+%d]", base, offset) }

func (w *writer) status() string {
	return w.compute(bits64, "ld.param.u64", field(w.params, unsafe.Offsetof(abi.Header{}.Status)))
}

func (w *writer) tag() string {
	return w.compute(bits64, "ld.param.u64", field(w.params, unsafe.Offsetof(abi.Header{}.Tag)))
}

// check branches to a stub, out of the way, that describes the fault to the handler.
func (w *writer) check(v *ir.Value) {
	stub := w.newLabel()
	w.emit("@!"+w.operand(v.Args[0])+" bra", stub)
	defer w.into(&w.stubs)()
	w.label(stub)
	w.emit("mov.u32", faultSite, strconv.Itoa(w.site(v.Site)))
	for i, register := range []string{faultX, faultY} {
		switch {
		case i+1 >= len(v.Args):
			w.emit("mov.u64", register, "0")
		case v.Args[i+1].Op == ir.OpSExt && v.Args[i+1].Args[0].Type == ir.I32:
			// Extending here saves the usual path an instruction and a register.
			w.emit("cvt.s64.s32", register, w.register(v.Args[i+1].Args[0]))
		default:
			w.emit("mov.u64", register, w.operand(v.Args[i+1]))
		}
	}
	w.emit("bra", faultLabel)
}

// faultHandler records the first fault and ends the thread. A trap would kill the context.
func (w *writer) faultHandler() {
	if w.stubs.Len() == 0 {
		return
	}
	fmt.Fprintf(&w.declarations, "\t.reg .b32 %s;\n\t.reg .b64 %s, %s;\n", faultSite, faultX, faultY)
	defer w.into(&w.stubs)()
	var layout abi.Fault
	exitUnlessZero := func(r string) { w.emit("@" + w.compute(predicate, "setp.ne.u32", r, "0") + " ret") }

	w.label(faultLabel)
	status := w.status()
	claim := field(status, unsafe.Offsetof(abi.Status{}.Claimed))
	exitUnlessZero(w.compute(bits32, "atom.relaxed.gpu.global.exch.b32", claim, "1"))
	fault := w.compute(bits64, "ld.global.u64", field(status, unsafe.Offsetof(abi.Status{}.Fault)))
	ready := field(fault, unsafe.Offsetof(layout.Ready))
	exitUnlessZero(w.compute(bits32, "ld.volatile.global.u32", ready))
	w.emit("st.global.u32", field(fault, unsafe.Offsetof(layout.Site)), faultSite)
	w.emit("st.global.u64", field(fault, unsafe.Offsetof(layout.Tag)), w.tag())
	w.emit("st.global.u64", field(fault, unsafe.Offsetof(layout.X)), faultX)
	w.emit("st.global.u64", field(fault, unsafe.Offsetof(layout.Y)), faultY)
	for i, axis := range []string{".x", ".y", ".z"} {
		at := uintptr(i) * unsafe.Sizeof(layout.Block[0])
		w.emit("st.global.u32", field(fault, unsafe.Offsetof(layout.Block)+at), w.compute(bits32, "mov.u32", "%ctaid"+axis))
		w.emit("st.global.u32", field(fault, unsafe.Offsetof(layout.Thread)+at), w.compute(bits32, "mov.u32", "%tid"+axis))
	}
	w.emit("membar.sys")
	w.emit("st.volatile.global.u32", ready, w.compute(bits32, "mov.u32", "1"))
	w.emit("ret")
}

func (w *writer) poll() {
	claimed := w.compute(bits32, "ld.relaxed.gpu.global.u32", field(w.status(), unsafe.Offsetof(abi.Status{}.Claimed)))
	w.emit("@" + w.compute(predicate, "setp.ne.u32", claimed, "0") + " ret")
}

// print appends a line to the buffer that abi.ReadLines describes.
func (w *writer) print(v *ir.Value) {
	const wordBytes = 8
	done, status := w.newLabel(), w.status()
	words := strconv.Itoa(2 + len(v.Args))
	capacity := w.compute(bits64, "ld.global.u64", field(status, unsafe.Offsetof(abi.Status{}.PrintCapacity)))
	w.emit("@"+w.compute(predicate, "setp.eq.u64", capacity, "0")+" bra", done)
	buffer := w.compute(bits64, "ld.global.u64", field(status, unsafe.Offsetof(abi.Status{}.Print)))
	used := w.compute(bits64, "atom.relaxed.gpu.global.add.u64", field(buffer, 0), words)
	w.emit("@"+w.compute(predicate, "setp.ge.u64", w.compute(bits64, "add.s64", used, words), capacity)+" bra", done)
	before := w.compute(bits64, "mad.lo.s64", used, strconv.Itoa(wordBytes), buffer)
	w.emit("st.global.u64", field(before, 2*wordBytes), w.tag())
	for i, a := range v.Args {
		w.emit("st.global.u64", field(before, uintptr(3+i)*wordBytes), w.register(a))
	}
	w.emit("membar.sys")
	w.emit("st.volatile.global.u64", field(before, wordBytes), w.compute(bits64, "mov.u64", strconv.Itoa(w.site(v.Site)+1)))
	w.label(done)
}
