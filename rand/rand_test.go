package rand_test

import (
	"errors"
	"flag"
	"math"
	"math/big"
	"slices"
	"sync"
	"testing"

	"github.com/gouda-gpu/gouda/cuda"
	"github.com/gouda-gpu/gouda/internal/test/devtest"
	"github.com/gouda-gpu/gouda/kernel"
	"github.com/gouda-gpu/gouda/rand"
)

// must is for calls that make a test's data.
func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// The answers are those published with the Random123 library, in its file kat_vectors.
func TestPhiloxKnownAnswers(t *testing.T) {
	const ones = math.MaxUint32
	for _, c := range []struct {
		counter [4]uint32
		key     [2]uint32
		want    [4]uint32
	}{
		{want: [4]uint32{0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8}},
		{[4]uint32{ones, ones, ones, ones}, [2]uint32{ones, ones}, [4]uint32{0x408f276d, 0x41c83b0e, 0xa20bc7c6, 0x6d5451fd}},
		{[4]uint32{0x243f6a88, 0x85a308d3, 0x13198a2e, 0x03707344}, [2]uint32{0xa4093822, 0x299f31d0}, [4]uint32{0xd16cfe09, 0x94fdcceb, 0x5001e420, 0x24126ea1}},
	} {
		if got := rand.Philox4x32(c.counter, c.key); got != c.want {
			t.Errorf("%x, %x gave %x, want %x", c.counter, c.key, got, c.want)
		}
	}
}

const seed = 0x0123456789abcdef

// filled returns what fill writes to a view that starts off alignment, between two guards.
func filled[T rand.Integer | float32 | float64](t *testing.T, s *cuda.Stream, n int, fill func(cuda.Buffer[T]) error) []T {
	t.Helper()
	whole := must(cuda.Upload(s, slices.Repeat([]T{77}, n+2)))
	if err := fill(whole.Slice(1, n+1)); err != nil {
		t.Fatal(err)
	}
	got := must(cuda.Download(s, whole))
	if got[0] != 77 || got[n+1] != 77 {
		t.Fatalf("a fill of %d wrote outside its view", n)
	}
	return got[1 : n+1]
}

// TestFillsAreFixedByTheSeed spells out what a seed means, which must never change.
func TestFillsAreFixedByTheSeed(t *testing.T) {
	devtest.Each(t, func(t *testing.T, dev *cuda.Device) {
		s := dev.Stream()
		g := must(rand.NewPhilox(s, 0))
		for _, n := range []int{1, 33, 127, 128, 129, 2049, 4001} {
			if err := errors.Join(g.Seed(s, seed), rand.Bits(s, cuda.Buffer[uint32]{}, g)); err != nil {
				t.Fatal(err)
			}
			bits32 := filled(t, s, n, func(b cuda.Buffer[uint32]) error { return rand.Bits(s, b, g) })
			bits64 := filled(t, s, n, func(b cuda.Buffer[uint64]) error { return rand.Bits(s, b, g) })
			uniform32 := filled(t, s, n, func(b cuda.Buffer[float32]) error { return rand.Uniform(s, b, g) })
			uniform64 := filled(t, s, n, func(b cuda.Buffer[float64]) error { return rand.Uniform(s, b, g) })
			narrow := filled(t, s, n, func(b cuda.Buffer[int32]) error { return rand.Integers(s, b, g, math.MinInt32, 1e9) })
			wide := filled(t, s, n, func(b cuda.Buffer[int64]) error { return rand.Integers(s, b, g, -7e18, 8e18) })
			for i := range n {
				block := func(fill, index int) [4]uint32 {
					return rand.Philox4x32([4]uint32{uint32(index), 0, uint32(fill), 1 << 31}, [2]uint32{0x89abcdef, 0x01234567})
				}
				word := func(fill int) uint32 { return block(fill, i/128*32+i%32)[i/32%4] }
				long := func(fill int) uint64 {
					w, k := block(fill, i/64*32+i%32), i/32%2*2
					return uint64(w[k]) | uint64(w[k+1])<<32
				}
				between := func(fill int, lo, hi int64) int64 {
					v := new(big.Int)
					for _, w := range slices.Backward(new(block(fill, i))[:]) {
						v.Lsh(v, 32).Add(v, big.NewInt(int64(w)))
					}
					v.Mul(v, new(big.Int).Sub(big.NewInt(hi), big.NewInt(lo))).Rsh(v, 128)
					return v.Add(v, big.NewInt(lo)).Int64()
				}
				right := []bool{
					bits32[i] == word(0), bits64[i] == long(1),
					uniform32[i] == float32(word(2)>>8)/(1<<24), uniform64[i] == float64(long(3)>>11)/(1<<53),
					int64(narrow[i]) == between(4, math.MinInt32, 1e9), wide[i] == between(5, -7e18, 8e18),
				}
				if fill := slices.Index(right, false); fill >= 0 {
					t.Fatalf("element %d of %d is wrong in fill %d", i, n, fill)
				}
			}
		}
	})
}

