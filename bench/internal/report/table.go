package report

import (
	"fmt"
	"strings"
	"unicode/utf8"
)

// Markdown returns the table with its columns lined up, so that it reads in a terminal too.
func (t Table) Markdown() string { return t.markdown(Table{}) }

// markdown also gives the ratios that the cases had in first, if that has them.
func (t Table) markdown(first Table) string {
	lines := [][]string{{"case", "size", "peer", "Go's time", "peer's time", "Go's GB/s", "spread", "ratio", "target", "ratio at first sight"}}
	var notes []string
	for _, r := range t.Rows {
		var then string
		if was, _ := first.Row(r.Name); was.compared() {
			then = fmt.Sprintf("%.3f", was.ratio())
		}
		lines = append(lines, append(r.cells(), then))
		for _, note := range []string{r.Error, r.Note} {
			if note != "" {
				notes = append(notes, fmt.Sprintf("- %s: %s\n", r.Name, note))
			}
		}
	}
	if mean, count := t.mean(); count > 0 {
		worst := t.worst()
		lines = append(lines,
			summary("geometric mean", fmt.Sprintf("of %d", count), mean, t.MeanTarget),
			summary("worst", worst.Name, worst.ratio(), worst.Target))
	}
	text := "### " + t.Title + "\n\n" + align(lines)
	if len(notes) > 0 {
		text += "\n" + strings.Join(notes, "")
	}
	return text
}

func summary(name, of string, ratio, target float64) []string {
	return []string{name, of, "", "", "", "", "", fmt.Sprintf("%.3f", ratio), ratioVerdict(ratio, target), ""}
}

func (r Row) cells() []string {
	if r.Error != "" {
		return []string{r.Name, r.Size, r.PeerName, "FAILED", "", "", "", "", ""}
	}
	if r.Go.Median == 0 {
		return []string{r.Name, r.Size, r.PeerName, "not timed", "", "", "", "", ""}
	}
	var peer, rate, ratio, target string
	if r.Bytes > 0 {
		rate = fmt.Sprintf("%.0f", float64(r.Bytes)/r.Go.Median/1e9)
	}
	if r.Limit > 0 {
		target = verdict(duration(r.Limit), r.Go.Median <= r.Limit)
	}
	if r.compared() {
		peer, ratio = duration(r.Peer.Median), fmt.Sprintf("%.3f", r.ratio())
		target = ratioVerdict(r.ratio(), r.Target)
	}
	spread := fmt.Sprintf("%.1f%%", 100*max(r.Go.spread(), r.Peer.spread()))
	return []string{r.Name, r.Size, r.PeerName, duration(r.Go.Median), peer, rate, spread, ratio, target}
}

func ratioVerdict(ratio, target float64) string {
	if target == 0 {
		return ""
	}
	return verdict(fmt.Sprintf("%.2f", target), ratio <= target)
}

func verdict(target string, met bool) string {
	if met {
		return "≤ " + target + " met"
	}
	return "≤ " + target + " **missed**"
}

// duration writes seconds to three figures.
func duration(seconds float64) string {
	value := seconds * 1e9
	for _, unit := range []string{"ns", "µs", "ms"} {
		if value < 999.5 {
			return fmt.Sprintf("%.3g %s", value, unit)
		}
		value /= 1000
	}
	return fmt.Sprintf("%.3g s", value)
}

// align pads the cells of each column to one width, and drops columns that have only a heading.
func align(lines [][]string) string {
	widths := make([]int, len(lines[0]))
	for _, line := range lines[1:] {
		for i, cell := range line {
			if cell != "" {
				widths[i] = max(widths[i], utf8.RuneCountInString(cell), utf8.RuneCountInString(lines[0][i]))
			}
		}
	}
	rule := make([]string, len(widths))
	for i, width := range widths {
		rule[i] = strings.Repeat("-", width)
	}
	var text strings.Builder
	for _, line := range append([][]string{lines[0], rule}, lines[1:]...) {
		for i, cell := range line {
			if widths[i] > 0 {
				fmt.Fprintf(&text, "| %-*s ", widths[i], cell)
			}
		}
		text.WriteString("|\n")
	}
	return text.String()
}
