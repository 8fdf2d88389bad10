package report

import (
	"encoding/xml"
	"slices"
	"strings"
	"testing"
)

func sample() Table {
	return Table{Title: "A & B", Kernels: true, MeanTarget: 0.95, Rows: []Row{
		{Name: "slow", Go: Timing{1.9e-3, 2e-3, 2.1e-3}, Peer: Timing{1e-3, 1e-3, 1e-3}, Target: 1.1},
		{Name: "<fast>", Go: Timing{1e-6, 1e-6, 1e-6}, Peer: Timing{8e-6, 8e-6, 8e-6}, Target: 1.1, Bytes: 3000},
		{Name: "aside", Go: Timing{9, 9, 9}, Peer: Timing{1, 1, 1}, Aside: true},
	}}
}

func TestMarkdown(t *testing.T) {
	const want = `### A & B

| case           | size | Go's time | peer's time | Go's GB/s | spread | ratio | target            |
| -------------- | ---- | --------- | ----------- | --------- | ------ | ----- | ----------------- |
| slow           |      | 2 ms      | 1 ms        |           | 10.0%  | 2.000 | ≤ 1.10 **missed** |
| <fast>         |      | 1 µs      | 8 µs        | 3         | 0.0%   | 0.125 | ≤ 1.10 met        |
| aside          |      | 9 s       | 1 s         |           | 0.0%   | 9.000 |                   |
| geometric mean | of 2 |           |             |           |        | 0.500 | ≤ 0.95 met        |
| worst          | slow |           |             |           |        | 2.000 | ≤ 1.10 **missed** |
`
	if got := sample().Markdown(); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func TestAFailedRowLeavesNoMean(t *testing.T) {
	table := sample()
	table.Rows[0].Error = "wrong answer"
	if got := table.Markdown(); strings.Contains(got, "mean") || !strings.Contains(got, "slow: wrong answer") || !(Report{Tables: []Table{table}}).Failed() {
		t.Errorf("got\n%s", got)
	}
}

func sampleDocs() Docs {
	now, then := sample(), sample()
	now.Machine, then.Machine = "new card, CUDA", "old card, CUDA"
	then.Rows[1].Go.Median = 64e-6
	return Docs{Latest: Report{Tables: []Table{now}}, FirstSight: Report{Tables: []Table{sample(), then}}}
}

func TestTheHeadlineIsTheLastRoundAtFirstSight(t *testing.T) {
	const want = `- **4.00** for 2 new kernels that the optimiser had never seen, timed once; the worst took 8.00 (old card).
- **0.50** for all 2 kernels of the benchmark, on most of which it has been tuned; the worst takes 2.00 (new card).
`
	if got := sampleDocs().Headline(); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func TestTheChartHasADotForEachRatio(t *testing.T) {
	var chart struct {
		Dots []struct {
			X int `xml:"cx,attr"`
		} `xml:"circle"`
		Texts []string `xml:"text"`
	}
	if err := xml.Unmarshal([]byte(sampleDocs().SVG()), &chart); err != nil {
		t.Fatal(err)
	}
	var places []int
	for _, dot := range chart.Dots {
		places = append(places, dot.X-plotLeft)
	}
	// The axis runs from 1/8 to 8, so 2 is two thirds of the way.
	if want := []int{307, 0, 307, plotWidth, 307, 0}; !slices.Equal(places, want) || !slices.Contains(chart.Texts, "<fast>") {
		t.Errorf("the dots are at %v, want %v; the texts are %q", places, want, chart.Texts)
	}
}

func TestPartsOfASuiteMergeOnlyFromOneMachine(t *testing.T) {
	run := func(machine string, rows ...Row) Report {
		return Report{Tables: []Table{{Name: "suite", Machine: machine, Rows: rows}}}
	}
	r := run("one", Row{Name: "a"}, Row{Name: "b"})
	want := []Row{{Name: "b", Size: "new"}, {Name: "c"}, {Name: "a"}}
	if err := r.Merge(run("one", want[0], want[1])); err != nil || len(r.Tables) != 1 || !slices.Equal(r.Tables[0].Rows, want) {
		t.Errorf("got %+v and %v, want the rows %+v", r, err, want)
	}
	if err := r.Merge(run("two", want[0])); err == nil {
		t.Error("a table took rows from two machines")
	}
	if err := r.Merge(run("two", want...)); err != nil || r.Tables[0].Machine != "two" {
		t.Errorf("a whole suite from another machine gave %+v and %v", r, err)
	}
}
