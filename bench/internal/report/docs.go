package report

import (
	"fmt"
	"slices"
	"strings"
)

// The results stand between these lines of a page.
const (
	beginResults = "<!-- begin results -->\n"
	endResults   = "<!-- end results -->\n"
)

// Insert returns a Markdown page with results in place of those that it held.
func Insert(page, results string) (string, error) {
	before, rest, _ := strings.Cut(page, beginResults)
	_, after, found := strings.Cut(rest, endResults)
	if !found {
		return "", fmt.Errorf("the page lacks the lines %q and %q", beginResults, endResults)
	}
	return before + beginResults + results + endResults + after, nil
}

// Docs is what the documentation shows.
type Docs struct {
	Latest     Report
	FirstSight Report // each blind round as it was first timed, in order
}

// all returns the latest rows of every suite of kernels, as one table.
func (d Docs) all() Table {
	all := Table{Kernels: true}
	var cards []string
	for _, t := range d.Latest.Tables {
		if t.Kernels {
			all.Rows, cards = append(all.Rows, t.counted()...), append(cards, t.card())
		}
	}
	slices.Sort(cards)
	all.Title, all.Machine = fmt.Sprintf("All %d kernels, now", len(all.Rows)), strings.Join(slices.Compact(cards), " and ")
	return all
}

// sets returns the tables that sum up the kernels' speed.
func (d Docs) sets() (sets []Table) {
	for _, t := range d.FirstSight.Tables {
		t.Title += ", at first sight"
		sets = append(sets, t)
	}
	return slices.DeleteFunc(append(sets, d.all()), func(t Table) bool {
		_, count := t.mean()
		return count == 0
	})
}

// Headline returns the README's figures.
func (d Docs) Headline() string {
	var text string
	if rounds := d.FirstSight.Tables; len(rounds) > 0 {
		last := rounds[len(rounds)-1]
		mean, count := last.mean()
		text = fmt.Sprintf("- **%.2f** for %d new kernels that the optimiser had never seen, timed once; the worst took %.2f (%s).\n",
			mean, count, last.worst().ratio(), last.card())
	}
	all := d.all()
	if mean, count := all.mean(); count > 0 {
		text += fmt.Sprintf("- **%.2f** for all %d kernels of the benchmark, on most of which it has been tuned; the worst takes %.2f (%s).\n",
			mean, count, all.worst().ratio(), all.card())
	}
	return text
}

// Tables returns the summary, and then each suite's table.
func (d Docs) Tables() string {
	lines := [][]string{{"kernels", "geometric mean", "worst", "card", "compiler's commit"}}
	for _, t := range d.sets() {
		mean, _ := t.mean()
		lines = append(lines, []string{t.Title, fmt.Sprintf("%.3f", mean), fmt.Sprintf("%.3f, %s", t.worst().ratio(), t.worst().Name), t.card(), t.Commit})
	}
	text, machine := align(lines)+"\n", ""
	for _, t := range d.Latest.Tables {
		if t.Machine != machine {
			text, machine = text+"What follows was measured on "+t.Machine+".\n\n", t.Machine
		}
		first, _ := d.FirstSight.Table(t.Name)
		text += t.markdown(first) + "\n"
	}
	return text
}
