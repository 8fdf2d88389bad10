package report

import (
	"cmp"
	"fmt"
	"html"
	"math"
	"slices"
	"strings"
)

// The chart's geometry, in pixels.
const (
	chartWidth = 720
	barsLeft   = 140
	barsWidth  = 520
	barsTop    = 78
	rowHeight  = 22
)

// SVG draws the ratios of the rows that count towards the table's mean, as bars.
func (t Table) SVG(machine string) string {
	type bar struct {
		name, colour string
		ratio        float64
	}
	var bars []bar
	longest := 1.1
	for _, r := range t.Rows {
		if r.compared() && !r.Aside {
			bars = append(bars, bar{r.Name, "#00add8", r.ratio()})
			longest = max(longest, r.ratio())
		}
	}
	slices.SortStableFunc(bars, func(a, b bar) int { return cmp.Compare(a.ratio, b.ratio) })
	if mean, count := t.mean(); count > 0 {
		bars = append(bars, bar{"geometric mean", "#f2a900", mean})
	}
	length := func(ratio float64) int { return int(math.Round(ratio / longest * barsWidth)) }
	bottom := barsTop + rowHeight*len(bars)

	var svg strings.Builder
	line := func(format string, args ...any) { fmt.Fprintf(&svg, format+"\n", args...) }
	line(`<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" font-family="sans-serif" font-size="13" fill="#222">`, chartWidth, bottom+12)
	line(`<rect width="100%%" height="100%%" fill="#fff"/>`)
	line(`<text x="12" y="24" font-size="16" font-weight="bold">%s: time as a ratio, shorter is faster</text>`, html.EscapeString(t.Title))
	line(`<text x="12" y="44" font-size="11" fill="#666">%s</text>`, html.EscapeString(machine))
	for i, b := range bars {
		y := barsTop + rowHeight*i
		line(`<text x="%d" y="%d" text-anchor="end">%s</text>`, barsLeft-8, y+13, html.EscapeString(b.name))
		line(`<rect x="%d" y="%d" width="%d" height="17" fill="%s"/>`, barsLeft, y, length(b.ratio), b.colour)
		line(`<text x="%d" y="%d">%.2f</text>`, barsLeft+barsWidth+12, y+13, b.ratio)
	}
	level := barsLeft + length(1)
	line(`<path d="M%d %dV%d" stroke="#222" stroke-dasharray="4 3"/>`, level, barsTop-6, bottom)
	line(`<text x="%d" y="%d" text-anchor="middle">CUDA C++</text>`, level, barsTop-11)
	line(`</svg>`)
	return svg.String()
}
