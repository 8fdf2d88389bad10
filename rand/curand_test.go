package rand_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/gouda-gpu/gouda/array"
	"github.com/gouda-gpu/gouda/cuda"
	"github.com/gouda-gpu/gouda/internal/bindings/curand"
	"github.com/gouda-gpu/gouda/internal/dl"
	"github.com/gouda-gpu/gouda/internal/test/devtest"
	"github.com/gouda-gpu/gouda/rand"
)

func fractions[T uint32 | uint64](words []T) (scaled []float64) {
	for _, w := range words {
		scaled = append(scaled, float64(w)/float64(^T(0)))
	}
	return scaled
}

// wantGoodFills uses odd lengths and views that start off alignment.
func wantGoodFills(t *testing.T, s *cuda.Stream, g rand.Generator, narrow, wide bool) {
	const n = 3 * 3335
	wantDistribution(t, filled(t, s, n, func(b cuda.Buffer[float32]) error { return rand.Uniform(s, b, g) }), uniform)
	wantDistribution(t, filled(t, s, n, func(b cuda.Buffer[float64]) error { return rand.Uniform(s, b, g) }), uniform)
	wantDistribution(t, filled(t, s, n, func(b cuda.Buffer[float32]) error { return rand.Normal(s, b, g, 3, 2) }), normal(3, 2))
	wantDistribution(t, filled(t, s, n, func(b cuda.Buffer[float64]) error { return rand.Normal(s, b, g, 3, 2) }), normal(3, 2))
	if narrow {
		wantDistribution(t, fractions(filled(t, s, n, func(b cuda.Buffer[uint32]) error { return rand.Bits(s, b, g) })), uniform)
	}
	if wide {
		wantDistribution(t, fractions(filled(t, s, n, func(b cuda.Buffer[uint64]) error { return rand.Bits(s, b, g) })), uniform)
	}
	if err := errors.Join(rand.Uniform(s, cuda.Buffer[float32]{}, g), g.Close(), g.Close()); err != nil {
		t.Error(err)
	}
	if err := rand.Uniform(s, cuda.Buffer[float32]{}, g); !errors.Is(err, cuda.ErrClosed) {
		t.Errorf("use after Close gave %v", err)
	}
}

func TestCuRANDGenerators(t *testing.T) {
	dev := devtest.RealGPU(t)
	devtest.Need(t, dl.CuRAND)
	s := dev.Stream()
	for _, algorithm := range []rand.Algorithm{rand.XORWOW, rand.MRG32k3a, rand.MTGP32, rand.MT19937, rand.Philox4x32R10} {
		t.Run(fmt.Sprint(algorithm), func(t *testing.T) {
			wantGoodFills(t, s, must(rand.NewCuRAND(s, algorithm, 1)), true, true)

			b := must(cuda.Make[float32](s, 7))
			fill := func(seed uint64) func(*cuda.Stream) error {
				g := must(rand.NewCuRAND(s, algorithm, seed))
				return func(s *cuda.Stream) error { return rand.Normal(s, b, g, 0, 1) }
			}
			var results [][]float32
			for _, run := range []func(*cuda.Stream) error{fill(1), fill(2), fill(1)} {
				if err := run(s); err != nil {
					t.Fatal(err)
				}
				results = append(results, must(cuda.Download(s, b)))
			}
			if slices.Equal(results[0], results[1]) || !slices.Equal(results[0], results[2]) {
				t.Errorf("seeds 1, 2, and 1 again gave %v", results)
			}
		})
	}
	for _, algorithm := range []rand.Algorithm{rand.Sobol32, rand.ScrambledSobol32, rand.Sobol64, rand.ScrambledSobol64} {
		t.Run(fmt.Sprint(algorithm), func(t *testing.T) {
			g := must(rand.NewCuRANDQuasi(s, algorithm, 3))
			if err := rand.Uniform(s, must(cuda.Make[float32](s, 4)), g); !errors.Is(err, cuda.ErrInvalid) {
				t.Errorf("a broken point gave %v", err)
			}
			wantGoodFills(t, s, g, algorithm < rand.Sobol64, algorithm >= rand.Sobol64)
		})
	}
}

