package rand

import "github.com/gouda-gpu/gouda/kernel"

//go:generate go tool gouda gen

// state is a Philox on its device. Each fill takes a sequence of its own.
type state struct{ seed, sequence uint64 }

// A block of 128 bits gives two or four elements, which go lanes apart, so
// that neighbouring threads write neighbouring elements. This is part of what
// a seed means: it must not change with the hardware.
const lanes = 32

// A run is the blocks that one thread makes at a go, to share the cost of starting.
// They are lanes apart too.
const blocksPerRun = 16

// runs returns how many runs fill n elements.
func runs(n, perBlock int) int {
	together := lanes * blocksPerRun * perBlock
	return (n + together - 1) / together * lanes
}

// fill sets dst to the first perBlock values that convert makes of each block.
func fill[T any](t kernel.Thread, dst []T, g state, perBlock int, convert func([4]uint32) [4]T) {
	for i := range t.Range(runs(len(dst), perBlock)) {
		lane, first := uint64(i%lanes), uint64(i/lanes*lanes*blocksPerRun)
		at := int(first)*perBlock + int(lane)
		if at >= len(dst) {
			continue
		}
		stride := lanes * perBlock
		run := dst[at:min(at+blocksPerRun*stride-lanes+1, len(dst))]
		for n := uint32(first + lane); ; n += lanes {
			values := convert(block(g.seed, g.sequence, join(n, uint32(first>>32))))
			if len(run) <= stride {
				for k, v := range values[:perBlock] {
					if k*lanes < len(run) {
						run[k*lanes] = v
					}
				}
				break
			}
			for k, v := range values[:perBlock] {
				run[k*lanes] = v
			}
			run = run[stride:]
		}
	}
}

//gouda:kernel
func bits32(t kernel.Thread, dst []uint32, st []state) {
	fill(t, dst, st[0], 4, func(w [4]uint32) [4]uint32 { return w })
}

//gouda:kernel
func bits64(t kernel.Thread, dst []uint64, st []state) {
	fill(t, dst, st[0], 2, func(w [4]uint32) [4]uint64 { return [4]uint64{join(w[0], w[1]), join(w[2], w[3])} })
}

//gouda:kernel
func uniform32(t kernel.Thread, dst []float32, st []state) {
	fill(t, dst, st[0], 4, func(w [4]uint32) [4]float32 {
		return [4]float32{unit32(w[0]), unit32(w[1]), unit32(w[2]), unit32(w[3])}
	})
}

//gouda:kernel
func uniform64(t kernel.Thread, dst []float64, st []state) {
	fill(t, dst, st[0], 2, func(w [4]uint32) [4]float64 {
		return [4]float64{unit64(join(w[0], w[1])), unit64(join(w[2], w[3]))}
	})
}

//gouda:kernel
func normal32(t kernel.Thread, dst []float32, st []state, mean, stddev float32) {
	fill(t, dst, st[0], 4, func(w [4]uint32) [4]float32 {
		a, b := normals32(w[0], w[1])
		c, d := normals32(w[2], w[3])
		return [4]float32{mean + stddev*a, mean + stddev*b, mean + stddev*c, mean + stddev*d}
	})
}

//gouda:kernel
func normal64(t kernel.Thread, dst []float64, st []state, mean, stddev float64) {
	fill(t, dst, st[0], 2, func(w [4]uint32) [4]float64 {
		a, b := normals64(join(w[0], w[1]), join(w[2], w[3]))
		return [4]float64{mean + stddev*a, mean + stddev*b}
	})
}

//gouda:kernel
func integers[T Integer](t kernel.Thread, dst []T, st []state, lo T, count uint64) {
	g := st[0]
	for i := range t.Range(len(dst)) {
		w := block(g.seed, g.sequence, uint64(i))
		dst[i] = lo + T(below(count, join(w[0], w[1]), join(w[2], w[3])))
	}
}

// advance runs on the device so that each launch of a graph gets new numbers.
//
//gouda:kernel
func advance(t kernel.Thread, st []state) {
	for i := range t.Range(len(st)) {
		st[i].sequence++
	}
}
