package main

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"modernc.org/cc/v4"
)

// constantName keeps C's name, unless that begins in lower case.
func constantName(c string) string {
	if name, ok := strings.CutPrefix(c, "nccl"); ok {
		return name
	}
	return strings.ToUpper(c[:1]) + c[1:]
}

// simpleMacro matches a number or a name, perhaps cast: ((CUdevice)-1).
var simpleMacro = regexp.MustCompile(`^\(?(?:\((\w+)\*?\))?(-?\w+)\)?$`)

func (g *generator) writeMacros() {
	var macros []*cc.Macro
	for name, m := range g.ast.Macros {
		if matches(g.macros, name) && !m.IsFnLike && len(m.ReplacementList()) > 0 && g.declares(m.Position().Filename) {
			macros = append(macros, m)
		}
	}
	if len(macros) == 0 {
		return
	}
	slices.SortFunc(macros, func(a, b *cc.Macro) int { return cmp.Compare(a.Name.SrcStr(), b.Name.SrcStr()) })
	g.constants.printf("// The headers' macros.\nconst (\n")
	for _, m := range macros {
		name, text := m.Name.SrcStr(), ""
		for _, token := range m.ReplacementList() {
			text += strings.TrimSpace(token.SrcStr())
		}
		parts := simpleMacro.FindStringSubmatch(text)
		if parts == nil {
			g.failf("cannot translate macro %s: %s", name, text)
			continue
		}
		goType := ""
		if d := g.typedef(parts[1]); d != nil {
			goType = g.namedType(d)
		}
		g.constants.printf("%s %s = %s\n", name, goType, parts[2])
		g.fact(name, name)
	}
	g.constants.printf(")\n")
}

// writeStatus makes the functions' result type usable as an error.
func (g *generator) writeStatus() {
	d := g.typedef(g.status)
	var cases source
	for _, e := range distinct(d.Type().(*cc.EnumType)) {
		cases.printf("case %s:\nreturn %q, %[1]s\n", constantName(e.Token.SrcStr()), e.Token.SrcStr())
	}
	g.constants.printf(`
// Name returns the name of r's constant in C.
func (r %[1]s) Name() string {
	if name, _ := r.lookup(); name != "" {
		return name
	}
	return "%[2]s(" + strconv.Itoa(int(r)) + ")"
}

// check turns the outcome of a call into its error.
func check(status int32, err error) error {
	if status != 0 {
		_, err = %[1]s(status).lookup()
	}
	return err
}

// lookup returns constants, because those become errors without allocating.
func (r %[1]s) lookup() (name string, err error) {
	switch r {
	%[3]s}
	return "", r
}
`, g.namedType(d), g.status, &cases)
}
