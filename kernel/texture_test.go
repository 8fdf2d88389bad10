package kernel_test

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/gouda-gpu/gouda/cuda"
	"github.com/gouda-gpu/gouda/internal/test/devtest"
	"github.com/gouda-gpu/gouda/kernel"
)

// A form chooses among the methods of a texture or a surface.
type form int32

const (
	row form = iota
	rectangle
	volume
	rows
	rectangles
	cube
	cubes
	linear
)

// shapes has one array for each form but linear.
var shapes = []cuda.ArrayShape{
	row:        {Width: 11},
	rectangle:  {Width: 9, Height: 6},
	volume:     {Width: 5, Height: 4, Depth: 7},
	rows:       {Width: 8, Layers: 3},
	rectangles: {Width: 4, Height: 7, Layers: 3},
	cube:       {Width: 5, Height: 5, Cube: true},
	cubes:      {Width: 4, Height: 4, Cube: true, Layers: 3},
}

type probe struct {
	x, y, z, level float32
	layer          int
}

type sampled interface {
	float32 | [4]float32 | [2]int32 | uint32
}

//gouda:kernel
func sampleAll[T sampled](t kernel.Thread, f form, texture kernel.Texture[T], probes []probe, out []T) {
	for i := range t.Range(len(out)) {
		p := probes[i]
		switch texture := texture.AtLevel(p.level); f {
		case row:
			out[i] = texture.Sample1D(p.x)
		case rectangle:
			out[i] = texture.Sample2D(p.x, p.y)
		case volume:
			out[i] = texture.Sample3D(p.x, p.y, p.z)
		case rows:
			out[i] = texture.Sample1DLayer(p.x, p.layer)
		case rectangles:
			out[i] = texture.Sample2DLayer(p.x, p.y, p.layer)
		case cube:
			out[i] = texture.SampleCube(p.x, p.y, p.z)
		case cubes:
			out[i] = texture.SampleCubeLayer(p.x, p.y, p.z, p.layer)
		case linear:
			out[i] = texture.Fetch(p.layer)
		}
	}
}

func sample[T sampled](t *testing.T, s *cuda.Stream, f form, src cuda.TextureSource, sampling cuda.Sampling, probes ...probe) []T {
	t.Helper()
	texture, err := cuda.NewTexture[T](src, sampling)
	check(t, err)
	defer texture.Close()
	out := zeros[T](t, s, len(probes))
	check(t, launchSampleAll(s, cuda.Over(len(probes)), f, texture, upload(t, s, probes), out))
	return download(t, s, out)
}

func arrayOf[T kernel.Texel](t *testing.T, s *cuda.Stream, shape cuda.ArrayShape, texels ...T) cuda.Array[T] {
	t.Helper()
	return filledArray(t, s, shape, func() T { v := texels[0]; texels = texels[1:]; return v })
}

func counting(t *testing.T, s *cuda.Stream, shape cuda.ArrayShape) cuda.Array[float32] {
	t.Helper()
	n := float32(-1)
	return filledArray(t, s, shape, func() float32 { n++; return n })
}

func along(xs ...float32) (probes []probe) {
	for _, x := range xs {
		probes = append(probes, probe{x: x})
	}
	return probes
}

func expect[T comparable](t *testing.T, what string, got []T, want ...T) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func TestAddressAndFilterModes(t *testing.T) {
	devtest.Each(t, func(t *testing.T, dev *cuda.Device) {
		s := dev.Stream()
		a := arrayOf[float32](t, s, cuda.ArrayShape{Width: 4}, 0, 256, 512, 1024)
		for mode, want := range map[cuda.AddressMode][2][]float32{
			cuda.AddressClamp:  {{0, 0, 512, 1024, 1024}, {0, 0, 384, 1024, 1024}},
			cuda.AddressWrap:   {{512, 0, 512, 0, 256}, {512, 512, 384, 512, 256}},
			cuda.AddressMirror: {{256, 0, 512, 1024, 512}, {256, 0, 384, 1024, 512}},
			cuda.AddressBorder: {{-8, 0, 512, -8, -8}, {-8, -4, 384, 508, -8}},
		} {
			for filter, want := range want {
				sampling := cuda.Sampling{Address: [3]cuda.AddressMode{mode}, Filter: cuda.FilterMode(filter), Normalized: true, Border: [4]float64{-8}}
				expect(t, "edges", sample[float32](t, s, row, a, sampling, along(-0.375, 0, 0.5, 1, 1.375)...), want...)
			}
		}
		expect(t, "weights in 256ths", sample[float32](t, s, row, a, cuda.Sampling{Filter: cuda.FilterLinear}, along(0.501, 0.503, 0.6, 1.499)...), 0, 1, 26, 256)
	})
}

