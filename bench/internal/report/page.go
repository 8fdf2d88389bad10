package report

import (
	"fmt"
	"strings"
)

// The results stand between these lines of a page.
const (
	beginResults = "<!-- begin results -->\n"
	endResults   = "<!-- end results -->\n"
)

// Page returns a Markdown page with r in place of the results that it held.
func (r Report) Page(page string) (string, error) {
	before, rest, _ := strings.Cut(page, beginResults)
	_, after, found := strings.Cut(rest, endResults)
	if !found {
		return "", fmt.Errorf("the page lacks the lines %q and %q", beginResults, endResults)
	}
	results := "Measured on " + r.Machine + ".\n\n"
	for _, t := range r.Tables {
		results += t.Markdown() + "\n"
	}
	return before + beginResults + results + endResults + after, nil
}
