// Cg solves a sparse symmetric positive definite system by conjugate gradients,
// on a GPU if there is one and on the CPU otherwise.
//
//	go run ./examples/cg [flags] [matrix.mtx]
//
// It solves Ax = b for b = A·1. A is read from a Matrix Market file, or else is
// a Poisson problem. The kernels are in solver/kernels.go.
package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"slices"
	"time"

	"github.com/gouda-gpu/gouda/cuda"
	"github.com/gouda-gpu/gouda/examples/cg/solver"
	"github.com/gouda-gpu/gouda/sparse"
)

// maxGrid is a Poisson problem of about 8 GiB.
const maxGrid = 8192

func main() {
	var limits solver.Limits
	flag.Float64Var(&limits.Tolerance, "tol", 1e-8, "stop once ‖b−Ax‖/‖b‖ is this small")
	flag.IntVar(&limits.Iterations, "maxiter", 100000, "give up after this many iterations")
	grid := flag.Int("grid", 400, "with no file, the side of the Poisson problem's grid")
	device := flag.String("device", "", "cpu, gpu or gpu:N (default $GOUDA_DEVICE, or else the best there is)")
	flag.Usage = func() {
		fmt.Fprintln(os.Stderr, "usage: cg [flags] [matrix.mtx]")
		flag.PrintDefaults()
	}
	flag.Parse()
	switch {
	case flag.NArg() > 1:
		fail(2, fmt.Errorf("unexpected %q: give the flags first, then one file", flag.Arg(1)))
	case !(limits.Tolerance > 0):
		fail(2, errors.New("-tol must be above 0"))
	case limits.Iterations < 0:
		fail(2, errors.New("-maxiter must not be negative"))
	case *grid < 1 || *grid > maxGrid:
		fail(2, fmt.Errorf("-grid must be from 1 to %d", maxGrid))
	}
	if err := run(*device, flag.Arg(0), *grid, limits); err != nil {
		fail(1, err)
	}
}

func fail(status int, err error) {
	fmt.Fprintln(os.Stderr, "cg:", err)
	os.Exit(status)
}

func run(device, file string, grid int, limits solver.Limits) error {
	a, err := load(file, grid)
	if err != nil {
		return err
	}
	dev, err := cuda.Open(device)
	if err != nil {
		return err
	}
	defer dev.Close()
	return solve(os.Stdout, newMeter(os.Stderr), dev, a, limits)
}

func load(file string, grid int) (a sparse.CSR[float64], err error) {
	if file == "" {
		return solver.Poisson(grid), nil
	}
	f, err := os.Open(file)
	if err != nil {
		return a, err
	}
	defer f.Close()
	if a, err = sparse.ReadMatrixMarket[float64](f); err == nil {
		err = check(a)
	}
	if err != nil {
		return a, fmt.Errorf("%s: %w", file, err)
	}
	return a, nil
}

func solve(out io.Writer, m meter, dev *cuda.Device, a sparse.CSR[float64], limits solver.Limits) error {
	fmt.Fprintf(out, "device %v\nrows %d\nnonzeros %d\n", dev, a.Rows, len(a.Val))
	b := product(a, slices.Repeat([]float64{1}, a.Rows))
	if solver.Norm(b) == 0 {
		return fmt.Errorf("%w: every row sums to 0, so it is singular", errIndefinite)
	}
	c, err := solver.New(dev, a)
	if err != nil {
		return err
	}
	began := time.Now()
	if err := c.Start(b, limits); err != nil {
		return err
	}
	status, err := m.watch(c, "solving")
	if err != nil {
		return err
	}
	took := time.Since(began)
	x, err := c.X()
	if err != nil {
		return err
	}
	if status.Outcome == solver.Converged && !dominant(a) {
		if err := probe(m, c, a, limits); err != nil {
			return err
		}
	}
	switch status.Outcome {
	case solver.Indefinite:
		return indefinite(status)
	case solver.Overflowed:
		return errors.New("did not converge: the numbers left the range of float64")
	}

	residual := relativeResidual(a, x, b)
	fmt.Fprintf(out, "iterations %d\nresidual %.3e\ntime %v\n", status.Iterations, residual, took.Round(time.Microsecond))
	switch {
	case residual <= limits.Tolerance:
		return nil
	case status.Outcome == solver.OutOfIterations:
		return fmt.Errorf("did not converge in %d iterations: raise -maxiter or -tol", status.Iterations)
	}
	return fmt.Errorf("did not converge: rounding keeps the residual above %g; raise -tol", limits.Tolerance)
}

// probe solves again for a random x. A·1 may be blind to a's negative
// eigenvalues, but a solve that can see one cannot converge without meeting it.
func probe(m meter, c *solver.Solver, a sparse.CSR[float64], limits solver.Limits) error {
	random, x := rand.New(rand.NewPCG(1, 1)), make([]float64, a.Rows)
	for i := range x {
		x[i] = random.NormFloat64()
	}
	if err := c.Start(product(a, x), limits); err != nil {
		return err
	}
	status, err := m.watch(c, "checking definiteness")
	if status.Outcome == solver.Indefinite {
		return indefinite(status)
	}
	return err
}

func indefinite(s solver.Status) error {
	return fmt.Errorf("%w: iteration %d met a direction p with pᵀAp ≤ 0", errIndefinite, s.Iterations)
}

func product(a sparse.CSR[float64], x []float64) []float64 {
	y := make([]float64, a.Rows)
	for i := range y {
		y[i] = a.RowDot(i, x)
	}
	return y
}

// relativeResidual owes nothing to the device but x.
func relativeResidual(a sparse.CSR[float64], x, b []float64) float64 {
	r := product(a, x)
	for i := range r {
		r[i] -= b[i]
	}
	return solver.Norm(r) / solver.Norm(b)
}