func TestReadModes(t *testing.T) {
	devtest.Each(t, func(t *testing.T, dev *cuda.Device) {
		s, shape, probes := dev.Stream(), cuda.ArrayShape{Width: 3}, along(0, 1, 2, 3)
		border := cuda.Sampling{Address: [3]cuda.AddressMode{cuda.AddressBorder}, Border: [4]float64{300, -7}}
		bytes, signed := arrayOf[uint8](t, s, shape, 0, 51, 255), arrayOf[int16](t, s, shape, -32768, 0, 32767)
		expect(t, "uint8 as float32", sample[float32](t, s, row, bytes, border, probes...), 0, 0.2, 1, 1)
		expect(t, "uint8 as uint32", sample[uint32](t, s, row, bytes, border, probes...), 0, 51, 255, 255)
		expect(t, "int16 as float32", sample[float32](t, s, row, signed, border, probes...), -1, 0, 1, 1)
		pairs := arrayOf(t, s, shape, [2]int8{-128, 5}, [2]int8{}, [2]int8{127, -1})
		expect(t, "int8 as int32", sample[[2]int32](t, s, row, pairs, border, probes...), [2]int32{-128, 5}, [2]int32{}, [2]int32{127, -1}, [2]int32{127, -7})
		halves := arrayOf(t, s, shape, kernel.NewFloat16(-1.5), kernel.NewFloat16(0x1p-24), kernel.NewFloat16(65504))
		expect(t, "Float16", sample[float32](t, s, row, halves, border, probes...), -1.5, 0x1p-24, 65504, 300)
	})
}

func TestLevelsLayersAndFaces(t *testing.T) {
	devtest.Each(t, func(t *testing.T, dev *cuda.Device) {
		s := dev.Stream()
		mipmap := arrayOf[float32](t, s, cuda.ArrayShape{Width: 4, Levels: 3}, 10, 10, 10, 10, 20, 20, 40)
		levels := []probe{{level: -1}, {level: 0.25}, {level: 0.75}, {level: 1.25}, {level: 9}}
		sampling := cuda.Sampling{Normalized: true}
		expect(t, "nearest level", sample[float32](t, s, row, mipmap, sampling, levels...), 10, 10, 20, 20, 40)
		sampling.LevelFilter = cuda.FilterLinear
		expect(t, "between levels", sample[float32](t, s, row, mipmap, sampling, levels...), 10, 12.5, 17.5, 25, 40)
		tail, err := mipmap.Levels(1, 3)
		check(t, err)
		expect(t, "view of levels", sample[float32](t, s, row, tail, sampling, levels...), 20, 25, 35, 40, 40)
		sampling.LevelBias, sampling.MinLevel, sampling.MaxLevel = 0.5, 0.5, 1.5
		expect(t, "bias and limits", sample[float32](t, s, row, mipmap, sampling, levels...), 15, 17.5, 25, 30, 30)

		layered := counting(t, s, cuda.ArrayShape{Width: 1, Height: 1, Layers: 4})
		layers := []probe{{layer: -1}, {layer: 1}, {layer: 2}, {layer: 1 << 32}}
		expect(t, "layers", sample[float32](t, s, rectangles, layered, cuda.Sampling{}, layers...), 0, 1, 2, 3)
		middle, err := layered.Region(cuda.Dim3{Z: 1}, cuda.Dim3{X: 1, Z: 2})
		check(t, err)
		expect(t, "view of layers", sample[float32](t, s, rectangles, middle, cuda.Sampling{}, layers...), 1, 2, 2, 2)

		faces := counting(t, s, cuda.ArrayShape{Width: 2, Height: 2, Cube: true, Layers: 3})
		last, err := faces.Region(cuda.Dim3{Z: 12}, cuda.Dim3{X: 2, Y: 2, Z: 6})
		check(t, err)
		directions := []probe{{x: 2, y: 1, z: -1}, {x: -2, y: 1, z: -1}, {x: 1, y: 2, z: -1}, {x: 1, y: -2, z: -1}, {x: 1, y: 1, z: 2}, {x: 1, y: 1, z: -2}}
		expect(t, "faces", sample[float32](t, s, cubes, faces, cuda.Sampling{}, directions...), 1, 4, 9, 15, 17, 20)
		expect(t, "view of cubes", sample[float32](t, s, cubes, last, cuda.Sampling{}, directions...), 49, 52, 57, 63, 65, 68)

		channels, err := cuda.ViewArray[[4]uint8](arrayOf[uint32](t, s, cuda.ArrayShape{Width: 1}, 0xff33_00ff))
		check(t, err)
		expect(t, "view of format", sample[[4]float32](t, s, row, channels, cuda.Sampling{}, probe{}), [4]float32{1, 0, 0.2, 1})
	})
}

