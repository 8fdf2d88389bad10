package report

import (
	"fmt"
	"html"
	"math"
	"strings"
)

// The chart's geometry, in pixels.
const (
	chartWidth = 760
	plotLeft   = 220
	plotWidth  = 460
	plotTop    = 84
	rowHeight  = 44
)

// SVG draws a line for each set of kernels, with a dot at each kernel's ratio on a logarithmic axis.
func (d Docs) SVG() string {
	sets := d.sets()
	lo, hi := 0.5, 2.0
	for _, set := range sets {
		for _, r := range set.counted() {
			lo, hi = min(lo, r.ratio()), max(hi, r.ratio())
		}
	}
	place := func(ratio float64) int {
		return plotLeft + int(math.Round(math.Log(ratio/lo)/math.Log(hi/lo)*plotWidth))
	}
	bottom := plotTop + rowHeight*len(sets)

	var svg strings.Builder
	line := func(format string, args ...any) { fmt.Fprintf(&svg, format+"\n", args...) }
	line(`<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" font-family="sans-serif" font-size="13" fill="#222">`, chartWidth, bottom+30)
	line(`<rect width="100%%" height="100%%" fill="#fff"/>`)
	line(`<text x="12" y="24" font-size="16" font-weight="bold">Checked Go kernels: time over their CUDA C++ twins'</text>`)
	line(`<text x="12" y="44" font-size="11" fill="#666">A dot is a kernel, and the bar is the geometric mean. Left is faster.</text>`)
	for tick := math.Exp2(math.Ceil(math.Log2(lo))); tick <= hi; tick *= 2 {
		line(`<path d="M%d %dV%d" stroke="#ddd"/>`, place(tick), plotTop, bottom)
		line(`<text x="%d" y="%d" text-anchor="middle">%g</text>`, place(tick), bottom+18, tick)
	}
	line(`<path d="M%d %dV%d" stroke="#222" stroke-dasharray="4 3"/>`, place(1), plotTop-6, bottom)
	line(`<text x="%d" y="%d" text-anchor="middle">CUDA C++</text>`, place(1), plotTop-11)
	line(`<text x="%d" y="%d" text-anchor="end">mean</text>`, chartWidth-12, plotTop-11)
	for i, set := range sets {
		y := plotTop + rowHeight*i + rowHeight/2
		line(`<text x="12" y="%d">%s</text>`, y+4, html.EscapeString(set.Title))
		for k, r := range set.counted() { // staggered, so that equal ratios do not hide each other
			line(`<circle cx="%d" cy="%d" r="4" fill="#00add8" fill-opacity="0.6"><title>%s %.2f</title></circle>`,
				place(r.ratio()), y+k%5*3-6, html.EscapeString(r.Name), r.ratio())
		}
		mean, _ := set.mean()
		worst := set.worst()
		line(`<text x="%d" y="%d" font-size="10" fill="#666" text-anchor="middle">%s</text>`, place(worst.ratio()), y-14, html.EscapeString(worst.Name))
		line(`<rect x="%d" y="%d" width="3" height="24" fill="#f2a900"/>`, place(mean)-1, y-12)
		line(`<text x="%d" y="%d" text-anchor="end" font-weight="bold">%.2f</text>`, chartWidth-12, y+4, mean)
	}
	line(`</svg>`)
	return svg.String()
}