var huge = flag.Bool("big", false, "also test fills past 2³¹ elements, which take 17 GiB of GPU memory")

func TestFillPast32Bits(t *testing.T) {
	if !*huge {
		t.Skip("needs -big")
	}
	s := devtest.RealGPU(t).Stream()
	const n = 1<<31 + 3000
	b := must(cuda.Make[uint32](s, n))
	if err := rand.Bits(s, b, must(rand.NewPhilox(s, 0))); err != nil {
		t.Fatal(err)
	}
	for k, got := range must(cuda.Download(s, b.Slice(n-6000, n))) {
		i := n - 6000 + k
		if want := rand.Philox4x32([4]uint32{uint32(i/128*32 + i%32), 0, 0, 1 << 31}, [2]uint32{})[i/32%4]; got != want {
			t.Fatalf("element %d is %x, want %x", i, got, want)
		}
	}
}

// wantDistribution is the Kolmogorov-Smirnov test, at a level of about one in a million.
func wantDistribution[T float32 | float64](t *testing.T, sample []T, cdf func(float64) float64) {
	t.Helper()
	n := float64(len(sample))
	for i, v := range slices.Sorted(slices.Values(sample)) {
		if gap := math.Abs(cdf(float64(v)) - (float64(i)+0.5)/n); !(gap < 2.7/math.Sqrt(n)) {
			t.Fatalf("the distribution is off by %v at %v", gap, v)
		}
	}
}

func uniform(v float64) float64 { return v }

func normal(mean, stddev float64) func(float64) float64 {
	return func(v float64) float64 { return math.Erfc((mean-v)/stddev/math.Sqrt2) / 2 }
}

func TestNormalsAreNormalAndAlikeOnBothDevices(t *testing.T) {
	devtest.Each(t, func(t *testing.T, dev *cuda.Device) {
		n := 200001
		if devtest.Simulated(dev) {
			n = 5001
		}
		normals[float32](t, dev, n, 5e-3)
		normals[float64](t, dev, n, 1e-13)
	})
}

func normals[T float32 | float64](t *testing.T, dev *cuda.Device, n int, tolerance float64) {
	draw := func(s *cuda.Stream) []T {
		return filled(t, s, n, func(b cuda.Buffer[T]) error { return rand.Normal(s, b, must(rand.NewPhilox(s, seed)), 3, 2) })
	}
	cpu := must(cuda.Open("cpu"))
	defer cpu.Close()
	got := draw(dev.Stream())
	wantDistribution(t, got, normal(3, 2))
	for i, want := range draw(cpu.Stream()) {
		if math.Abs(float64(got[i]-want)) > tolerance {
			t.Fatalf("element %d is %v, and %v on the CPU", i, got[i], want)
		}
	}
	// The two numbers of a pair lie 32 apart. If they are independent, their difference is normal too.
	var differences []T
	for i := 0; i+32 < n; i++ {
		if i%64 < 32 {
			differences = append(differences, got[i]-got[i+32])
		}
	}
	wantDistribution(t, differences, normal(0, 2*math.Sqrt2))
}

