package main

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"modernc.org/cc/v4"
)

// A function is one symbol to bind.
type function struct {
	symbol, goName string
	signature      *cc.FunctionType
	since          int // the CUDA version that brought it; 0 if unknown
}

// chosenFunctions returns the functions to bind, named and dated. Of several
// forms of one function, the oldest has the plain name.
func (g *generator) chosenFunctions() []function {
	forms := map[string][]function{}
	for _, d := range g.externs {
		if symbol := d.Name(); matches(g.include, symbol) {
			forms[unversioned(symbol)] = append(forms[unversioned(symbol)], function{symbol: symbol, signature: d.Type().(*cc.FunctionType)})
		}
	}
	for symbol, since := range g.older {
		base := unversioned(symbol)
		d := g.typedef(fmt.Sprintf("PFN_%s_v%d", base, since))
		if d == nil {
			d = g.typedef(fmt.Sprintf("PFN_%s_v%d_ptsz", base, since))
		}
		if d == nil {
			g.failf("no header declares %s as of version %d", symbol, since)
			continue
		}
		forms[base] = append(forms[base], function{symbol: symbol, signature: d.Type().(*cc.PointerType).Elem().(*cc.FunctionType), since: since})
	}

	dates := g.dates()
	var all []function
	for _, base := range slices.Sorted(maps.Keys(forms)) {
		list := forms[base]
		slices.SortFunc(list, func(a, b function) int { return cmp.Compare(a.symbol, b.symbol) })
		list = slices.CompactFunc(list, func(a, b function) bool { return a.symbol == b.symbol })
		for i, f := range list {
			f.goName = g.functionName(f.symbol, i > 0)
			// The header's forms are the last ones, so they have the last dates.
			if at := len(dates[base]) - len(list) + i; f.since == 0 && at >= 0 {
				f.since = dates[base][at]
			}
			if len(g.versions) > 0 && i == 0 && f.since > oldestDriver && len(dates[base]) > 0 && dates[base][0] <= oldestDriver {
				g.failf("%s needs version %d, though the oldest driver has a form of it: add that to older", f.symbol, f.since)
			}
			all = append(all, f)
		}
	}
	return all
}

const oldestDriver = 12000

// dates returns, for each function, the versions that changed it, in order.
// The types for per-thread default streams date other symbols.
func (g *generator) dates() map[string][]int {
	dates := map[string][]int{}
	for _, d := range g.typedefs {
		name, ok := strings.CutPrefix(d.Name(), "PFN_")
		if base := unversioned(name); ok && base != name {
			version, _ := strconv.Atoi(name[len(base+"_v"):])
			dates[base] = append(dates[base], version)
		}
	}
	for _, versions := range dates {
		slices.Sort(versions)
	}
	return dates
}
