package main

import (
	"fmt"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"modernc.org/cc/v4"
)

// extraFile is the name under which a binding's own C text is read.
const extraFile = "overrides.h"

// A header is what a binding's headers declare, in their order.
type header struct {
	ast      *cc.AST
	files    []string
	typedefs []*cc.Declarator
	externs  []*cc.Declarator // functions

	// synonyms maps each typedef to all the names for its type, oldest first.
	synonyms map[string]*[]*cc.Declarator
	// tags maps the tag of a struct, union or enum to its first typedef.
	tags map[string]*cc.Declarator
}

func parse(b *binding, cudaHome string) (*header, error) {
	config, err := cc.NewConfig("linux", runtime.GOARCH)
	if err != nil {
		return nil, err
	}
	config.Header = true
	targets, _ := filepath.Glob(filepath.Join(cudaHome, "targets", "*-linux", "include"))
	dirs := slices.Concat([]string{filepath.Join(root, b.dir, "testdata")}, targets, []string{filepath.Join(cudaHome, "include")})
	config.IncludePaths = append(config.IncludePaths, dirs...)
	config.SysIncludePaths = append(dirs, config.SysIncludePaths...)

	ast, err := cc.Translate(config, []cc.Source{
		{Name: "<predefined>", Value: config.Predefined},
		{Name: "<builtin>", Value: cc.Builtin},
		{Name: extraFile, Value: includes(b.headers) + includes(b.versions) + b.extra + "\n"},
	})
	if err != nil {
		return nil, err
	}
	h := &header{ast: ast, files: b.headers, synonyms: map[string]*[]*cc.Declarator{}, tags: map[string]*cc.Declarator{}}
	for unit := ast.TranslationUnit; unit != nil; unit = unit.TranslationUnit {
		if declaration := unit.ExternalDeclaration.Declaration; declaration != nil {
			for list := declaration.InitDeclaratorList; list != nil; list = list.InitDeclaratorList {
				h.add(declaration.DeclarationSpecifiers, list.InitDeclarator.Declarator)
			}
		}
	}
	return h, nil
}

func includes(headers []string) string {
	var b strings.Builder
	for _, name := range headers {
		fmt.Fprintf(&b, "#include <%s>\n", name)
	}
	return b.String()
}

// declares reports whether file is one of those to bind.
func (h *header) declares(file string) bool {
	return file == extraFile || slices.Contains(h.files, filepath.Base(file))
}

func (h *header) add(specifiers *cc.DeclarationSpecifiers, d *cc.Declarator) {
	if !d.IsTypename() {
		if d.Type().Kind() == cc.Function && h.declares(d.Position().Filename) {
			h.externs = append(h.externs, d)
		}
		return
	}
	if h.synonyms[d.Name()] != nil {
		return // C lets a typedef be repeated
	}
	h.typedefs = append(h.typedefs, d)
	group := new([]*cc.Declarator)
	base := typedefIn(specifiers)
	if plain := d.Pointer == nil && d.DirectDeclarator.Case == cc.DirectDeclaratorIdent; plain && h.synonyms[base] != nil && builtin(base) == "" {
		group = h.synonyms[base]
	}
	*group = append(*group, d)
	h.synonyms[d.Name()] = group
	if tag := tagOf(d.Type()); tag != "" && h.tags[tag] == nil {
		h.tags[tag] = d
	}
}

// typedefIn returns the typedef name among specifiers, or "".
func typedefIn(specifiers *cc.DeclarationSpecifiers) string {
	for s := specifiers; s != nil; s = s.DeclarationSpecifiers {
		if t := s.TypeSpecifier; t != nil && t.Case == cc.TypeSpecifierTypeName {
			return t.Token.SrcStr()
		}
	}
	return ""
}

func tagOf(t cc.Type) string {
	if tagged, ok := t.(interface{ Tag() cc.Token }); ok {
		tag := tagged.Tag()
		return tag.SrcStr()
	}
	return ""
}

// typedef returns the declaration of a typedef name, or nil.
func (h *header) typedef(name string) *cc.Declarator {
	if group := h.synonyms[name]; group != nil {
		return (*group)[slices.IndexFunc(*group, func(d *cc.Declarator) bool { return d.Name() == name })]
	}
	return nil
}
