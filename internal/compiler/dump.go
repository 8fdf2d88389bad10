package compiler

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gouda-gpu/gouda/internal/compiler/ir"
	"github.com/gouda-gpu/gouda/internal/compiler/opt"
)

// Frontend is the stage before the first pass.
const Frontend = "frontend"

// Stages lists what Dump can print the IR after.
func Stages() []string { return append([]string{Frontend}, opt.PassNames()...) }

// Dump returns the text of f after one of the Stages: once for each time that
// the pass runs, in each variant that is tried.
func Dump(f *ir.Func, stage string) (texts []string, err error) {
	if stage == Frontend {
		return []string{fmt.Sprintf("// %s, after %s\n%v", f.Name, stage, f.Clone())}, nil
	}
	if !slices.Contains(Stages(), stage) {
		return nil, fmt.Errorf("there is no pass %q; the passes are %s", stage, strings.Join(Stages(), ", "))
	}
	_, err = build(f, true, func(pass string, v *opt.Variant) error {
		if pass == stage {
			texts = append(texts, fmt.Sprintf("// %s, variant %v, after %s\n%s", f.Name, v.Name(), pass, v.Dump()))
		}
		return v.Verify()
	})
	return texts, err
}
