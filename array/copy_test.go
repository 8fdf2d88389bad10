package array_test

import (
	"errors"
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/gouda-gpu/gouda/array"
	"github.com/gouda-gpu/gouda/cuda"
	"github.com/gouda-gpu/gouda/internal/test/devtest"
	"github.com/gouda-gpu/gouda/kernel"
)

var copiesOfEachSize = map[string]func(trial){
	"1 byte":   func(c trial) { checkCopy(c, func() uint8 { return uint8(c.Uint32()) }) },
	"2 bytes":  func(c trial) { checkCopy(c, func() int16 { return int16(c.Uint32()) }) },
	"3 bytes":  func(c trial) { checkCopy(c, func() [3]byte { return [3]byte{byte(c.Uint32()), 7, byte(c.Uint32())} }) },
	"4 bytes":  func(c trial) { checkCopy(c, c.Float32) },
	"8 bytes":  func(c trial) { checkCopy(c, func() complex64 { return complex(c.Float32(), c.Float32()) }) },
	"16 bytes": func(c trial) { checkCopy(c, func() complex128 { return complex(c.Float64(), c.Float64()) }) },
	"24 bytes": func(c trial) { checkCopy(c, func() [3]int { return [3]int{c.Int(), c.Int(), c.Int()} }) },
	"no bytes": func(c trial) { checkCopy(c, func() struct{} { return struct{}{} }) },
}

func TestCopiesAgreeWithGo(t *testing.T) {
	for name, check := range copiesOfEachSize {
		t.Run(name, func(t *testing.T) { forRandomShapes(t, 0, check) })
	}
}

func checkCopy[T comparable](c trial, value func() T) {
	src, dst := randomView(c, c.shape, true, value), randomView(c, c.shape, false, value)
	values, v := src.values(), value()
	got := make([]T, len(values))
	if err := src.Array.CopyTo(c.s, got); err != nil || !slices.Equal(got, values) || !slices.Equal(must(array.Download(c.s, src.Array)), values) {
		c.Fatalf("the download of %v, strides %v, is wrong (error: %v)", src, stridesOf(src.Array), err)
	}
	dst.expect(c, array.Copy(c.s, dst.Array, src.Array), values, "Copy", src.Array)
	dst.expect(c, dst.Array.Fill(c.s, v), slices.Repeat([]T{v}, len(values)), "Fill")
	dst.expect(c, dst.Array.CopyFrom(c.s, values), values, "CopyFrom")
}

func TestTransposeWithLeadingDimensions(t *testing.T) {
	devtest.Each(t, func(t *testing.T, dev *cuda.Device) {
		shapes := [][2]int{{67, 70}, {300, 16}, {5, 259}}
		if !devtest.Simulated(dev) {
			shapes = append(shapes, [2]int{1, 1}, [2]int{128, 128}, [2]int{257, 131}, [2]int{32, 515}, [2]int{3, 100})
		}
		for i, shape := range shapes {
			c := trial{t, rand.New(rand.NewPCG(2, uint64(i))), dev.Stream(), shape[:]}
			checkTranspose[uint8](c)
			checkTranspose[float32](c)
			checkTranspose[complex128](c)
			if !devtest.Simulated(dev) {
				checkTranspose[int16](c)
				checkTranspose[complex64](c)
			}
		}
	})
}

func checkTranspose[T array.Number](c trial) {
	padded := func(rows, cols int) model[T] {
		ld := cols + c.IntN(4)
		m := model[T]{memory: make([]T, rows*ld), offsets: offsetsOf(0, []int{rows, cols}, []int{ld, 1})}
		for i := range m.memory {
			m.memory[i] = number[T](complex(float64(c.IntN(1<<15)), float64(i)))
		}
		m.whole = must(cuda.Upload(c.s, m.memory))
		m.Array = must(array.Of(m.whole, rows, ld)).Slice(1, 0, cols)
		return m
	}
	rows, cols := c.shape[0], c.shape[1]
	src, dst := padded(rows, cols), padded(cols, rows)
	want := make([]T, rows*cols)
	for i, v := range src.values() {
		want[i%cols*rows+i/cols] = v
	}
	dst.expect(c, array.Transpose(c.s, dst.Array, src.Array), want, "Transpose", src.Array)
}

