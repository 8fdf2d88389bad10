package fingerprint

import (
	"slices"
	"strings"
	"testing"

	"github.com/gouda-gpu/gouda/internal/abi"
)

const sample = `package p

import (
	"example.com/go-units/v2"
	"fmt"
	m "math"
)

const (
	first = iota * 2
	second
	tile = 16 * units.Metre
)

type (
	a struct{ x, y int }
	b = *a
)

func (v b) get() int { return v.x }

var spare, table = 0, [2]int{1, 2}

// k is a kernel.
//
//gouda:kernel
func k(x []float64) {
	x[0] = m.Pi // a remark
	x[1] = 2
}

func host() {
	fmt.Println("}")
	if n := 1; table[n] > 0 {
		return
	}
}
`

var names = []string{"first", "second", "tile", "a", "a.get", "a.put", "table", Uses("table"), "k", "host", "max"}

func hashes(text, name string) (list []string) {
	for _, d := range NewPackage("p", []*File{Scan("p.go", []byte(text))}, false).Find(name) {
		list = append(list, d.Hash([]abi.Import{{Path: "example.com/go-units/v2", Name: "units"}}))
	}
	return list
}

func TestAnEditChangesOnlyTheNamesThatItTouches(t *testing.T) {
	for _, c := range []struct{ old, new, want string }{
		{"\n", "\r\n", ""},
		{"\t", "    ", ""},
		{"package p", "\ufeff// Licence.\n\npackage p", ""},
		{"a remark", "another", ""},
		{"x[1] = 2", "\n\t// why\n\tx[1] = /* two */ 2", ""},
		{"k is a kernel.", "k is\n// a kernel.", ""},
		{`"fmt"`, "\"fmt\"\n\t\"os\"", ""},
		{"tile = 16", "other = 1\n\ttile = 16", ""},
		{"b = *a\n", "b = *a\n\tc int\n", ""},
		{`"}"`, `"{"`, "host"},
		{"x[1] = 2\n}", "x[1] = 3\n}\n/*\n" + sample + "*/", "k"},
		{"gouda:kernel", "gouda:kernel strict", "k"},
		{"//gouda:kernel\n", "", "k"},
		{`m "math"`, `m "other/math"`, "k"},
		{"/v2", "/v3", "tile"},
		{"x, y int", "y, x int", "a"},
		{"v.x", "v.y", "a.get"},
		{"func host", "func (*a) put() {}\nfunc max() {}\nfunc host", "a.put max"},
		{"iota * 2", "iota * 3", "first second"},
		{"\tsecond", "\tinserted\n\tsecond", "second"},
		{"tile = 16", "tile = 32", "tile"},
		{`"}")`, `"}"); table[0]++`, "code that names table host"},
	} {
		edited := strings.ReplaceAll(sample, c.old, c.new)
		changed := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return slices.Equal(hashes(sample, name), hashes(edited, name)) })
		if got := strings.Join(changed, " "); got != c.want {
			t.Errorf("%q to %q changed %q, want %q", c.old, c.new, got, c.want)
		}
	}
}

// A file that another platform builds may be cut short, or be no Go at all.
func TestAnyTextCanBeScanned(t *testing.T) {
	whole := len(hashes(sample, "k"))
	for end := range len(sample) {
		if n := len(hashes(sample[:end], "k")) + len(hashes("package p;"+sample[end:], "first")); n > 2*whole {
			t.Errorf("cutting at %d gave %d declarations", end, n)
		}
	}
}

// Committed files hold these hashes, so a change here would make them all stale.
func TestHashesNeverChange(t *testing.T) {
	var all string
	for _, name := range names {
		all += strings.Join(hashes(sample, name), "")
	}
	point := Type{Name: "p.point", Kind: "struct", Fields: []string{"x"}, Elems: []Type{{Kind: "array", Len: 2, Elems: []Type{{Kind: "int8"}}}}}
	all += Signature("k", []Type{point}, []Type{{Kind: "slice", Elems: []Type{point}}})
	if got, want := hash(all), "3nheok0ecc19z"; got != want {
		t.Errorf("the hashes hash to %s, want %s", got, want)
	}
}
