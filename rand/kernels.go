package rand

import "github.com/gouda-gpu/gouda/kernel"

//go:generate go tool gouda gen

// state is a Philox on its device. Each fill takes a sequence of its own.
type state struct{ seed, sequence uint64 }

// A block of 128 bits gives two or four elements, which go lanes apart, so
// that neighbouring threads write neighbouring elements. This is part of what
// a seed means: it must not change with the hardware.
const lanes = 32

// blocks returns how many blocks fill n elements.
func blocks(n, perBlock int) int { return (n + lanes*perBlock - 1) / (lanes * perBlock) * lanes }

// spread writes the elements of block i, as far as dst reaches.
func spread[T any](dst []T, i int, values ...T) {
	first := i&^(lanes-1)*len(values) + i&(lanes-1)
	for k, v := range values {
		if at := first + k*lanes; at < len(dst) {
			dst[at] = v
		}
	}
}

//gouda:kernel
func bits32(t kernel.Thread, dst []uint32, st []state) {
	g := st[0]
	for i := range t.Range(blocks(len(dst), 4)) {
		w := block(g.seed, g.sequence, uint64(i))
		spread(dst, i, w[0], w[1], w[2], w[3])
	}
}

//gouda:kernel
func bits64(t kernel.Thread, dst []uint64, st []state) {
	g := st[0]
	for i := range t.Range(blocks(len(dst), 2)) {
		w := block(g.seed, g.sequence, uint64(i))
		spread(dst, i, join(w[0], w[1]), join(w[2], w[3]))
	}
}

//gouda:kernel
func uniform32(t kernel.Thread, dst []float32, st []state) {
	g := st[0]
	for i := range t.Range(blocks(len(dst), 4)) {
		w := block(g.seed, g.sequence, uint64(i))
		spread(dst, i, unit32(w[0]), unit32(w[1]), unit32(w[2]), unit32(w[3]))
	}
}

//gouda:kernel
func uniform64(t kernel.Thread, dst []float64, st []state) {
	g := st[0]
	for i := range t.Range(blocks(len(dst), 2)) {
		w := block(g.seed, g.sequence, uint64(i))
		spread(dst, i, unit64(join(w[0], w[1])), unit64(join(w[2], w[3])))
	}
}

//gouda:kernel
func normal32(t kernel.Thread, dst []float32, st []state, mean, stddev float32) {
	g := st[0]
	for i := range t.Range(blocks(len(dst), 4)) {
		w := block(g.seed, g.sequence, uint64(i))
		a, b := normals32(w[0], w[1])
		c, d := normals32(w[2], w[3])
		spread(dst, i, mean+stddev*a, mean+stddev*b, mean+stddev*c, mean+stddev*d)
	}
}

//gouda:kernel
func normal64(t kernel.Thread, dst []float64, st []state, mean, stddev float64) {
	g := st[0]
	for i := range t.Range(blocks(len(dst), 2)) {
		w := block(g.seed, g.sequence, uint64(i))
		a, b := normals64(join(w[0], w[1]), join(w[2], w[3]))
		spread(dst, i, mean+stddev*a, mean+stddev*b)
	}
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
