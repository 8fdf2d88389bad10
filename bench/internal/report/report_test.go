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

func TestTheChartHasABarForEachRatio(t *testing.T) {
	var chart struct {
		Rects []struct {
			Width string `xml:"width,attr"`
		} `xml:"rect"`
		Texts []string `xml:"text"`
	}
	if err := xml.Unmarshal([]byte(sample().SVG("a <machine>")), &chart); err != nil {
		t.Fatal(err)
	}
	var widths []string
	for _, r := range chart.Rects[1:] {
		widths = append(widths, r.Width)
	}
	if want := []string{"33", "520", "130"}; !slices.Equal(widths, want) || !slices.Contains(chart.Texts, "<fast>") {
		t.Errorf("the bars are %v wide, want %v; the texts are %q", widths, want, chart.Texts)
	}
}