// Each level is compared with an array of its own that has the same texels.
func TestOneLevelOfAMipmapReadsAsAnArray(t *testing.T) {
	devtest.Each(t, func(t *testing.T, dev *cuda.Device) {
		s, random := dev.Stream(), rand.New(rand.NewPCG(1, 2))
		for f, shape := range map[form]cuda.ArrayShape{
			rectangle: {Width: 12, Height: 7}, volume: {Width: 12, Height: 7, Depth: 5}, rows: {Width: 3001, Layers: 3},
			rectangles: {Width: 75, Height: 22, Layers: 4}, cube: {Width: 12, Height: 12, Cube: true}, cubes: {Width: 8, Height: 8, Cube: true, Layers: 2},
		} {
			shape.Levels = 3
			mipmap := counting(t, s, shape)
			for l := range shape.Levels {
				level, err := mipmap.Levels(l, l+1)
				check(t, err)
				alone, err := cuda.MakeArray[float32](s, level.Shape())
				check(t, errors.Join(err, cuda.CopyArray(s, alone, level)))
				if shape.Layers > 2 && l == 1 {
					origin, size := cuda.Dim3{Z: 1}, cuda.Dim3{X: level.Size().X, Y: level.Size().Y, Z: 2}
					level, err = level.Region(origin, size)
					check(t, err)
					alone, err = alone.Region(origin, size)
					check(t, err)
				}
				probes := make([]probe, 200)
				for i := range probes {
					// Half of them lie on the edges of texels, where rounding shows.
					at := func(size int) float32 { return float32(random.IntN(size+4)-2) + float32(i%2)*random.Float32() }
					probes[i] = probe{x: at(level.Size().X), y: at(level.Size().Y), z: at(3), layer: random.IntN(4)}
				}
				for _, sampling := range []cuda.Sampling{
					{}, {Filter: cuda.FilterLinear}, {Normalized: true, Address: [3]cuda.AddressMode{cuda.AddressWrap}},
					{Address: [3]cuda.AddressMode{cuda.AddressBorder, cuda.AddressBorder}, Border: [4]float64{-1}},
				} {
					expect(t, fmt.Sprintf("level %d of %+v with %+v", l, shape, sampling),
						sample[float32](t, s, f, level, sampling, probes...), sample[float32](t, s, f, alone, sampling, probes...)...)
				}
			}
		}
	})
}

func TestALevelPast4GiBIsReached(t *testing.T) {
	s := devtest.RealGPU(t).Stream()
	farLevel[[4]float32](t, s, rectangle, cuda.ArrayShape{Width: 16384, Height: 16384, Levels: 11}, [4]float32{1, 2, 3, 4})
	farLevel[[4]float32](t, s, rectangles, cuda.ArrayShape{Width: 16384, Height: 16384, Layers: 2, Levels: 11}, [4]float32{1, 2, 3, 4})
	farLevel[float32](t, s, volume, cuda.ArrayShape{Width: 1024, Height: 1024, Depth: 1024, Levels: 7}, 5)
	farLevel[[4]float32](t, s, rectangles, cuda.ArrayShape{Width: 2048, Height: 2048, Layers: 70, Levels: 8}, [4]float32{1, 2, 3, 4})
}