func TestConversionsAgreeWithGo(t *testing.T) {
	for name, check := range map[string]func(trial){
		"int8 to float64": checkConvert[float64, int8], "uint16 to int64": checkConvert[int64, uint16],
		"int64 to uint8": checkConvert[uint8, int64], "int32 to uint32": checkConvert[uint32, int32],
		"float32 to int16": checkConvert[int16, float32], "float64 to float32": checkConvert[float32, float64],
		"float32 to Float16": checkConvert[kernel.Float16, float32], "Float16 to BFloat16": checkConvert[kernel.BFloat16, kernel.Float16],
		"BFloat16 to complex128": checkConvert[complex128, kernel.BFloat16], "complex128 to complex64": checkConvert[complex64, complex128],
	} {
		t.Run(name, func(t *testing.T) { forRandomShapes(t, 0, check) })
	}
}

func checkConvert[D, S array.Number](c trial) {
	src := randomView(c, c.shape, true, func() S { return number[S](complex(c.NormFloat64()*1000, c.NormFloat64())) })
	dst := randomView(c, c.shape, false, smallWhole[D](c))
	var want []D
	for _, v := range src.values() {
		want = append(want, number[D](value(v)))
	}
	dst.expect(c, array.Convert(c.s, dst.Array, src.Array), want, "Convert")
}

func convertOne[D, S array.Number](t *testing.T, s *cuda.Stream, v S, want D) {
	t.Helper()
	dst := must(array.Make[D](s))
	if err := array.Convert(s, dst, must(array.Upload(s, []S{v}))); err != nil {
		t.Fatal(err)
	}
	if got := must(array.Download(s, dst))[0]; !same(got, want) {
		t.Errorf("%T %v became %T %v, want %v", v, v, got, got, want)
	}
}

func TestConversionsRoundOnce(t *testing.T) {
	devtest.Each(t, func(t *testing.T, dev *cuda.Device) {
		s := dev.Stream()
		// Each of the first four is just past a tie, which rounding in two steps would land on.
		convertOne(t, s, 1+0x1p-11+0x1p-40, kernel.NewFloat16(1+0x1p-10))
		convertOne(t, s, -1-0x3p-11+0x1p-40, kernel.NewFloat16(-1-0x1p-10))
		convertOne(t, s, int64(1<<60+1<<52+1), kernel.NewBFloat16(1<<60+1<<53))
		convertOne(t, s, int64(1<<60+1<<36+1), float32(1<<60+1<<37))
		convertOne(t, s, uint64(math.MaxUint64), kernel.NewBFloat16(0x1p64))
		convertOne(t, s, 0x1.8p63, uint64(3<<62))
		convertOne(t, s, 1e300, kernel.NewFloat16(float32(math.Inf(1))))
		convertOne(t, s, math.NaN(), kernel.NewFloat16(float32(math.NaN())))
	})
}

func TestFloatsThatDoNotFitGiveTheNearestInteger(t *testing.T) {
	devtest.Each(t, func(t *testing.T, dev *cuda.Device) {
		s := dev.Stream()
		checkSaturation[int8](t, s, math.MinInt8, math.MaxInt8)
		checkSaturation[int16](t, s, math.MinInt16, math.MaxInt16)
		checkSaturation[int32](t, s, math.MinInt32, math.MaxInt32)
		checkSaturation[int](t, s, math.MinInt, math.MaxInt)
		checkSaturation[uint8](t, s, 0, math.MaxUint8)
		checkSaturation[uint16](t, s, 0, math.MaxUint16)
		checkSaturation[uint32](t, s, 0, math.MaxUint32)
		checkSaturation[uint64](t, s, 0, math.MaxUint64)
		convertOne(t, s, float32(3e9), int32(math.MaxInt32))
		convertOne(t, s, kernel.NewFloat16(-300), int8(math.MinInt8))
		convertOne(t, s, kernel.NewBFloat16(float32(math.Inf(1))), uint16(math.MaxUint16))
	})
}

func checkSaturation[D int8 | int16 | int32 | int | uint8 | uint16 | uint32 | uint64](t *testing.T, s *cuda.Stream, least, most D) {
	t.Helper()
	values, want := []float64{math.NaN()}, []D{0}
	for _, e := range []int{-1, 0, 7, 8, 15, 16, 31, 32, 63, 64, 1000, 1024} {
		edge := math.Ldexp(1, e)
		for _, v := range []float64{edge, edge + 1, math.Nextafter(edge, 0), -edge, -edge - 1, math.Nextafter(-edge, 0)} {
			whole, nearest := big.NewFloat(math.Trunc(v)), least
			if whole.Cmp(new(big.Float).SetUint64(uint64(most))) >= 0 {
				nearest = most
			} else if v > float64(least) {
				nearest = D(v)
			}
			values, want = append(values, v), append(want, nearest)
		}
	}
	dst := must(array.Make[D](s, len(values)))
	err := array.Convert(s, dst, must(array.Upload(s, values, len(values))))
	if got := must(array.Download(s, dst)); err != nil || !slices.Equal(got, want) {
		t.Errorf("%T: %v\ngot  %v\nwant %v", least, err, got, want)
	}
}

