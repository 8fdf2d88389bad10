package launch_test

import (
	"errors"
	"slices"
	"testing"

	"github.com/gouda-gpu/gouda/array"
	"github.com/gouda-gpu/gouda/cuda"
	"github.com/gouda-gpu/gouda/internal/test/devtest"
	"github.com/gouda-gpu/gouda/kernel"
)

//gouda:kernel
func markRows(t kernel.Thread, x, marks []int32, w, h int) {
	mark := marks[0]
	for i, j := range t.Range2D(w, h) {
		x[j*w+i] = mark
	}
}

//gouda:kernel
func markSome(t kernel.Thread, x, n []int32) {
	for i := range t.Range(int(n[0])) {
		x[i] = 7
	}
}

//gouda:kernel
func countElements(t kernel.Thread, total, x []int32) {
	var n int32
	for range t.Range(len(x)) {
		n++
	}
	kernel.AtomicAdd(&total[0], n)
}

//gouda:kernel
func countView(t kernel.Thread, total []int32, x array.View[int32]) {
	var n int32
	for range t.Range(x.Len()) {
		n++
	}
	kernel.AtomicAdd(&total[0], n)
}

// countThree has a buffer that it can do without, and a view that is not the one counted.
//
//gouda:kernel
func countThree(t kernel.Thread, total, _ []int32, x, _ array.View[int32], unsigned uint32, more int) {
	var n int32
	for range t.Range((x.Len() + 3) / 4) {
		n++
	}
	for range t.Range(int(unsigned)) {
		n++
	}
	for range t.Range(x.Len() + more) {
		n++
	}
	kernel.AtomicAdd(&total[0], n)
}

//gouda:kernel
func countBits(t kernel.Thread, total, _ []int32, bits int) {
	var n int32
	for range t.Range(1 << bits) {
		n++
	}
	kernel.AtomicAdd(&total[0], n)
}

func TestAnEmptyArgumentHidesNoElementFromAGridWithNoBlocks(t *testing.T) {
	devtest.Each(t, func(t *testing.T, dev *cuda.Device) {
		s := dev.Stream()
		x, err := cuda.Make[int32](s, 4)
		if err != nil {
			t.Fatal(err)
		}
		var none cuda.Buffer[int32]
		full, empty, g := array.Vector(x), array.Vector(none), cuda.Over(0)
		if err := launchCountThree(s, g, x, none, empty, full, 0, 0); err != nil {
			t.Errorf("with nothing to do: %v", err)
		}
		for name, err := range map[string]error{
			"a view":             launchCountThree(s, g, x, none, full, empty, 0, -4),
			"an unsigned count":  launchCountThree(s, g, x, none, empty, empty, 1<<31, 0),
			"more than the view": launchCountThree(s, g, x, none, empty, empty, 0, 1),
			"a shift":            launchCountBits(s, g, x, none, 2),
		} {
			if !errors.Is(err, cuda.ErrInvalid) {
				t.Errorf("%s: got %v", name, err)
			}
		}
	})
}

func TestAGridWithNoBlocksSkipsNoElement(t *testing.T) {
	devtest.Each(t, func(t *testing.T, dev *cuda.Device) {
		s := dev.Stream()
		var none cuda.Buffer[int32]
		for _, g := range []cuda.Grid{{}, cuda.Over(0), cuda.Over2D(3, 0)} {
			x, xErr := cuda.Make[int32](s, 4)
			three, threeErr := cuda.Upload(s, []int32{3})
			err := errors.Join(xErr, threeErr,
				launchMarkRows(s, g, none, none, 5, 0), launchCountElements(s, g, none, none), launchCountView(s, g, three, array.Vector(none)),
				launchMarkSome(s, g, x, three), launchMarkRows(s, g, x, three, 1, 2))
			got, downloadErr := cuda.Download(s, x)
			if err := errors.Join(err, downloadErr); err != nil || !slices.Equal(got, []int32{3, 3, 7, 0}) {
				t.Errorf("%v: got %v, %v", g, got, err)
			}
			for _, err := range []error{launchCountElements(s, g, three, x), launchCountView(s, g, three, array.Vector(x))} {
				if !errors.Is(err, cuda.ErrInvalid) {
					t.Errorf("%v: got %v", g, err)
				}
			}
		}
	})
}
