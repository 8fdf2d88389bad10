// Package fingerprint hashes what a kernel was compiled from, so that its
// launcher can tell whether the program was built from the same. The hashes are
// stored in generated files, so the way to compute them must never change.
//
// It reads tokens and no syntax tree, because every program with a kernel links it.
package fingerprint

import (
	"go/scanner"
	"go/token"
	"slices"
	"strconv"
	"strings"
)

// A Declaration is a function, or one line of a const, type or var declaration.
type Declaration struct {
	File *File

	names    []string // of a method, only its own
	receiver string   // a method's type, as written
	aliasOf  string   // the type for which an alias stands, or to which it points, if that is a plain name
	words    []word
	context  []word // what else gives it its meaning: directives, and a constant's repeated expression
}

// Lines returns each of its lines that holds code.
func (d *Declaration) Lines() (lines []int) {
	for _, w := range d.words {
		if !w.implied() && w.tok != token.COMMENT {
			lines = append(lines, w.line)
		}
	}
	return slices.Compact(lines)
}

// A File is a Go file, split into declarations.
type File struct {
	Name       string // a base name
	Package    string // the name in its package clause
	Constraint string // what follows //go:build

	imports      []importSpec
	declarations []*Declaration
}

type importSpec struct{ name, path string } // the name may be ""

type word struct {
	tok  token.Token
	text string
	line int
}

// implied reports whether w is a semicolon that stands for a line's end.
func (w word) implied() bool { return w.text == "\n" }

// Scan splits a Go file. One with mistakes gives some declarations, and no error.
func Scan(name string, text []byte) *File {
	f := &File{Name: name}
	for _, words := range split(scan(text)) {
		directives, words := cutDirectives(words)
		if len(words) < 2 {
			continue
		}
		specs := [][]word{words[1:]}
		if words[0].tok != token.FUNC && words[1].tok == token.LPAREN && len(words) > 2 {
			specs = split(words[2 : len(words)-1])
		}
		switch words[0].tok {
		case token.PACKAGE:
			f.Package = words[1].text
			for _, d := range directives {
				if constraint, ok := strings.CutPrefix(d.text, "//go:build "); ok {
					f.Constraint = constraint
				}
			}
		case token.IMPORT:
			f.addImports(specs)
		case token.FUNC:
			f.addFunc(directives, words)
		default:
			f.addSpecs(append(slices.Clip(directives), words[0]), specs)
		}
	}
	return f
}

func cutDirectives(words []word) (directives, rest []word) {
	n := 0
	for n < len(words) && words[n].tok == token.COMMENT {
		n++
	}
	return words[:n], words[n:]
}

func (f *File) addImports(specs [][]word) {
	for _, spec := range specs {
		var imported importSpec
		imported.path, _ = strconv.Unquote(spec[len(spec)-1].text)
		if len(spec) > 1 {
			imported.name = spec[len(spec)-2].text
		}
		f.imports = append(f.imports, imported)
	}
}

func (f *File) addFunc(directives, words []word) {
	d := &Declaration{File: f, words: words, context: directives}
	name := 1
	if words[1].tok == token.LPAREN {
		name = min(closing(words, 1)+1, len(words)-1)
		for _, w := range words[2:max(name, 2)] {
			if w.tok == token.LBRACK {
				break
			} else if w.tok == token.IDENT {
				d.receiver = w.text
			}
		}
	}
	d.names = []string{words[name].text}
	f.declarations = append(f.declarations, d)
}

// addSpecs adds the lines of a const, type or var declaration, whose keyword ends context.
func (f *File) addSpecs(context []word, specs [][]word) {
	keyword := context[len(context)-1].tok
	var valued []word
	for i, spec := range specs {
		directives, spec := cutDirectives(spec)
		if len(spec) == 0 {
			continue
		}
		d := &Declaration{File: f, words: spec, context: slices.Concat(context, directives), names: []string{spec[0].text}}
		for at := 2; at < len(spec) && spec[at-1].tok == token.COMMA; at += 2 {
			d.names = append(d.names, spec[at].text)
		}
		assign := slices.IndexFunc(spec, func(w word) bool { return w.tok == token.ASSIGN })
		switch {
		case keyword == token.TYPE && assign == 1:
			target := slices.DeleteFunc(slices.Clone(spec[2:]), func(w word) bool { return w.tok == token.MUL || w.tok == token.LPAREN || w.tok == token.RPAREN })
			if len(target) == 1 {
				d.aliasOf = target[0].text
			}
		case keyword == token.CONST:
			// A constant may repeat the expression above it, and count its place.
			if assign >= 0 {
				valued = spec
			}
			d.context = append(d.context, valued...)
			if slices.ContainsFunc(valued, func(w word) bool { return w.text == "iota" }) {
				d.context = append(d.context, word{text: strconv.Itoa(i)})
			}
		}
		f.declarations = append(f.declarations, d)
	}
}

// scan drops all comments but the directives that give code its meaning.
func scan(text []byte) []word {
	file := token.NewFileSet().AddFile("", -1, len(text))
	var s scanner.Scanner
	s.Init(file, text, nil, scanner.ScanComments)
	var words []word
	for {
		pos, tok, text := s.Scan()
		switch {
		case tok == token.EOF:
			return words
		case tok == token.COMMENT:
			if !slices.ContainsFunc(directives, func(prefix string) bool { return strings.HasPrefix(text, prefix) }) {
				continue
			}
			text, _, _ = strings.Cut(text, " //")
			text = strings.Join(strings.Fields(text), " ")
		case text == "":
			text = tok.String()
		}
		words = append(words, word{tok, text, file.PositionFor(pos, false).Line})
	}
}

var directives = []string{"//gouda:", "//go:build", "//go:embed", "//go:linkname"}

// nesting returns by how much w changes the depth of brackets.
func (w word) nesting() int {
	switch w.tok {
	case token.LPAREN, token.LBRACK, token.LBRACE:
		return 1
	case token.RPAREN, token.RBRACK, token.RBRACE:
		return -1
	}
	return 0
}

// closing returns the index of the bracket that closes the one at open, or len(words).
func closing(words []word, open int) int {
	for i, depth := open, 0; i < len(words); i++ {
		if depth += words[i].nesting(); depth == 0 {
			return i
		}
	}
	return len(words)
}

// split cuts words at the semicolons that are outside all brackets. No piece is empty.
func split(words []word) [][]word {
	var pieces [][]word
	start, depth := 0, 0
	for i, w := range words {
		if depth += w.nesting(); depth == 0 && w.tok == token.SEMICOLON {
			pieces, start = append(pieces, words[start:i]), i+1
		}
	}
	return slices.DeleteFunc(append(pieces, words[start:]), func(piece []word) bool { return len(piece) == 0 })
}
