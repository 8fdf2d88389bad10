package main

import "regexp"

// A binding describes one generated package.
type binding struct {
	dir     string   // relative to gouda's module
	library string   // its variable in package dl
	file    string   // the library, or its stub, in the toolkit
	headers []string // what to bind
	extra   string   // C declarations to read after the headers

	prefix     string // dropped from the names of functions
	typePrefix string // dropped from the names of types
	status     string // the C type of the functions' results

	whole   bool   // bind every type, and not only those that functions use
	include string // pattern of the symbols to bind
	macros  string // pattern of the macros to bind

	// versions are headers of PFN_name_vVERSION types, which date each symbol.
	versions []string
	// older maps symbols that the headers have dropped to their version.
	older map[string]int
	// windowsOnly lists symbols that the Linux library lacks.
	windowsOnly []string

	rename  map[string]string // C name to Go name, where the rule will not do
	foreign map[string]string // C type to a Go type defined elsewhere
	retypes []retype
	// retains is a pattern of the symbols that go on using the host memory they
	// are given, which therefore cannot be on a goroutine's stack.
	retains string
}

// A retype gives a Go type to the pointer parameters or fields that match its
// patterns. The first match counts.
type retype struct {
	owner  string // the function's symbol, or the struct's Go name
	name   string
	goType string
}

var compiled = map[string]*regexp.Regexp{}

// matches reports whether pattern matches the whole of s.
func matches(pattern, s string) bool {
	if compiled[pattern] == nil {
		compiled[pattern] = regexp.MustCompile("^(?:" + pattern + ")$")
	}
	return compiled[pattern].MatchString(s)
}

func (b *binding) retyped(owner, name string) (goType string, ok bool) {
	for _, r := range b.retypes {
		if matches(r.owner, owner) && matches(r.name, name) {
			return r.goType, true
		}
	}
	return "", false
}
