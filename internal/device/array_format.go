package device

import (
	"fmt"
	"reflect"

	"github.com/gouda-gpu/gouda/internal/texel"
	"github.com/gouda-gpu/gouda/kernel"
)

// FormatOf returns the format of T, or says that it is not a kernel.Texel.
func FormatOf[T any](op string) (texel.Format, error) { return formatOf(op, reflect.TypeFor[T]()) }

func formatOf(op string, element reflect.Type) (texel.Format, error) {
	channel, f := element, texel.Format{Channels: 1}
	if channel.Kind() == reflect.Array {
		channel, f.Channels = channel.Elem(), channel.Len()
	}
	known := true
	switch kind := channel.Kind(); {
	case kind == reflect.Float32 || channel == reflect.TypeFor[kernel.Float16]():
		f.Kind = texel.Float
	case kind >= reflect.Int8 && kind <= reflect.Int32:
		f.Kind = texel.Signed
	default:
		known = kind >= reflect.Uint8 && kind <= reflect.Uint32
	}
	if !known || f.Channels != 1 && f.Channels != 2 && f.Channels != 4 {
		return f, Errorf(ErrInvalid, op, "%v is not a texel: 1, 2 or 4 integers of up to 32 bits, Float16 or float32", element)
	}
	f.Bits = 8 * int(channel.Size())
	return f, nil
}

// formatName spells f as a Go type.
func formatName(f texel.Format) string {
	channel := fmt.Sprint([...]string{texel.Unsigned: "uint", texel.Signed: "int", texel.Float: "float"}[f.Kind], f.Bits)
	if channel == "float16" {
		channel = "Float16"
	}
	return map[int]string{2: "[2]", 4: "[4]"}[f.Channels] + channel
}

// The limits of every supported GPU, which the CPU device shares.
const (
	maxArrayWidth  = 1 << 17
	maxArrayHeight = 1 << 16
	maxLayerSide   = 1 << 15 // of cubes, mipmaps and 1-D surfaces too
	maxVolumeSide  = 1 << 14
	maxArrayPlanes = 2048
)

// FitsASurface reports whether a surface can cover an array of that shape.
func FitsASurface(shape texel.Shape) bool { return shape.Height > 0 || shape.Width <= maxLayerSide }

func checkArrayShape(op string, s texel.Shape) error {
	refuse := func(why string, args ...any) error {
		return Errorf(ErrInvalid, op, "shape %+v: "+why, append([]any{s}, args...)...)
	}
	width, height := maxArrayWidth, maxArrayHeight
	if s.Depth > 0 {
		width, height = maxVolumeSide, maxVolumeSide
	} else if s.Layers > 0 || s.Cube || s.Levels > 1 {
		width, height = maxLayerSide, maxLayerSide
	}
	switch layers := maxArrayPlanes / s.PlanesPerLayer(); {
	case s.Width < 1 || min(s.Height, s.Depth, s.Layers, s.Levels) < 0:
		return refuse("the Width must be positive, and nothing negative")
	case s.Depth > 0 && (s.Height == 0 || s.Layers > 0 || s.Cube):
		return refuse("a 3-D array has a Height, and has neither layers nor faces")
	case s.Cube && s.Width != s.Height:
		return refuse("a cube's faces are square")
	case s.Width > width || s.Height > height || s.Depth > maxVolumeSide:
		return refuse("the limits for such an array are a Width of %d, a Height of %d and a Depth of %d", width, height, maxVolumeSide)
	case s.Layers > layers:
		return refuse("the limit is %d layers", layers)
	case s.Levels > s.MaxLevels():
		return refuse("%d levels reach a single texel", s.MaxLevels())
	}
	return nil
}
