package compiler_test

import (
	"regexp"
	"testing"

	"github.com/gouda-gpu/gouda/internal/compiler"
	"github.com/gouda-gpu/gouda/internal/compiler/frontend"
	"github.com/gouda-gpu/gouda/internal/test/kerneltest"
)

func TestExplainListsOnlyWhatTheBestVariantPaysFor(t *testing.T) {
	pkg, err := kerneltest.LoadFiles(t, map[string]string{"k.go": `package k

import "github.com/gouda-gpu/gouda/kernel"

//gouda:kernel
func k(t kernel.Thread, y, x []int32, start, at []uint16) {
	for i := range t.Range(len(y)) {
		var counts [300]int32
		for j := int(start[i]); j < int(start[i+1]); j++ {
			n := x[j]
			counts[at[j]] += n
		}
		y[i] = counts[i%300]
	}
}`})
	if err != nil {
		t.Fatal(err)
	}
	f, refusals := frontend.New(pkg).Lower(pkg.Kernels[0].Instances[0], frontend.Options{})
	if f == nil {
		t.Fatal(refusals)
	}
	text, err := compiler.Explain(f)
	want := regexp.MustCompile(`^k: PTX instructions: .*fast \d+, .*general \d+
	k.go:8: counts is in local memory, 1200 bytes
	k.go:11: an index is checked inside a loop
$`)
	if err != nil || !want.MatchString(text) {
		t.Errorf("got %v and\n%s", err, text)
	}
}
