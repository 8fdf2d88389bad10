// Bench times gouda against CUDA C++, NVIDIA's libraries and hand-written Go.
//
//	go run ./bench [flags] [suite | suite/case]...
//
// Each argument is a pattern such as kernels, 'kernels/matmul*' or '*/scan'. With none,
// everything runs that the machine can. docs/performance.md describes the method.
package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gouda-gpu/gouda/bench/internal/harness"
	"github.com/gouda-gpu/gouda/bench/internal/report"
	"github.com/gouda-gpu/gouda/cuda"
)

func main() {
	if err := run(os.Args[1:], os.Stdout); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run(args []string, out io.Writer) error {
	userCache, _ := os.UserCacheDir() // without one, the cache is in the working folder
	var opts harness.Options
	flags := flag.NewFlagSet("bench", flag.ExitOnError)
	flags.IntVar(&opts.Rounds, "rounds", 11, "samples of each side; 0 only checks the answers")
	flags.BoolVar(&opts.Small, "small", false, "use tiny problems, to check the answers, of kernels against plain Go too, on any device")
	flags.StringVar(&opts.Cache, "cache", filepath.Join(userCache, "gouda-bench"), "the `folder` of compiled C++")
	compile := flags.String("compile", "", "only compile the C++ for `arch`, such as sm_90, and print the paths; needs no GPU")
	save := flags.String("save", "", "write the results to a JSON `file`")
	commit := flags.String("commit", "", "the compiler's `commit`, to be saved with a blind round")
	load := flags.String("load", "", "take the results from JSON `files`, separated by commas, and run nothing")
	docs := flags.String("docs", "", "put the results in performance.md and performance.svg in this `folder`, and in the README beside it")
	if err := flags.Parse(args); err != nil {
		return err
	}
	if opts.Rounds < 0 {
		return errors.New("-rounds must not be negative")
	}
	chosen, err := choose(suites, flags.Args())
	if err != nil {
		return err
	}
	if *compile != "" {
		paths, err := harness.CompileAll(chosen, opts.Cache, *compile)
		fmt.Fprintln(out, strings.Join(paths, "\n"))
		return err
	}

	var results report.Report
	if *load != "" {
		results, err = loadResults(strings.Split(*load, ","), out)
	} else {
		results, err = measure(chosen, opts, *commit, out)
	}
	if err == nil && *save != "" {
		err = saveResults(*save, results)
	}
	if err == nil && results.Failed() {
		err = errors.New("some cases failed")
	}
	if err == nil && *docs != "" {
		err = writeDocs(*docs, results)
	}
	return err
}

// choose returns the suites cut down to the cases that match a pattern.
func choose(all []harness.Suite, patterns []string) ([]harness.Suite, error) {
	if len(patterns) == 0 {
		return all, nil
	}
	unused := slices.Clone(patterns)
	var chosen []harness.Suite
	var names []string
	for _, suite := range all {
		names = append(names, suite.Name)
		cases := slices.DeleteFunc(slices.Clone(suite.Cases), func(c harness.Case) bool {
			matches := func(pattern string) bool {
				ok, _ := path.Match(pattern, suite.Name+"/"+c.Name) // a malformed pattern matches nothing
				return ok || pattern == suite.Name
			}
			unused = slices.DeleteFunc(unused, matches)
			return !slices.ContainsFunc(patterns, matches)
		})
		if len(cases) < len(suite.Cases) {
			suite.MeanTarget = 0 // the target is for the mean of them all
		}
		if suite.Cases = cases; len(cases) > 0 {
			chosen = append(chosen, suite)
		}
	}
	if len(unused) > 0 {
		return nil, fmt.Errorf("no case matches %q; the suites are %s", unused[0], strings.Join(names, ", "))
	}
	return chosen, nil
}

func measure(chosen []harness.Suite, opts harness.Options, commit string, out io.Writer) (report.Report, error) {
	var results report.Report
	machine := describeHost()
	// This device stays open so that the GPU's context outlives each case's own device.
	gpu, err := cuda.Open("gpu")
	if err != nil && !errors.Is(err, cuda.ErrNoGPU) {
		return results, err
	}
	if err == nil {
		defer gpu.Close()
		var description string
		if description, opts.Arch, err = describeGPU(gpu); err != nil {
			return results, err
		}
		machine = description + "; " + machine
		_, _ = harness.CompileAll(chosen, opts.Cache, opts.Arch) // a suite that does not compile says so in its rows
	}
	fmt.Fprintf(out, "%s\n\n", machine)
	for _, suite := range chosen {
		if !suite.Runs(opts) {
			fmt.Fprintf(out, "Skipped %s: there is no GPU.\n\n", suite.Name)
			continue
		}
		table := suite.Run(opts)
		table.Machine, table.Commit = machine, commit
		fmt.Fprintln(out, table.Markdown())
		results.Tables = append(results.Tables, table)
	}
	return results, nil
}
