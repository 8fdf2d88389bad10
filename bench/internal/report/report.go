// Package report holds the results of a run, and writes them as tables and as a chart.
// It needs no GPU, so the docs can be made anywhere from saved results.
package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
)

// A Report is one run, or several merged.
type Report struct{ Tables []Table }

// A Table is the result of one suite.
type Table struct {
	Name, Title string
	Machine     string  // the card, then a comma and the rest of the hardware and the software
	Commit      string  `json:",omitzero"` // of the compiler, for a blind round's first timing
	Kernels     bool    `json:",omitzero"` // Go kernels against their twins, which have a mean and a worst
	MeanTarget  float64 `json:",omitzero"`
	Rows        []Row
}

// A Row is the result of one case.
type Row struct {
	Name, Size string
	PeerName   string  `json:",omitzero"`
	Go, Peer   Timing  `json:",omitzero"`
	Bytes      int     `json:",omitzero"` // moved by one operation
	Target     float64 `json:",omitzero"` // the most that the ratio may be
	Limit      float64 `json:",omitzero"` // the most seconds that Go may take, where there is no peer
	Aside      bool    `json:",omitzero"` // left out of the mean
	Note       string  `json:",omitzero"`
	Error      string  `json:",omitzero"`
}

// A Timing is the quartiles of the seconds that one operation took.
type Timing struct{ Low, Median, High float64 }

func (t Timing) spread() float64 {
	if t.Median == 0 {
		return 0
	}
	return (t.High - t.Low) / t.Median
}

func (r Row) compared() bool { return r.Error == "" && r.Peer.Median > 0 }

func (r Row) ratio() float64 { return r.Go.Median / r.Peer.Median }

func (t Table) card() string {
	card, _, _ := strings.Cut(t.Machine, ",")
	return card
}

// counted returns the rows that count towards the mean.
func (t Table) counted() []Row {
	return slices.DeleteFunc(slices.Clone(t.Rows), func(r Row) bool { return r.Aside })
}

// mean returns the geometric mean of the kernels' ratios. There is none if a row that counts has no ratio.
func (t Table) mean() (mean float64, count int) {
	rows := t.counted()
	if !t.Kernels || len(rows) == 0 {
		return 0, 0
	}
	var logs float64
	for _, r := range rows {
		if !r.compared() {
			return 0, 0
		}
		logs += math.Log(r.ratio())
	}
	return math.Exp(logs / float64(len(rows))), len(rows)
}

// worst returns the row with the largest ratio, of a table that has a mean.
func (t Table) worst() Row {
	return slices.MaxFunc(t.counted(), func(a, b Row) int { return cmp.Compare(a.ratio(), b.ratio()) })
}

// Table finds a suite's table.
func (r Report) Table(name string) (t Table, found bool) {
	at := slices.IndexFunc(r.Tables, func(t Table) bool { return t.Name == name })
	if at < 0 {
		return t, false
	}
	return r.Tables[at], true
}

// Row finds a case's row.
func (t Table) Row(name string) (r Row, found bool) {
	at := slices.IndexFunc(t.Rows, func(r Row) bool { return r.Name == name })
	if at < 0 {
		return r, false
	}
	return t.Rows[at], true
}

// Failed reports whether any case gave an error or a wrong answer.
func (r Report) Failed() bool {
	return slices.ContainsFunc(r.Tables, func(t Table) bool {
		return slices.ContainsFunc(t.Rows, func(r Row) bool { return r.Error != "" })
	})
}

// Merge adds the rows of another run, in place of any of the same table and name.
// The rows of one table must come from one machine.
func (r *Report) Merge(other Report) error {
	for _, t := range other.Tables {
		old, _ := r.Table(t.Name)
		for _, row := range old.Rows {
			if _, replaced := t.Row(row.Name); replaced {
				continue
			}
			if old.Machine != t.Machine {
				return fmt.Errorf("%s/%s was measured on %s, and other cases of that suite on %s", t.Name, row.Name, old.Machine, t.Machine)
			}
			t.Rows = append(t.Rows, row)
		}
		r.Tables = append(slices.DeleteFunc(r.Tables, func(have Table) bool { return have.Name == t.Name }), t)
	}
	return nil
}
