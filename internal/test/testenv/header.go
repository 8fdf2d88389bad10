package testenv

import (
	"debug/elf"
	"fmt"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

// A Fact is a constant expression of C and the value that Go has for it.
type Fact struct {
	C  string
	Go int64
}

// CheckAgainstC has gcc confirm facts about headers of the CUDA toolkit. The
// package's testdata folder is searched for headers too.
func CheckAgainstC(t *testing.T, headers []string, facts []Fact) {
	t.Helper()
	needLinux(t)
	gcc := Tool(t, "gcc")
	Root(t)
	args := []string{"-fsyntax-only", "-w", "-Itestdata", "-I" + CUDAInclude(t)}
	var program strings.Builder
	program.WriteString("#include <stddef.h>\n")
	for _, name := range headers {
		args = append(args, "-I"+filepath.Dir(CUDAFile(t, "include/"+name)))
		fmt.Fprintf(&program, "#include <%s>\n", name)
	}
	for _, f := range facts {
		fmt.Fprintf(&program, "_Static_assert((long long)(%s) == %dLL, \"Go has %[2]d\");\n", f.C, f.Go)
	}
	cmd := exec.Command(gcc, append(args, "-x", "c", "-")...)
	cmd.Stdin = strings.NewReader(program.String())
	if out, err := cmd.CombinedOutput(); err != nil {
		lines := strings.Split(program.String(), "\n")
		var line int
		if _, scanErr := fmt.Sscanf(string(out), "<stdin>:%d:", &line); scanErr == nil {
			t.Errorf("first at %s", lines[line-1])
		}
		t.Fatalf("gcc: %v\n%s", err, out)
	}
}

// CheckSymbols confirms that a library of the CUDA toolkit defines symbols.
func CheckSymbols(t *testing.T, library string, symbols []string) {
	t.Helper()
	needLinux(t)
	file, err := elf.Open(CUDAFile(t, library))
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	table, err := file.DynamicSymbols()
	if err != nil {
		t.Fatal(err)
	}
	defined := map[string]bool{}
	for _, s := range table {
		defined[s.Name] = s.Section != elf.SHN_UNDEF
	}
	for _, name := range symbols {
		if !defined[name] {
			t.Errorf("%s lacks %s", library, name)
		}
	}
}

func needLinux(t *testing.T) {
	t.Helper()
	if runtime.GOOS != "linux" {
		t.Skip("the toolkit's files are checked on Linux")
	}
}