func TestEachLaunchOfAGraphGivesNewNumbers(t *testing.T) {
	devtest.Each(t, func(t *testing.T, dev *cuda.Device) {
		s := dev.Stream()
		recorded, direct, b := must(rand.NewPhilox(s, seed)), must(rand.NewPhilox(s, seed)), must(cuda.Make[float64](s, 5))
		graph := must(dev.Record(func(s *cuda.Stream) error { return rand.Uniform(s, b, recorded) }))
		if err := errors.Join(recorded.Close(), recorded.Close()); err != nil {
			t.Fatal(err)
		}
		for range 3 {
			want := filled(t, s, 5, func(b cuda.Buffer[float64]) error { return rand.Uniform(s, b, direct) })
			if err := graph.Launch(s); err != nil || !slices.Equal(must(cuda.Download(s, b)), want) {
				t.Errorf("got %v, %v; want %v", must(cuda.Download(s, b)), err, want)
			}
		}
		if err := rand.Uniform(s, b, recorded); !errors.Is(err, cuda.ErrClosed) {
			t.Errorf("use after Close gave %v", err)
		}
		for _, err := range []error{
			rand.Normal(s, b, direct, 0, -1), rand.Normal(s, b, direct, 0, math.NaN()), rand.Integers(s, cuda.Buffer[int]{}, direct, 3, 3),
		} {
			if !errors.Is(err, cuda.ErrInvalid) {
				t.Errorf("got %v", err)
			}
		}
	})
}

type draws struct {
	word             uint32
	long             uint64
	die              int
	single, normal32 float32
	double, normal64 float64
}

func drawAll(sequence int) draws {
	r := rand.NewSource(seed, uint64(sequence))
	return draws{word: r.Uint32(), long: r.Uint64(), die: r.IntN(6), single: r.Float32(), double: r.Float64(), normal32: r.NormFloat32(), normal64: r.NormFloat64()}
}

//gouda:kernel
func draw(t kernel.Thread, dst []draws) {
	for i := range t.Range(len(dst)) {
		dst[i] = drawAll(i)
	}
}

func TestSourceInAKernelOnAnyGrid(t *testing.T) {
	devtest.Each(t, func(t *testing.T, dev *cuda.Device) {
		s := dev.Stream()
		for _, grid := range []cuda.Grid{cuda.Over(300), cuda.Cover(cuda.Dim3{X: 7, Y: 2}, cuda.Dim3{X: 3})} {
			b := must(cuda.Make[draws](s, 300))
			if err := launchDraw(s, grid, b); err != nil {
				t.Fatal(err)
			}
			for i, got := range must(cuda.Download(s, b)) {
				want := drawAll(i)
				if math.Abs(float64(got.normal32-want.normal32)) < 1e-3 && math.Abs(got.normal64-want.normal64) < 1e-13 {
					got.normal32, got.normal64 = want.normal32, want.normal64
				}
				if got != want {
					t.Fatalf("sequence %d gave %v, want %v", i, got, want)
				}
			}
		}
	})
}

func TestSourceWalksPhiloxAndHasTheRightDistributions(t *testing.T) {
	r := rand.NewSource(seed, 5<<32|6)
	for i := range uint32(12) {
		if got, want := r.Uint32(), rand.Philox4x32([4]uint32{i / 4, 0, 6, 5}, [2]uint32{0x89abcdef, 0x01234567})[i%4]; got != want {
			t.Fatalf("word %d is %x, want %x", i, got, want)
		}
	}
	var uniforms, normals []float64
	for range 20000 {
		uniforms = append(uniforms, float64(r.Float32()), r.Float64(), (float64(r.IntN(6))+r.Float64())/6)
		normals = append(normals, float64(r.NormFloat32()), r.NormFloat64())
	}
	wantDistribution(t, uniforms, uniform)
	wantDistribution(t, normals, normal(0, 1))
}

func TestGoroutinesThatShareAGeneratorGetDifferentNumbers(t *testing.T) {
	devtest.Each(t, func(t *testing.T, dev *cuda.Device) {
		const goroutines = 8
		fills := 2000
		if dev.IsGPU() {
			fills = 100
		}
		s := dev.Stream()
		g, out := must(rand.NewPhilox(s, seed)), must(cuda.Make[uint64](s, goroutines*fills))
		defer g.Close()
		defer out.Free()
		var all sync.WaitGroup
		for first := range goroutines {
			all.Go(func() {
				for i := first; i < out.Len(); i += goroutines {
					if err := rand.Bits(s, out.Slice(i, i+1), g); err != nil {
						t.Error(err)
					}
				}
			})
		}
		all.Wait()
		values := must(cuda.Download(s, out))
		if slices.Sort(values); len(slices.Compact(values)) != out.Len() {
			t.Error("some fills gave the same numbers")
		}
	})
}
