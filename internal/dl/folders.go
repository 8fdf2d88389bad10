package dl

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// loaderPath, as a folder, stands for wherever the system's loader looks.
const loaderPath = ""

func inFolders(dirs []string, file string) []string {
	paths := make([]string, len(dirs))
	for i, dir := range dirs {
		paths[i] = filepath.Join(dir, file)
	}
	return paths
}

// envFolders returns the absolute folders that the variables list. A relative
// one would let the working folder supply a library.
func envFolders(names ...string) []string {
	var dirs []string
	for _, name := range names {
		for _, dir := range filepath.SplitList(os.Getenv(name)) {
			if filepath.IsAbs(dir) {
				dirs = append(dirs, dir)
			}
		}
	}
	return dirs
}

// glob matches a slash-separated pattern from dir, whose own name is never
// taken for a pattern.
func glob(dir, pattern string) []string {
	for strings.HasPrefix(pattern, "../") {
		dir, pattern = filepath.Dir(dir), pattern[len("../"):]
	}
	matches, _ := fs.Glob(os.DirFS(dir), pattern) // fails only on a malformed pattern
	for i, match := range matches {
		matches[i] = filepath.Join(dir, filepath.FromSlash(match))
	}
	return matches
}

// existing returns what the patterns match in each of dirs.
func existing(dirs []string, patterns ...string) []string {
	var found []string
	for _, dir := range dirs {
		for _, pattern := range patterns {
			found = append(found, glob(dir, pattern)...)
		}
	}
	return found
}

// pythonFolders returns the folders of the Python interpreters on $PATH.
func pythonFolders() []string {
	var dirs []string
	for _, name := range []string{"python3", "python"} {
		if path, err := exec.LookPath(name); err == nil {
			dirs = append(dirs, filepath.Dir(path))
		}
	}
	return dirs
}

// wheelFolders returns the folders named leaf of NVIDIA's wheels in sites.
func wheelFolders(sites, wheels []string, leaf string) []string {
	var dirs []string
	for _, wheel := range wheels {
		dirs = append(dirs, existing(append(envFolders("PYTHONPATH"), sites...), "nvidia/"+wheel+"/"+leaf)...)
	}
	return dirs
}
