package main

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
)

// report prints the verdicts by suite. Its error says how many were wrong.
func report(w io.Writer, engine string, verdicts []verdict, verbose bool) error {
	var out strings.Builder
	fmt.Fprintf(&out, "run on %s\n", engine)
	allWrong := 0
	for _, suite := range []string{programSuite, testFunctionSuite, arithmeticSuite} {
		var passed, refused, wrong, calls int
		var lines strings.Builder
		reasons := map[string]int{}
		for _, v := range verdicts {
			switch {
			case v.suite != suite:
			case v.wrong:
				wrong++
				fmt.Fprintf(&lines, "  WRONG %s: %s\n", v.name, v.detail)
			case v.refused != "":
				refused++
				reasons[v.refused]++
				if verbose {
					first, _, _ := strings.Cut(cmp.Or(v.detail, v.refused), "\n")
					fmt.Fprintf(&lines, "  refused %s: %s\n", v.name, first)
				}
			default:
				passed++
				calls += v.calls
				if verbose {
					fmt.Fprintf(&lines, "  passed %s\n", v.name)
				}
			}
		}
		if passed+refused+wrong == 0 {
			continue
		}
		fmt.Fprintf(&out, "\n%s: %d passed, %d refused, %d wrong\n", suite, passed, refused, wrong)
		if calls > 0 {
			fmt.Fprintf(&out, "  %d calls in all\n", calls)
		}
		byCount := func(a, b string) int { return cmp.Or(reasons[b]-reasons[a], cmp.Compare(a, b)) }
		for _, reason := range slices.SortedFunc(maps.Keys(reasons), byCount) {
			fmt.Fprintf(&out, "  %4d refused: %s\n", reasons[reason], reason)
		}
		out.WriteString(lines.String())
		allWrong += wrong
	}
	if _, err := io.WriteString(w, out.String()); err != nil || allWrong == 0 {
		return err
	}
	return fmt.Errorf("%d wrong", allWrong)
}
