package frontend

import (
	"go/token"
	"go/types"
	"maps"
	"slices"

	"golang.org/x/tools/go/ssa"
)

// memberUses lists the instructions of a package that name each variable and function.
type memberUses map[ssa.Value][]ssa.Instruction

func findUses(pkg *ssa.Package) memberUses {
	pkg.Build()
	uses := memberUses{}
	var operands []*ssa.Value
	var scan func(fn *ssa.Function)
	scan = func(fn *ssa.Function) {
		for _, b := range fn.Blocks {
			for _, instr := range b.Instrs {
				operands = instr.Operands(operands[:0])
				for _, operand := range operands {
					switch v := (*operand).(type) {
					case *ssa.Global:
						uses[v] = append(uses[v], instr)
					case *ssa.Function:
						uses[outermost(v)] = append(uses[outermost(v)], instr)
					}
				}
			}
		}
		for _, inner := range fn.AnonFuncs {
			scan(inner)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(pkg.Members)) {
		switch member := pkg.Members[name].(type) {
		case *ssa.Function:
			scan(member)
		case *ssa.Type:
			if named, ok := member.Type().(*types.Named); ok {
				for method := range named.Methods() {
					if fn := pkg.Prog.FuncValue(method); fn != nil {
						scan(fn)
					}
				}
			}
		}
	}
	return uses
}

// alias is a value that leads to a table's memory after so many loads.
type alias struct {
	ssa.Value
	loads int
}

// maxLoads is how deeply a reference may be buried in variables before the search gives up.
const maxLoads = 4

// aliasSearch follows a table's address through the program.
type aliasSearch struct {
	pkg     *types.Package // the table's
	uses    memberUses
	seen    map[alias]bool
	work    []alias
	callers map[*ssa.Function][]*ssa.Call // calls that the search went into
	returns map[*ssa.Function][]int       // the loads of the aliases that each returns
}

// findWriter returns an instruction that may write g, or lets its address out of sight. It is nil if there is none.
func (c *Compiler) findWriter(g *ssa.Global) ssa.Instruction {
	s := &aliasSearch{pkg: g.Pkg.Pkg, uses: c.uses.get(g.Pkg, findUses), seen: map[alias]bool{},
		callers: map[*ssa.Function][]*ssa.Call{}, returns: map[*ssa.Function][]int{}}
	for _, instr := range s.uses[g] {
		store, ok := instr.(*ssa.Store)
		initializes := ok && store.Addr == ssa.Value(g) && instr.Parent() == g.Pkg.Func("init")
		if !initializes && !s.harmless(instr, alias{g, 0}) {
			return instr
		}
	}
	for i := 0; i < len(s.work); i++ {
		for _, instr := range users(s.work[i].Value) {
			if !s.harmless(instr, s.work[i]) {
				return instr
			}
		}
	}
	return nil
}

func (s *aliasSearch) follow(v ssa.Value, loads int) {
	writable := func(t types.Type) bool { return isReference(t) && !isString(t) }
	if a := (alias{v, loads}); !s.seen[a] && holds(v.Type(), writable) {
		s.seen[a] = true
		s.work = append(s.work, a)
	}
}

// harmless reports whether instr's use of a leaves the table alone, provided that the aliases it makes do.
func (s *aliasSearch) harmless(instr ssa.Instruction, a alias) bool {
	switch instr := instr.(type) {
	case *ssa.DebugRef, *ssa.BinOp:
	case *ssa.UnOp:
		s.follow(instr, max(a.loads-1, 0))
	case *ssa.FieldAddr, *ssa.IndexAddr, *ssa.Field, *ssa.Index, *ssa.Slice, *ssa.Phi,
		*ssa.Extract, *ssa.ChangeType, *ssa.SliceToArrayPointer:
		s.follow(instr.(ssa.Value), a.loads)
	case *ssa.Convert:
		return isString(instr.Type())
	case *ssa.MakeClosure:
		for i, binding := range instr.Bindings {
			if binding == a.Value {
				s.follow(instr.Fn.(*ssa.Function).FreeVars[i], a.loads)
			}
		}
	case *ssa.Store:
		if instr.Val != a.Value {
			return a.loads > 0
		}
		variable := localRoot(instr.Addr)
		if variable == nil || a.loads == maxLoads {
			return false
		}
		s.follow(variable, a.loads+1)
	case *ssa.Call:
		return s.harmlessCall(instr, a)
	case *ssa.Return:
		return s.harmlessReturn(instr.Parent(), a.loads)
	default:
		return false
	}
	return true
}

// localRoot returns the local variable that p points into, or nil.
func localRoot(p ssa.Value) *ssa.Alloc {
	switch p := p.(type) {
	case *ssa.Alloc:
		return p
	case *ssa.FieldAddr:
		return localRoot(p.X)
	case *ssa.IndexAddr:
		return localRoot(p.X)
	}
	return nil
}

func (s *aliasSearch) harmlessCall(call *ssa.Call, a alias) bool {
	args := call.Call.Args
	if builtin, ok := call.Call.Value.(*ssa.Builtin); ok {
		switch builtin.Name() {
		case "len", "cap", "print", "println":
			return true
		case "copy", "append":
			return args[0] != a.Value && !holds(elemOf(args[0].Type()), isReference)
		}
		return false
	}
	callee := call.Call.StaticCallee()
	if callee == nil {
		return false
	}
	if onlyReads(callee) {
		return true
	}
	if build(callee); callee.Blocks == nil {
		return false
	}
	s.callers[callee] = append(s.callers[callee], call)
	for _, loads := range s.returns[callee] {
		s.follow(call, loads)
	}
	for i, arg := range args {
		if arg == a.Value {
			s.follow(callee.Params[i], a.loads)
		}
	}
	return true
}

// onlyReads knows the calls with which a host sends a table to the device as well.
func onlyReads(fn *ssa.Function) bool {
	name := outermost(fn).Name()
	return pathOf(packageOf(fn)) == modulePath+"/cuda" && (name == "Upload" || name == "CopyFrom")
}

// harmlessReturn follows a result to the calls of fn, if they can all be found.
func (s *aliasSearch) harmlessReturn(fn *ssa.Function, loads int) bool {
	s.returns[fn] = append(s.returns[fn], loads)
	for _, call := range s.callers[fn] {
		s.follow(call, loads)
	}
	if packageOf(fn) != s.pkg && len(fn.FreeVars) == 0 && len(s.callers[fn]) > 0 {
		return true // the alias came in by one of those calls
	}
	if fn.Parent() != nil || fn.Signature.Recv() != nil || token.IsExported(fn.Name()) {
		return false
	}
	for _, instr := range s.uses[outermost(fn)] {
		switch instr := instr.(type) {
		case *ssa.DebugRef:
		case *ssa.Call:
			if callee := instr.Call.StaticCallee(); callee == nil || outermost(callee) != outermost(fn) {
				return false
			}
			s.follow(instr, loads)
		default:
			return false
		}
	}
	return true
}

// nearestPos returns instr's position, or that of an instruction near it.
func nearestPos(instr ssa.Instruction) token.Pos {
	instrs := instr.Block().Instrs
	for _, near := range slices.Backward(instrs[:slices.Index(instrs, instr)+1]) {
		if near.Pos().IsValid() {
			return near.Pos()
		}
	}
	return instr.Parent().Pos()
}
