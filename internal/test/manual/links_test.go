package manual

import (
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/gouda-gpu/gouda/internal/test/testenv"
)

var (
	codeSpan    = regexp.MustCompile("`[^`]*`")
	link        = regexp.MustCompile(`(?:\]\(|src=")([^)"]+)`)
	punctuation = regexp.MustCompile(`[^\pL\pN _-]`)
)

// anchors returns the fragments that GitHub gives to the page's headings.
func (p page) anchors() []string {
	var anchors []string
	for _, l := range p.prose {
		if strings.HasPrefix(l.text, "#") {
			heading := strings.ToLower(strings.TrimLeft(l.text, "# "))
			anchors = append(anchors, strings.ReplaceAll(punctuation.ReplaceAllString(heading, ""), " ", "-"))
		}
	}
	return anchors
}

func TestLinksLeadSomewhere(t *testing.T) {
	pages := readPages(t)
	inReadme := map[string]bool{}
	for _, p := range pages {
		for _, l := range p.prose {
			for _, match := range link.FindAllStringSubmatch(codeSpan.ReplaceAllString(l.text, ""), -1) {
				if strings.HasPrefix(match[1], "https://") {
					continue
				}
				file, anchor, _ := strings.Cut(match[1], "#")
				target := p.path
				if file != "" {
					target = path.Join(path.Dir(p.path), file)
				}
				inReadme[target] = inReadme[target] || p.path == "README.md"
				if _, err := os.Stat(filepath.Join(testenv.Root(t), target)); err != nil {
					t.Errorf("%s: there is no %s", p.at(l.number), target)
				} else if anchor != "" && !slices.Contains(readPage(t, target).anchors(), anchor) {
					t.Errorf("%s: %s has no heading #%s", p.at(l.number), target, anchor)
				}
			}
		}
	}
	for _, p := range pages {
		if path.Dir(p.path) == "docs" && !inReadme[p.path] {
			t.Errorf("the README does not link to %s", p.path)
		}
	}
}
