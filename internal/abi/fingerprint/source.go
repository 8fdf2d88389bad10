// Package fingerprint hashes what a kernel was compiled from, so that its
// launcher can tell whether the program still holds the same. The hashes are
// stored in generated files, so the way to compute them must never change.
package fingerprint

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"go/scanner"
	"go/token"
	"slices"
	"strings"
)

// A Declaration is a function, or one line of an import, const, type or var declaration.
type Declaration struct {
	Line, Lines int // the first line, and how many there are
	Offset, End int // in bytes
	// Hash covers the tokens, their lines relative to the first, and any gouda
	// directive above. Indentation, line ends and other comments do not count.
	Hash string
}

type word struct {
	tok          token.Token
	text         string
	offset, line int
}

func hash(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:8])
}

// Declarations splits a Go file into its top-level declarations.
func Declarations(src []byte) []Declaration {
	var decls []Declaration
	for _, words := range split(scan(src)) {
		var context string
		for len(words) > 0 && words[0].tok == token.COMMENT {
			context += strings.Join(strings.Fields(words[0].text), " ") + "\n"
			words = words[1:]
		}
		if len(words) < 2 {
			continue
		}
		keyword, specs := words[0], [][]word{words[1:]}
		if keyword.tok == token.FUNC {
			specs[0] = words
		} else if words[1].tok == token.LPAREN && len(words) > 2 {
			specs = split(words[2 : len(words)-1])
		}
		var valued []word
		for i, spec := range specs {
			context := context + keyword.text
			if keyword.tok == token.CONST {
				// A constant may repeat the expression above it, and count its place.
				if slices.ContainsFunc(spec, func(w word) bool { return w.tok == token.ASSIGN }) {
					valued = spec
				}
				context += spell(valued)
				if slices.ContainsFunc(valued, func(w word) bool { return w.text == "iota" }) {
					context += fmt.Sprint(i)
				}
			}
			first, last := spec[0], spec[len(spec)-1]
			decls = append(decls, Declaration{
				Line: first.line, Lines: last.line - first.line + 1,
				Offset: first.offset, End: last.offset + len(last.text),
				Hash: hash(context + spell(spec)),
			})
		}
	}
	return decls
}

func scan(src []byte) []word {
	file := token.NewFileSet().AddFile("", -1, len(src))
	var s scanner.Scanner
	s.Init(file, src, nil, scanner.ScanComments)
	var words []word
	for {
		pos, tok, text := s.Scan()
		switch {
		case tok == token.EOF:
			return words
		case tok == token.COMMENT && !strings.HasPrefix(text, "//gouda:"):
			continue
		case text == "":
			text = tok.String()
		}
		words = append(words, word{tok, text, file.Offset(pos), file.PositionFor(pos, false).Line})
	}
}

// split cuts words at the semicolons that are outside all brackets. No piece is empty.
func split(words []word) [][]word {
	var pieces [][]word
	start, depth := 0, 0
	for i, w := range words {
		switch w.tok {
		case token.LPAREN, token.LBRACK, token.LBRACE:
			depth++
		case token.RPAREN, token.RBRACK, token.RBRACE:
			depth--
		case token.SEMICOLON:
			if depth == 0 {
				pieces, start = append(pieces, words[start:i]), i+1
			}
		}
	}
	return slices.DeleteFunc(append(pieces, words[start:]), func(piece []word) bool { return len(piece) == 0 })
}

func spell(words []word) string {
	var text []byte
	for _, w := range words {
		if w.text != "\n" { // where the scanner puts an implied semicolon is its own affair
			text = fmt.Appendf(text, "\n%d %s", w.line-words[0].line, w.text)
		}
	}
	return string(text)
}
