package main

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/gouda-gpu/gouda/internal/abi/fingerprint"
	"github.com/gouda-gpu/gouda/internal/compiler/launcher"
)

// An output is a generated file. With nil contents, it should not exist.
type output struct {
	path     string
	contents []byte
}

// outputsIn lists a folder's files, given their contents by name, and those that an earlier run may have left.
func outputsIn(dir string, contents map[string][]byte) (outputs []output) {
	entries, _ := os.ReadDir(dir) // go list has read it
	names := slices.Collect(maps.Keys(contents))
	for _, entry := range entries {
		if fingerprint.IsGenerated(entry.Name()) {
			names = append(names, entry.Name())
		}
	}
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		outputs = append(outputs, output{filepath.Join(dir, name), contents[name]})
	}
	return outputs
}

// current reports whether the file is as it should be. Git may have given it CRLF line ends.
func (o output) current() bool {
	old, err := os.ReadFile(o.path)
	if o.contents == nil {
		return !bytes.Contains(old, []byte(launcher.Banner)) // somebody else's file is not ours to remove
	}
	return err == nil && bytes.Equal(bytes.ReplaceAll(old, []byte("\r\n"), []byte("\n")), o.contents)
}

func checkOutputs(outputs []output) error {
	var errs []error
	for _, o := range outputs {
		if !o.current() {
			errs = append(errs, fmt.Errorf("%s is out of date; run go generate", o.path))
		}
	}
	return errors.Join(errs...)
}

// writeOutputs puts no file in place until all are written, so that a full disk
// or a folder that is read-only leaves the old ones whole.
func writeOutputs(outputs []output) error {
	outputs = slices.DeleteFunc(outputs, output.current)
	draft := func(o output) string { return fmt.Sprintf("%s.%d.tmp", o.path, os.Getpid()) }
	for _, o := range outputs {
		if o.contents == nil {
			continue
		}
		defer os.Remove(draft(o)) //nolint:errcheck // it is gone unless something else has failed
		if err := os.WriteFile(draft(o), o.contents, 0o666); err != nil {
			return fmt.Errorf("gouda gen: %w", err)
		}
	}
	for _, o := range outputs {
		var err error
		if o.contents == nil {
			err = os.Remove(o.path)
		} else {
			err = os.Rename(draft(o), o.path)
		}
		if err != nil {
			return fmt.Errorf("gouda gen: %w", err)
		}
	}
	return nil
}
