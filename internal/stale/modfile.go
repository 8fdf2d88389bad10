package stale

import (
	"cmp"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strconv"
	"strings"
)

// A modFile is a go.mod or go.work file. Package modfile reads these too, but with regexp it
// would add 400 kB to every program that has a kernel.
type modFile struct {
	path, folder string
	lines        map[string][][]string // the words of each line, by the verb before them
}

func findUp(folder, name string) *modFile {
	for {
		if f := readModFile(filepath.Join(folder, name)); f != nil || folder == filepath.Dir(folder) {
			return f
		}
		folder = filepath.Dir(folder)
	}
}

// readModFile returns nil if there is no such file.
func readModFile(path string) *modFile {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil
	}
	f := &modFile{path: path, folder: filepath.Dir(path), lines: map[string][][]string{}}
	var block []string
	for line := range strings.Lines(string(text)) {
		switch words := slices.Concat(block, splitWords(line)); {
		case len(words) < 2:
		case words[1] == "(":
			block = words[:1]
		case words[1] == ")":
			block = nil
		default:
			f.lines[words[0]] = append(f.lines[words[0]], words[1:])
		}
	}
	return f
}

func splitWords(line string) (words []string) {
	for {
		if line = strings.TrimSpace(line); line == "" || strings.HasPrefix(line, "//") {
			return words
		}
		word, err := strconv.QuotedPrefix(line)
		if err != nil {
			word = line[:max(strings.IndexAny(line+" ", " \t()"), 1)]
		}
		line = line[len(word):]
		if unquoted, err := strconv.Unquote(word); err == nil {
			word = unquoted
		}
		words = append(words, word)
	}
}

func (f *modFile) module() string {
	if lines := f.lines["module"]; len(lines) > 0 {
		return lines[0][0]
	}
	return ""
}

func (f *modFile) resolve(path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(f.folder, path)
}

// used returns the modules of a workspace.
func (f *modFile) used() (modules []*modFile) {
	for _, words := range f.lines["use"] {
		if m := readModFile(filepath.Join(f.resolve(words[0]), "go.mod")); m != nil {
			modules = append(modules, m)
		}
	}
	return modules
}

// requirements returns the modules that a build takes, given its go.work and go.mod files in
// order of precedence. Since Go 1.17 those list every module that provides a package.
func requirements(files []*modFile) (deps []*debug.Module) {
	versions := map[string]string{}
	for _, f := range files {
		for _, words := range f.lines["require"] {
			if len(words) == 2 && isLater(words[1], versions[words[0]]) {
				versions[words[0]] = words[1]
			}
		}
	}
	for path, version := range versions {
		dep := &debug.Module{Path: path, Version: version}
		for _, f := range files {
			if dep.Replace == nil {
				dep.Replace = f.replacement(path, version)
			}
		}
		deps = append(deps, dep)
	}
	return deps
}

// isLater orders versions. Package semver would add a module to the go.sum of a library's users.
func isLater(a, b string) bool {
	key := func(version string) (numbers [3]int, prerelease string) {
		core, prerelease, found := strings.Cut(strings.TrimSuffix(version, "+incompatible"), "-")
		for i, number := range strings.SplitN(strings.TrimPrefix(core, "v"), ".", len(numbers)) {
			numbers[i], _ = strconv.Atoi(number) // the go command has accepted the file
		}
		if !found {
			prerelease = "~" // after all others
		}
		return numbers, prerelease
	}
	x, xPre := key(a)
	y, yPre := key(b)
	return b == "" || cmp.Or(slices.Compare(x[:], y[:]), cmp.Compare(xPre, yPre)) > 0
}

// replacement prefers a line for the version to one for all versions.
func (f *modFile) replacement(path, version string) *debug.Module {
	for _, from := range [][]string{{path, version, "=>"}, {path, "=>"}} {
		for _, words := range f.lines["replace"] {
			if len(words) <= len(from) || !slices.Equal(words[:len(from)], from) {
				continue
			}
			if to := words[len(from):]; len(to) > 1 {
				return &debug.Module{Path: to[0], Version: to[1]}
			}
			return &debug.Module{Path: f.resolve(words[len(from)])}
		}
	}
	return nil
}
