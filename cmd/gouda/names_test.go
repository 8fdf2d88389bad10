package main

import (
	"go/types"
	"strings"
	"testing"

	"github.com/gouda-gpu/gouda/internal/test/kerneltest"
)

func TestAPackageMayRedeclareAnyName(t *testing.T) {
	names := append(types.Universe.Names(), "cuda", "kernel", "launch", "lib", "predeclared", "goudaLaunch", "goudaPackage", "args", "params", "s", "g", "p")
	m := newModule(t, "user", map[string]string{
		"lib/lib.go": `package lib

const On, Off = true, false

type Int = int
type Floats []float32
type Number interface{ int8 | uint }

type Mesh[T int8 | uint, U any] struct {
	Points []struct{ X [2]float64 }
	Bytes  [2][]byte
	Of     []Pair[T, rune]
	Extra  U
	Fixed  bool
}

type Pair[A, B comparable] struct {
	A A
	B B
}
`,
		"names.go": "package user\n\nvar " + strings.Join(names, ", ") + " struct{}\n",
		"k.go": `package user

import (
	k "GOUDA/kernel"
	l "example.com/user/lib"
)

//gouda:kernel
func use[T l.Number](t k.Thread, x l.Floats, m l.Mesh[T, l.Int]) {
	if l.On && !l.Off {
		x[0] = 1
	}
}
`,
		"typeparam/gouda_generic.go": `package typeparam

import "GOUDA/kernel"

//gouda:kernel
func use[error int | uint, nil int8](t kernel.Thread, x []error, y nil) {}

var _ = launchUse[int, int8]
`,
		// What a generated file declares may not have the name of another file's import.
		"imports/k.go": `package imports

import goudaPackage "GOUDA/kernel"
import meshArg "math"

type mesh struct{ x []float64 }

//gouda:kernel
func use(t goudaPackage.Thread, m mesh) { m.x[0] = meshArg.Pi }
`})
	m.gen(0, "./...")
	m.goCommand("build", "./...")
}

func TestPrintedPTXIsOneModule(t *testing.T) {
	m := newModule(t, "user", map[string]string{"k.go": small, "again/k.go": small})
	var modules []string
	for _, target := range []string{"sm_70", "sm_86", "sm_90", "sm_120"} {
		modules = append(modules, m.gen(0, "-ptx", target, "./..."))
		expectAll(t, modules[len(modules)-1], ".entry root$general(", ".entry root$2$general(")
	}
	if len(m.generated()) > 0 {
		t.Error("-ptx wrote files")
	}
	kerneltest.Assemble(t, modules...)
}
