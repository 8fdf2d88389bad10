package randkernel_test

import (
	"encoding/gob"
	"errors"
	"flag"
	"fmt"
	"io"
	"maps"
	"os"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/gouda-gpu/gouda/internal/abi"
	"github.com/gouda-gpu/gouda/internal/kernelrun"
	"github.com/gouda-gpu/gouda/internal/kerneltest"
	"github.com/gouda-gpu/gouda/internal/randkernel"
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

var formNames = [2]string{"unoptimised", "optimised"}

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
		for _, tr := range buildTrials(t, *first+uint64(done), min(batchKernels, *kernels-done)) {
			if out != nil {
				if err := out.Encode(tr); err != nil {
					t.Fatal(err)
				}
				continue
			}
			simulated.check(t, tr, kernelrun.Simulate)
			if gpu := kerneltest.GPU(t); gpu != nil {
				onGPU.check(t, tr, loadOn(gpu))
			}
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
	var workers sync.WaitGroup
	trials := make(chan *trial)
	for range runtime.GOMAXPROCS(0) {
		workers.Go(func() {
			for tr := range trials {
				all.check(t, tr, loadOn(gpu))
			}
		})
	}
	for in := gob.NewDecoder(file); ; {
		tr := &trial{}
		if err = in.Decode(tr); err != nil {
			break
		}
		trials <- tr
	}
	close(trials)
	workers.Wait()
	if !errors.Is(err, io.EOF) || all.kernels == 0 {
		t.Errorf("after %d kernels: %v", all.kernels, err)
	}
	t.Logf("GPU: %v", &all)
}

type loader func(*abi.Kernel) (kernelrun.Program, error)

func loadOn(gpu *kernelrun.GPU) loader {
	return func(k *abi.Kernel) (kernelrun.Program, error) { return gpu.Load(k) }
}

// A tally counts what has been tried.
type tally struct {
	mu                 sync.Mutex
	kernels, wrong     int
	launches, faulting int
	variants           map[string]int // launches of each, by the last word of its entry
}

func (y *tally) String() string {
	var variants []string
	for _, name := range slices.Sorted(maps.Keys(y.variants)) {
		variants = append(variants, fmt.Sprint(name, " ", y.variants[name]))
	}
	return fmt.Sprintf("%d kernels, %d wrong; %d launches, %d faulting; variants: %s",
		y.kernels, y.wrong, y.launches, y.faulting, strings.Join(variants, ", "))
}

// check runs both forms of a trial's kernel on each case, and reports the first disagreement.
func (y *tally) check(t *testing.T, tr *trial, load loader) {
	var err error
	for i := 0; i < len(tr.Forms) && err == nil; i++ {
		if err = y.checkForm(tr, tr.Forms[i], load); err != nil {
			t.Errorf("seed %d, %s: %v", tr.Seed, formNames[i], err)
		}
	}
	y.mu.Lock()
	defer y.mu.Unlock()
	if y.kernels++; err != nil {
		y.wrong++
	}
}

func (y *tally) checkForm(tr *trial, form *abi.Kernel, load loader) error {
	program, err := load(form)
	if err != nil {
		return err
	}
	if closer, ok := program.(io.Closer); ok {
		defer closer.Close()
	}
	k := randkernel.Generate(tr.Seed)
	for i := range tr.Cases {
		c := &tr.Cases[i]
		in, want := k.Input(c), &kernelrun.Outcome{OtherFaults: c.Faults}
		if len(c.Faults) > 0 {
			want.Fault = &c.Faults[0]
		}
		got, err := program.Run(in)
		if err != nil {
			return fmt.Errorf("case %d: %w", i, err)
		}
		entry := form.Variants[got.Variant].Entry
		y.count(entry[strings.LastIndexAny(entry, "_$")+1:], want.Fault != nil)
		if err = want.CompareFault(got); err == nil && want.Fault == nil && in.Digest(got) != c.Digest {
			err = errors.New("wrong results")
		}
		if err != nil {
			return fmt.Errorf("case %d, %s: %w", i, entry, err)
		}
	}
	return nil
}

func (y *tally) count(variant string, faulting bool) {
	y.mu.Lock()
	defer y.mu.Unlock()
	if y.variants == nil {
		y.variants = map[string]int{}
	}
	y.variants[variant]++
	if y.launches++; faulting {
		y.faulting++
	}
}
