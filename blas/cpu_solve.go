package blas

import "github.com/gouda-gpu/gouda/internal/bindings/scalars"

func (p system[T]) onCPU() {
	if scalars.IsComplex[T]() {
		solveAs[complex128](p)
	} else {
		solveAs[float64](p)
	}
}

// solveAs substitutes forwards. It first views every system as a lower triangle on the left.
func solveAs[W wide, T Number](p system[T]) {
	a, xT, order, columns, triangle := onHost[W](p.a), onHost[W](p.x).transpose(), p.m, p.n, p.triangle
	if p.options.has(Right) {
		a, xT, order, columns, triangle = a.transpose(), xT.transpose(), p.n, p.m, triangle.flippedIf(true)
	}
	if triangle == Upper {
		a, xT = a.from(order-1, order-1), xT.from(0, order-1)
		a.row, a.col, xT.col = -a.row, -a.col, -xT.col
	}
	alpha, unit, width := widen[W](p.alpha), p.options.has(UnitDiagonal), min(columns, 16)
	inParallel(ceilDiv(columns, width), width*order*order, func() func(int) {
		packed, row := make([]W, width*order), make([]W, order)
		return func(task int) {
			mine, n := xT.from(task*width, 0), min(width, columns-task*width)
			mine.pack(packed, n, order)
			scale(packed[:n*order], alpha)
			substitute(packed[:n*order], a, row, unit)
			for j := range n {
				mine.store(mine.rowOf(j, order), packed[j*order:])
			}
		}
	})
}

// substitute solves for each of the packed right-hand sides, in place. row is room for a row of a.
func substitute[W wide](sides []W, a hostMatrix[W], row []W, unitDiagonal bool) {
	for i := range row {
		a.load(row, 1, a.rowOf(i, i+1))
		for x := sides; len(x) > 0; x = x[len(row):] {
			if x[i] -= dot1x1(row[:i], x); !unitDiagonal {
				x[i] /= row[i]
			}
		}
	}
}
