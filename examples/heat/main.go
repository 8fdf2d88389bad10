// Heat lets a square plate cool, on as many GPUs as it is started on.
//
//	go run ./examples/heat
//	srun --ntasks=8 --gpus-per-node=8 ./heat -n 32768
//
// Each rank holds a strip of rows. In each step it swaps its outer rows with its
// neighbours while it works on the inner ones. The plate starts as a sine wave,
// whose decay is known exactly, so the program checks its own answer; and the
// checksum is the same for any number of ranks.
package main

//go:generate go tool gouda gen

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"maps"
	"os"
	"slices"
	"time"

	"github.com/gouda-gpu/gouda/nccl"
)

func main() {
	n := flag.Int("n", 512, "cells along each side of the plate")
	steps := flag.Int("steps", 200, "time steps")
	patience := flag.Duration("patience", 2*time.Minute, "how long to wait for the other ranks")
	flag.Parse()
	log.SetFlags(0)

	ctx, cancel := context.WithTimeout(context.Background(), *patience)
	comm, err := nccl.Join(ctx)
	cancel()
	if err == nil {
		err = errors.Join(run(os.Stdout, comm, *n, *steps, *patience), comm.Close())
	}
	if err != nil {
		log.Fatal(err)
	}
}

// run prints on rank 0 only.
func run(out io.Writer, comm *nccl.Comm, n, steps int, patience time.Duration) error {
	const largest = 1 << 24
	if n < comm.Size() || n > largest || steps < 0 {
		return fmt.Errorf("-n must be from %d, a row for each rank, to %d, and -steps not negative", comm.Size(), largest)
	}
	if comm.Rank() != 0 {
		out = io.Discard
	}
	p, err := newStrip(comm, n, patience)
	if err != nil {
		return err
	}

	var inventory map[string]int
	err = p.patiently(func(ctx context.Context) (err error) {
		inventory, err = comm.Inventory(ctx, p.stream)
		return err
	})
	if err != nil {
		return err
	}
	fmt.Fprintln(out, "ranks", comm.Size())
	for _, model := range slices.Sorted(maps.Keys(inventory)) {
		fmt.Fprintln(out, "devices", inventory[model], "x", model)
	}

	elapsed, err := p.advance(steps)
	if err != nil {
		return err
	}
	worst, checksum, err := p.check(steps)
	if err != nil {
		return err
	}
	fmt.Fprintf(out, "error %.2g\nchecksum %016x\ntime %v\n", worst, checksum, elapsed.Round(time.Microsecond))
	if tolerance := 1e-14 * float64(steps+1); !(worst <= tolerance) {
		return fmt.Errorf("the plate is %g from the exact answer, and rounding explains only %g", worst, tolerance)
	}
	return nil
}
