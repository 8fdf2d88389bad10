package cuda_test

import (
	"errors"
	"image"
	"image/color"
	"runtime/debug"
	"slices"
	"testing"

	"github.com/gouda-gpu/gouda/cuda"
	"github.com/gouda-gpu/gouda/driver"
	"github.com/gouda-gpu/gouda/internal/test/devtest"
	"github.com/gouda-gpu/gouda/internal/test/fakedriver"
)

func texelCount(a cuda.Array[int32]) int { return a.Size().X * a.Size().Y * a.Size().Z }

func arrayHolds(t *testing.T, s *cuda.Stream, a cuda.Array[int32], want []int32) {
	t.Helper()
	got := make([]int32, texelCount(a))
	ok(t, a.CopyTo(s, got))
	if !slices.Equal(got, want) {
		t.Errorf("%+v holds %v, want %v", a.Shape(), got[:min(len(got), 40)], want[:min(len(want), 40)])
	}
}

func TestArraysStartZeroedAndKeepEachLevel(t *testing.T) {
	devtest.Each(t, func(t *testing.T, dev *cuda.Device) {
		s, other := dev.Stream(), try(dev.NewStream()).must(t)
		for shape, last := range map[cuda.ArrayShape]cuda.Dim3{
			{Width: 1 << 17, Levels: 1}:                               {X: 1 << 17, Y: 1, Z: 1},
			{Width: 2100, Height: bySpeed(dev, 3, 2100), Levels: 1}:   {X: 2100, Y: bySpeed(dev, 3, 2100), Z: 1},
			{Width: 9, Layers: 3, Levels: 2}:                          {X: 4, Y: 1, Z: 3},
			{Width: 9, Height: 2, Levels: 4}:                          {X: 1, Y: 1, Z: 1},
			{Width: 3, Height: 4, Depth: 9, Levels: 3}:                {X: 1, Y: 1, Z: 2},
			{Width: 6, Height: 6, Cube: true, Levels: 2}:              {X: 3, Y: 3, Z: 6},
			{Width: 4, Height: 4, Cube: true, Layers: 341, Levels: 3}: {X: 1, Y: 1, Z: 2046},
			{Width: 2, Height: 1, Layers: 2048, Levels: 1}:            {X: 2, Y: 1, Z: 2048},
		} {
			for range 2 { // the second may get the memory of the first
				a := try(cuda.MakeArray[int32](s, shape)).must(t)
				var level cuda.Array[int32]
				for i := range shape.Levels {
					level = try(a.Levels(i, i+1)).must(t)
					arrayHolds(t, other, level, make([]int32, texelCount(level)))
					ok(t, level.CopyFrom(other, count(texelCount(level))))
				}
				if a.Shape() != shape || level.Size() != last {
					t.Errorf("%+v: got shape %+v, and a last level of %v", shape, a.Shape(), level.Size())
				}
				arrayHolds(t, other, a, count(texelCount(a)))
				ok(t, level.Free())
				refused(t, a.Free(), cuda.ErrClosed, "CUDA array has been freed")
			}
		}
	})
}

