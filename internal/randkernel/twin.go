package randkernel

import (
	"encoding/gob"
	"fmt"
	"log"
	"os"
	"strings"
)

// Files returns a main package, by base name, that holds the kernels. When run, it writes each
// one's Cases to standard output, in order, as a gob stream.
func Files(kernels []*Kernel) map[string]string {
	files := map[string]string{"helpers.go": helpers}
	var main strings.Builder
	main.WriteString("package main\n\nimport \"github.com/gouda-gpu/gouda/internal/randkernel\"\n\n")
	main.WriteString("func main() {\n\trandkernel.WriteCases([]randkernel.Twin{\n")
	for _, k := range kernels {
		files[k.Name+".go"] = k.Source
		fmt.Fprintf(&main, "\t\t{Seed: %d, Func: %s},\n", k.Seed, k.Name)
	}
	files["main.go"] = main.String() + "\t})\n}\n"
	return files
}

// Twin is a kernel as Go compiled it.
type Twin struct {
	Seed uint64
	Func any
}

// WriteCases is the main function of the program that Files returns.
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
