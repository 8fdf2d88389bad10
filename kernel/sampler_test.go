package kernel_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/gouda-gpu/gouda/cuda"
	"github.com/gouda-gpu/gouda/internal/test/devtest"
	"github.com/gouda-gpu/gouda/kernel"
)

func randomSampling(random *rand.Rand, f form) (cuda.ArrayShape, cuda.Sampling) {
	shape := shapes[f]
	shape.Levels = 1 + 2*random.IntN(2)
	s := cuda.Sampling{
		Filter: cuda.FilterMode(min(random.IntN(4), 1)), LevelFilter: cuda.FilterMode(random.IntN(2)),
		Normalized: shape.Levels > 1 || random.IntN(2) == 0, Border: [4]float64{0.3, -0.6, 1, 7},
	}
	for axis := range s.Address {
		modes := []cuda.AddressMode{cuda.AddressClamp, cuda.AddressBorder, cuda.AddressWrap, cuda.AddressMirror}
		if !s.Normalized {
			modes = modes[:2]
		}
		s.Address[axis] = modes[random.IntN(len(modes))]
	}
	if random.IntN(3) == 0 {
		s.LevelBias, s.MinLevel, s.MaxLevel = random.Float32()-0.5, random.Float32(), 1+random.Float32()
	}
	return shape, s
}

// randomProbes lie inside, outside, on the edges of texels, and far away.
func randomProbes(random *rand.Rand, shape cuda.ArrayShape, normalized bool, n int) []probe {
	special := []float64{0, 1, -1, 0.5, 70000.3, -3e9, math.Inf(1), math.Inf(-1), math.NaN()}
	coordinate := func(size int) float32 {
		texels := float64(max(size, 1))
		at := (random.Float64()*3 - 1) * texels
		switch kind := random.IntN(16); {
		case shape.Cube:
			return float32(random.NormFloat64())
		case kind == 0:
			return float32(special[random.IntN(len(special))])
		case kind < 4:
			at = math.Round(2*at) / 2
		}
		if normalized {
			at /= texels
		}
		return float32(at)
	}
	probes := make([]probe, n)
	for i := range probes {
		probes[i] = probe{coordinate(shape.Width), coordinate(shape.Height), coordinate(shape.Depth), random.Float32()*4 - 1, random.IntN(5) - 1}
	}
	return probes
}

// agreeOn compares the devices on texels of one type. tolerance is for the blend's last bits.
func agreeOn[T kernel.Texel](t *testing.T, gpu, cpu *cuda.Device, tolerance float64) {
	cases, probesEach := 10*len(shapes), 2000
	if devtest.Simulated(gpu) {
		cases, probesEach = 2*len(shapes), 30
	}
	random := rand.New(rand.NewPCG(7, 8))
	var channels, inexact, wrong int
	var worst float64
	for i := range cases {
		f := form(i % len(shapes))
		shape, sampling := randomSampling(random, f)
		probes := randomProbes(random, shape, sampling.Normalized, probesEach)
		on := func(dev *cuda.Device) [][4]float32 {
			return sample[[4]float32](t, dev.Stream(), f, filledArray(t, dev.Stream(), shape, randomBits[T](uint64(i))), sampling, probes...)
		}
		got, want := on(gpu), on(cpu)
		for j, p := range probes {
			for c := range 4 {
				difference := math.Abs(float64(got[j][c] - want[j][c]))
				if channels++; difference != 0 {
					inexact, worst = inexact+1, max(worst, difference)
				}
				if !(difference <= tolerance) {
					if wrong++; wrong <= 3 {
						t.Errorf("%+v, %+v at %+v: the GPU gives %v and the CPU %v", shape, sampling, p, got[j], want[j])
					}
					break
				}
			}
		}
	}
	t.Logf("%T: of %d channels %d differ, %d too much, by at most %.3g", *new(T), channels, inexact, wrong, worst)
}

func TestTheCPUSamplesAsTheGPUDoes(t *testing.T) {
	gpu := devtest.GPU(t)
	cpu, err := cuda.Open("cpu")
	check(t, err)
	defer cpu.Close()
	agreeOn[[4]float32](t, gpu, cpu, 0x1p-21)
	agreeOn[[4]kernel.Float16](t, gpu, cpu, 0x1p-8)
	agreeOn[[4]uint8](t, gpu, cpu, 0x1p-15)
	agreeOn[[4]int8](t, gpu, cpu, 0x1p-14)
	agreeOn[[4]uint16](t, gpu, cpu, 0x1p-15)
	agreeOn[[4]int16](t, gpu, cpu, 0x1p-14)
}

// compareDevices queues a sample with each of n textures on both devices, and expects the same bits.
func compareDevices(t *testing.T, f form, n int, prepare func(*cuda.Stream, int) (cuda.TextureSource, cuda.Sampling, []probe)) {
	cpu, err := cuda.Open("cpu")
	check(t, err)
	defer cpu.Close()
	const most = 64
	var results [2][]float32
	for d, dev := range []*cuda.Device{devtest.GPU(t), cpu} {
		s := dev.Stream()
		out := zeros[float32](t, s, n*most)
		for i := range n {
			src, sampling, probes := prepare(s, i)
			texture, err := cuda.NewTexture[float32](src, sampling)
			check(t, err)
			check(t, launchSampleAll(s, cuda.Over(len(probes)), f, texture, upload(t, s, probes), out.Slice(i*most, i*most+len(probes))))
		}
		results[d] = download(t, s, out)
	}
	for i := range n {
		if gpu, cpu := results[0][i*most:][:most], results[1][i*most:][:most]; !slices.Equal(gpu, cpu) {
			at := 0
			for gpu[at] == cpu[at] {
				at++
			}
			t.Errorf("case %d, probe %d: the GPU gives %v and the CPU %v", i, at, gpu[at], cpu[at])
		}
	}
}

func TestBordersAreRoundedAlike(t *testing.T) {
	const steps = 19
	var sources []cuda.TextureSource
	compareDevices(t, row, 5*steps, func(s *cuda.Stream, i int) (cuda.TextureSource, cuda.Sampling, []probe) {
		if shape := shapes[row]; i == 0 {
			sources = []cuda.TextureSource{
				filledArray(t, s, shape, randomBits[uint8](0)), filledArray(t, s, shape, randomBits[int8](0)),
				filledArray(t, s, shape, randomBits[uint16](0)), filledArray(t, s, shape, randomBits[int16](0)),
				filledArray(t, s, shape, randomBits[kernel.Float16](0)),
			}
		}
		border := [4]float64{float64(i%steps)*0.1111 - 1}
		return sources[i/steps], cuda.Sampling{Address: [3]cuda.AddressMode{cuda.AddressBorder}, Border: border}, along(-1)
	})
}

func TestNormalizedCoordinatesAreRoundedAlike(t *testing.T) {
	widths := []int{5000, 8191, 8192, 8193, 20001, 65535, 65536, 65537, 131072}
	compareDevices(t, rectangle, len(widths), func(s *cuda.Stream, i int) (cuda.TextureSource, cuda.Sampling, []probe) {
		random, probes := rand.New(rand.NewPCG(9, 10)), make([]probe, 64)
		for i := range probes {
			probes[i].x = random.Float32()
		}
		return counting(t, s, cuda.ArrayShape{Width: widths[i], Height: 1}), cuda.Sampling{Normalized: true, Filter: cuda.FilterLinear}, probes
	})
}
