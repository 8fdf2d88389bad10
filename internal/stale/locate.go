package stale

import (
	"cmp"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"unicode"

	"github.com/gouda-gpu/gouda/internal/abi/fingerprint"
)

// modules is where the modules of a build are.
type modules struct {
	folders map[string]string // by module path
}

// locate returns the folder of a package that k was compiled from, or "".
func (p *program) locate(k *Kernel, pkg string) string {
	if pkg == k.Package {
		if filepath.IsAbs(k.Folder) {
			return k.Folder
		}
		if k.Folder == "." && p.wasBuiltFrom(startFolder, k) {
			return startFolder
		}
		pkg = k.trimmedPath()
	}
	if p.modules == nil {
		p.modules = p.findModules()
	}
	return p.modules.locate(pkg)
}

// trimmedPath returns the import path of k's folder in a program built with -trimpath. It is not
// k.Package if the folder has been copied, or its module renamed, since gen ran.
func (k *Kernel) trimmedPath() string {
	if k.Folder == "." { // built from a list of files
		return strings.TrimSuffix(k.Package, "_test")
	}
	module, versioned, _ := strings.Cut(filepath.ToSlash(k.Folder), "@")
	_, below, _ := strings.Cut(versioned, "/")
	return path.Join(module, below)
}

// isInGouda tells gouda's own packages from copies of them, such as an example that a user starts from.
func (k *Kernel) isInGouda() bool {
	_, file, _, _ := runtime.Caller(0)
	return fingerprint.IsGouda(k.Package) && strings.HasPrefix(filepath.ToSlash(k.Folder), path.Join(file, "../../..")+"/")
}

func (m *modules) locate(pkg string) string {
	for module := pkg; module != ""; module = module[:max(strings.LastIndex(module, "/"), 0)] {
		if root := m.folders[module]; root != "" {
			if folder := filepath.Join(root, pkg[len(module):]); exists(folder) {
				return folder
			}
		}
	}
	return ""
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// findModules follows the build information. That of a test lacks the dependencies, and then
// go.mod and go.work are read instead.
func (p *program) findModules() *modules {
	m := &modules{folders: map[string]string{}}
	var main, work *modFile
	for _, start := range p.starts {
		if main = p.findMain(start); main != nil {
			break
		}
	}
	var local []*modFile // the modules that are being worked on
	if main != nil {
		local = append(local, main)
		if work = findWork(main.folder); work != nil {
			local = append(local, work.used()...)
		}
	}
	deps := p.info.Deps
	if top := cmp.Or(work, main); len(deps) == 0 && top != nil {
		all := append([]*modFile{top}, local...)
		if !slices.ContainsFunc(all, func(f *modFile) bool { return p.changed(f.path) }) {
			deps = requirements(all)
		}
	}
	for _, dep := range deps {
		m.folders[dep.Path] = p.folderOfModule(dep, cmp.Or(work, main))
	}
	for _, f := range local {
		m.folders[f.module()] = f.folder
	}
	return m
}

// findMain returns the go.mod of the main module, if start is in it or in its workspace.
func (p *program) findMain(start string) *modFile {
	candidates := []*modFile{findUp(start, "go.mod")}
	if work := findWork(start); work != nil {
		candidates = append(candidates, work.used()...)
	}
	for _, f := range candidates {
		// A program that was built from a list of files has no main module in its information.
		if f != nil && (f.module() == p.info.Main.Path || p.info.Main.Path == "" && start == startFolder) {
			return f
		}
	}
	return nil
}

func findWork(start string) *modFile {
	switch path := goEnv("GOWORK"); path {
	case "", "auto":
		return findUp(start, "go.work")
	case "off":
		return nil
	default:
		return readModFile(path)
	}
}

// folderOfModule finds a dependency. top is the go.work or go.mod of the build, or nil.
func (p *program) folderOfModule(dep *debug.Module, top *modFile) string {
	from := cmp.Or(dep.Replace, dep)
	// A build from the vendor folder is known by having no checksums.
	summed := slices.ContainsFunc(p.info.Deps, func(m *debug.Module) bool { return cmp.Or(m.Replace, m).Sum != "" })
	if top != nil && !summed && !strings.Contains(goEnv("GOFLAGS"), "-mod=mod") && exists(top.resolve("vendor/modules.txt")) {
		return top.resolve("vendor/" + dep.Path)
	}
	switch {
	case filepath.IsAbs(from.Path):
		return from.Path
	case strings.HasPrefix(from.Version, "v"):
		return filepath.Join(moduleCache(), escape(from.Path+"@"+from.Version))
	case dep.Replace != nil && top != nil:
		return top.resolve(from.Path)
	}
	return ""
}

func moduleCache() string {
	home, _ := os.UserHomeDir() // with none, nothing is found
	gopath := filepath.SplitList(cmp.Or(goEnv("GOPATH"), filepath.Join(home, "go")))
	return cmp.Or(goEnv("GOMODCACHE"), filepath.Join(gopath[0], "pkg", "mod"))
}

// escape spells a module as its folder in the cache.
func escape(module string) string {
	var folder []rune
	for _, r := range module {
		if unicode.IsUpper(r) {
			folder = append(folder, '!')
		}
		folder = append(folder, unicode.ToLower(r))
	}
	return string(folder)
}

// goEnv returns a variable of the go command, which "go env -w" may have set.
func goEnv(name string) string {
	if value := os.Getenv(name); value != "" {
		return value
	}
	config, _ := os.UserConfigDir() // with none, nothing is found
	text, _ := os.ReadFile(cmp.Or(os.Getenv("GOENV"), filepath.Join(config, "go", "env")))
	for line := range strings.Lines(string(text)) {
		if value, ok := strings.CutPrefix(line, name+"="); ok {
			return strings.TrimSpace(value)
		}
	}
	return ""
}
