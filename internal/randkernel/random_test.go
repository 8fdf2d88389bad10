package randkernel_test

import (
	"encoding/gob"
	"errors"
	"flag"
	"io"
	"os"
	"slices"
	"testing"

	"github.com/gouda-gpu/gouda/internal/kerneltest"
)

var (
	first   = flag.Uint64("first", 0, "the first seed")
	kernels = flag.Int("kernels", quickKernels, "how many seeds to try")
	save    = flag.String("save", "", "write the compiled kernels and Go's answers to this `file`, and run nothing")
	replay  = flag.String("replay", "", "run the kernels that -save wrote to this `file` on the GPU")
)

const (
	quickKernels = 60
	batchKernels = 500
)

func TestRandomKernelsAgreeWithGo(t *testing.T) {
	var out *gob.Encoder
	if *save != "" {
		file, err := os.Create(*save)
		if err != nil {
			t.Fatal(err)
		}
		defer file.Close()
		out = gob.NewEncoder(file)
	}
	var simulated, onGPU tally
	var modules []string
	for done := 0; done < *kernels; done += batchKernels {
		trials := buildTrials(t, *first+uint64(done), min(batchKernels, *kernels-done))
		if gpu := kerneltest.GPU(t); gpu != nil && out == nil {
			onGPU.checkOnGPU(t, gpu, slices.Values(trials))
		}
		for _, tr := range trials {
			if out != nil {
				if err := out.Encode(tr); err != nil {
					t.Fatal(err)
				}
				continue
			}
			simulated.checkSimulated(t, tr)
			if *kernels <= quickKernels {
				modules = append(modules, tr.Forms[0].PTX, tr.Forms[1].PTX)
			}
		}
	}
	if out != nil {
		return
	}
	t.Logf("interpreter: %v", &simulated)
	t.Logf("GPU: %v", &onGPU)
	if *kernels >= quickKernels && (simulated.faulting < simulated.launches/8 || simulated.faulting > simulated.launches/2) {
		t.Error("about a third of the launches should fault")
	}
	t.Run("ptxas", func(t *testing.T) { kerneltest.Assemble(t, modules...) })
}

func TestSavedKernelsAgreeOnTheGPU(t *testing.T) {
	if *replay == "" {
		t.Skip("needs -replay")
	}
	gpu := kerneltest.GPU(t)
	file, err := os.Open(*replay)
	if err != nil || gpu == nil {
		t.Fatal("-replay needs a file and a GPU: ", err)
	}
	defer file.Close()
	var all tally
	all.checkOnGPU(t, gpu, func(yield func(*trial) bool) {
		for in := gob.NewDecoder(file); ; {
			tr := &trial{}
			if err = in.Decode(tr); err != nil || !yield(tr) {
				return
			}
		}
	})
	if !errors.Is(err, io.EOF) || len(all.wrong) == 0 {
		t.Errorf("after %d kernels: %v", len(all.wrong), err)
	}
	t.Logf("GPU: %v", &all)
}
