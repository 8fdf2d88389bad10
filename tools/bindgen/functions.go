package main

import (
	"fmt"
	"slices"
	"strings"

	"modernc.org/cc/v4"
)

// A param is one parameter, on its way from Go to the argument block.
type param struct {
	name, goType string
	class        string // see dl.Proc.Params
	slot, value  string // its type and value in the argument block
	prepare      string // statements that come first
}

func (g *generator) writeFunctions() {
	for _, f := range g.chosenFunctions() {
		g.writeFunction(f)
	}
}

func (g *generator) writeFunction(f function) {
	var declared, classes, values []string
	var slots, prepare source
	for i, c := range parameters(f.signature) {
		p := g.param(f, c, i)
		declared = append(declared, p.name+" "+p.goType)
		classes = append(classes, p.class)
		values = append(values, p.value)
		slots.printf("%s %s\n", p.name, p.slot)
		prepare.printf("%s", p.prepare)
	}
	args := "nil"
	if len(values) > 0 {
		prepare.printf("args := struct {\n%s}{%s}\n", &slots, strings.Join(values, ", "))
		args = "unsafe.Pointer(&args)"
	}

	results, call := "error", fmt.Sprintf("check(%s.Call(%s))", f.symbol, args)
	if result := f.signature.Result(); isText(result) {
		results, call = "(string, error)", fmt.Sprintf("%s.CallText(%s)", f.symbol, args)
	} else if result.Typedef() == nil || result.Typedef().Name() != g.status || f.signature.IsVariadic() {
		g.failf("%s is variadic, or returns neither %s nor a string", f.symbol, g.status)
	}

	needs, since := "", ""
	if f.since > oldestDriver {
		needs = fmt.Sprintf(" It needs CUDA %d.%d.", f.since/1000, f.since%1000/10)
	}
	if f.since > 0 {
		since = fmt.Sprint(", Since: ", f.since)
	}
	g.functions.printf("// %s calls %s.%s\nfunc %[1]s(%[4]s) %s {\n%sreturn %s\n}\n\n", f.goName, f.symbol, needs, strings.Join(declared, ", "), results, &prepare, call)
	g.functions.printf("var %s = dl.Proc{Library: dl.%s, Symbol: %[1]q, Params: %[3]q%s}\n\n", f.symbol, g.library, strings.Join(classes, " "), since)
	if !slices.Contains(g.windowsOnly, f.symbol) {
		g.procs.printf("%s.Symbol,\n", f.symbol)
	}
}

func parameters(f *cc.FunctionType) []*cc.Parameter {
	return slices.DeleteFunc(slices.Clone(f.Parameters()), func(p *cc.Parameter) bool { return p.Type().Kind() == cc.Void })
}

func pointee(t cc.Type) cc.Type {
	if p, ok := t.(*cc.PointerType); ok {
		return p.Elem()
	}
	return nil
}

// isText reports whether t is const char *.
func isText(t cc.Type) bool {
	elem := pointee(t)
	return elem != nil && elem.Kind() == cc.Char && elem.Attributes().IsConst()
}

func isCallback(p *cc.Parameter) bool {
	elem := pointee(p.Type())
	return elem != nil && elem.Kind() == cc.Function
}

func (g *generator) param(f function, c *cc.Parameter, position int) param {
	t := c.Type().Decay()
	p := param{name: paramName(c.Name(), position), class: "i"}
	retyped, ok := g.retyped(f.symbol, c.Name())
	switch {
	case ok && t.Kind() == cc.Ptr:
		p.goType = retyped
	case isText(t):
		p.goType, p.slot, p.value = "string", "*byte", p.name+"Text"
		p.prepare = fmt.Sprintf("%s, err := dl.CString(make([]byte, 128), %s)\nif err != nil {\nreturn err\n}\n", p.value, p.name)
		return p
	default:
		p.goType = g.goType(t, place{})
	}

	p.slot, p.value = p.goType, p.name
	switch t.Kind() {
	case cc.Ptr:
		p.prepare = g.escapes(f, p, pointee(t))
	case cc.Float:
		p.class, p.slot, p.value = "f", "uint64", "uint64(math.Float32bits("+p.name+"))"
	case cc.Double:
		p.class = "f"
	case cc.Struct, cc.Union:
		// Sizes in between would be split over registers by their fields' types.
		if size := t.Size(); size > 16 && size%8 == 0 {
			p.class = fmt.Sprint(size)
		} else if size != 8 || holdsFloat(t) {
			g.failf("%s: cannot pass %s by value", f.symbol, p.goType)
		}
	default:
		if t.Size() < 8 {
			p.slot, p.value = "uint64", "uint64("+p.name+")"
		}
	}
	return p
}

type aggregate interface {
	NumFields() int
	FieldByIndex(int) *cc.Field
}

func fields(t cc.Type) []*cc.Field {
	var list []*cc.Field
	if a, ok := t.(aggregate); ok {
		for i := range a.NumFields() {
			list = append(list, a.FieldByIndex(i))
		}
	}
	return list
}

func holdsFloat(t cc.Type) bool {
	if array, ok := t.(*cc.ArrayType); ok {
		return holdsFloat(array.Elem())
	}
	return cc.IsFloatingPointType(t) || slices.ContainsFunc(fields(t), func(f *cc.Field) bool { return holdsFloat(f.Type()) })
}

// escapes returns the statements that keep what a pointer parameter leads to
// off the goroutine's stack, where C uses it after the stack may have moved:
// after the call, or after a callback into Go.
func (g *generator) escapes(f function, p param, elem cc.Type) string {
	retains := matches(g.retains, f.symbol)
	callsBack := slices.ContainsFunc(f.signature.Parameters(), isCallback)
	switch {
	case p.goType == "unsafe.Pointer" && (retains || callsBack):
		return "dl.Escape(" + p.name + ")\n"
	case !strings.HasPrefix(p.goType, "*"):
		return ""
	case callsBack || retains && p.goType == "*uintptr":
		return "dl.Escape(unsafe.Pointer(" + p.name + "))\n"
	}
	var inner source
	for _, field := range fields(elem) {
		if to := pointee(field.Type()); retains && to != nil && to.Kind() == cc.Void && strings.HasSuffix(field.Name(), "Host") {
			inner.printf("dl.Escape(%s.%s)\n", p.name, exported(field.Name()))
		}
	}
	if inner.Len() == 0 {
		return ""
	}
	return fmt.Sprintf("if %s != nil {\n%s}\n", p.name, &inner)
}
