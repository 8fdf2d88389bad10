package fingerprint

import (
	"cmp"
	"go/token"
	"hash/fnv"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/gouda-gpu/gouda/internal/abi"
)

// GeneratedPrefix starts the name of each file that gen writes.
const GeneratedPrefix = "gouda_gen"

// IsGenerated reports whether a file of this name is gen's to write or remove.
func IsGenerated(name string) bool {
	rest, ok := strings.CutPrefix(name, GeneratedPrefix)
	for _, optional := range []string{"_ptx", "_x", "_test"} {
		rest = strings.TrimPrefix(rest, optional)
	}
	return ok && (rest == ".go" || rest == ".ptx")
}

// IsSource reports whether a file of this name may be part of a package, and is not gen's.
func IsSource(name string) bool {
	return strings.HasSuffix(name, ".go") && name[0] != '_' && name[0] != '.' && !IsGenerated(name)
}

// IsTest reports whether f is a test file.
func (f *File) IsTest() bool { return strings.HasSuffix(f.Name, "_test.go") }

// A Package is the declarations of a package's files, for all platforms and tags.
type Package struct {
	all    []*Declaration
	byName map[string][]*Declaration
}

// NewPackage takes those of a folder's files that belong to the package of this name.
func NewPackage(name string, files []*File, tests bool) *Package {
	p := &Package{byName: map[string][]*Declaration{}}
	aliases := map[string]string{}
	for _, f := range files {
		if f.Package == name && f.Constraint != "ignore" && (tests || !f.IsTest()) {
			p.all = append(p.all, f.declarations...)
		}
	}
	for _, d := range p.all {
		if d.aliasOf != "" {
			aliases[d.names[0]] = d.aliasOf
		}
	}
	for _, d := range p.all {
		receiver := d.receiver
		for i := 0; aliases[receiver] != "" && i < len(aliases); i++ { // they may form a cycle
			receiver = aliases[receiver]
		}
		for _, name := range d.names {
			if receiver != "" {
				name = Method(receiver, name)
			}
			p.byName[name] = append(p.byName[name], d)
		}
	}
	return p
}

// Method returns the name under which a type's method is found.
func Method(typ, method string) string { return typ + "." + method }

const usesPrefix = "code that names "

// Uses returns the name under which the statements that mention a variable are found.
// With a dot before it, the variable is another package's.
func Uses(variable string) string { return usesPrefix + variable }

// Find returns the declarations of a name.
func (p *Package) Find(name string) []*Declaration {
	variable, ok := strings.CutPrefix(name, usesPrefix)
	if !ok {
		return p.byName[name]
	}
	variable, qualified := strings.CutPrefix(variable, ".")
	var uses []*Declaration
	for _, d := range p.all {
		for i, w := range d.words {
			if w.text == variable && i > 0 && (d.words[i-1].tok == token.PERIOD) == qualified {
				uses = append(uses, &Declaration{File: d.File, words: statementAt(d.words, i), context: []word{{text: d.receiver}, {text: d.names[0]}}})
			}
		}
	}
	return uses
}

// statementAt returns the words around i, as far as a semicolon or a brace of its own block.
func statementAt(words []word, i int) []word {
	reach := func(step int) int {
		at := i
		for depth := 0; 0 <= at+step && at+step < len(words); at += step {
			w := words[at+step]
			if w.tok == token.LBRACE || w.tok == token.RBRACE {
				depth += step * w.nesting()
			}
			if depth < 0 || depth == 0 && w.tok == token.SEMICOLON {
				break
			}
		}
		return at
	}
	return words[reach(-1) : reach(1)+1]
}

// Hash covers d's tokens and which of them share a line, its directives, the imports that it
// names, and its file's constraint. Comments, blank lines and indentation do not count.
// known is as in [abi.Source].
func (d *Declaration) Hash(known []abi.Import) string {
	text := []byte(d.File.Constraint)
	for _, w := range d.context {
		text = append(append(text, ' '), w.text...)
	}
	line := 0
	for _, w := range d.words {
		if w.implied() { // where the scanner puts those is its own affair
			continue
		}
		separator := byte(' ')
		if w.line != line {
			separator, line = '\n', w.line
		}
		text = append(append(text, separator), w.text...)
	}
	var imports []string
	for _, spec := range d.File.imports {
		name := spec.name
		if i := slices.IndexFunc(known, func(i abi.Import) bool { return i.Path == spec.path }); i >= 0 {
			name = cmp.Or(name, known[i].Name)
		}
		if name = cmp.Or(name, path.Base(spec.path)); name == "." || qualifies(name, d.words) || qualifies(name, d.context) {
			imports = append(imports, "\n"+name+" "+spec.path)
		}
	}
	slices.Sort(imports)
	return hash(string(text) + strings.Join(imports, ""))
}

// qualifies reports whether name stands before a dot.
func qualifies(name string, words []word) bool {
	for i := 1; i < len(words); i++ {
		if words[i].tok == token.PERIOD && words[i-1].text == name {
			return true
		}
	}
	return false
}

// hash need only notice mistakes. A cryptographic one would add its module to every program.
func hash(text string) string {
	h := fnv.New64a()
	_, _ = h.Write([]byte(text)) // it never fails
	return strconv.FormatUint(h.Sum64(), 36)
}
