package frontend

import (
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/gouda-gpu/gouda/internal/compiler/ir"
)

// A function value is an id and the address of what it captured. Id 0 is nil,
// and -1 and -2 are the iterators that Range and Range2D return.

func (l *lowerer) funcID(fn *ssa.Function) int64 {
	if l.funcIDs[fn] == 0 {
		l.funcs = append(l.funcs, fn)
		l.funcIDs[fn] = int64(len(l.funcs))
	}
	return l.funcIDs[fn]
}

// environment is the struct of what fn captures.
func environment(fn *ssa.Function) *types.Struct {
	fields := make([]*types.Var, len(fn.FreeVars))
	for i, free := range fn.FreeVars {
		fields[i] = types.NewField(token.NoPos, nil, "_", free.Type(), false)
	}
	return types.NewStruct(fields, nil)
}

func (b *body) closure(v *ssa.MakeClosure) value {
	fn := v.Fn.(*ssa.Function)
	if fn.Syntax() != nil {
		b.at.pos = fn.Pos()
	}
	t := environment(fn)
	env := b.alloca("closure", t)
	captured := make([]value, len(v.Bindings))
	for i, binding := range v.Bindings {
		captured[i] = b.value(binding)
		b.store(b.offset(env, b.layoutOf(t).offsets[i]), binding.Type(), captured[i])
	}
	if env.Op == ir.OpAlloca {
		b.captures[env] = captured
	}
	return value{b.int(b.funcID(fn)), env}
}

func (l *lowerer) captured(fn *ssa.Function, env *ir.Value) []value {
	if captured, ok := l.captures[env]; ok {
		return captured
	}
	captured := make([]value, len(fn.FreeVars))
	for i, offset := range l.layoutOf(environment(fn)).offsets {
		captured[i] = l.view(l.offset(env, offset), fn.FreeVars[i].Type())
	}
	return captured
}

// isOwnVariable reports whether a function literal reads v from the variable
// that the literal itself is assigned to, as a recursive one does.
func isOwnVariable(v ssa.Value) bool {
	read, ok := v.(*ssa.UnOp)
	if !ok {
		return false
	}
	free, ok := read.X.(*ssa.FreeVar)
	if !ok {
		return false
	}
	fn := free.Parent()
	for _, made := range users(fn) {
		closure, ok := made.(*ssa.MakeClosure)
		if !ok {
			continue
		}
		variable := closure.Bindings[slices.Index(fn.FreeVars, free)]
		for _, use := range users(closure) {
			if store, ok := use.(*ssa.Store); ok && store.Addr == variable {
				return true
			}
		}
	}
	return false
}
