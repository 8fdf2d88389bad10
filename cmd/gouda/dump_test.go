package main

import (
	"strings"
	"testing"

	"github.com/gouda-gpu/gouda/internal/test/testenv"
)

func TestDumpPrintsTheIRAfterAPass(t *testing.T) {
	testenv.Go(t)
	t.Chdir(testenv.Root(t))
	for pass, want := range map[string]string{
		"frontend":      "= rangebegin $len(",
		"remove-checks": "variant fast, after remove-checks\n// guard: ",
		"no-such-pass":  `there is no pass "no-such-pass"; the passes are frontend, `,
	} {
		var out strings.Builder
		status := run([]string{"gen", "-dump", pass, "./examples/saxpy"}, &out, &out)
		if !strings.Contains(out.String(), want) || (status != 0) != (pass == "no-such-pass") {
			t.Errorf("-dump %s: status %d, and no %q in\n%s", pass, status, want, &out)
		}
	}
}
