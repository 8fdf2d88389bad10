package launcher

import (
	"fmt"
	"go/types"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/gouda-gpu/gouda/internal/compiler/load"
)

// needsMirror reports whether the host passes something else in place of a t.
func needsMirror(t types.Type) bool {
	switch u := t.Underlying().(type) {
	case *types.Slice:
		return true
	case *types.Array:
		return needsMirror(u.Elem())
	case *types.Struct:
		return load.IsHandle(t) || slices.ContainsFunc(slices.Collect(u.Fields()), func(f *types.Var) bool { return needsMirror(f.Type()) })
	}
	return false
}

// hostType spells the type that a launcher takes for a kernel's t.
func (f *file) hostType(t types.Type) string {
	if !needsMirror(t) {
		return f.typeString(t)
	}
	if slice, ok := t.Underlying().(*types.Slice); ok {
		return f.gouda("cuda") + ".Buffer[" + f.typeString(slice.Elem()) + "]"
	}
	if named, ok := types.Unalias(t).(*types.Named); ok {
		if args := slices.Collect(named.TypeArgs().Types()); !slices.ContainsFunc(args, needsMirror) {
			var spelt []string
			for _, arg := range args {
				spelt = append(spelt, f.typeString(arg))
			}
			return f.mirror(named.Origin()) + brackets(spelt)
		}
	}
	if array, ok := t.Underlying().(*types.Array); ok {
		return fmt.Sprintf("[%d]%s", array.Len(), f.hostType(array.Elem()))
	}
	s := t.Underlying().(*types.Struct)
	var fields []string
	for i := range s.NumFields() {
		field := s.Field(i)
		if !field.Exported() && field.Name() != "_" && field.Pkg() != f.pkg.Types {
			f.errorf("cannot pass a struct of package %s that has slices and the unexported field %s, unless that package "+
				"declares a type for the host beside it, with Arg at the end of its name", field.Pkg().Name(), field.Name())
			break
		}
		line := field.Name() + " " + f.hostType(field.Type())
		if field.Embedded() && !needsMirror(field.Type()) {
			line = f.typeString(field.Type())
		}
		if s.Tag(i) != "" {
			line += " " + strconv.Quote(s.Tag(i))
		}
		fields = append(fields, line)
	}
	return structOf(fields)
}

// mirror names the host's type for a defined type, and declares it if nobody has.
func (f *file) mirror(t *types.Named) string {
	obj := t.Obj()
	name, key := obj.Name()+"Arg", obj.Pkg().Path()+"."+obj.Name()
	own := obj.Pkg() == f.pkg.Types
	switch {
	case load.IsHandle(t):
		return "*" + f.gouda("cuda") + "." + obj.Name()
	case f.pkg.Declared(obj.Pkg(), name).IsValid() && (own || obj.Exported()):
		return f.qualified(obj.Pkg(), name)
	case f.mirrors[key] != "":
		return f.mirrors[key]
	}
	taken := func() bool {
		return f.declared(name).IsValid() || f.importedElsewhere(name) || slices.Contains(slices.Collect(maps.Values(f.mirrors)), name)
	}
	if !own && (taken() || f.declared(obj.Name()).IsValid()) {
		name = obj.Pkg().Name() + name
	}
	for taken() {
		name += "_"
	}
	f.mirrors[key] = name

	var params []string
	for param := range t.TypeParams().TypeParams() {
		params = append(params, param.Obj().Name()+" "+f.typeString(param.Constraint()))
	}
	definition := f.hostType(t.Underlying())
	if _, isArray := t.Underlying().(*types.Array); isArray {
		definition = "= " + definition
	}
	original := obj.Name()
	if !own {
		original = obj.Pkg().Name() + "." + original
	}
	f.types = append(f.types, fmt.Sprintf("// %s is what a launcher takes for a kernel's %s.\ntype %[1]s%[3]s %s\n\n",
		name, original, brackets(params), definition))
	return name
}

// typeString spells t as the generated file must.
func (f *file) typeString(t types.Type) string {
	if hidden := f.hiddenName(t); hidden != nil {
		f.errorf("the launcher would have to name the type %s.%s, which its package cannot see; export the type, or an alias of it",
			hidden.Pkg().Name(), hidden.Name())
	}
	return types.TypeString(f.unhide(t), f.qualifier)
}

// hiddenName returns a name in the spelling of t that the file may not use.
func (f *file) hiddenName(t types.Type) *types.TypeName {
	var parts []types.Type
	switch t := t.(type) {
	case *types.TypeParam:
	case interface {
		Obj() *types.TypeName
		TypeArgs() *types.TypeList
	}:
		if obj := t.Obj(); obj.Pkg() != nil && obj.Pkg() != f.pkg.Types && (!obj.Exported() || !f.mayImport(obj.Pkg().Path())) {
			return obj
		}
		parts = slices.Collect(t.TypeArgs().Types())
	case *types.Struct:
		for field := range t.Fields() {
			parts = append(parts, field.Type())
		}
	case interface{ Elem() types.Type }:
		parts = append(parts, t.Elem())
	}
	for _, part := range parts {
		if hidden := f.hiddenName(part); hidden != nil {
			return hidden
		}
	}
	return nil
}

func (f *file) mayImport(path string) bool {
	i := strings.LastIndex(path+"/", "/internal/")
	return i < 0 || strings.HasPrefix(strings.TrimSuffix(f.pkg.Path, "_test")+"/", path[:i+1])
}
