// Bindgen writes gouda's bindings from NVIDIA's C headers.
//
//	go run -C tools ./bindgen [package...]
//
// With no arguments it writes them all. It needs a C compiler, for its
// predefined macros and standard headers, and the CUDA 13.0 headers under
// $CUDA_HOME. What to bind, and every correction, is in overrides.go.
package main

import (
	"errors"
	"fmt"
	"log"
	"os"
	"path"
	"slices"
)

// root is gouda's module, seen from the tools module.
const root = ".."

func main() {
	log.SetFlags(0)
	log.SetPrefix("bindgen: ")
	if err := run(os.Args[1:]); err != nil {
		log.Fatal(err)
	}
}

func run(names []string) error {
	home := os.Getenv("CUDA_HOME")
	if home == "" {
		return errors.New("set CUDA_HOME to a CUDA 13.0 toolkit")
	}
	chosen := bindings
	if len(names) > 0 {
		chosen = nil
	}
	for _, name := range names {
		i := slices.IndexFunc(bindings, func(b *binding) bool { return path.Base(b.dir) == name })
		if i < 0 {
			return fmt.Errorf("overrides.go describes no package %s", name)
		}
		chosen = append(chosen, bindings[i])
	}
	for _, b := range chosen {
		if err := generate(b, home); err != nil {
			return fmt.Errorf("%s: %w", b.dir, err)
		}
	}
	return nil
}

// A generator writes one package.
type generator struct {
	*binding
	*header

	types, constants, functions, facts, procs source

	defined map[string]bool // Go types written so far
	errs    []error
}

func generate(b *binding, cudaHome string) error {
	h, err := parse(b, cudaHome)
	if err != nil {
		return err
	}
	g := &generator{binding: b, header: h, defined: map[string]bool{}}
	if b.whole {
		for _, d := range h.typedefs {
			if h.declares(d.Position().Filename) {
				g.namedType(d)
			}
		}
	}
	g.writeFunctions()
	g.writeMacros()
	g.writeStatus()
	if len(g.errs) > 0 {
		return errors.Join(g.errs...)
	}
	return g.save()
}

func (g *generator) failf(format string, args ...any) {
	g.errs = append(g.errs, fmt.Errorf(format, args...))
}
