package main

import (
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/gouda-gpu/gouda/bench/internal/report"
)

// firstSight holds each blind round's first timing, which is never measured again.
//
//go:embed first_sight.json
var firstSight []byte

func saveResults(file string, results report.Report) error {
	data, err := json.MarshalIndent(results, "", "\t")
	if err != nil {
		return err
	}
	return os.WriteFile(file, append(data, '\n'), 0o666)
}

// loadResults merges saved runs, later ones over earlier ones, and prints the tables.
func loadResults(files []string, out io.Writer) (report.Report, error) {
	var results report.Report
	for _, file := range files {
		data, err := os.ReadFile(file)
		if err != nil {
			return results, err
		}
		var saved report.Report
		if err := json.Unmarshal(data, &saved); err != nil {
			return results, fmt.Errorf("%s: %w", file, err)
		}
		if err := results.Merge(saved); err != nil {
			return results, fmt.Errorf("%s: %w", file, err)
		}
	}
	results.Tables = arrange(results)
	for _, table := range results.Tables {
		fmt.Fprintln(out, table.Markdown())
	}
	return results, nil
}

// arrange puts tables and their rows in the order of the suites, and drops those that no suite has.
func arrange(results report.Report) (arranged []report.Table) {
	for _, suite := range suites {
		saved, found := results.Table(suite.Name)
		if !found {
			continue
		}
		table := saved
		table.Rows = nil
		for _, c := range suite.Cases {
			if row, found := saved.Row(c.Name); found {
				table.Rows = append(table.Rows, row)
			}
		}
		if len(table.Rows) == len(suite.Cases) { // parts of a suite have made the whole
			table.MeanTarget = suite.MeanTarget
		}
		arranged = append(arranged, table)
	}
	return arranged
}

// writeDocs rewrites the tables and the chart in dir, and the figures of the README beside it.
func writeDocs(dir string, results report.Report) error {
	docs := report.Docs{Latest: results}
	if err := json.Unmarshal(firstSight, &docs.FirstSight); err != nil {
		return fmt.Errorf("first_sight.json: %w", err)
	}
	return errors.Join(
		insert(filepath.Join(dir, "performance.md"), docs.Tables()),
		insert(filepath.Join(dir, "..", "README.md"), docs.Headline()),
		os.WriteFile(filepath.Join(dir, "performance.svg"), []byte(docs.SVG()), 0o666))
}

func insert(file, results string) error {
	old, err := os.ReadFile(file)
	if err != nil {
		return err
	}
	page, err := report.Insert(string(old), results)
	if err != nil {
		return fmt.Errorf("%s: %w", file, err)
	}
	return os.WriteFile(file, []byte(page), 0o666)
}
