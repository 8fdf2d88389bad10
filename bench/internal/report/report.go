// Package report holds the results of a run, and writes them as tables and as a chart.
// It needs no GPU, so the docs can be made anywhere from saved results.
package report

import (
	"math"
	"slices"
)

// A Report is one run.
type Report struct {
	Machine string // the hardware and the software
	Tables  []Table
}

// A Table is the result of one suite.
type Table struct {
	Name, Title string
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

// mean returns the geometric mean of the ratios. There is none if a row that counts has failed.
func (t Table) mean() (mean float64, count int) {
	var logs float64
	for _, r := range t.Rows {
		if r.Aside {
			continue
		}
		if !r.compared() {
			return 0, 0
		}
		logs += math.Log(r.ratio())
		count++
	}
	if count == 0 || !t.Kernels {
		return 0, 0
	}
	return math.Exp(logs / float64(count)), count
}

// worst returns the row with the largest ratio, among those that count.
func (t Table) worst() (worst Row) {
	for _, r := range t.Rows {
		if r.compared() && !r.Aside && (!worst.compared() || r.ratio() > worst.ratio()) {
			worst = r
		}
	}
	return worst
}

// Failed reports whether any case gave an error or a wrong answer.
func (r Report) Failed() bool {
	return slices.ContainsFunc(r.Tables, func(t Table) bool {
		return slices.ContainsFunc(t.Rows, func(r Row) bool { return r.Error != "" })
	})
}

// Merge adds the rows of another run, in place of any of the same table and name.
func (r *Report) Merge(other Report) {
	if r.Machine == "" {
		r.Machine = other.Machine
	}
	for _, t := range other.Tables {
		at := slices.IndexFunc(r.Tables, func(have Table) bool { return have.Name == t.Name })
		if at < 0 {
			r.Tables = append(r.Tables, t)
			continue
		}
		kept := slices.DeleteFunc(r.Tables[at].Rows, func(have Row) bool {
			return slices.ContainsFunc(t.Rows, func(row Row) bool { return row.Name == have.Name })
		})
		t.Rows = append(kept, t.Rows...)
		r.Tables[at] = t
	}
}
