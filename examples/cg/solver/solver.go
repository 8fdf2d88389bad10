// Package solver solves Ax = b, for a symmetric positive definite A, by
// conjugate gradients with the Jacobi preconditioner. It is part of an example.
package solver

import (
	"errors"
	"math"

	"github.com/gouda-gpu/gouda/cuda"
	"github.com/gouda-gpu/gouda/sparse"
)

// Batch is how many iterations the recorded graph holds. Once a solve has
// ended, those that are left do nothing.
const Batch = 25

// Limits say when to stop.
type Limits struct {
	Tolerance  float64 // for ‖b−Ax‖/‖b‖
	Iterations int
}

// Outcome is how a solve has ended.
type Outcome int

// The outcomes.
const (
	Running         Outcome = iota
	Converged               // the residual is within the tolerance
	OutOfIterations         // the limit on iterations came first
	Stalled                 // rounding keeps the residual above the tolerance
	Indefinite              // pᵀAp ≤ 0 for some p, so A is not positive definite
	Overflowed              // the numbers left the range of float64
)

// Status is how far a solve has come.
type Status struct {
	Outcome    Outcome
	Iterations int
	Residual   float64 // ‖b−Ax‖/‖b‖
}

// A Solver holds a system on a device. Closing the device frees it.
type Solver struct {
	s                      *cuda.Stream
	grid                   cuda.Grid
	a                      *sparse.Matrix[float64]
	invDiag, b, x, r, p, q cuda.Buffer[float64]
	state                  cuda.Buffer[state]
	batch                  *cuda.Graph
}

var oneThread = cuda.Grid{Blocks: cuda.Dim3{X: 1}, Threads: cuda.Dim3{X: 1}}

// New uploads a, which must be square with a positive diagonal, and records the iteration.
func New(dev *cuda.Device, a sparse.CSR[float64]) (c *Solver, err error) {
	c = &Solver{s: dev.Stream(), grid: dev.FullGrid()}
	c.grid.Blocks.X = min(c.grid.Blocks.X, cuda.Over(a.Rows).Blocks.X)
	if !dev.IsGPU() {
		c.grid.Threads.X = 1 // a CPU core gains nothing by sharing its part of a sum among threads
	}
	if c.a, err = sparse.Upload(c.s, a); err != nil {
		return nil, err
	}
	for _, vector := range []*cuda.Buffer[float64]{&c.invDiag, &c.b, &c.x, &c.r, &c.p, &c.q} {
		if *vector, err = cuda.Make[float64](c.s, a.Rows); err != nil {
			return nil, err
		}
	}
	invDiag := make([]float64, a.Rows)
	for i := range invDiag {
		invDiag[i] = 1 / a.At(i, i)
	}
	if err = c.invDiag.CopyFrom(c.s, invDiag); err != nil {
		return nil, err
	}
	if c.state, err = cuda.Make[state](c.s, 1); err != nil {
		return nil, err
	}
	c.batch, err = dev.Record(c.iterate)
	return c, err
}

func (c *Solver) iterate(s *cuda.Stream) error {
	for range Batch {
		if err := errors.Join(
			launchMultiply(s, c.grid, c.state, c.a.Arg(), c.p, c.q),
			launchDescend(s, c.grid, c.state, c.invDiag, c.q, c.r),
			launchTurn(s, cuda.Over(c.p.Len()), c.state, c.invDiag, c.r, c.x, c.p),
			launchJudge(s, oneThread, c.state, true),
		); err != nil {
			return err
		}
	}
	return nil
}

// Start begins a solve from x = 0. b must not be all zeros.
func (c *Solver) Start(b []float64, limits Limits) error {
	if err := errors.Join(c.b.CopyFrom(c.s, b), c.x.Fill(c.s, 0)); err != nil {
		return err
	}
	return c.restart(state{limits: limits, scale: 1 / Norm(b)})
}

func (c *Solver) restart(from state) error {
	return errors.Join(
		c.state.Fill(c.s, state{Status: Status{Iterations: from.Iterations}, limits: from.limits, scale: from.scale}),
		launchRestart(c.s, c.grid, c.state, c.a.Arg(), c.invDiag, c.b, c.x, c.r, c.p),
		launchJudge(c.s, oneThread, c.state, false),
	)
}

// Advance queues a batch of iterations on the device's default stream.
func (c *Solver) Advance() error { return c.batch.Launch(c.s) }

// Finish iterates until the solve ends, and calls progress after each batch.
func (c *Solver) Finish(progress func(Status)) (Status, error) {
	for best := math.Inf(1); ; {
		if err := c.Advance(); err != nil {
			return Status{}, err
		}
		st, err := c.state.Get(c.s, 0)
		if err == nil && st.Outcome == Converged {
			// Rounding lets r drift away from b−Ax, so look at the real thing.
			if err = c.restart(st); err == nil {
				st, err = c.state.Get(c.s, 0)
			}
			if st.Outcome == Running && st.Residual >= best {
				st.Outcome = Stalled
			}
			best = st.Residual
		}
		if err != nil || st.Outcome != Running {
			return st.Status, err
		}
		progress(st.Status)
	}
}

// X waits for the queued iterations and returns the solution so far.
func (c *Solver) X() ([]float64, error) { return cuda.Download(c.s, c.x) }

// Norm returns the length of v, with no overflow on the way.
func Norm(v []float64) (length float64) {
	for _, e := range v {
		length = math.Hypot(length, e)
	}
	return length
}
