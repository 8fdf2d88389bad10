package main

import (
	"fmt"
	"math"
	"slices"

	"modernc.org/cc/v4"
)

// builtin returns the Go type for a typedef that only spells out an integer.
func builtin(typedef string) string {
	return map[string]string{
		"size_t": "uint64", "uint64_t": "uint64", "int64_t": "int64", "uint32_t": "uint32", "int32_t": "int32",
		"uint16_t": "uint16", "uint8_t": "uint8", "cuuint32_t": "uint32", "cuuint64_t": "uint64",
	}[typedef]
}

// C's long is left out: its size differs between Linux and Windows.
var scalars = map[cc.Kind]string{
	cc.Char: "byte", cc.SChar: "int8", cc.UChar: "uint8", cc.Short: "int16", cc.UShort: "uint16",
	cc.Int: "int32", cc.UInt: "uint32", cc.LongLong: "int64", cc.ULongLong: "uint64",
	cc.Float: "float32", cc.Double: "float64",
}

// A place is where a type is used. It names the type, in Go and in C, if the
// type has no name of its own.
type place struct{ goName, c string }

// goType returns the Go type for t, and defines it if need be.
func (g *generator) goType(t cc.Type, at place) string {
	if d := t.Typedef(); d != nil {
		return g.namedType(d)
	}
	if d := g.tags[tagOf(t)]; d != nil {
		return g.namedType(d)
	}
	switch t.Kind() {
	case cc.Struct, cc.Union, cc.Enum:
		if at.goName == "" {
			g.failf("%s has no name", t)
		}
		g.define(at, t, "is part of a larger C type")
		return at.goName
	}
	return g.spell(t, at)
}

// spell returns the Go type for a scalar, pointer or array, ignoring its typedef.
func (g *generator) spell(t cc.Type, at place) string {
	switch t := t.(type) {
	case *cc.ArrayType:
		return fmt.Sprintf("[%d]%s", t.Len(), g.goType(t.Elem(), place{at.goName, fmt.Sprintf("__typeof__((*(%s *)0)[0])", at.c)}))
	case *cc.PointerType:
		switch elem := t.Elem(); {
		case elem.Kind() == cc.Void:
			return "unsafe.Pointer"
		case elem.Kind() == cc.Function, g.opaque(elem):
			return "uintptr"
		}
		return "*" + g.goType(t.Elem(), place{})
	}
	if scalars[t.Kind()] == "" {
		g.failf("no Go type for %s", t)
	}
	return scalars[t.Kind()]
}

// opaque reports whether t is a struct whose fields the headers never give.
func (g *generator) opaque(t cc.Type) bool {
	if d := g.tags[tagOf(t)]; d != nil {
		t = d.Type()
	}
	return t.Kind() == cc.Struct && t.IsIncomplete()
}

// namedType returns the Go type for a typedef. Of several names for one type,
// the first without a version suffix is defined, and the others are aliases.
func (g *generator) namedType(d *cc.Declarator) string {
	if name := builtin(d.Name()) + g.foreign[d.Name()]; name != "" {
		return name
	}
	group := *g.synonyms[d.Name()]
	plain := slices.DeleteFunc(slices.Clone(group), func(d *cc.Declarator) bool { return unversioned(d.Name()) != d.Name() })
	if len(plain) == 0 {
		plain = group[:1]
	}
	c := plain[0].Name()
	name := g.typeName(c)
	if g.defined[name] {
		return name
	}
	g.define(place{name, c}, group[0].Type(), "is C's "+c)
	for _, other := range plain[1:] {
		if alias := g.typeName(other.Name()); alias != name {
			g.types.printf("// %s is C's %s.\ntype %[1]s = %[3]s\n\n", alias, other.Name(), name)
		}
	}
	return name
}

