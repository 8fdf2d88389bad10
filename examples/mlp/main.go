// Mlp trains a two-layer network to tell the arms of a spiral apart. One graph holds a whole
// step: fresh data from rand, products from blas, and Go kernels between them.
// On a GPU it needs cuBLAS; GOUDA_DEVICE=cpu runs it without.
//
//	go run ./examples/mlp
package main

import (
	"errors"
	"fmt"
	"io"
	"math"
	"os"

	"github.com/gouda-gpu/gouda/array"
	"github.com/gouda-gpu/gouda/blas"
	"github.com/gouda-gpu/gouda/cuda"
	"github.com/gouda-gpu/gouda/rand"
)

const (
	inputs, hidden, classes = 3, 64, 3
	batch, steps            = 256, 1000
	rate                    = 0.3
)

type matrix = array.Array[float32]

// A network holds the weights, and everything else that a step needs.
type network struct {
	random *rand.Philox
	seed   cuda.Buffer[uint64] // of the batch
	labels cuda.Buffer[int32]

	w1, w2                      matrix
	points, h, scores, gradient matrix // a row for each point
	losses, total               matrix
}

func newNetwork(s *cuda.Stream) (*network, error) {
	var n network
	var errs [3]error
	n.random, errs[0] = rand.NewPhilox(s, 1)
	n.seed, errs[1] = cuda.Make[uint64](s, 1)
	n.labels, errs[2] = cuda.Make[int32](s, batch)
	err := errors.Join(errs[:]...)
	for m, shape := range map[*matrix][]int{
		&n.w1: {inputs, hidden}, &n.w2: {hidden, classes},
		&n.points: {batch, inputs}, &n.h: {batch, hidden}, &n.scores: {batch, classes}, &n.gradient: {batch, hidden},
		&n.losses: {batch}, &n.total: {1},
	} {
		if err == nil {
			*m, err = array.Make[float32](s, shape...)
		}
	}
	if err != nil {
		return nil, err
	}
	return &n, errors.Join(
		rand.Normal(s, n.w1.Buffer(), n.random, 0, 1),
		rand.Normal(s, n.w2.Buffer(), n.random, 0, 1.0/hidden),
	)
}

// step draws a batch, and moves the weights down the gradient of its loss.
func (n *network) step(s *cuda.Stream) error {
	return errors.Join(
		rand.Bits(s, n.seed, n.random),
		launchSpiral(s, cuda.Over(batch), n.points.Buffer(), n.labels, n.seed),

		blas.Gemm(s, n.h, 1, n.points, n.w1, 0),
		launchRelu(s, cuda.Over(n.h.Len()), n.h.Buffer()),
		blas.Gemm(s, n.scores, 1, n.h, n.w2, 0),
		launchCrossEntropy(s, cuda.Over(batch), n.losses.Buffer(), n.scores.Buffer(), n.labels),
		blas.AsumInto(s, n.total.Buffer(), n.losses),

		blas.Gemm(s, n.gradient, 1, n.scores, n.w2.T(), 0),
		launchReluBackward(s, cuda.Over(n.h.Len()), n.gradient.Buffer(), n.h.Buffer()),
		blas.Gemm(s, n.w2, -rate/batch, n.h.T(), n.scores, 1),
		blas.Gemm(s, n.w1, -rate/batch, n.points.T(), n.gradient, 1),
	)
}

// train fails unless the network learns. Every batch is new to it, so its loss is a fair test.
func train(out io.Writer, dev *cuda.Device) error {
	s := dev.Stream()
	n, err := newNetwork(s)
	if err != nil {
		return err
	}
	graph, err := dev.Record(n.step)
	if err != nil {
		return err
	}
	fmt.Fprintln(out, "device", dev)
	var total float32
	for i := range steps + 1 {
		if err := graph.Launch(s); err != nil {
			return err
		}
		if i%(steps/10) == 0 {
			if total, err = n.total.Buffer().Get(s, 0); err != nil {
				return err
			}
			fmt.Fprintf(out, "step %4d  loss %.4f\n", i, total/batch)
		}
	}
	if loss, guessing := float64(total/batch), math.Log(classes); !(loss < guessing/10) {
		return fmt.Errorf("the loss is still %.4f; guessing gives %.4f", loss, guessing)
	}
	return nil
}

func main() {
	dev, err := cuda.Open("")
	if err == nil {
		err = errors.Join(train(os.Stdout, dev), dev.Close())
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "mlp:", err)
		os.Exit(1)
	}
}
