package array

import (
	"encoding/binary"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/gouda-gpu/gouda/internal/device"
)

// formatAll writes numbers so that they line up, as NumPy does inside an array.
func formatAll[T Element](values []T) []string {
	f := formatOf(reflect.TypeFor[T]())
	if f.isInteger() || f.class == boolean {
		words, width := make([]string, len(values)), 0
		for i, v := range values {
			words[i] = formatScalar(v)
			width = max(width, len(words[i]))
		}
		if f.class == boolean {
			width = len("False")
		}
		for i, word := range words {
			words[i] = fmt.Sprintf("%*s", width, word)
		}
		return words
	}
	words := f.alignFloats(partsOf(values, 0), "")
	if f.parts == 2 {
		for i, imaginary := range f.alignFloats(partsOf(values, 1), "+") {
			digits := strings.TrimRight(imaginary, " ")
			words[i] += digits + "j" + imaginary[len(digits):]
		}
	}
	return words
}

// formatScalar writes a number as NumPy does on its own.
func formatScalar[T Element](v T) string {
	f := formatOf(reflect.TypeFor[T]())
	bits := bitsOf([]T{v}, 0)
	switch f.class {
	case boolean:
		return []string{"False", "True"}[min(bits, 1)]
	case unsigned:
		return strconv.FormatUint(bits, 10)
	case signed:
		return strconv.FormatInt(int64(recode(bits, f, format{class: signed})), 10)
	}
	part := func(x float64, plus string) string {
		if text, special := nonFinite(x, plus); special {
			return text
		}
		size, limit := math.Abs(x), f.positionalLimit()
		if f.size == 8 {
			limit = 1e16
		}
		if size != 0 && (size < 1e-4 || size >= limit) {
			return sign(x, plus) + strconv.FormatFloat(f.shortest(size), 'e', -1, 64)
		}
		text := strconv.FormatFloat(f.shortest(size), 'f', -1, 64)
		if f.parts == 1 && !strings.Contains(text, ".") {
			text += ".0"
		}
		return sign(x, plus) + text
	}
	if f.parts == 1 {
		return part(floatValue(bits, f), "")
	}
	imaginary := partsOf([]T{v}, 1)[0]
	if bits == 0 {
		return part(imaginary, "") + "j"
	}
	return "(" + part(floatValue(bits, f), "") + part(imaginary, "+") + "j)"
}

// bitsOf returns the bits of the i'th real number in values.
func bitsOf[T Element](values []T, i int) uint64 {
	var word [8]byte
	size := formatOf(reflect.TypeFor[T]()).size
	copy(word[:], device.Bytes(values)[i*size:][:size])
	return binary.LittleEndian.Uint64(word[:])
}

// partsOf returns the real parts of values, or for part 1 the imaginary ones.
func partsOf[T Element](values []T, part int) []float64 {
	f, parts := formatOf(reflect.TypeFor[T]()), make([]float64, len(values))
	for i := range parts {
		parts[i] = floatValue(bitsOf(values, i*f.parts+part), f)
	}
	return parts
}

func sign(x float64, plus string) string {
	if math.Signbit(x) && x == x {
		return "-"
	}
	return plus
}

func nonFinite(x float64, plus string) (string, bool) {
	if x != x {
		return plus + "nan", true
	}
	return sign(x, plus) + "inf", math.IsInf(x, 0)
}

// round returns the nearest number of the format.
func (f format) round(x float64) float64 { return floatValue(encodeFloat(x, f), f) }

// shortest returns the decimal with the fewest digits that rounds to x in the format.
func (f format) shortest(x float64) float64 {
	for digits := 0; ; digits++ {
		if decimal, _ := strconv.ParseFloat(strconv.FormatFloat(x, 'e', digits, 64), 64); f.round(decimal) == x {
			return decimal
		}
	}
}

// positionalLimit is the size from which numbers take an exponent.
func (f format) positionalLimit() float64 { return map[int]float64{2: 1e3, 4: 1e6, 8: 1e8}[f.size] }

// A numeral is a finite number's text, in the pieces that are lined up.
type numeral struct{ whole, fraction, exponent string }

// numeral writes x in the style 'e' or 'f', with the given number of decimals, or if that is
// negative with as few as tell x from its neighbours, up to printPrecision.
func (f format) numeral(x float64, style byte, decimals int, plus string) numeral {
	split := func(x float64, decimals int) (n numeral) {
		var mantissa string
		mantissa, n.exponent, _ = strings.Cut(strconv.FormatFloat(x, style, decimals, 64), "e")
		n.whole, n.fraction, _ = strings.Cut(mantissa, ".")
		return n
	}
	n := split(f.shortest(math.Abs(x)), -1)
	if decimals > len(n.fraction) {
		n = split(math.Abs(x), decimals)
	} else if len(n.fraction) > printPrecision {
		n = split(math.Abs(x), printPrecision)
		if decimals < 0 {
			n.fraction = strings.TrimRight(n.fraction, "0")
		} else {
			n.fraction = n.fraction[:decimals]
		}
	}
	n.whole = sign(x, plus) + n.whole
	return n
}

// alignFloats writes all of values in one style, with their points in one column.
func (f format) alignFloats(values []float64, plus string) []string {
	finite := slices.DeleteFunc(slices.Clone(values), func(x float64) bool { return x-x != 0 })
	smallest, largest := math.Inf(1), 0.0
	for _, x := range finite {
		if x != 0 {
			smallest, largest = min(smallest, math.Abs(x)), max(largest, math.Abs(x))
		}
	}
	style := byte('f')
	if largest >= f.positionalLimit() || smallest < f.round(1e-4) || f.round(largest/smallest) > 1000 {
		style = 'e'
	}
	var left, decimals, exponent int
	for _, x := range finite {
		n := f.numeral(x, style, -1, plus)
		left, decimals, exponent = max(left, len(n.whole)), max(decimals, len(n.fraction)), max(exponent, len(n.exponent))
	}
	width := left + len(".") + decimals
	if style == 'e' {
		width += len("e") + exponent
	}
	words := make([]string, len(values))
	for i, x := range values {
		switch text, special := nonFinite(x, plus); {
		case special:
			words[i], width = text, max(width, len(text))
		case style == 'e':
			n := f.numeral(x, style, decimals, plus)
			words[i] = fmt.Sprintf("%s.%se%s%0*s", n.whole, n.fraction, n.exponent[:1], exponent-1, n.exponent[1:])
		default:
			n := f.numeral(x, style, -1, plus)
			words[i] = fmt.Sprintf("%s.%-*s", n.whole, decimals, n.fraction)
		}
	}
	for i, word := range words {
		words[i] = fmt.Sprintf("%*s", width, word)
	}
	return words
}
