// Conformance runs the installed Go's own tests as kernels, and reports which
// pass, which the compiler refuses and why, and which come out wrong.
//
//	go run ./internal/test/conformance [-run REGEXP] [-v]
//
// It reads them from GOROOT each time. Each runs unoptimised and optimised, on
// the GPU if there is one and otherwise in the PTX interpreter. For a machine
// with a GPU and no Go, -save writes the compiled cases and -load runs them.
package main

import (
	"compress/gzip"
	"encoding/gob"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"regexp"
)

type options struct {
	run, save, load string
	verbose         bool
}

func main() {
	var o options
	flag.StringVar(&o.run, "run", "", "only the files whose path matches this `regexp`")
	flag.StringVar(&o.save, "save", "", "compile the cases into this `file`, and run nothing")
	flag.StringVar(&o.load, "load", "", "run the cases that -save wrote to this `file`")
	flag.BoolVar(&o.verbose, "v", false, "list every case")
	flag.Parse()
	if err := run(os.Stdout, o); err != nil {
		fmt.Fprintln(os.Stderr, "conformance:", err)
		os.Exit(1)
	}
}

func run(w io.Writer, o options) error {
	filter, err := regexp.Compile(o.run)
	if err != nil {
		return err
	}
	var cases []*testCase
	if o.load != "" {
		cases, err = loadCases(o.load)
	} else {
		cases, err = compileCases(filter)
	}
	switch {
	case err != nil:
		return err
	case len(cases) == 0:
		return errors.New("there are no cases to run")
	case o.save != "":
		return saveCases(o.save, cases)
	}
	engine, err := openEngine()
	if err != nil {
		return err
	}
	return report(w, engine.name, engine.judgeAll(cases), o.verbose)
}

func compileCases(filter *regexp.Regexp) ([]*testCase, error) {
	tools, err := findToolchain()
	if err != nil {
		return nil, err
	}
	var cases []*testCase
	for _, suite := range []func(toolchain, *regexp.Regexp) ([]*testCase, error){programCases, testFunctionCases, arithmeticCases} {
		more, err := suite(tools, filter)
		if err != nil {
			return nil, err
		}
		cases = append(cases, more...)
	}
	return cases, nil
}

func saveCases(path string, cases []*testCase) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	zipped := gzip.NewWriter(file)
	return errors.Join(gob.NewEncoder(zipped).Encode(cases), zipped.Close(), file.Close())
}

func loadCases(path string) (cases []*testCase, err error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, file.Close()) }()
	unzipped, err := gzip.NewReader(file)
	if err == nil {
		err = gob.NewDecoder(unzipped).Decode(&cases)
	}
	if err != nil {
		return nil, fmt.Errorf("%s is not what -save writes: %w", path, err)
	}
	return cases, nil
}
