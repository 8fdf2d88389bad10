package randkernel_test

import (
	"flag"
	"iter"
	"slices"
	"testing"
	"time"

	"github.com/gouda-gpu/gouda/internal/test/kerneltest"
)

var (
	first   = flag.Uint64("first", 0, "the first seed")
	kernels = flag.Int("kernels", quickKernels, "how many seeds to try")
	save    = flag.String("save", "", "write the kernels and Go's answers to this `file`, and do no more")
	lower   = flag.Bool("lower", false, "with -save, write the front end's output in place of the source")
	replay  = flag.String("replay", "", "try the kernels of this `file`, which -save wrote, in place of -first and -kernels")
	stop    = flag.Duration("for", 0, "start no more kernels after so long")
	gpuOnly = flag.Bool("gpuonly", false, "run only optimised code, and only on the GPU")
)

const (
	quickKernels = 40
	batchKernels = 500 // are built together
	groupKernels = 20  // run together
)

func TestRandomKernelsAgreeWithGo(t *testing.T) {
	if *save != "" {
		saveTrials(t)
		return
	}
	gpu := kerneltest.GPU(t)
	if gpu == nil && *gpuOnly {
		t.Fatal("there is no GPU")
	}
	var simulated, onGPU tally
	start := time.Now()
	var last []*trial
	workers := startWorkers()
	defer workers.wait()
	for batch := range batches(t) {
		lowerSource(t, batch)
		for group := range slices.Chunk(batch, groupKernels) {
			if *stop > 0 && time.Since(start) > *stop {
				break
			}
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
	if *kernels >= quickKernels && simulated.indexed+onGPU.indexed <= (simulated.inRange+onGPU.inRange)*3/4 {
		t.Error("most faults in a Range loop should give its index")
	}
	if *kernels <= quickKernels && *replay == "" && !t.Failed() {
		t.Run("ptxas", func(t *testing.T) { kerneltest.Assemble(t, modules(last)...) })
	}
}

// batches yields the trials that the flags ask for, with Go's answers.
func batches(t *testing.T) iter.Seq[[]*trial] {
	if *replay != "" {
		return slices.Chunk(savedTrials(t), batchKernels)
	}
	return func(yield func([]*trial) bool) {
		for done := 0; done < *kernels && yield(askGo(t, *first+uint64(done), min(batchKernels, *kernels-done))); {
			done += batchKernels
		}
	}
}
