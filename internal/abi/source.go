package abi

// A Source is what a kernel was compiled from in one package. Package fingerprint has the
// meaning of its names and hashes.
type Source struct {
	Package, Name string // the import path, and the name in the package clause
	Tests         bool   // the package was read with its test files
	// Imports has the imported packages whose names are not the last element of their paths.
	Imports []Import
	// Files hold what is Reached.
	Files []string
	// Tags would each give a build other code than gen compiled.
	Tags []string

	// Reached must have the same declarations as then. A builtin or a promoted method has none.
	Reached []Name
	// Watched must have no new ones. It is the host code that was found not to write a table.
	Watched []Name
}

// Import is a package's name.
type Import struct{ Path, Name string }

// A Name has a hash for each of its declarations. Files with build constraints may give it several.
type Name struct {
	Name   string
	Hashes []string
}