func TestArrayRegionsAreCopied(t *testing.T) {
	devtest.Each(t, func(t *testing.T, dev *cuda.Device) {
		s := dev.Stream()
		solid := try(cuda.MakeArray[int32](s, cuda.ArrayShape{Width: 4, Height: 3, Depth: 3})).must(t)
		layers := try(cuda.MakeArray[int32](s, cuda.ArrayShape{Width: 3, Height: 2, Layers: 2})).must(t)
		ok(t, solid.CopyFrom(s, count(36)))
		size := cuda.Dim3{X: 2, Y: 2, Z: 2}
		inner, right := try(solid.Region(cuda.Dim3{X: 1, Y: 1, Z: 1}, size)).must(t), try(layers.Region(cuda.Dim3{X: 1}, size)).must(t)
		arrayHolds(t, s, inner, []int32{17, 18, 21, 22, 29, 30, 33, 34})

		// Layers 7 apart are not a whole number of rows.
		b := try(cuda.Make[int32](s, 12)).must(t)
		box := try(cuda.PitchedOf(b, size, cuda.Strides{Row: 3, Layer: 7})).must(t)
		graph := try(dev.Record(func(s *cuda.Stream) error {
			return errors.Join(cuda.CopyArray(s, right, inner), cuda.CopyFromArray(s, box, right))
		})).must(t)
		ok(t, graph.Launch(s))
		arrayHolds(t, s, layers, []int32{0, 17, 18, 0, 21, 22, 0, 29, 30, 0, 33, 34})
		holds(t, s, b, []int32{17, 18, 0, 21, 22, 0, 0, 29, 30, 0, 33, 34})
		ok(t, cuda.CopyToArray(s, try(layers.Region(cuda.Dim3{}, size)).must(t), box))
		arrayHolds(t, s, layers, []int32{17, 18, 18, 21, 22, 22, 29, 30, 30, 33, 34, 34})

		column := func(x, width int) cuda.Array[int32] {
			return try(layers.Region(cuda.Dim3{X: x}, cuda.Dim3{X: width, Y: 2})).must(t)
		}
		ok(t, cuda.CopyArray(s, column(2, 1), column(0, 1)))
		ok(t, cuda.CopyArray(s, column(3, 0), column(0, 0)))
		ok(t, column(1, 0).CopyFrom(s, nil))
		arrayHolds(t, s, column(0, 3), []int32{17, 18, 17, 21, 22, 21})
		refused(t, cuda.CopyArray(s, column(0, 2), column(1, 2)), cuda.ErrInvalid, "overlap")
		refused(t, cuda.CopyArray(s, layers, inner), cuda.ErrInvalid, "sizes differ")
		refused(t, cuda.CopyToArray(s, layers, box), cuda.ErrInvalid, "sizes differ")
		refused(t, layers.CopyFrom(s, count(11)), cuda.ErrInvalid, "11 texels", "12")
	})
}

func TestImagesGoToArraysAndBack(t *testing.T) {
	rgba, translucent, gray := image.NewRGBA(image.Rect(-2, 3, 4, 8)), image.NewNRGBA(image.Rect(0, 0, 2, 3)), image.NewGray(image.Rect(0, 0, 5, 1))
	for _, pix := range [][]byte{rgba.Pix, translucent.Pix, gray.Pix} {
		for i := range pix {
			pix[i] = byte(i * 37)
		}
	}
	devtest.Each(t, func(t *testing.T, dev *cuda.Device) {
		s := dev.Stream()
		for _, src := range []image.Image{rgba, rgba.SubImage(image.Rect(-2, 4, 4, 6)), rgba.SubImage(image.Rect(0, 4, 3, 8)), translucent, gray} {
			got := try(cuda.DownloadImage(s, try(cuda.UploadImage(s, src)).must(t))).must(t)
			if got.Rect.Size() != src.Bounds().Size() {
				t.Fatalf("%T %v came back as %v", src, src.Bounds(), got.Rect)
			}
			for i := range len(got.Pix) / 4 {
				x, y := i%got.Rect.Dx(), i/got.Rect.Dx()
				if want := color.RGBAModel.Convert(src.At(src.Bounds().Min.X+x, src.Bounds().Min.Y+y)); got.At(x, y) != want {
					t.Fatalf("%T at (%d, %d): got %v, want %v", src, x, y, got.At(x, y), want)
				}
			}
		}
		refused(t, try(cuda.UploadImage(s, &image.RGBA{})).err, cuda.ErrInvalid, "empty")
	})
}