func eachCuRAND(t *testing.T, dimensions int, f func(*testing.T, *cuda.Device, *rand.CuRAND)) {
	dev := devtest.RealGPU(t)
	devtest.Need(t, dl.CuRAND)
	for _, algorithm := range []rand.Algorithm{rand.XORWOW, rand.MRG32k3a, rand.MTGP32, rand.MT19937, rand.Philox4x32R10} {
		t.Run(fmt.Sprint(algorithm), func(t *testing.T) { f(t, dev, must(rand.NewCuRAND(dev.Stream(), algorithm, 1))) })
	}
	for _, algorithm := range []rand.Algorithm{rand.Sobol32, rand.ScrambledSobol32, rand.Sobol64, rand.ScrambledSobol64} {
		t.Run(fmt.Sprint(algorithm), func(t *testing.T) { f(t, dev, must(rand.NewCuRANDQuasi(dev.Stream(), algorithm, dimensions))) })
	}
}

func TestCuRANDInAGraphGivesNewNumbersOrIsRefused(t *testing.T) {
	recorded := 0
	eachCuRAND(t, 1, func(t *testing.T, dev *cuda.Device, g *rand.CuRAND) {
		s := dev.Stream()
		for _, n := range []int{7, 1024, 20001, 3, 100003} {
			x, seen := must(cuda.Make[float64](s, n)), map[float64]bool{}
			graph, err := dev.Record(func(s *cuda.Stream) error { return rand.Normal(s, x, g, 0, 1) })
			if errors.Is(err, errors.ErrUnsupported) {
				return
			}
			for range 4 {
				must(0, must(graph, err).Launch(s))
				for _, v := range must(cuda.Download(s, x)) {
					seen[v] = true
				}
			}
			if len(seen) != 4*n {
				t.Errorf("4 launches of %d gave %d different numbers", n, len(seen))
			}
		}
		recorded++
	})
	if recorded != 2 {
		t.Errorf("%d algorithms could be recorded, want 2", recorded)
	}
}

func TestCuRANDFillPast32Bits(t *testing.T) {
	if !*huge {
		t.Skip("needs -big")
	}
	eachCuRAND(t, 3, func(t *testing.T, dev *cuda.Device, g *rand.CuRAND) {
		s := dev.Stream()
		x := must(cuda.Make[float32](s, 1<<32+2))
		defer x.Free()
		must(0, errors.Join(x.Fill(s, 9), rand.Uniform(s, x, g)))
		for _, part := range []cuda.Buffer[float32]{x, x.Slice(x.Len()-1<<20, x.Len())} {
			if most, mean := must(array.Max(s, array.Vector(part))), must(array.Sum(s, array.Vector(part)))/float32(part.Len()); most > 1 || mean < 0.49 || mean > 0.51 {
				t.Errorf("the largest is %v and the mean %v", most, mean)
			}
		}
	})
}

func TestCuRANDRawHandle(t *testing.T) {
	s := devtest.RealGPU(t).Stream()
	devtest.Need(t, dl.CuRAND)
	g := must(rand.NewCuRAND(s, rand.Philox4x32R10, 1))
	draw := func() []uint32 {
		return filled(t, s, 8, func(b cuda.Buffer[uint32]) error { return rand.Bits(s, b, g) })
	}
	first := draw()
	err := g.WithHandle(s, func(h uintptr) error { return curand.SetGeneratorOffset(curand.Generator(h), 0) })
	if again := draw(); err != nil || !slices.Equal(first, again) {
		t.Errorf("got %v after %v, %v", again, first, err)
	}
}

func TestAMissingLibraryIsNamed(t *testing.T) {
	s := devtest.GPU(t).Stream()
	devtest.Uninstall(t, dl.CuRAND)
	if _, err := rand.NewCuRAND(s, rand.XORWOW, 1); !errors.Is(err, cuda.ErrNotInstalled) || !strings.HasPrefix(err.Error(), "rand.NewCuRAND: cuRAND not found") {
		t.Errorf("got %v", err)
	}
}

func TestCuRANDRefusals(t *testing.T) {
	cpu := must(cuda.Open("cpu"))
	defer cpu.Close()
	s := cpu.Stream()
	if _, err := rand.NewCuRAND(s, rand.XORWOW, 1); !errors.Is(err, errors.ErrUnsupported) {
		t.Errorf("the CPU device gave %v", err)
	}
	_, quasi := rand.NewCuRAND(s, rand.Sobol32, 1)
	_, pseudo := rand.NewCuRANDQuasi(s, rand.XORWOW, 1)
	_, flat := rand.NewCuRANDQuasi(s, rand.Sobol32, 0)
	for _, err := range []error{quasi, pseudo, flat} {
		if !errors.Is(err, cuda.ErrInvalid) {
			t.Errorf("got %v", err)
		}
	}
}