func (g *generator) define(at place, t cc.Type, doc string) {
	g.defined[at.goName] = true
	var body string
	var methods source
	switch t := t.(type) {
	case *cc.EnumType:
		body = g.enumeration(at.goName, t)
		if g.whole && at.goName != g.typeName(g.status) {
			writeString(&methods, at.goName, t)
		}
	case *cc.StructType:
		body = g.structure(at, t)
	case *cc.UnionType:
		doc += ", a union"
		body = fmt.Sprintf("struct {\n_ structs.HostLayout\n_ [%d]uint%d\n}", t.Size()/int64(t.Align()), 8*t.Align())
		for i := range t.NumFields() {
			f := t.FieldByIndex(i)
			name, goType := g.field(at, f)
			methods.printf("// %s returns the member %s.\nfunc (u *%s) %[1]s() *%[4]s { return (*%[4]s)(unsafe.Pointer(u)) }\n\n", name, f.Name(), at.goName, goType)
			if at.c != "" {
				g.fact(fmt.Sprintf("sizeof(((%s *)0)->%s)", at.c, f.Name()), fmt.Sprintf("unsafe.Sizeof(*new(%s).%s())", at.goName, name))
			}
		}
	default:
		if t.Kind() == cc.Long || t.Kind() == cc.ULong { // by way of a sized typedef
			body = map[cc.Kind]string{cc.Long: "int64", cc.ULong: "uint64"}[t.Kind()]
		} else {
			body = g.spell(t, at)
		}
	}
	g.types.printf("// %s %s.\ntype %[1]s %[3]s\n\n%s", at.goName, doc, body, &methods)
	if at.c != "" {
		g.fact("sizeof("+at.c+")", "unsafe.Sizeof(*new("+at.goName+"))")
	}
}

func (g *generator) structure(at place, t *cc.StructType) string {
	var body source
	body.printf("struct {\n_ structs.HostLayout\n")
	for i := range t.NumFields() {
		f := t.FieldByIndex(i)
		if union, ok := f.Type().(*cc.UnionType); ok && f.Name() == "" {
			// Embedding promotes the members, as C does.
			name := partName(at.goName, "Union")
			g.define(place{goName: name}, union, "is part of "+at.goName)
			body.printf("%s\n", name)
			g.fact(fmt.Sprintf("offsetof(%s, %s)", at.c, union.FieldByIndex(0).Name()), fmt.Sprintf("unsafe.Offsetof(%s{}.%s)", at.goName, name))
			continue
		}
		name, goType := g.field(at, f)
		body.printf("%s %s\n", name, goType)
		g.fact(fmt.Sprintf("offsetof(%s, %s)", at.c, f.Name()), fmt.Sprintf("unsafe.Offsetof(%s{}.%s)", at.goName, name))
		g.fact(fmt.Sprintf("sizeof(((%s *)0)->%s)", at.c, f.Name()), fmt.Sprintf("unsafe.Sizeof(%s{}.%s)", at.goName, name))
	}
	return body.String() + "}"
}

func (g *generator) field(owner place, f *cc.Field) (name, goType string) {
	if f.IsBitfield() || f.Name() == "" {
		g.failf("%s has a bit field or an unnamed struct", owner.goName)
	}
	name = exported(f.Name())
	if goType, ok := g.retyped(owner.goName, f.Name()); ok && f.Type().Kind() == cc.Ptr {
		return name, goType
	}
	return name, g.goType(f.Type(), place{partName(owner.goName, name), fmt.Sprintf("__typeof__(((%s *)0)->%s)", owner.c, f.Name())})
}

// enumeration writes an enum's constants and returns its underlying type.
func (g *generator) enumeration(name string, t *cc.EnumType) string {
	underlying := "int32"
	g.constants.printf("// The values of [%s].\nconst (\n", name)
	for _, e := range t.Enumerators() {
		value := valueOf(e)
		if value > math.MaxInt32 {
			underlying = "uint32"
		}
		g.constants.printf("%s %s = %d\n", constantName(e.Token.SrcStr()), name, value)
		g.fact(e.Token.SrcStr(), constantName(e.Token.SrcStr()))
	}
	g.constants.printf(")\n\n")
	return underlying
}

// writeString names an enum's values. Of several constants with one value, the first gives the name.
func writeString(methods *source, name string, t *cc.EnumType) {
	methods.printf("// String returns the name of v's constant.\nfunc (v %s) String() string {\nswitch v {\n", name)
	for _, e := range distinct(t) {
		methods.printf("case %s:\nreturn %[1]q\n", constantName(e.Token.SrcStr()))
	}
	methods.printf("}\nreturn \"%s(\" + strconv.Itoa(int(v)) + \")\"\n}\n\n", name)
}

// distinct returns the first enumerator of each value.
func distinct(t *cc.EnumType) []*cc.Enumerator {
	seen := map[int64]bool{}
	return slices.DeleteFunc(slices.Clone(t.Enumerators()), func(e *cc.Enumerator) bool {
		again := seen[valueOf(e)]
		seen[valueOf(e)] = true
		return again
	})
}

func valueOf(e *cc.Enumerator) int64 {
	if v, ok := e.Value().(cc.UInt64Value); ok {
		return int64(v)
	}
	return int64(e.Value().(cc.Int64Value))
}
