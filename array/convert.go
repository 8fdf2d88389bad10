package array

import (
	"math"

	"github.com/gouda-gpu/gouda/cuda"
	"github.com/gouda-gpu/gouda/internal/device"
	"github.com/gouda-gpu/gouda/kernel"
)

// Convert sets each element of dst to that of src, converted as Go converts: integers wrap,
// floats round to nearest, and a float becomes an integer by dropping its fraction. A float that
// does not fit gives the nearest integer that does, and NaN gives 0. The shapes are the same, and
// the arrays do not overlap. Converting complex numbers to real ones is an error.
func Convert[D, S Number](s *cuda.Stream, dst Array[D], src Array[S]) error {
	return convert(s, untypedOf(dst), untypedOf(src))
}

func convert(s *cuda.Stream, dst, src untyped) (err error) {
	defer note(s, &err)
	const op = "array.Convert"
	if formatOf(src.element).parts > formatOf(dst.element).parts {
		return invalid(op, "%v to %v would drop the imaginary parts", src.element, dst.element)
	}
	if err := checkDst(op, dst, src.layout.dims(), src); err != nil {
		return err
	}
	return convertView(op, s, dst, src)
}

func convertView(op string, s *cuda.Stream, dst, src untyped) error {
	to, from := formatOf(dst.element), formatOf(src.element)
	if src.layout.size() == 0 {
		return checkIdle(op, s, dst.span, src.span)
	}
	if to == from || to.isInteger() && from.isInteger() && to.size == from.size {
		return copyView(op, s, dst, src)
	}
	return device.OnBehalfOf(op, convertNumbers(s, dst, src))
}

// convertNumbers converts checked arrays that are not empty.
func convertNumbers(s *cuda.Stream, dst, src untyped) error {
	to, from := formatOf(dst.element), formatOf(src.element)
	// The kernel converts real numbers, of which a complex one is two.
	axes := axesOf(dst.layout, src.layout, layout{})
	for i := range axes {
		axes[i].dst *= to.parts
		axes[i].x *= from.parts
	}
	inner, outer := takeFirst(simplify(append(axes, axis{from.parts, offsets{dst: 1, x: 1}}), byDst))
	rows := newWalk(outer)
	return launchConvertRows(s, rowGrid(inner.n, rows.n), numbersOf(dst.span, to), numbersOf(src.span, from), inner, rows)
}

// numbers is a slice of any Number, so that one kernel serves every pair of types.
// Only the slice of the format's size has elements.
type numbers struct {
	format format
	of1    []uint8
	of2    []uint16
	of4    []uint32
	of8    []uint64
}

func numbersOf(p device.Span, f format) numbersArg {
	n := numbersArg{format: f}
	switch n.format.size {
	case 1:
		n.of1 = elementsIn[uint8](p)
	case 2:
		n.of2 = elementsIn[uint16](p)
	case 4:
		n.of4 = elementsIn[uint32](p)
	default:
		n.of8 = elementsIn[uint64](p)
	}
	return n
}

func (n *numbers) load(i int) uint64 {
	switch n.format.size {
	case 1:
		return uint64(n.of1[i])
	case 2:
		return uint64(n.of2[i])
	case 4:
		return uint64(n.of4[i])
	}
	return n.of8[i]
}

func (n *numbers) store(i int, bits uint64) {
	switch n.format.size {
	case 1:
		n.of1[i] = uint8(bits)
	case 2:
		n.of2[i] = uint16(bits)
	case 4:
		n.of4[i] = uint32(bits)
	default:
		n.of8[i] = bits
	}
}

//gouda:kernel
func convertRows(t kernel.Thread, dst, src numbers, inner axis, rows walk) {
	for i, row := range t.Range2D(inner.n, rows.n) {
		at := rows.at(row).plus(i, inner.offsets)
		dst.store(at.dst, recode(src.load(at.x), src.format, dst.format))
		if dst.format.parts > src.format.parts {
			dst.store(at.dst+1, 0)
		}
	}
}

// recode converts the bits of one real number.
func recode(bits uint64, from, to format) uint64 {
	switch from.class {
	case unsigned:
		return encode(bits, to)
	case signed:
		spare := uint(64-8*from.size) % 64
		return encode(int64(bits<<spare)>>spare, to)
	}
	if to.isInteger() {
		return saturate(floatValue(bits, from), to)
	}
	return encodeFloat(floatValue(bits, from), to)
}

// saturate converts only what fits, since for the rest Go leaves the result to the processor.
func saturate(x float64, to format) uint64 {
	valueBits := uint64(8 * to.size)
	if to.class == signed {
		valueBits--
	}
	most := uint64(math.MaxUint64) >> ((64 - valueBits) % 64)
	limit := math.Float64frombits((1023 + valueBits) << 52) // most + 1
	switch {
	case x >= limit:
		return most
	case x >= 0:
		return uint64(x)
	case to.class == unsigned || math.IsNaN(x):
		return 0
	case x <= -limit:
		return ^most
	}
	return uint64(int64(x))
}

func floatValue(bits uint64, f format) float64 {
	switch f.size {
	case 2:
		return float64(widen(uint16(bits), f.class == brain))
	case 4:
		return float64(math.Float32frombits(uint32(bits)))
	}
	return math.Float64frombits(bits)
}

func encode[T uint64 | int64](x T, to format) uint64 {
	if to.isInteger() {
		return uint64(x)
	}
	return encodeFloat(x, to)
}

func encodeFloat[T uint64 | int64 | float64](x T, to format) uint64 {
	switch to.size {
	case 2:
		return uint64(narrow(roundToOdd(x), to.class == brain))
	case 4:
		return uint64(math.Float32bits(float32(x)))
	}
	return math.Float64bits(float64(x))
}

// roundToOdd returns x if a float32 can hold it, and otherwise the neighbour whose last bit is set.
// Rounding that to a half float gives what rounding x would, and the nearest float32 may not.
func roundToOdd[T uint64 | int64 | float64](x T) float32 {
	nearest := float32(x)
	bits := math.Float32bits(nearest)
	// At 2⁶³ and 2⁶⁴ nearest may not convert back, but those are half floats, and far from a tie.
	if bits&1 != 0 || nearest != nearest || nearest == 0x1p63 || nearest == 0x1p64 || T(nearest) == x {
		return nearest
	}
	if T(nearest) < x == (x > 0) {
		return math.Float32frombits(bits + 1)
	}
	return math.Float32frombits(bits - 1)
}
