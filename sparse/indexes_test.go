package sparse_test

import (
	"errors"
	"slices"
	"testing"
	"time"

	"github.com/gouda-gpu/gouda/array"
	"github.com/gouda-gpu/gouda/cuda"
	"github.com/gouda-gpu/gouda/internal/dl"
	"github.com/gouda-gpu/gouda/internal/test/devtest"
	"github.com/gouda-gpu/gouda/kernel"
	"github.com/gouda-gpu/gouda/sparse"
)

//gouda:kernel
func shiftColumns(t kernel.Thread, a sparse.CSR[float64], by int32) {
	for k := range t.Range(len(a.Col)) {
		a.Col[k] += by
	}
}

//gouda:kernel
func scaleByColumn(t kernel.Thread, a sparse.CSR[float64]) {
	for i := range t.Range(a.Rows) {
		cols, vals := a.Row(i)
		for k, j := range cols {
			vals[k] *= float64(j + 1)
		}
	}
}

// A small is the matrix [2 0 0; 0 3 0], and vectors for it.
type small struct {
	a    *sparse.Matrix[float64]
	x, y cuda.Buffer[float64]
}

func newSmall(s *cuda.Stream) small {
	a := diagonal(2.0, 3)
	a.Cols = 3
	return small{must(sparse.Upload(s, a)), must(cuda.Upload(s, []float64{1, 10, 100, 1000})).Slice(0, 3), must(cuda.Make[float64](s, 2))}
}

func (p small) multiply(s *cuda.Stream) error { return sparse.MulVec(s, p.y, 1, p.a, p.x, 0) }
func (p small) shift(s *cuda.Stream) error    { return launchShiftColumns(s, cuda.Over(2), p.a.Arg(), 1) }

func (p small) want(t *testing.T, s *cuda.Stream, err error, y ...float64) {
	t.Helper()
	if got, fault := cuda.Download(s, p.y); err != nil || fault != nil || !slices.Equal(got, y) {
		t.Errorf("got %v, %v, %v; want %v", got, err, fault, y)
	}
}

func TestIndexesThatWereMadeInvalidAreRefused(t *testing.T) {
	devtest.Each(t, func(t *testing.T, dev *cuda.Device) {
		s := dev.Stream()
		set := func(b cuda.Buffer[int32], values ...int32) error { return b.CopyFrom(s, values) }
		for want, change := range map[string]func(small) error{
			"row 1 has column 3":      func(p small) error { return errors.Join(p.shift(s), p.shift(s)) },
			"row 0 has column 7":      func(p small) error { return p.a.Arg().Col.Fill(s, 7) },
			"row 0 has column -1":     func(p small) error { return cuda.Copy(s, p.a.Arg().Col, must(cuda.Upload(s, []int32{-1, 0}))) },
			"row 1 has column 6":      func(p small) error { return errors.Join(set(p.a.Arg().Col, 0, 5), must(dev.Record(p.shift)).Launch(s)) },
			"runs from 0 to 9":        func(p small) error { return set(p.a.Arg().RowStart, 0, 1, 9) },
			"runs from -4 to 2":       func(p small) error { return set(p.a.Arg().RowStart, -4, 1, 2) },
			"falls from 5 to 2":       func(p small) error { return set(p.a.Arg().RowStart, 0, 5, 2) },
			"column 1 after column 1": func(p small) error { return errors.Join(set(p.a.Arg().RowStart, 0, 2, 2), set(p.a.Arg().Col, 1, 1)) },
		} {
			p := newSmall(s)
			must(0, change(p))
			wantInvalid(t, p.multiply(s), want)
			wantInvalid(t, sparse.MulDense(s, must(array.Make[float64](s, 2, 2)), 1, p.a, must(array.Make[float64](s, 3, 2)), 0), want)
			p.want(t, s, nil, 0, 0)
		}
	})
}

func TestIndexesMayChangeToOtherValidOnes(t *testing.T) {
	eachDevice(t, func(t *testing.T, dev *cuda.Device) {
		s := dev.Stream()
		p := newSmall(s)
		p.want(t, s, errors.Join(p.shift(s), p.multiply(s)), 20, 300)
		p.want(t, s, errors.Join(p.a.Arg().Col.CopyFrom(s, []int32{2, 0}), p.multiply(s)), 200, 3)
	})
}

func TestGraphsNeverMultiplyByInvalidIndexes(t *testing.T) {
	eachDevice(t, func(t *testing.T, dev *cuda.Device) {
		s := dev.Stream()
		p := newSmall(s)
		alone, shift := must(dev.Record(p.multiply)), must(dev.Record(p.shift))
		p.want(t, s, errors.Join(shift.Launch(s), alone.Launch(s)), 20, 300)
		wantInvalid(t, errors.Join(shift.Launch(s), alone.Launch(s)), "row 1 has column 3")

		p = newSmall(s)
		shiftAfter := must(dev.Record(func(s *cuda.Stream) error { return errors.Join(p.multiply(s), p.shift(s)) }))
		p.want(t, s, errors.Join(shiftAfter.Launch(s), shiftAfter.Launch(s)), 20, 300)
		wantInvalid(t, shiftAfter.Launch(s), "row 1 has column 3")

		p = newSmall(s)
		shiftBefore := must(dev.Record(func(s *cuda.Stream) error { return errors.Join(p.shift(s), p.multiply(s)) }))
		p.want(t, s, shiftBefore.Launch(s), 20, 300)
		if _, isFault := errors.AsType[*cuda.Fault](errors.Join(shiftBefore.Launch(s), s.Recover())); !isFault {
			t.Error("a column outside the matrix was no fault")
		}
	})
}

func TestAGraphRefusesRowsThatHaveGrownLong(t *testing.T) {
	t.Cleanup(dl.CuSPARSE.Replace(new(outputs)))
	const n = 1<<14 + 1
	dev := devtest.GPU(t)
	s, onHost := dev.Stream(), withRows[float32](1, n, 0)
	onHost.RowStart[1] = n / 2
	a, x, y := must(sparse.Upload(s, onHost)), must(cuda.Make[float32](s, n)), must(cuda.Make[float32](s, 2))
	multiply := func(s *cuda.Stream) error { return sparse.MulVec(s, y, 1, a, x, 0) }
	before := must(dev.Record(multiply))
	must(0, errors.Join(before.Launch(s), a.Arg().RowStart.CopyFrom(s, []int32{0, n, n})))
	if old, again := before.Launch(s), must(dev.Record(multiply)).Launch(s); !errors.Is(old, errors.ErrUnsupported) || again != nil {
		t.Errorf("the old graph gave %v, and a new one %v", old, again)
	}
}

func TestProductsDoNotWaitAfterKernelsThatOnlyReadIndexes(t *testing.T) {
	eachDevice(t, func(t *testing.T, dev *cuda.Device) {
		s := dev.Stream()
		p := newSmall(s)
		step := func() error { return errors.Join(launchScaleByColumn(s, cuda.Over(2), p.a.Arg()), p.multiply(s)) }
		p.want(t, s, errors.Join(p.shift(s), step()), 40, 900)
		queued := make(chan struct{})
		must(0, s.Call(func() error {
			select {
			case <-queued:
				return nil
			case <-time.After(10 * time.Second):
				return errors.New("a product waited for the stream")
			}
		}))
		err := errors.Join(step(), step())
		close(queued)
		p.want(t, s, err, 160, 8100)
	})
}
