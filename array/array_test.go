package array_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/gouda-gpu/gouda/array"
	"github.com/gouda-gpu/gouda/cuda"
	"github.com/gouda-gpu/gouda/driver"
	"github.com/gouda-gpu/gouda/internal/test/devtest"
	"github.com/gouda-gpu/gouda/kernel"
)

func cpuStream(t *testing.T) *cuda.Stream {
	dev := must(cuda.Open("cpu"))
	t.Cleanup(func() { _ = dev.Close() })
	return dev.Stream()
}

// counting returns an array in which each element is its own offset.
func counting(s *cuda.Stream, shape ...int) array.Array[int] {
	var values []int
	for range indexes(shape) {
		values = append(values, len(values))
	}
	return must(array.Upload(s, values, shape...))
}

// cut takes one random view of a, and returns what the view should hold, given that a holds values.
func cut(random *rand.Rand, a array.Array[int], values []int) (array.Array[int], []int) {
	if a.Axes() == 0 {
		return a, values
	}
	keep := func(axis int, wanted func(i int) bool) (kept []int) {
		position := 0
		for index := range indexes(a.Shape()) {
			if wanted(index[axis]) {
				kept = append(kept, values[position])
			}
			position++
		}
		return kept
	}
	axis := random.IntN(a.Axes())
	n := a.Dim(axis)
	switch choice := random.IntN(4); {
	case choice == 0:
		lo := random.IntN(n/2 + 1)
		hi := n - random.IntN((n-lo)/2+1)
		return a.Slice(axis, lo, hi), keep(axis, func(i int) bool { return lo <= i && i < hi })
	case choice == 1:
		step := 1 + random.IntN(3)
		return a.Step(axis, step), keep(axis, func(i int) bool { return i%step == 0 })
	case choice == 2 && n > 0:
		at := random.IntN(n)
		return a.Index(axis, at), keep(axis, func(i int) bool { return i == at })
	}
	order := random.Perm(a.Axes())
	var shape, strides, permuted []int
	for _, axis := range order {
		stride := 1
		for _, n := range a.Shape()[axis+1:] {
			stride *= n
		}
		shape, strides = append(shape, a.Dim(axis)), append(strides, stride)
	}
	for _, position := range offsetsOf(0, shape, strides) {
		permuted = append(permuted, values[position])
	}
	return must(a.Permute(order...)), permuted
}

func TestViewsAndOverlapAgreeWithGo(t *testing.T) {
	s, random := cpuStream(t), rand.New(rand.NewPCG(7, 8))
	whole := counting(s, 4, 6, 5, 4)
	randomCut := func() (array.Array[int], []int) {
		a, values := whole, must(cuda.Download(s, whole.Buffer()))
		for range random.IntN(8) {
			a, values = cut(random, a, values)
		}
		if got := must(array.Download(s, a)); !slices.Equal(got, values) {
			t.Fatalf("%v with strides %v holds %v, want %v", a, stridesOf(a), got, values)
		}
		return a, values
	}
	for range 400 * *rounds {
		a, inA := randomCut()
		b, inB := randomCut()
		if want := slices.ContainsFunc(inA, func(v int) bool { return slices.Contains(inB, v) }); array.Overlap(a, b) != want {
			t.Fatalf("Overlap is %v for views of %v and %v", !want, inA, inB)
		}
		if len(inA) > 0 {
			checkReshape(t, s, random, a, inA)
		}
	}
}

// checkReshape checks that Reshape succeeds exactly when some strides give the elements in order.
func checkReshape(t *testing.T, s *cuda.Stream, random *rand.Rand, a array.Array[int], offsets []int) {
	var shape, strides []int
	for size := 1; size < len(offsets) && len(shape) < array.MaxAxes; {
		n := 1 + random.IntN(len(offsets)/size)
		if len(shape) == 5 {
			n = len(offsets) / size
		}
		if len(offsets)/size%n == 0 {
			shape, strides = slices.Insert(shape, 0, n), slices.Insert(strides, 0, offsets[size]-offsets[0])
			size *= n
		}
	}
	possible := slices.Equal(offsetsOf(offsets[0], shape, strides), offsets)
	b, err := a.Reshape(shape...)
	if (err == nil) != possible || possible && !slices.Equal(must(array.Download(s, b)), offsets) {
		t.Fatalf("reshaping %v with strides %v to %v gave strides %v and error %v", a, stridesOf(a), shape, stridesOf(b), err)
	}
}

func TestTheZeroArrayIsEmpty(t *testing.T) {
	s := cpuStream(t)
	var zero array.Array[float32]
	if sum := must(array.Sum(s, zero)); sum != 0 || !slices.Equal(zero.Shape(), []int{0}) || must(array.Sprint(s, zero)) != "[]" {
		t.Errorf("%v has sum %v", zero, sum)
	}
	if err := errors.Join(array.Copy(s, zero, zero), zero.Fill(s, 1), zero.Free()); err != nil {
		t.Error(err)
	}
}

func TestViewsOutOfRangePanic(t *testing.T) {
	a := counting(cpuStream(t), 2, 3)
	for want, f := range map[string]func(){
		"[1:4] out of range for axis 1 of shape (2, 3)":   func() { a.Slice(1, 1, 4) },
		"index 2 out of range for axis 0 of shape (2, 3)": func() { a.Index(0, 2) },
		"step 0":                               func() { a.Step(0, 0) },
		"index out of range [2] with length 2": func() { a.Dim(2) },
	} {
		func() {
			defer func() {
				if got := fmt.Sprint(recover()); !strings.Contains(got, want) {
					t.Errorf("the panic is %q, want %q", got, want)
				}
			}()
			f()
		}()
	}
}

