package randkernel_test

import (
	"flag"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/gouda-gpu/gouda/internal/abi"
	"github.com/gouda-gpu/gouda/internal/test/kernelrun"
	"github.com/gouda-gpu/gouda/internal/test/kerneltest"
	"github.com/gouda-gpu/gouda/internal/test/randkernel"
)

var (
	reduce  = flag.Int64("reduce", -1, "shrink the kernel of this `seed` while the optimiser still gets it wrong")
	ptxFile = flag.String("ptx", "", "write the optimised PTX of the shrunken kernel to this `file`")
)

// TestReduce is a tool. It compares with the unoptimised PTX, to spare a Go build at each step.
func TestReduce(t *testing.T) {
	if *reduce < 0 {
		t.Skip("needs -reduce")
	}
	k := randkernel.Generate(uint64(*reduce))
	r := reducer{t: t, kernel: k, cases: askGo(t, k.Seed, 1)[0].Cases}
	lines := strings.SplitAfter(k.Source, "\n")
	if !r.wrong(lines) {
		t.Fatalf("the optimiser does not change what this kernel does:\n%s\n%+v", k.Source, r.cases)
	}
	for shrunk := true; shrunk; {
		shrunk = false
		for i := len(lines) - 1; i >= 0; i-- {
			for _, smaller := range without(lines, i) {
				if r.wrong(smaller) {
					lines, shrunk, i = smaller, true, min(i, len(smaller))
					break
				}
			}
		}
	}
	if *ptxFile != "" {
		if err := os.WriteFile(*ptxFile, []byte(r.ptx), 0o600); err != nil {
			t.Error(err)
		}
	}
	t.Errorf("%s\n%s", r.report, strings.Join(lines, ""))
}

// without returns the source less line i, or less the block that it opens, or less just its braces.
func without(lines []string, i int) [][]string {
	indent := lines[i][:len(lines[i])-len(strings.TrimLeft(lines[i], "\t"))]
	switch {
	case indent == "" || strings.HasPrefix(lines[i], indent+"}"):
		return nil
	case !strings.HasSuffix(lines[i], "{\n"):
		return [][]string{slices.Concat(lines[:i], lines[i+1:])}
	}
	end := i + slices.Index(lines[i:], indent+"}\n")
	return [][]string{slices.Concat(lines[:i], lines[end+1:]), slices.Concat(lines[:i], lines[i+1:end], lines[end+1:])}
}

type reducer struct {
	t           *testing.T
	kernel      *randkernel.Kernel
	cases       []randkernel.Case
	report, ptx string
}

var labelDefinition = regexp.MustCompile(`L\d+: `)

func (r *reducer) wrong(lines []string) bool {
	source := strings.Join(lines, "")
	source = labelDefinition.ReplaceAllStringFunc(source, func(label string) string {
		if strings.Contains(source, " "+strings.TrimSuffix(label, ": ")+"\n") {
			return label
		}
		return ""
	})
	files := randkernel.Files(nil)
	files[r.kernel.Name+".go"] = source
	pkg, err := kerneltest.LoadFiles(r.t, files)
	if err != nil || len(pkg.Kernels) == 0 {
		return false
	}
	k, err := kerneltest.Compile(pkg, pkg.Kernels[0], pkg.Kernels[0].Instances[0])
	if err != nil {
		r.report = err.Error()
		return strings.Contains(r.report, "internal compiler error")
	}
	for i, c := range r.cases {
		in := r.kernel.Input(&c)
		want, err := simulate(k.Plain, in)
		if err != nil {
			continue
		}
		got, err := simulate(k.Optimised, in)
		if err == nil && (want.Fault == nil || got.Fault == nil || len(c.Faults) == 1) {
			err = in.Compare(want, got, 0)
		}
		if err != nil {
			r.report, r.ptx, r.cases = fmt.Sprintf("%v\n%+v", err, c), k.Optimised.PTX(abi.SM70), r.cases[i:i+1]
			return true
		}
	}
	return false
}

func simulate(k *abi.Kernel, in *kernelrun.Input) (*kernelrun.Outcome, error) {
	p, err := kernelrun.Simulate(k)
	if err != nil {
		return nil, err
	}
	return p.Run(in)
}
