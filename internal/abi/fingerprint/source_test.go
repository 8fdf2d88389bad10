package fingerprint

import (
	"slices"
	"strings"
	"testing"
)

const sample = `package p

import (
	"fmt"
	m "math"
)

const (
	first = iota * 2
	second
	tile = 16
)

type (
	a struct{ x, y int }
	b [2]a
)

// k is a kernel.
//
//gouda:kernel
func k(x []float64) {
	x[0] = m.Pi // a remark
	x[1] = 2
}

func host() { fmt.Println("}") }
`

// changed lists the first words of the declarations of sample that edited lacks.
func changed(edited string) (names []string) {
	now := Declarations([]byte(edited))
	for _, d := range Declarations([]byte(sample)) {
		if !slices.ContainsFunc(now, func(n Declaration) bool { return n.Hash == d.Hash }) {
			name, _, _ := strings.Cut(strings.TrimPrefix(sample[d.Offset:d.End], "func "), "(")
			names = append(names, strings.Fields(name)[0])
		}
	}
	return names
}

func TestAnEditChangesOnlyTheDeclarationsThatItTouches(t *testing.T) {
	for _, c := range []struct{ old, new, want string }{
		{"\n", "\r\n", ""},
		{"\t", "    ", ""},
		{"package p", "\ufeff// Licence.\n\npackage p", ""},
		{"a remark", "another", ""},
		{"k is a kernel.", "k is\n// a kernel.", ""},
		{`"fmt"`, "\"fmt\"\n\t\"os\"", ""},
		{"tile = 16", "other = 1\n\ttile = 16", ""},
		{"b [2]a\n", "b [2]a\n\tc int\n", ""},
		{`"}"`, `"{"`, "host"},
		{"x[1] = 2", "x[1] = 3", "k"},
		{"x[1] = 2", "\n\tx[1] = 2", "k"},
		{"gouda:kernel", "gouda:kernel strict", "k"},
		{"//gouda:kernel\n", "", "k"},
		{`m "math"`, `m "other/math"`, "m"},
		{"x, y int", "y, x int", "a"},
		{"iota * 2", "iota * 3", "first second"},
		{"\tsecond", "\tinserted\n\tsecond", "second"},
		{"tile = 16", "tile = 32", "tile"},
	} {
		if got := strings.Join(changed(strings.ReplaceAll(sample, c.old, c.new)), " "); got != c.want {
			t.Errorf("%q to %q changed %q, want %q", c.old, c.new, got, c.want)
		}
	}
}

func TestAnOldCopyInACommentDoesNotCount(t *testing.T) {
	edited := strings.Replace(sample, "x[1] = 2", "x[1] = 3", 1) + "/*\n" + sample + "*/\n"
	if got := changed(edited); !slices.Equal(got, []string{"k"}) {
		t.Errorf("changed %q, want k", got)
	}
}

// Committed files hold these hashes, so a change here would make them all stale.
func TestHashesNeverChange(t *testing.T) {
	var all string
	for _, d := range Declarations([]byte(sample)) {
		all += d.Hash
	}
	point := Type{Name: "p.point", Kind: "struct", Fields: []string{"x"}, Elems: []Type{{Kind: "array", Len: 2, Elems: []Type{{Kind: "int8"}}}}}
	all += Signature("k", []Type{point}, []Type{{Kind: "slice", Elems: []Type{point}}})
	if got, want := hash(all), "4ff69ab25657a958"; got != want {
		t.Errorf("the hashes hash to %s, want %s", got, want)
	}
}
