package randkernel

import (
	"encoding/gob"
	"fmt"
	"log"
	"os"
	"strings"
)

// Files returns the files, by base name, of a main package that holds the kernels.
func Files(kernels []*Kernel) map[string]string {
	files := map[string]string{"helpers.go": helpers, "instructions.go": instructionHelpers}
	for _, k := range kernels {
		files[k.Name+".go"] = k.Source
	}
	return files
}

// Main returns the file that makes that package a program. It writes each kernel's Cases to
// standard output, in order, as a gob stream.
func Main(kernels []*Kernel) string {
	var main strings.Builder
	main.WriteString("package main\n\nimport \"github.com/gouda-gpu/gouda/internal/test/randkernel\"\n\n")
	main.WriteString("func main() {\n\trandkernel.WriteCases([]randkernel.Twin{\n")
	for _, k := range kernels {
		fmt.Fprintf(&main, "\t\t{Seed: %d, Func: %s},\n", k.Seed, k.Name)
	}
	return main.String() + "\t})\n}\n"
}

// Twin is a kernel as Go compiled it.
type Twin struct {
	Seed uint64
	Func any
}

// WriteCases is the main function that Main writes.
func WriteCases(twins []Twin) {
	out := gob.NewEncoder(os.Stdout)
	for _, twin := range twins {
		cases, err := Generate(twin.Seed).Cases(twin.Func)
		if err == nil {
			err = out.Encode(cases)
		}
		if err != nil {
			log.Fatalf("seed %d: %v", twin.Seed, err)
		}
	}
}
