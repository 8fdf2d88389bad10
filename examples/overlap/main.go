// Overlap sends data through a kernel in chunks, first on one stream and then on
// three, so that one chunk goes up while another is computed and a third comes down.
package main

//go:generate go tool gouda gen

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"os"
	"slices"
	"time"

	"github.com/gouda-gpu/gouda/cuda"
	"github.com/gouda-gpu/gouda/kernel"
)

// scramble takes a xorshift generator some steps on from x.
func scramble(x uint32, steps int) uint32 {
	for range steps {
		x ^= x << 13
		x ^= x >> 17
		x ^= x << 5
	}
	return x
}

//gouda:kernel
func scrambleAll(t kernel.Thread, x []uint32, steps int) {
	for i := range t.Range(len(x)) {
		x[i] = scramble(x[i], steps)
	}
}

func main() {
	n := flag.Int("n", 0, "elements (default 64 Mi on a GPU, 1 Mi on the CPU)")
	steps := flag.Int("steps", 128, "steps of work for each element")
	flag.Parse()
	dev, err := cuda.Open("")
	if err != nil {
		log.Fatal(err)
	}
	if *n == 0 {
		if *n = 1 << 20; dev.IsGPU() {
			*n = 64 << 20
		}
	}
	if err := errors.Join(run(os.Stdout, dev, *n, *steps), dev.Close()); err != nil {
		log.Fatal(err)
	}
}

// A pipeline's host memory is pinned, or its copies could not run by themselves.
type pipeline struct {
	in, work, out cuda.Buffer[uint32]
	steps         int
}

// pass does all the work, with a stream for each stage. They may be the same stream.
func (p pipeline) pass(up, compute, down *cuda.Stream) error {
	const chunks = 32
	for c := range chunks {
		lo, hi := c*p.in.Len()/chunks, (c+1)*p.in.Len()/chunks
		chunk := p.work.Slice(lo, hi)
		if err := errors.Join(
			cuda.Copy(up, chunk, p.in.Slice(lo, hi)),
			compute.WaitFor(up),
			launchScrambleAll(compute, cuda.Over(hi-lo), chunk, p.steps),
			down.WaitFor(compute),
			cuda.Copy(down, p.out.Slice(lo, hi), chunk),
		); err != nil {
			return err
		}
	}
	return errors.Join(down.Sync(), compute.Sync(), up.Sync())
}

// time returns the time of the fastest of a few passes, and checks the last one's answer.
func (p pipeline) time(up, compute, down *cuda.Stream) (time.Duration, error) {
	in, out := p.in.Host(), p.out.Host()
	var times []time.Duration
	for range 3 {
		clear(out)
		start := time.Now()
		if err := p.pass(up, compute, down); err != nil {
			return 0, err
		}
		times = append(times, time.Since(start))
	}
	// The host is too slow to check every element, but this reaches every chunk many times.
	for i := 0; i < len(in); i += len(in)/50_000 + 1 {
		if want := scramble(in[i], p.steps); out[i] != want {
			return 0, fmt.Errorf("element %d is %d, not %d", i, out[i], want)
		}
	}
	return slices.Min(times), nil
}

func run(out io.Writer, dev *cuda.Device, n, steps int) (err error) {
	p := pipeline{steps: steps}
	if p.in, err = cuda.MakePinned[uint32](dev, n); err != nil {
		return err
	}
	if p.out, err = cuda.MakePinned[uint32](dev, n); err != nil {
		return err
	}
	if p.work, err = cuda.Make[uint32](dev.Stream(), n); err != nil {
		return err
	}
	in := p.in.Host()
	for i := range in {
		in[i] = uint32(i) + 1
	}
	var s [3]*cuda.Stream
	for i := range s {
		if s[i], err = dev.NewStream(); err != nil {
			return err
		}
	}
	serial, err := p.time(s[0], s[0], s[0])
	if err != nil {
		return err
	}
	overlapped, err := p.time(s[0], s[1], s[2])
	if err != nil {
		return err
	}
	fmt.Fprintf(out, "device %v\nserial %v\noverlapped %v\nratio %.2f\n", dev, serial, overlapped, overlapped.Seconds()/serial.Seconds())
	return nil
}