func TestRefusals(t *testing.T) {
	devtest.Each(t, func(t *testing.T, dev *cuda.Device) {
		s := dev.Stream()
		a, b, square := must(array.Make[int32](s, 2, 3)), must(array.Make[int32](s, 3, 2)), must(array.Make[int32](s, 4, 4))
		repeating := must(array.Strided(b.Buffer(), []int{2, 3}, []int{0, 1}))
		errorOf := func(_ array.Array[int32], err error) error { return err }
		_, emptyMin := array.Min(s, a.Slice(0, 1, 1))
		_, unequalDot := array.Dot(s, a, b)
		for _, c := range []struct {
			err  error
			want []string
		}{
			{array.Copy(s, a, b), []string{"array.Copy", "(2, 3)", "(3, 2)"}},
			{array.Transpose(s, square, a), []string{"(4, 4)", "(2, 3)", "(3, 2)"}},
			{array.Transpose(s, square, square), []string{"overlaps", "(4, 4)"}},
			{array.Convert(s, must(array.Make[float32](s, 6)), a), []string{"(6,)", "(2, 3)"}},
			{array.Convert(s, a, must(array.Make[complex64](s, 2, 3))), []string{"imaginary"}},
			{array.SumInto(s, square.Index(0, 1), square, 0), []string{"overlaps", "(4,)", "(4, 4)"}},
			{array.SumInto(s, square.Index(0, 1), a, 0), []string{"(4,)", "(2, 3)", "(3,)"}},
			{array.SumInto(s, b, a, array.AllAxes), []string{"(3, 2)", "(2, 3)", "()"}},
			{array.MaxInto(s, b, a, -1), []string{"(2, 3)", "no axis -1"}},
			{array.Scan(s, a, a, 0), []string{"overlaps"}},
			{array.ScanExclusive(s, a, b.T(), 2), []string{"no axis 2"}},
			{array.Copy(s, repeating, a), []string{"may repeat", "(0, 1)"}},
			{repeating.Fill(s, 1), []string{"may repeat"}},
			{a.CopyTo(s, make([]int32, 5)), []string{"(2, 3)", "(5,)"}},
			{a.CopyFrom(s, nil), []string{"(2, 3)", "(0,)"}},
			{emptyMin, []string{"(0, 3)", "no elements"}},
			{unequalDot, []string{"(2, 3)", "(3, 2)"}},
			{errorOf(array.Upload(s, []int32{1}, 2)), []string{"(2,)", "(1,)"}},
			{errorOf(array.Make[int32](s, 1, -1)), []string{"negative"}},
			{errorOf(array.Make[int32](s, 1<<32, 1<<32)), []string{"more elements"}},
			{errorOf(array.Make[int32](s, make([]int, 9)...)), []string{"8 axes"}},
			{errorOf(array.Of(a.Buffer(), 7)), []string{"(7,)", "(6,)"}},
			{errorOf(array.Strided(a.Buffer(), []int{2, 3}, []int{4, 1})), []string{"(2, 3)", "(4, 1)", "(6,)"}},
			{errorOf(array.Strided(a.Buffer(), []int{5}, []int{1 << 62})), []string{"does not fit"}},
			{errorOf(array.Strided(a.Buffer(), []int{2}, []int{-1})), []string{"negative"}},
			{errorOf(a.Reshape(4)), []string{"(2, 3)", "(4,)"}},
			{errorOf(a.T().Reshape(6)), []string{"(3, 2)", "(6,)", "copy"}},
			{errorOf(a.Permute(1, 1)), []string{"(1, 1)", "(2, 3)"}},
		} {
			if !errors.Is(c.err, cuda.ErrInvalid) || slices.ContainsFunc(c.want, func(w string) bool { return !strings.Contains(c.err.Error(), w) }) {
				t.Errorf("got %v, want ErrInvalid with %q", c.err, c.want)
			}
		}
		if err := array.Copy(s, square.Index(1, 0), square.Index(1, 1)); err != nil {
			t.Errorf("two columns of a matrix do not overlap, but: %v", err)
		}
		if err := a.Free(); err != nil {
			t.Fatal(err)
		}
		_, sum := array.Sum(s, a)
		for i, err := range []error{sum, array.Copy(s, b, a.T()), array.Copy(s, b.Slice(0, 0, 0), a.T().Slice(0, 0, 0)), a.Step(1, 2).Fill(s, 1)} {
			if !errors.Is(err, cuda.ErrClosed) {
				t.Errorf("use %d after Free: got %v, want ErrClosed", i, err)
			}
		}
	})
}
