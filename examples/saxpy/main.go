// Saxpy computes y += a*x on a GPU, or on the CPU where there is none, and then
// shows what a kernel's mistake looks like.
package main

//go:generate go tool gouda gen

import (
	"errors"
	"fmt"
	"io"
	"log"
	"os"

	"github.com/gouda-gpu/gouda/cuda"
	"github.com/gouda-gpu/gouda/kernel"
)

//gouda:kernel
func saxpy(t kernel.Thread, a float32, x, y []float32) {
	for i := range t.Range(len(y)) {
		y[i] += a * x[i]
	}
}

func main() {
	dev, err := cuda.Open("")
	if err == nil {
		err = errors.Join(run(os.Stdout, dev.Stream()), dev.Close())
	}
	if err != nil {
		log.Fatal(err)
	}
}

func run(out io.Writer, s *cuda.Stream) error {
	const n = 10_000
	xs, ys := make([]float32, n), make([]float32, n)
	for i := range xs {
		xs[i], ys[i] = float32(i), 1
	}
	x, err := cuda.Upload(s, xs)
	if err != nil {
		return err
	}
	y, err := cuda.Upload(s, ys)
	if err != nil {
		return err
	}
	if err := launchSaxpy(s, cuda.Over(n), 2, x, y); err != nil {
		return err
	}
	if err := y.CopyTo(s, ys); err != nil {
		return err
	}
	for i, got := range ys {
		if want := 1 + 2*xs[i]; got != want {
			return fmt.Errorf("y[%d] is %v, not %v", i, got, want)
		}
	}
	fmt.Fprintln(out, "y begins", ys[:4])

	// Kernels are checked as Go is, and the device outlives a fault.
	if err := launchSaxpy(s, cuda.Over(n), 2, x.Slice(0, n-1), y); err != nil {
		return err
	}
	err = s.Recover() // Sync would return the fault too, and leave the stream failed
	fault, ok := errors.AsType[*cuda.Fault](err)
	if !ok {
		return errors.Join(errors.New("a short x went unnoticed"), err)
	}
	fmt.Fprintln(out, "with x too short:", fault)
	return nil
}