// farLevel writes one texel of a mipmap's last level, which is 16 wide.
func farLevel[T float32 | [4]float32](t *testing.T, s *cuda.Stream, f form, shape cuda.ArrayShape, v T) {
	a, err := cuda.MakeArray[T](s, shape)
	check(t, err)
	defer a.Free()
	level, err := a.Levels(shape.Levels-1, shape.Levels)
	check(t, err)
	z := level.Size().Z - 1
	one, err := level.Region(cuda.Dim3{X: 3, Y: 2, Z: z}, cuda.Dim3{X: 1})
	check(t, errors.Join(err, one.CopyFrom(s, []T{v})))

	var zero T
	probes := []probe{{x: 3.5 / 16, y: 2.5 / 16, z: 1, layer: z, level: 99}, {level: 99}}
	for _, src := range []cuda.Array[T]{a, level} {
		expect(t, "texture", sample[T](t, s, f, src, cuda.Sampling{Normalized: true}, probes...), v, zero)
	}
	if f == rectangles {
		expect(t, "by texels", sample[T](t, s, f, level, cuda.Sampling{}, probe{x: 3, y: 2, layer: z}), v)
		last, err := level.Region(cuda.Dim3{Z: z}, cuda.Dim3{X: 16, Y: 16})
		check(t, err)
		expect(t, "view of a layer", sample[T](t, s, f, last, cuda.Sampling{}, probe{x: 3, y: 2}), v)
	} else if _, err := cuda.NewTexture[T](level, cuda.Sampling{}); !errors.Is(err, cuda.ErrInvalid) {
		t.Errorf("with coordinates in texels: %v", err)
	}
	small, err := cuda.MakeArray[T](s, level.Shape())
	got, want := make([]T, 256*level.Size().Z), make([]T, 256*level.Size().Z)
	want[256*z+2*16+3] = v
	check(t, errors.Join(err, cuda.CopyArray(s, small, level), small.CopyTo(s, got)))
	expect(t, "copy", got, want...)
}

func TestTexturesOverLinearMemory(t *testing.T) {
	devtest.Each(t, func(t *testing.T, dev *cuda.Device) {
		s := dev.Stream()
		b := upload(t, s, []uint32{7, math.MaxUint32, 9})
		expect(t, "Buffer", sample[uint32](t, s, linear, b.Slice(0, 2), cuda.Sampling{}, probe{layer: -1}, probe{}, probe{layer: 1}, probe{layer: 2}, probe{layer: 1 << 32}),
			0, 7, math.MaxUint32, 0, 0)
		p, err := cuda.MakePitched[float32](s, cuda.Dim3{X: 3, Y: 2})
		check(t, err)
		check(t, p.CopyFrom(s, []float32{1, 2, 3, 4, 5, 6}, cuda.Strides{}))
		expect(t, "Pitched", sample[float32](t, s, rectangle, p, cuda.Sampling{Filter: cuda.FilterLinear}, probe{x: 2, y: 1}, probe{x: 9, y: 9}), 4, 6)
	})
}

func TestSamplingAsAnotherShapeIsAFault(t *testing.T) {
	devtest.Each(t, func(t *testing.T, dev *cuda.Device) {
		s := dev.Stream()
		texture, err := cuda.NewTexture[float32](counting(t, s, shapes[rectangle]), cuda.Sampling{})
		check(t, err)
		for f, message := range map[form]string{volume: "texture sampled as a shape that it does not have", linear: "Fetch from a texture that is not over a Buffer"} {
			check(t, launchSampleAll(s, cuda.Over(1), f, texture, zeros[probe](t, s, 1), zeros[float32](t, s, 1)))
			wantFault(t, s, "texture_test.go", message)
		}
	})
}
