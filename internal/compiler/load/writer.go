package load

import (
	"cmp"
	"go/ast"
	"go/token"
	"go/types"
	"path/filepath"
	"slices"

	"golang.org/x/tools/go/ssa"
)

// Writer returns a place in its own package that may write the package-level variable
// g or what g refers to, or NoPos if there is none. Most of the package has no
// types, so it follows the syntax, and counts what it cannot follow as a write.
func (p *Package) Writer(g *ssa.Global) token.Pos {
	p.program.lib.mu.Lock() // it may parse more packages
	defer p.program.lib.mu.Unlock()
	return p.findWrite(g.Object().(*types.Var)).pos
}

// A write is the result of a search for one.
type write struct {
	pos       token.Pos
	consulted []*decl // the functions that the search followed a reference into
}

func (p *Package) findWrite(v *types.Var) write {
	if known, ok := p.writes[v]; ok {
		return known
	}
	w := writeFinder{program: p.program, followed: map[reference]bool{}}
	home := p.program.sources[v.Pkg()]
	decls := home.all
	if home == p.root {
		decls = slices.Concat(decls, p.elsewhere.all, p.testDecls()) // one PTX serves every build
	}
	for _, d := range decls {
		w.lenient = isTestFile(d.file.path) && p.Part == Main
		if w.pos = w.search(d, v.Name(), nil, v.Type(), true); w.pos.IsValid() {
			break
		}
	}
	p.writes[v] = w.write
	return w.write
}

// testDecls returns the declarations that go test would add to the ordinary files.
func (p *Package) testDecls() []*decl {
	tests := source{decls: map[string]*decl{}}
	for _, f := range p.program.lib.scanned(p.Dir) {
		if p.Part == Main && f.IsTest() && f.Package == p.Name {
			tests.index(p.program.lib.parse([]string{filepath.Join(p.Dir, f.Name)})[0])
		}
	}
	return tests.all
}

// homeOf returns d's package. Files of other platforms, and tests, are indexed apart from it.
func (p *program) homeOf(d *decl) *source {
	if d.source.meta == nil {
		return p.root
	}
	return d.source
}

type writeFinder struct {
	*program
	write
	followed map[reference]bool
	// lenient takes what cannot be followed for a read. A test passes tables to all manner of
	// functions, and is no part of the program that ships.
	lenient bool
}

// A reference is a variable that refers to a table. In a generic function it may have several types.
type reference struct {
	name *ast.Ident
	typ  string
}

// search examines the uses in d of a name of type t, declared by binding. If
// shared, the named variable is itself the table; otherwise it only refers to it.
func (w *writeFinder) search(d *decl, name string, binding ast.Node, t types.Type, shared bool) (found token.Pos) {
	ast.PreorderStack(d.node, nil, func(n ast.Node, stack []ast.Node) bool {
		if id, ok := n.(*ast.Ident); ok && id.Name == name && d.file.binding(id) == binding && isUse(id, stack) {
			if w.mayWrite(d, id, stack, t, shared) {
				found = id.Pos()
			}
		}
		return !found.IsValid()
	})
	return found
}

func isUse(id *ast.Ident, stack []ast.Node) bool {
	switch parent := stack[len(stack)-1].(type) {
	case *ast.SelectorExpr:
		return parent.Sel != id
	case *ast.ValueSpec:
		return !slices.Contains(parent.Names, id)
	case *ast.KeyValueExpr:
		return parent.Key != id
	case *ast.Field, *ast.FuncDecl:
		return false
	}
	return true
}

// mayWrite climbs from expr, of type t, through the expressions that hold it.
func (w *writeFinder) mayWrite(d *decl, expr ast.Expr, stack []ast.Node, t types.Type, shared bool) bool {
	climb := func(t types.Type, shared bool) bool {
		return w.mayWrite(d, stack[len(stack)-1].(ast.Expr), stack[:len(stack)-1], t, shared)
	}
	switch parent := stack[len(stack)-1].(type) {
	case *ast.ParenExpr:
		return climb(t, shared)
	case *ast.StarExpr:
		return climb(pointee(t), true)
	case *ast.IndexExpr:
		if elem, indirect := element(t); parent.X == expr && elem != nil {
			return climb(elem, shared || indirect)
		}
	case *ast.SliceExpr:
		if elem, indirect := element(t); parent.X == expr && elem != nil && (shared || indirect) {
			return climb(types.NewSlice(elem), false)
		}
	case *ast.UnaryExpr:
		if parent.Op == token.AND {
			return climb(types.NewPointer(t), false)
		}
	case *ast.SelectorExpr:
		return w.selectionMayWrite(parent.Sel.Name, t, shared, climb)
	case *ast.IncDecStmt:
		return shared
	case *ast.RangeStmt:
		if parent.X != expr {
			return shared
		}
		elem, _ := element(t)
		return parent.Value != nil && elem != nil && refers(elem) && w.follow(d, parent.Value, elem)
	case *ast.AssignStmt:
		if slices.Contains(parent.Lhs, expr) {
			return shared
		}
		if refers(t) && len(parent.Lhs) == len(parent.Rhs) {
			return w.follow(d, parent.Lhs[slices.Index(parent.Rhs, expr)], t)
		}
	case *ast.ValueSpec:
		if i := slices.Index(parent.Values, expr); i >= 0 && refers(t) && len(parent.Names) == len(parent.Values) {
			return w.follow(d, parent.Names[i], t)
		}
	case *ast.CallExpr:
		if i := slices.Index(parent.Args, expr); i >= 0 && refers(t) {
			return w.calleeMayWrite(d, parent, i, t)
		}
	case *ast.BinaryExpr:
		return false
	}
	return refers(t) && !w.lenient
}

