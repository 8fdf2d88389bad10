package launcher

import (
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/gouda-gpu/gouda/internal/compiler/load"
)

var predeclaredPackage = types.NewPackage(load.Module+"/launch/predeclared", "predeclared")

// unhide returns t with an alias in place of each predeclared type whose name the package has
// given another meaning.
func (f *file) unhide(t types.Type) types.Type {
	var name string
	switch t := t.(type) {
	case *types.Basic:
		name = t.Name()
	case *types.Named:
		if t.Obj().Pkg() != nil {
			return f.unhideArguments(t, t.Origin(), t.TypeArgs())
		}
		name = t.Obj().Name()
	case *types.Alias:
		if t.Obj().Pkg() != nil {
			return f.unhideArguments(t, t.Origin(), t.TypeArgs())
		}
		name = t.Obj().Name()
	default:
		return f.unhideParts(t)
	}
	if !f.declared(name).IsValid() && !f.isTypeParam(name) {
		return t
	}
	return types.NewAlias(types.NewTypeName(token.NoPos, predeclaredPackage, strings.ToUpper(name[:1])+name[1:], nil), t)
}

func (f *file) unhideArguments(t, origin types.Type, list *types.TypeList) types.Type {
	var args []types.Type
	for arg := range list.Types() {
		args = append(args, f.unhide(arg))
	}
	if args != nil {
		t, _ = types.Instantiate(nil, origin, args, false) // only validation fails
	}
	return t
}

func (f *file) unhideParts(t types.Type) types.Type {
	switch t := t.(type) {
	case *types.Array:
		return types.NewArray(f.unhide(t.Elem()), t.Len())
	case *types.Slice:
		return types.NewSlice(f.unhide(t.Elem()))
	case *types.Struct:
		var fields []*types.Var
		var tags []string
		for field := range t.Fields() {
			tags = append(tags, t.Tag(len(fields)))
			fields = append(fields, types.NewField(field.Pos(), field.Pkg(), field.Name(), f.unhide(field.Type()), field.Embedded()))
		}
		return types.NewStruct(fields, tags)
	case *types.Union:
		var terms []*types.Term
		for term := range t.Terms() {
			terms = append(terms, types.NewTerm(term.Tilde(), f.unhide(term.Type())))
		}
		return types.NewUnion(terms)
	case *types.Interface:
		var embedded []types.Type
		for e := range t.EmbeddedTypes() {
			embedded = append(embedded, f.unhide(e))
		}
		changed := types.NewInterfaceType(slices.Collect(t.ExplicitMethods()), embedded)
		if t.IsImplicit() {
			changed.MarkImplicit()
		}
		return changed
	}
	return t
}
