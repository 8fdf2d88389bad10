package frontend

import (
	"go/types"

	"golang.org/x/tools/go/ssa"

	"github.com/gouda-gpu/gouda/internal/compiler/ir"
	"github.com/gouda-gpu/gouda/internal/compiler/load"
)

const (
	modulePath    = load.Module
	kernelPath    = modulePath + "/kernel"
	intrinsicPath = modulePath + "/internal/intrinsic"
)

// isGouda reports whether pkg is one of those that gouda offers to kernels.
func isGouda(pkg *types.Package) bool {
	path := pathOf(pkg)
	return path == kernelPath || path == kernelPath+"/math32" || path == intrinsicPath
}

func isThread(t types.Type) bool {
	named, ok := types.Unalias(t).(*types.Named)
	return ok && named.Obj().Name() == "Thread" && pathOf(named.Obj().Pkg()) == kernelPath
}

var (
	leavesRange = problem{"a break, return or jump cannot leave a Range loop: which elements it skips would depend on the device",
		"use continue to skip an element"}
	nestedRange = problem{"Range is not possible inside a Range loop: not every thread would reach it",
		"use Range2D, or a plain for loop inside"}
	syncInRange = problem{"a barrier or warp operation is not possible inside a Range loop: threads run different numbers of iterations",
		"move it after the loop, or index by t.Global and t.ThreadIdx"}
)

var coordinates = map[string]ir.Special{"ThreadIdx": ir.ThreadIdx, "BlockIdx": ir.BlockIdx, "BlockDim": ir.BlockDim, "GridDim": ir.GridDim}

func kernelIntrinsic(fn *ssa.Function, name string) intrinsic {
	if recv := fn.Signature.Recv(); recv != nil {
		if !isThread(recv.Type()) {
			return nil
		}
		return threadMethod(name)
	}
	switch name {
	case "OnGPU":
		return onGPU
	case "Shared":
		return (*lowerer).shared
	case "SharedSlice":
		return (*lowerer).sharedSlice
	}
	return kernelAtomic(name)
}

// checkThread faults, as the CPU device does, if package kernel is given a Thread that no launch made.
func (l *lowerer) checkThread(call invocation) {
	fn := call.fn
	if fn.Parent() == nil && pathOf(packageOf(fn)) == kernelPath && len(fn.Params) > 0 && isThread(fn.Params[0].Type()) {
		l.checkNil(call.args[0][0], fn.Params[0].Type())
	}
}

func onGPU(l *lowerer, _ invocation) value {
	l.f.AsksDevice = l.f.AsksDevice || !isGouda(l.at.frame.pkg)
	return value{l.f.Bool(true)}
}

func threadMethod(name string) intrinsic {
	if x, ok := coordinates[name]; ok {
		return func(l *lowerer, _ invocation) value {
			return value{l.f.Special(x), l.f.Special(x + 1), l.f.Special(x + 2)}
		}
	}
	switch name {
	case "Range", "Range2D":
		return (*lowerer).rangeIterator
	case "SyncBlock":
		return func(l *lowerer, _ invocation) value {
			l.refuseSyncInRange()
			l.emit(ir.OpBarrier, ir.Void)
			return nil
		}
	}
	return nil
}

func (l *lowerer) refuseSyncInRange() {
	if l.at.frame.inRange {
		l.refuse(syncInRange, nil)
	}
}

func extentsType(axes int) types.Type { return types.NewArray(types.Typ[types.Int], int64(axes)) }

func (l *lowerer) rangeIterator(call invocation) value {
	extents, _ := flatten(nil, call.args[1:])
	env := l.spill("range", extentsType(len(extents)), extents)
	l.captures[env] = []value{extents}
	return value{l.int(-int64(len(extents))), env}
}

// rangeLoop calls the iterator that Range or Range2D returned.
func (l *lowerer) rangeLoop(axes int, env *ir.Value, yield value, iterator *types.Signature) value {
	if l.at.frame.inRange {
		l.refuse(nestedRange, nil)
	}
	extents, ok := l.captures[env]
	if !ok {
		extents = []value{l.view(env, extentsType(axes))}
	}
	loop := l.emit(ir.OpRangeBegin, ir.Tuple, extents[0]...)
	l.ranges[loop] = l.at
	header, inside, after := l.f.NewBlock(), l.f.NewBlock(), l.f.NewBlock()
	l.b.Jump(header)
	l.b = header
	header.Branch(l.emit(ir.OpRangeNext, ir.Bool, loop), inside, after)

	l.b = inside
	indexes := make([]value, axes)
	for axis := range indexes {
		indexes[axis] = value{l.emitInt(ir.OpRangeIndex, ir.I64, int64(axis), loop)}
	}
	goOn := l.callValue(yield, iterator.Params().At(0).Type().Underlying().(*types.Signature), indexes, true)[0]
	l.await(value{goOn}, wait{ready: func(args value) bool { return args[0].Is(1) }, never: leavesRange, emit: func(value) value { return nil }})
	if !l.dead() {
		l.b.Jump(header)
	}
	l.b = after
	return nil
}
