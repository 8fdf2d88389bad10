package blas

import "github.com/gouda-gpu/gouda/internal/bindings/scalars"

const (
	tileSide   = 96             // of the part of a result that one task computes
	panelElems = tileSide * 136 // of a factor, packed at once; a power of two would crowd a few cache sets
)

func (p product[Out, In, S]) onCPU() {
	if scalars.IsComplex[S]() {
		multiplyAs[complex128](p)
	} else {
		multiplyAs[float64](p)
	}
}

func multiplyAs[W wide, Out, In any, S Number](p product[Out, In, S]) {
	dst, a, bT := onHost[W](p.dst), onHost[W](p.a), onHost[W](p.b).transpose()
	alpha, beta, k := widen[W](p.alpha), widen[W](p.beta), p.k
	if alpha == 0 {
		k = 0 // the factors are not read
	}
	height, width := min(p.m, tileSide), min(p.n, tileSide)
	down, across, depth := ceilDiv(p.m, height), ceilDiv(p.n, width), min(k, panelElems/max(height, width, 16))
	inParallel(p.count*down*across, height*width*(k+1), func() func(int) {
		tile, old := make([]W, height*width), make([]W, width)
		left, right := make([]W, height*depth), make([]W, width*depth)
		return func(task int) {
			matrix, i, j := task/(down*across), task/across%down*height, task%across*width
			rows, cols := min(height, p.m-i), min(width, p.n-j)
			if p.only == Upper && j < i || p.only == Lower && j > i {
				return
			}
			clear(tile)
			for l := 0; l < k; l += depth {
				terms := min(depth, k-l)
				a.inBatch(matrix).from(i, l).pack(left, rows, terms)
				bT.inBatch(matrix).from(j, l).pack(right, cols, terms)
				addProducts(tile, left, right, rows, cols, terms)
			}
			for r := range rows {
				lo, hi := 0, cols
				if p.only == Upper && i == j {
					lo = r
				} else if p.only == Lower && i == j {
					hi = r + 1
				}
				to, sums := dst.inBatch(matrix).from(i, j+lo).rowOf(r, hi-lo), tile[r*cols:][lo:hi]
				scale(sums, alpha)
				if beta != 0 {
					dst.load(old, 1, to)
					scale(old[:to.n], beta)
					for c := range sums {
						sums[c] += old[c]
					}
				}
				dst.store(to, sums)
			}
		}
	})
}

func (m hostMatrix[W]) inBatch(i int) hostMatrix[W] {
	m.at += i * m.batch
	return m
}

// scale leaves x alone for a factor of 1, which would give a complex infinity a NaN.
func scale[W wide](x []W, factor W) {
	if factor == 1 {
		return
	}
	for i := range x {
		x[i] *= factor
	}
}

// addProducts adds a·bᵀ to the tile. All three are packed, and the rows of a and b have length k.
func addProducts[W wide](tile, a, b []W, rows, cols, k int) {
	for i := 0; i+1 < rows; i += 2 {
		upper, lower := tile[i*cols:][:cols], tile[(i+1)*cols:][:cols]
		for j := 0; j+1 < cols; j += 2 {
			s00, s01, s10, s11 := dot2x2(a[i*k:][:k], a[(i+1)*k:], b[j*k:], b[(j+1)*k:])
			upper[j] += s00
			upper[j+1] += s01
			lower[j] += s10
			lower[j+1] += s11
		}
	}
	for i := range rows { // an odd last row or column
		first := cols &^ 1
		if i == rows&^1 {
			first = 0
		}
		for j := first; j < cols; j++ {
			tile[i*cols+j] += dot1x1(a[i*k:][:k], b[j*k:])
		}
	}
}

func dot2x2[W wide](a0, a1, b0, b1 []W) (s00, s01, s10, s11 W) {
	a1, b0, b1 = a1[:len(a0)], b0[:len(a0)], b1[:len(a0)]
	for l := range a0 {
		s00 += a0[l] * b0[l]
		s01 += a0[l] * b1[l]
		s10 += a1[l] * b0[l]
		s11 += a1[l] * b1[l]
	}
	return s00, s01, s10, s11
}

// dot1x1 keeps several sums, so that an addition need not wait for the one before.
func dot1x1[W wide](a, b []W) W {
	var s0, s1, s2, s3 W
	b = b[:len(a)]
	l := 0
	for ; l < len(a)-3; l += 4 {
		s0 += a[l] * b[l]
		s1 += a[l+1] * b[l+1]
		s2 += a[l+2] * b[l+2]
		s3 += a[l+3] * b[l+3]
	}
	for ; l < len(a); l++ {
		s0 += a[l] * b[l]
	}
	return (s0 + s1) + (s2 + s3)
}