func TestBadArraysAndTexturesAreRefused(t *testing.T) {
	devtest.Each(t, func(t *testing.T, dev *cuda.Device) {
		s := dev.Stream()
		invalid := func(err error, phrase string) { t.Helper(); refused(t, err, cuda.ErrInvalid, phrase) }
		for shape, phrase := range map[cuda.ArrayShape]string{
			{}: "Width must be positive", {Width: 1, Layers: -1}: "negative", {Width: 1, Depth: 2}: "has a Height",
			{Width: 2, Height: 3, Cube: true}: "square", {Width: 1<<17 + 1}: "131072", {Width: 1 << 62, Height: 1 << 62, Depth: 1}: "16384",
			{Width: 1, Height: 1, Cube: true, Layers: 342}: "341 layers", {Width: 7, Levels: 4}: "3 levels",
		} {
			invalid(try(cuda.MakeArray[uint8](s, shape)).err, phrase)
		}
		refused(t, try(cuda.MakeArray[[4]float32](s, cuda.ArrayShape{Width: 1 << 14, Height: 1 << 14, Depth: 1 << 14})).err, cuda.ErrOutOfMemory)

		a := try(cuda.MakeArray[int32](s, cuda.ArrayShape{Width: 4, Height: 4, Levels: 2})).must(t)
		flat, corner := try(a.Levels(0, 1)).must(t), try(a.Region(cuda.Dim3{}, cuda.Dim3{X: 2})).must(t)
		b := try(cuda.Make[int32](s, 400)).must(t)
		texture := func(src cuda.TextureSource, sampling cuda.Sampling) error {
			return try(cuda.NewTexture[int32](src, sampling)).err
		}
		invalid(try(a.Levels(1, 3)).err, "2 levels")
		invalid(try(a.Region(cuda.Dim3{X: 3}, cuda.Dim3{X: 2})).err, "not inside")
		invalid(try(cuda.ViewArray[uint8](a)).err, "differ in size")
		invalid(try(cuda.NewSurface(corner, cuda.BoundaryFault)).err, "whole level")
		invalid(try(cuda.NewSurface(a, 3)).err, "unknown boundary mode")
		invalid(try(cuda.NewTexture[float32](flat, cuda.Sampling{})).err, "int32 texels cannot be read as float32")
		invalid(try(cuda.NewTexture[[2]int32](flat, cuda.Sampling{})).err, "cannot be read as [2]int32")
		invalid(texture(nil, cuda.Sampling{}), "nil")
		invalid(texture(cuda.Array[int32]{}, cuda.Sampling{}), "zero value")
		invalid(texture(corner, cuda.Sampling{}), "whole layers")
		invalid(texture(a, cuda.Sampling{}), "several levels needs Normalized")
		invalid(texture(flat, cuda.Sampling{Filter: cuda.FilterLinear}), "gives float32")
		invalid(texture(flat, cuda.Sampling{Filter: 2}), "unknown filter mode")
		invalid(texture(flat, cuda.Sampling{Address: [3]cuda.AddressMode{1: cuda.AddressWrap}}), "need Normalized")
		invalid(texture(flat, cuda.Sampling{MinLevel: 2, MaxLevel: 1}), "not a range")
		invalid(texture(b.Slice(1, 9), cuda.Sampling{}), "multiple of 512")
		invalid(texture(b.Slice(0, 0), cuda.Sampling{}), "empty")
		invalid(texture(b, cuda.Sampling{Normalized: true}), "only indexed")
		invalid(texture(try(cuda.PitchedOf(b, cuda.Dim3{X: 5, Y: 5}, cuda.Strides{})).must(t), cuda.Sampling{}), "20 bytes apart")
		invalid(texture(try(cuda.Make[float64](s, 1)).must(t), cuda.Sampling{}), "float64 is not a texel")
		invalid(a.CopyFrom(reopen(t, dev).Stream(), count(16)), "another Device")
		ok(t, texture(b.Slice(128, 400), cuda.Sampling{}))
		ok(t, a.Free())
		refused(t, texture(flat, cuda.Sampling{}), cuda.ErrClosed)
	})
}

// transfer copies the texel at (1, 0) of a texture to (0, 1) of a surface.
const transferPTX = `.version 6.3
.target sm_70
.address_size 64
.visible .entry transfer(.param .u64 from, .param .u64 to) {
	.reg .b64 %handle;
	.reg .b32 %c<4>;
	ld.param.u64 %handle, [from];
	tex.2d.v4.s32.f32 {%c0, %c1, %c2, %c3}, [%handle, {0f3F800000, 0f00000000}];
	ld.param.u64 %handle, [to];
	sust.b.2d.b32.zero [%handle, {0, 1}], {%c0};
	ret;
}
`