//gouda:kernel
func shiftLeft(t kernel.Thread, dst, src array.View[int], by int) {
	for col, row := range t.Range2D(dst.Dim(1), dst.Dim(0)) {
		*dst.At(row, col) = *src.At(row, col+by)
	}
}

func TestAKernelIndexesAViewAxisByAxis(t *testing.T) {
	devtest.Each(t, func(t *testing.T, dev *cuda.Device) {
		s := dev.Stream()
		src, dst := counting(s, 3, 4), must(array.Make[int](s, 3, 2)).T()
		if err := launchShiftLeft(s, cuda.Over2D(3, 2), dst, src, 1); err != nil {
			t.Fatal(err)
		}
		if got, want := must(array.Download(s, dst)), []int{1, 2, 3, 5, 6, 7}; !slices.Equal(got, want) {
			t.Errorf("got %v, want %v", got, want)
		}
		for want, launch := range map[string]func() error{
			// The offset is within the buffer: only the axis shows that it is wrong.
			"index out of range [4] with length 4": func() error { return launchShiftLeft(s, cuda.Over2D(3, 2), dst, src, 2) },
			"the number of indexes":                func() error { return launchShiftLeft(s, cuda.Over2D(3, 2), dst, src.Index(0, 0), 0) },
		} {
			var fault *cuda.Fault
			if err := errors.Join(launch(), s.Recover()); !errors.As(err, &fault) || !strings.Contains(fault.Message, want) {
				t.Errorf("got %v, want a fault with %q", err, want)
			}
		}
	})
}

func TestOverTwoBillionElements(t *testing.T) {
	const rows, cols = 65539, 32771
	const n = rows * cols // over 2³¹
	s := devtest.RealGPU(t).Stream()
	a, b := must(array.Make[uint8](s, rows, cols)), must(array.Make[uint8](s, cols, rows))
	corner := a.Index(0, rows-1).Index(0, cols-2)
	if err := errors.Join(a.Fill(s, 1), corner.Fill(s, 8), array.Transpose(s, b, a)); err != nil {
		t.Fatal(err)
	}
	expect := func(what string, got, want int) {
		t.Helper()
		if got != want {
			t.Errorf("%s is %d, want %d", what, got, want)
		}
	}
	expect("the sum", int(must(array.Sum(s, b))), (n+7)%256)
	expect("argmax", must(array.ArgMax(s, a)), n-2)
	expect("argmax of the transpose", must(array.ArgMax(s, b)), n-rows-1)
	expect("min of the transpose", int(must(array.Min(s, b))), 1)
	if err := b.Free(); err != nil {
		t.Fatal(err)
	}

	// Four bytes each take 16 GiB for a source and a destination, which not every GPU has.
	if free := must(s.Device().AvailableMemory()); free < 8*n+1<<30 {
		t.Skipf("only %d GiB are free for the scan", free>>30)
	}
	wide, sums := must(array.Make[uint32](s, rows, cols)), must(array.Make[uint32](s, n))
	if err := errors.Join(array.Convert(s, wide, a), array.Scan(s, sums, array.Vector(wide.Buffer()), 0)); err != nil {
		t.Fatal(err)
	}
	expect("the wide sum", int(must(array.Sum(s, wide))), n+7)
	expect("the end of the scan", int(must(sums.Buffer().Get(s, n-1))), n+7)
	expect("the scan at 2³¹", int(must(sums.Buffer().Get(s, 1<<31))), 1<<31+1)
}

// The general variant gives the same answers, so only this shows that an ordinary call has lost the fast one.
func TestOrdinaryCallsAvoidTheGeneralVariant(t *testing.T) {
	dev := devtest.GPU(t)
	s := dev.Stream()
	a, b, sums := must(array.Make[float32](s, 128, 128)), must(array.Make[float32](s, 128, 128)), must(array.Make[float32](s, 128))
	wide, wider := must(array.Make[float64](s, 128, 128)), must(array.Make[complex128](s, 2, 16, 256))
	for i, launch := range []func(*cuda.Stream) error{
		func(s *cuda.Stream) error { return array.SumInto(s, sums, a, 0) },
		func(s *cuda.Stream) error { return array.DotInto(s, sums, a, b, 1) },
		func(s *cuda.Stream) error { return array.ScanExclusive(s, b, a, 1) },
		func(s *cuda.Stream) error { return array.Transpose(s, b, a) },
		func(s *cuda.Stream) error {
			return array.Transpose(s, wider.Index(0, 0), must(wider.Index(0, 1).Reshape(256, 16)))
		},
		func(s *cuda.Stream) error { return array.Copy(s, b.Slice(1, 0, 127), a.Slice(1, 1, 128)) },
		func(s *cuda.Stream) error { return array.Convert(s, wide, a) },
	} {
		var entry *byte
		if err := driver.FuncGetName(&entry, must(dev.FunctionOf(launch)).Handle()); errors.Is(err, errors.ErrUnsupported) {
			t.Skip(err)
		} else if name := driver.GoString(entry); err != nil || strings.HasSuffix(name, "$general") {
			t.Errorf("call %d runs %s (error: %v)", i, name, err)
		}
	}
}
