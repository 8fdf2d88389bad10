package frontend

import (
	"go/types"
	"strings"

	"golang.org/x/tools/go/ssa"

	"github.com/gouda-gpu/gouda/internal/compiler/ir"
)

const onHost = "do this on the host, before or after the launch"

// hostOnly says what to use in place of some packages.
var hostOnly = map[string]string{
	"fmt": "use println", "log": "use println", "log/slog": "use println", "testing": "write results to a buffer and check them on the host",
	"sync": "use atomics, SyncBlock and shared memory", "reflect": "use a type parameter",
	"os": onHost, "runtime": onHost, "syscall": onHost, modulePath + "/cuda": onHost,
}

// libraryAdvice says what to do about a function of the standard library that a kernel cannot run.
func libraryAdvice(fn *ssa.Function) string {
	const general = "call it on the host and pass the result; docs/kernel-language.md lists what works in a kernel"
	switch name := outermost(fn).Name(); pathOf(packageOf(fn)) {
	case "sort":
		return "use slices.Sort or slices.SortFunc"
	case "strconv":
		if strings.HasPrefix(name, "Format") || strings.HasPrefix(name, "Quote") {
			return "use its Append form on a part of an array, or " + general
		}
	case "bytes", "strings":
		if name == "Split" || name == "Fields" {
			return "range over " + name + "Seq, or use Cut"
		}
	}
	return general
}

// mayUseUnsafe reports whether pkg's unsafe code is known to hold on the GPU.
func mayUseUnsafe(pkg *types.Package) bool {
	path := pathOf(pkg)
	return isGouda(pkg) || path == "sync/atomic" || path == "slices" || path == "internal/strconv"
}

// needsRounding reports whether pkg's code must give the results that it does on amd64.
func needsRounding(pkg *types.Package) bool {
	path := pathOf(pkg)
	return path == "math" || path == "math/cmplx" || path == supportPath
}

func bitsIntrinsic(name string) intrinsic {
	switch operation := strings.TrimRight(name, "0123456789"); operation {
	case "LeadingZeros", "TrailingZeros", "Len", "OnesCount", "Reverse":
		return func(l *lowerer, call invocation) value { return value{l.bitOperation(operation, call.args[0][0])} }
	case "Mul":
		return func(l *lowerer, call invocation) value {
			x, y := call.args[0][0], call.args[1][0]
			return value{l.op(ir.OpUMulHi, x, y), l.op(ir.OpMul, x, y)}
		}
	}
	return nil
}

func (l *lowerer) bitOperation(operation string, x *ir.Value) *ir.Value {
	t := max(x.Type, ir.I32)
	wide, spare := l.resize(x, t, true), t.Bits()-x.Type.Bits()
	var count *ir.Value
	switch operation {
	case "Reverse":
		return l.resize(l.op(ir.OpUShr, l.op(ir.OpReverseBits, wide), l.int(spare)), x.Type, true)
	case "OnesCount":
		count = l.op(ir.OpOnesCount, wide)
	case "LeadingZeros":
		count = l.op(ir.OpSub, l.op(ir.OpLeadingZeros, wide), l.f.Const(t, spare))
	case "Len":
		count = l.op(ir.OpSub, l.f.Const(t, t.Bits()), l.op(ir.OpLeadingZeros, wide))
	case "TrailingZeros":
		if spare > 0 {
			wide = l.op(ir.OpOr, wide, l.f.Const(t, 1<<x.Type.Bits()))
		}
		count = l.op(ir.OpLeadingZeros, l.op(ir.OpReverseBits, wide))
	}
	return l.resize(count, ir.I64, true)
}

// fipsIntrinsic leaves out the bookkeeping of FIPS 140, which is no part of any result.
func fipsIntrinsic(fn *ssa.Function, name string) intrinsic {
	if name != "RecordApproved" && name != "RecordNonApproved" && name != "Enforced" && name != "StandardCrypto" {
		return nil
	}
	return func(l *lowerer, _ invocation) value { return l.zero(fn.Signature.Results()) }
}

// crcIntrinsic uses the plain table in place of those that package crc32 builds on first use.
func crcIntrinsic(fn *ssa.Function, name string) intrinsic {
	if name != "update" && name != "ChecksumIEEE" {
		return nil
	}
	simple, table := fn.Pkg.Func("simpleUpdate"), fn.Pkg.Var("IEEETable")
	if simple == nil || table == nil {
		return nil
	}
	return func(l *lowerer, call invocation) value {
		if name == "ChecksumIEEE" {
			call.args = []value{{l.f.Const(ir.I32, 0)}, l.view(l.global(table)[0], elemOf(table.Type())), call.args[0]}
		}
		return l.invoke(invocation{fn: simple, args: call.args[:3]})
	}
}

// portableBytes names the support function for each search or comparison that Go writes in
// assembly, or with a conversion to string. Slices and strings share one.
var portableBytes = map[string]string{
	"bytes.Equal":             "Equal",
	"bytes.Index":             "Index",
	"stringslite.Index":       "Index",
	"bytealg.Index":           "Index",
	"bytealg.IndexString":     "Index",
	"bytealg.Count":           "Count",
	"bytealg.CountString":     "Count",
	"stringslite.Clone":       "Clone",
	"strings.Clone":           "Clone",
	"bytealg.Compare":         "Order",
	"bytealg.CompareString":   "Order",
	"bytealg.IndexByte":       "IndexByte",
	"bytealg.IndexByteString": "IndexByte",
}

func bytesIntrinsic(fn *ssa.Function, name string) intrinsic {
	portable, ok := portableBytes[packageOf(fn).Name()+"."+name]
	if !ok || fn.Signature.Recv() != nil {
		return nil
	}
	return func(l *lowerer, call invocation) value {
		args := make([]value, len(call.args))
		for i, arg := range call.args {
			args[i] = arg[:min(len(arg), 2)] // a slice without its capacity is a string
		}
		return l.support(portable, args...)
	}
}