func (w *writeFinder) selectionMayWrite(name string, t types.Type, shared bool, climb func(types.Type, bool) bool) bool {
	base := pointee(t)
	if named, ok := types.Unalias(base).(*types.Named); ok && w.sources[named.Obj().Pkg()] != nil {
		for _, m := range w.sources[named.Obj().Pkg()].methods[named.Obj().Name()] {
			fn := m.node.(*ast.FuncDecl)
			if recv := fn.Recv.List[0]; fn.Name.Name == name {
				w.consulted = append(w.consulted, m)
				if _, byPointer := ast.Unparen(recv.Type).(*ast.StarExpr); byPointer {
					base = types.NewPointer(base)
				}
				return fn.Body == nil || refers(base) && len(recv.Names) > 0 && w.follow(m, recv.Names[0], base)
			}
		}
	}
	if s, ok := base.Underlying().(*types.Struct); ok {
		for f := range s.Fields() {
			if f.Name() == name {
				return climb(f.Type(), shared || base != t)
			}
		}
	}
	return true
}

// follow reports whether the variable target, given a reference of type t, may write through it.
func (w *writeFinder) follow(d *decl, target ast.Expr, t types.Type) bool {
	id, ok := target.(*ast.Ident)
	if !ok {
		return !w.lenient
	}
	ref := reference{id, t.String()}
	if id.Name == "_" || w.followed[ref] {
		return false
	}
	w.followed[ref], w.consulted = true, append(w.consulted, d)
	binding := d.file.binding(id)
	if binding == nil || isResult(d, binding) {
		return !w.lenient
	}
	return w.search(d, id.Name, binding, t, false).IsValid()
}

// isResult reports whether binding names results in d, which a bare return hands out.
func isResult(d *decl, binding ast.Node) bool {
	field, _ := binding.(*ast.Field)
	for n := range ast.Preorder(d.node) {
		if fn, ok := n.(*ast.FuncType); ok && fn.Results != nil && slices.Contains(fn.Results.List, field) {
			return true
		}
	}
	return false
}

func (w *writeFinder) calleeMayWrite(d *decl, call *ast.CallExpr, arg int, t types.Type) bool {
	callee := ast.Unparen(call.Fun)
	if generic, ok := callee.(*ast.IndexExpr); ok {
		callee = generic.X
	}
	if d.file.onlyReads(callee, t) {
		return false
	}
	target := w.declNamed(d, callee)
	if target == nil {
		id, ok := callee.(*ast.Ident)
		if !ok || d.file.binding(id) != nil || types.Universe.Lookup(id.Name) == nil {
			return !w.lenient
		}
		elem, _ := element(t)
		copied := arg == 1 && (id.Name == "copy" || id.Name == "append" && call.Ellipsis.IsValid())
		return id.Name != "len" && id.Name != "cap" && (!copied || elem == nil || refers(elem))
	}
	fn, ok := target.node.(*ast.FuncDecl)
	if !ok || fn.Body == nil {
		return !w.lenient
	}
	w.consulted = append(w.consulted, target)
	for _, field := range fn.Type.Params.List {
		if _, variadic := field.Type.(*ast.Ellipsis); variadic && !call.Ellipsis.IsValid() {
			return !w.lenient
		}
		if arg < len(field.Names) {
			return w.follow(target, field.Names[arg], t)
		}
		arg -= len(field.Names)
	}
	return false // the parameters have no names
}

// declNamed returns the declaration that a name or a qualified name in d denotes, or nil.
func (w *writeFinder) declNamed(d *decl, name ast.Expr) *decl {
	home := w.homeOf(d)
	switch name := name.(type) {
	case *ast.Ident:
		if d.file.binding(name) == nil {
			return cmp.Or(d.source.decls[name.Name], home.decls[name.Name])
		}
	case *ast.SelectorExpr:
		qualifier, ok := name.X.(*ast.Ident)
		if !ok || d.file.binding(qualifier) != nil {
			break
		}
		for _, spec := range d.file.syntax.Imports {
			if meta, as := home.imported(spec); as == qualifier.Name && meta != nil && !hostOnly(meta) {
				return w.lib.source(meta).decls[name.Sel.Name]
			}
		}
	}
	return nil
}

func pointee(t types.Type) types.Type {
	if p, ok := t.Underlying().(*types.Pointer); ok {
		return p.Elem()
	}
	return t
}

// element returns what indexing a t gives, and whether that lies outside the t itself.
func element(t types.Type) (elem types.Type, indirect bool) {
	switch u := pointee(t).Underlying().(type) {
	case *types.Array:
		return u.Elem(), pointee(t) != t
	case *types.Slice:
		return u.Elem(), true
	}
	return nil, false
}

// refers reports whether a copy of a t can write what the original sees.
func refers(t types.Type) bool {
	switch u := t.Underlying().(type) {
	case *types.Basic:
		return u.Kind() == types.UnsafePointer
	case *types.Array:
		return refers(u.Elem())
	case *types.Struct:
		return slices.ContainsFunc(slices.Collect(u.Fields()), func(f *types.Var) bool { return refers(f.Type()) })
	}
	return true
}
