package main

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/gouda-gpu/gouda/bench/internal/kernels"
	"github.com/gouda-gpu/gouda/bench/internal/report"
)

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
		if results.Machine != "" && saved.Machine != results.Machine {
			return results, fmt.Errorf("%s was measured on %s, and the files before it on %s", file, saved.Machine, results.Machine)
		}
		results.Merge(saved)
	}
	results.Tables = arrange(results.Tables)
	for _, table := range results.Tables {
		fmt.Fprintln(out, table.Markdown())
	}
	return results, nil
}

// arrange puts tables and their rows in the order of the suites, and drops those that no suite has.
func arrange(tables []report.Table) (arranged []report.Table) {
	for _, suite := range suites {
		at := slices.IndexFunc(tables, func(t report.Table) bool { return t.Name == suite.Name })
		if at < 0 {
			continue
		}
		table := tables[at]
		table.Rows = nil
		for _, c := range suite.Cases {
			if i := slices.IndexFunc(tables[at].Rows, func(r report.Row) bool { return r.Name == c.Name }); i >= 0 {
				table.Rows = append(table.Rows, tables[at].Rows[i])
			}
		}
		if len(table.Rows) == len(suite.Cases) { // parts of a suite have made the whole
			table.MeanTarget = suite.MeanTarget
		}
		arranged = append(arranged, table)
	}
	return arranged
}

func writeDocs(dir string, results report.Report) error {
	file := filepath.Join(dir, "performance.md")
	old, err := os.ReadFile(file)
	if err != nil {
		return err
	}
	page, err := results.Page(string(old))
	if err != nil {
		return fmt.Errorf("%s: %w", file, err)
	}
	for _, table := range results.Tables {
		if table.Name == kernels.Suite.Name {
			if err := os.WriteFile(filepath.Join(dir, "performance.svg"), []byte(table.SVG(results.Machine)), 0o666); err != nil {
				return err
			}
		}
	}
	return os.WriteFile(file, []byte(page), 0o666)
}
