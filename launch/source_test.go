package launch

import (
	"strings"
	"testing"

	"github.com/gouda-gpu/gouda/internal/abi"
	"github.com/gouda-gpu/gouda/internal/abi/fingerprint"
)

func TestSitesFollowTheirDeclarations(t *testing.T) {
	const first, second = "func a() {\n\tone()\n}\n", "func b() {\n\ttwo()\n}\n"
	k := &abi.Kernel{Sites: []abi.Site{{File: "k.go", Line: 2}, {File: "k.go", Line: 5}, {File: "other/k.go", Line: 2}}}
	for _, d := range fingerprint.Declarations([]byte(first + second)) {
		k.Source = append(k.Source, abi.Declaration{File: "k.go", Line: d.Line, Hash: d.Hash})
	}
	now := sourceFile{}
	for _, d := range fingerprint.Declarations([]byte(second + strings.Repeat("// host\n", 10) + first)) {
		now[d.Hash] = d
	}
	code := &Code{sources: map[string]sourceFile{"k.go": now}}
	if err := code.followSource("a", k); err != nil {
		t.Fatal(err)
	}
	for i, want := range []int{15, 2, 2} {
		if got := k.Sites[i].Line; got != want {
			t.Errorf("site %d is on line %d, want %d", i, got, want)
		}
	}
}
