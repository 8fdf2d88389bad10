package solver

import (
	"math"

	"github.com/gouda-gpu/gouda/kernel"
	"github.com/gouda-gpu/gouda/sparse"
)

//go:generate go tool gouda gen

// roundoff is a residual so small that it says nothing more about x.
const roundoff = 1e-17

// state holds the solver's scalars. They stay on the device, so an iteration
// never waits for the host. In the names, r is the residual b−Ax, z is r
// divided by A's diagonal, p is the search direction and q is Ap.
type state struct {
	Status
	limits     Limits
	scale      float64 // 1/‖b‖
	rz         float64 // of the last iteration
	pq, rzNext float64 // sums that this iteration is building
	rr         float64 // likewise; ‖r‖²/‖b‖²
}

// restart sets r and p from x.
//
//gouda:kernel
func restart(t kernel.Thread, st []state, a sparse.CSR[float64], invDiag, b, x, r, p []float64) {
	scale, rz, rr := st[0].scale, 0.0, 0.0
	for i := range t.Range(len(r)) {
		ri := b[i] - a.RowDot(i, x)
		r[i], p[i] = ri, ri*invDiag[i]
		rz += ri * (ri * invDiag[i])
		rr += (ri * scale) * (ri * scale)
	}
	addUp(t, &st[0].rzNext, rz)
	addUp(t, &st[0].rr, rr)
}

// multiply computes q = Ap, and p·q on the way.
//
//gouda:kernel
func multiply(t kernel.Thread, st []state, a sparse.CSR[float64], p, q []float64) {
	if st[0].Outcome != Running {
		return
	}
	pq := 0.0
	for i := range t.Range(len(q)) {
		qi := a.RowDot(i, p)
		pq += p[i] * qi
		q[i] = qi
	}
	addUp(t, &st[0].pq, pq)
}

// descend moves r along q, and computes r·z and r·r on the way.
//
//gouda:kernel
func descend(t kernel.Thread, st []state, invDiag, q, r []float64) {
	if st[0].Outcome != Running {
		return
	}
	alpha, scale, rz, rr := st[0].rz/st[0].pq, st[0].scale, 0.0, 0.0
	for i := range t.Range(len(r)) {
		ri := r[i] - alpha*q[i]
		rz += ri * (ri * invDiag[i])
		rr += (ri * scale) * (ri * scale)
		r[i] = ri
	}
	addUp(t, &st[0].rzNext, rz)
	addUp(t, &st[0].rr, rr)
}

// turn moves x along p, and then points p in the next direction.
//
//gouda:kernel
func turn(t kernel.Thread, st []state, invDiag, r, x, p []float64) {
	if st[0].Outcome != Running {
		return
	}
	alpha, beta := st[0].rz/st[0].pq, st[0].rzNext/st[0].rz
	for i := range t.Range(len(p)) {
		x[i], p[i] = x[i]+alpha*p[i], r[i]*invDiag[i]+beta*p[i]
	}
}

// judge ends a restart or an iteration, and decides whether to go on.
// It runs on one thread.
//
//gouda:kernel
func judge(t kernel.Thread, st []state, iterated bool) {
	s := &st[0]
	if s.Outcome != Running {
		return
	}
	if iterated {
		s.Iterations++
	}
	s.Residual = math.Sqrt(s.rr)
	switch {
	case iterated && s.pq <= 0:
		s.Outcome = Indefinite
	case !(s.rr <= math.MaxFloat64):
		s.Outcome = Overflowed
	case s.Residual <= s.limits.Tolerance, iterated && s.Residual < roundoff:
		s.Outcome = Converged
	case s.Iterations >= s.limits.Iterations:
		s.Outcome = OutOfIterations
	}
	s.rz, s.rzNext, s.pq, s.rr = s.rzNext, 0, 0, 0
}

// addUp adds every thread's part to total, with one atomic for each block.
func addUp(t kernel.Thread, total *float64, part float64) {
	sum := kernel.BlockReduce(t, part, func(a, b float64) float64 { return a + b })
	if t.ThreadIdx().X == 0 {
		kernel.AtomicAdd(total, sum)
	}
}
