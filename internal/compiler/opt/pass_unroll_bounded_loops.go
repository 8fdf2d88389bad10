package opt

import "slices"

// unrollBoundedLoops replaces by its iterations a loop that can run only a few times, though
// not every thread runs it equally often, as when a block's threads share out a tile.
func unrollBoundedLoops(k *Variant) {
	const maxBoundedTrips, maxBoundedSize = 16, 600
	a := analyse(k)
	trips := map[loop]int{}
	var loops []loop
	for _, inner := range a.nest.Loops {
		l := loop{inner}
		if n := a.mostTrips(l); !l.isRange() && !l.Header.Rolled && len(l.Children) == 0 && n <= maxBoundedTrips && int(n)*l.size() <= maxBoundedSize {
			trips[l], loops = int(n), append(loops, l)
		}
	}
	for _, l := range slices.Backward(loops[:min(len(loops), maxCopiedLoops)]) {
		t, _ := l.headerTest()
		if trips[l] > 0 {
			l.peel(trips[l])
		}
		l.Header.Cond = k.Bool(l.Header.Succs[0] != t.body)
	}
	Simplify(k.Func)
}