func TestAForeignKernelsTextureOutlivesItsArray(t *testing.T) {
	dev := devtest.GPU(t)
	s, shape := dev.Stream(), cuda.ArrayShape{Width: 2, Height: 2}
	transfer := try(try(dev.LoadModule([]byte(transferPTX))).must(t).Function("transfer")).must(t)
	src, dst := try(cuda.MakeArray[int32](s, shape)).must(t), try(cuda.MakeArray[int32](s, shape)).must(t)
	ok(t, src.CopyFrom(s, []int32{5, -6, 7, 8}))
	texture, surface := try(cuda.NewTexture[int32](src, cuda.Sampling{})).must(t), try(cuda.NewSurface(dst, cuda.BoundaryZero)).must(t)
	ok(t, src.Free())
	one := cuda.Grid{Blocks: cuda.Dim3{X: 1}, Threads: cuda.Dim3{X: 1}}
	graph := try(dev.Record(func(s *cuda.Stream) error { return transfer.Launch(s, one, texture, surface) })).must(t)
	if texture.Handle() == 0 || surface.Handle() == 0 || texture.Source() != src || surface.Array() != dst {
		t.Error("a handle is 0, or a source is not the array")
	}
	ok(t, errors.Join(texture.Close(), texture.Close(), surface.Close()))
	refused(t, transfer.Launch(s, one, texture, surface), cuda.ErrClosed, "texture")
	ok(t, graph.Launch(s))
	arrayHolds(t, s, dst, []int32{0, 0, -6, 0})
}

func TestFailuresWhileMakingArraysLeakNothing(t *testing.T) {
	script, dev := openScripted(t, fakedriver.Config{})
	for _, call := range []string{"MipmappedArrayCreate", "MipmappedArrayGetLevel", "Memcpy3DAsync", "TexObjectCreate", "SurfObjectCreate"} {
		script.FailNth(call, 1, driver.CUDA_ERROR_INVALID_VALUE)
		a, err := cuda.MakeArray[float32](dev.Stream(), cuda.ArrayShape{Width: 8, Levels: 2})
		if err == nil {
			err = errors.Join(try(cuda.NewTexture[float32](a, cuda.Sampling{Normalized: true})).err, try(cuda.NewSurface(a, cuda.BoundaryZero)).err)
		}
		refused(t, err, driver.CUDA_ERROR_INVALID_VALUE)
	}
}

func TestWhatRunsOutCollectsTheForgottenFirst(t *testing.T) {
	defer debug.SetGCPercent(debug.SetGCPercent(-1))
	script, dev := openScripted(t, fakedriver.Config{})
	a := try(cuda.MakeArray[float32](dev.Stream(), cuda.ArrayShape{Width: 8})).must(t)
	for _, c := range []struct {
		kind, call string
		create     func() error
	}{
		{"texture", "TexObjectCreate", func() error { return try(cuda.NewTexture[float32](a, cuda.Sampling{})).err }},
		{"surface", "SurfObjectCreate", func() error { return try(cuda.NewSurface(a, cuda.BoundaryZero)).err }},
		{"module", "ModuleLoadDataEx", func() error { return try(dev.LoadModule([]byte(transferPTX))).err }},
		{"event", "EventCreate", func() error { return try(dev.NewEvent()).err }},
	} {
		ok(t, errors.Join(c.create(), c.create(), c.create()))
		before := script.Live()[c.kind]
		stop := script.FailNth(c.call, 1, driver.CUDA_ERROR_OUT_OF_MEMORY)
		ok(t, c.create())
		if after := script.Live()[c.kind]; !stop() || after != before-2 {
			t.Errorf("%d %ss are live, from %d with three forgotten", after, c.kind, before)
		}
	}
}
