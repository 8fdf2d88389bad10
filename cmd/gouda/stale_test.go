package main

import (
	"fmt"
	"strings"
	"testing"
)

// Each kernel depends on one thing, and one build tries an edit of them all.
const staleKernels = `package main

import (
	"GOUDA/kernel"
	"example.com/user/dep"
)

const (
	tile     = 4
	hostOnly = 1
)

type cell struct{ a, b int32 }

func (c cell) value() int32 { return c.a }
func (c cell) String() string { return "host" }

func helper() int32 { return 1 }
func pick[T interface{ value() int32 }](v T) int32 { return v.value() }

var table = [2]int32{1, 2}

//gouda:kernel
func body(t kernel.Thread, x []int32) { x[0] = 100 }

//gouda:kernel
func option(t kernel.Thread, x []int32) { x[0] = 200 }

//gouda:kernel
func callee(t kernel.Thread, x []int32) { x[0] = helper() }

//gouda:kernel
func method(t kernel.Thread, x []int32) { x[0] = pick(cell{1, 2}) }

//gouda:kernel
func constant(t kernel.Thread, x []int32) { x[0] = tile }

//gouda:kernel
func variable(t kernel.Thread, x []int32) { x[0] = table[x[0]&1] }

//gouda:kernel
func imported(t kernel.Thread, x []int32) { x[0] = dep.Size }

//gouda:kernel
func layout(t kernel.Thread, x []dep.Point) {}

//gouda:kernel
func fresh(t kernel.Thread, x []int32) {
	x[0] = cell{hostFree, 2}.b + int32(float64(x[0])*dep.Third*dep.Tenth) + dep.Other
	if dep.On && dep.Name != "" && dep.Huge>>70 == 1 && real(dep.Turn) > 0 {
		x[1] = 0
	}
}

const hostFree = 3
`

const staleHost = `package main

import (
	"errors"
	"fmt"

	"GOUDA/cuda"
	"example.com/user/dep"
)

func main() {
	for _, name := range []string{"cpu", ""} {
		dev, _ := cuda.Open(name)
		s, g := dev.Stream(), cuda.Grid{Blocks: cuda.Dim3{X: 1}, Threads: cuda.Dim3{X: 1}}
		x, _ := cuda.Make[int32](s, 1)
		for _, err := range []error{
			launchBody(s, g, x), launchOption(s, g, x), launchCallee(s, g, x), launchMethod(s, g, x), launchConstant(s, g, x),
			launchVariable(s, g, x), launchImported(s, g, x), launchLayout(s, g, cuda.Buffer[dep.Point]{}), launchFresh(s, g, x),
		} {
			fmt.Print(errors.Is(err, cuda.ErrStale), " ")
		}
		fmt.Println(s.Sync())
	}
}
`

func TestEditsMakeLaunchersStale(t *testing.T) {
	const file = "my kernels [ü].go"
	m := newModule(t, "user", map[string]string{file: staleKernels, "main.go": staleHost, "dep/dep.go": `package dep

const (
	Size = 8
	Other = -1
	Third, Huge = 1.0 / 3, 1<<70 + 1
	On, Name    = true, "a \"b\"\n"
	Turn        = 0.1 - 2i
)

const Tenth = float64(0.1)

type Point struct{ X, Y int32 }
`})
	m.gen(0)
	expect := func(stale bool, line int) {
		t.Helper()
		want := strings.Repeat(fmt.Sprint(stale, " "), 8) +
			fmt.Sprintf("false kernel fresh: %s:%d: index out of range [1] with length 1\n", file, line)
		if got := m.goCommand("run", "."); got != want+want {
			t.Errorf("got:\n%swant twice:\n%s", got, want)
		}
	}
	expect(false, 51)

	m.edit(file, "const (", "func added() {}\n\nconst (", "hostOnly = 1", "hostOnly = 2", `"host"`, `"edited"`,
		"= 100", "= 101", "kernel\nfunc option", "kernel strict\nfunc option", "return 1", "return 2",
		"return c.a", "return c.b", "= 4", "= 5", "{1, 2}\n", "{1, 3}\n")
	m.edit("dep/dep.go", "= 8", "= 9", "X, Y", "Y, X")
	expect(true, 53)
}
