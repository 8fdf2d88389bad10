package randkernel_test

import (
	"encoding/gob"
	"errors"
	"flag"
	"io"
	"iter"
	"os"
	"slices"
	"testing"

	"github.com/gouda-gpu/gouda/internal/test/kerneltest"
)

var (
	first   = flag.Uint64("first", 0, "the first seed")
	kernels = flag.Int("kernels", quickKernels, "how many seeds to try")
	save    = flag.String("save", "", "write Go's answers to this `file`, and do no more")
	replay  = flag.String("replay", "", "take Go's answers from this `file`, which -save wrote, in place of -first")
	gpuOnly = flag.Bool("gpuonly", false, "do not use the interpreter")
)

const (
	quickKernels = 40
	batchKernels = 500 // are built together
	groupKernels = 20  // run together
)

func TestRandomKernelsAgreeWithGo(t *testing.T) {
	if *save != "" {
		saveAnswers(t)
		return
	}
	gpu := kerneltest.GPU(t)
	if gpu == nil && *gpuOnly {
		t.Fatal("there is no GPU")
	}
	var simulated, onGPU tally
	var last []*trial
	workers := startWorkers()
	defer workers.wait()
	for batch := range batches(t) {
		loadSource(t, batch)
		for group := range slices.Chunk(batch, groupKernels) {
			workers.do(func() {
				group := slices.DeleteFunc(slices.Clone(group), func(tr *trial) bool { return !tr.compile(t) })
				if !*gpuOnly {
					simulated.checkSimulated(t, group)
				}
				if gpu != nil && len(group) > 0 {
					onGPU.checkOnGPU(t, gpu, group)
				}
			})
		}
		last = batch
	}
	workers.wait()
	t.Logf("interpreter: %v", &simulated)
	t.Logf("GPU: %v", &onGPU)
	all, faulting := simulated.launches+onGPU.launches, simulated.faulting+onGPU.faulting
	if all == 0 || *kernels >= quickKernels && (faulting < all/8 || faulting > all/2) {
		t.Error("about a third of the launches should fault")
	}
	if *kernels <= quickKernels && !t.Failed() {
		t.Run("ptxas", func(t *testing.T) { kerneltest.Assemble(t, modules(last)...) })
	}
}

// batches yields the trials that the flags ask for, with Go's answers.
func batches(t *testing.T) iter.Seq[[]*trial] {
	next := func(done, n int) []*trial { return askGo(t, *first+uint64(done), n) }
	if *replay != "" {
		file, err := os.Open(*replay)
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { _ = file.Close() }) // it was only read
		in := gob.NewDecoder(file)
		next = func(done, n int) (batch []*trial) {
			if err := in.Decode(&batch); errors.Is(err, io.EOF) {
				t.Fatalf("%s holds only %d kernels", *replay, done)
			} else if err != nil {
				t.Fatal(err)
			}
			return batch[:min(n, len(batch))]
		}
	}
	return func(yield func([]*trial) bool) {
		for done := 0; done < *kernels && yield(next(done, min(batchKernels, *kernels-done))); {
			done += batchKernels
		}
	}
}

func saveAnswers(t *testing.T) {
	file, err := os.Create(*save)
	if err != nil {
		t.Fatal(err)
	}
	out := gob.NewEncoder(file)
	for batch := range batches(t) {
		err = errors.Join(err, out.Encode(batch))
	}
	if err := errors.Join(err, file.Close()); err != nil {
		t.Fatal(err)
	}
}
