// Package frontend turns a kernel in go/ssa form into one ir.Func.
//
// Calls are inlined as they are met and aggregates are flattened to scalars.
// What needs a constant that is not known yet, such as a call through a
// function value, waits as an OpCall while opt.Simplify folds the code around
// it (await.go). What a GPU cannot do becomes an OpRefuse, which is reported
// only if it is still reachable at the end (refusal.go).
package frontend

import (
	"fmt"
	"go/types"
	"slices"
	"strings"
	"sync"

	"golang.org/x/tools/go/packages"
	"golang.org/x/tools/go/ssa"

	"github.com/gouda-gpu/gouda/internal/compiler/ir"
)

// Mode is how the ssa.Program must be built. Only its debug references show
// the conversion in float32(a*b).
const Mode = ssa.InstantiateGenerics | ssa.GlobalDebug

// Compiler lowers the kernels of one program. It is safe for concurrent use.
type Compiler struct {
	prog  *ssa.Program
	infos map[*types.Package]*types.Info

	standard map[*types.Package]bool

	facts   memo[*ssa.Function, *facts]
	uses    memo[*ssa.Package, memberUses]
	writers memo[*ssa.Global, ssa.Instruction]
}

// New returns a Compiler for prog, made with Mode from pkgs and their imports.
// It builds each package when a kernel first reaches it.
func New(pkgs []*packages.Package, prog *ssa.Program) *Compiler {
	c := &Compiler{prog: prog, infos: map[*types.Package]*types.Info{}, standard: map[*types.Package]bool{}}
	packages.Visit(pkgs, nil, func(p *packages.Package) {
		c.infos[p.Types] = p.TypesInfo
		first, _, _ := strings.Cut(p.PkgPath, "/")
		c.standard[p.Types] = p.Module == nil && !strings.Contains(first, ".") && !slices.Contains(pkgs, p)
	})
	return c
}

// Options are a kernel's name and directives.
type Options struct {
	Name      string
	Strict    bool
	Unchecked bool
}

// Result is a lowered kernel and what it depends on.
type Result struct {
	Func *ir.Func

	// Decls are the functions, methods and variables of the kernel's own
	// package that it reached, itself included, in source order.
	Decls []types.Object

	// Consts are the other packages' constants that Decls name, sorted by name.
	Consts []*types.Const
}

// Lower compiles the kernel fn, whose first parameter is its kernel.Thread.
// It returns either a result or every reason why there is none.
func (c *Compiler) Lower(fn *ssa.Function, opts Options) (result *Result, refusals []Refusal) {
	l := newLowerer(c, fn, opts)
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case problem:
			result, refusals = nil, []Refusal{l.at.refusal(cause)}
		default:
			result, refusals = nil, []Refusal{l.at.refusal(problem{
				fmt.Sprintf("internal compiler error: %v", cause),
				"please report this as a bug in gouda, with the kernel's source",
			})}
		}
	}()
	l.kernel()
	if refusals := l.finish(); len(refusals) > 0 {
		return nil, refusals
	}
	decls := l.reachedDecls()
	return &Result{Func: l.f, Decls: decls, Consts: l.importedConsts(decls)}, nil
}

// memo computes a value once for each key.
type memo[K comparable, V any] struct {
	mu      sync.Mutex
	entries map[K]func() V
}

func (m *memo[K, V]) get(key K, compute func(K) V) V {
	m.mu.Lock()
	entry := m.entries[key]
	if entry == nil {
		if m.entries == nil {
			m.entries = map[K]func() V{}
		}
		entry = sync.OnceValue(func() V { return compute(key) })
		m.entries[key] = entry
	}
	m.mu.Unlock()
	return entry()
}
