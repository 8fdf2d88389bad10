package robust

import (
	"cmp"
	"io"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/gouda-gpu/gouda/array"
	"github.com/gouda-gpu/gouda/blas"
	"github.com/gouda-gpu/gouda/cuda"
	"github.com/gouda-gpu/gouda/gl"
	"github.com/gouda-gpu/gouda/internal/test/devtest"
	"github.com/gouda-gpu/gouda/nccl"
	"github.com/gouda-gpu/gouda/nvrtc"
	"github.com/gouda-gpu/gouda/rand"
	"github.com/gouda-gpu/gouda/sparse"
)

func errorOf[T any](_ T, err error) error { return err }

// wantRefusals checks that each error is of the kind, and starts with the call that is its key.
func wantRefusals(t *testing.T, kind error, refusals map[string][]error) {
	t.Helper()
	for op, errs := range refusals {
		for _, err := range errs {
			if wantError(t, op, err, kind); err != nil && !strings.HasPrefix(err.Error(), op+": ") {
				t.Errorf("%s gave %q", op, err)
			}
		}
	}
}

func TestClosingNothingDoesNothing(t *testing.T) {
	for _, c := range []io.Closer{
		(*rand.Philox)(nil), (*rand.CuRAND)(nil), new(rand.CuRAND), (*nccl.Comm)(nil), new(nccl.Comm),
		(*gl.Buffer[int32])(nil), (*gl.Image[float32])(nil), (*nvrtc.Module)(nil), new(nvrtc.Module),
	} {
		check(t, c.Close())
	}
	check(t, (*sparse.Matrix[float32])(nil).Free())
}

func TestNilArgumentsAreRefused(t *testing.T) {
	devtest.Each(t, func(t *testing.T, dev *cuda.Device) {
		s := dev.Stream()
		x, words := must(cuda.Make[float32](s, 1)), must(cuda.Make[uint32](s, 1))
		a := must(array.Of(x, 1, 1))
		unused := func(uintptr) error { return nil }
		wantRefusals(t, cuda.ErrInvalid, map[string][]error{
			"cuda.OpenFunc":           {errorOf(cuda.OpenFunc(nil))},
			"cuda.Buffer.Lend":        {x.Lend(s, nil)},
			"cuda.Device.WithContext": {dev.WithContext(nil)},
			"rand.Uniform": {
				rand.Uniform(s, x, nil), rand.Uniform(s, x, (*rand.Philox)(nil)), rand.Uniform(s, x, new(rand.Philox)),
				rand.Uniform(s, x, (*rand.CuRAND)(nil)), rand.Uniform(s, x, new(rand.CuRAND)),
			},
			"rand.Normal":            {rand.Normal(s, x, nil, 0, 1)},
			"rand.Bits":              {rand.Bits(s, words, nil)},
			"rand.Integers":          {rand.Integers(s, words, nil, 0, 6)},
			"rand.Philox.Seed":       {(*rand.Philox)(nil).Seed(s, 1)},
			"rand.CuRAND.WithHandle": {(*rand.CuRAND)(nil).WithHandle(s, unused), new(rand.CuRAND).WithHandle(s, nil)},
			"sparse.MulVec":          {sparse.MulVec(s, x, 1, nil, x, 0), sparse.MulVec(s, x, 1, new(sparse.Matrix[float32]), x, 0)},
			"sparse.MulDense":        {sparse.MulDense(s, a, 1, nil, a, 0)},
			"sparse.Download":        {errorOf(sparse.Download[float32](s, nil))},
			"sparse.WithHandle":      {sparse.WithHandle(s, nil), sparse.WithHandle(nil, unused)},
			"blas.WithHandle":        {blas.WithHandle(s, nil), blas.WithHandle(nil, unused)},
			"blas.UploadDense":       {errorOf(blas.UploadDense[float32](s, nil)), errorOf(blas.UploadDense[float32](s, (*mat.Dense)(nil)))},
			"gl.Buffer.Map":          {new(gl.Buffer[int32]).Map(s, gl.ReadOnly, nil)},
			"gl.Image.Map":           {new(gl.Image[float32]).Map(s, gl.ReadOnly, nil)},
		})
		check(t, s.Sync(), x.Free(), words.Free())
	})
}

func TestUseAfterFreeNamesTheUsersCall(t *testing.T) {
	devtest.Each(t, func(t *testing.T, dev *cuda.Device) {
		s := dev.Stream()
		freed, live, ints := must(array.Make[float32](s, 2, 2)), must(array.Make[float32](s, 2, 2)), must(array.Make[int](s, 2, 2))
		x, y := live.Buffer().Slice(0, 1), live.Buffer().Slice(1, 2)
		g := must(rand.NewPhilox(s, 1))
		m := must(sparse.Upload(s, must(sparse.FromTriplets(1, 1, []sparse.Triplet[float32]{{Val: 1}}))))
		check(t, cmp.Or(freed.Buffer().Free(), g.Close(), m.Free()))
		wantRefusals(t, cuda.ErrClosed, map[string][]error{
			"array.Sum":       {errorOf(array.Sum(s, freed))},
			"array.Dot":       {errorOf(array.Dot(s, live, freed))},
			"array.Max":       {errorOf(array.Max(s, freed))},
			"array.SumInto":   {array.SumInto(s, freed.Index(0, 0), live, 0)},
			"array.Transpose": {array.Transpose(s, live, freed)},
			"array.Copy":      {array.Copy(s, live, freed), array.Copy(s, freed, live.T())},
			"array.Convert":   {array.Convert(s, ints, freed)},
			"array.Scan":      {array.Scan(s, live, freed, 0)},
			"array.Fill":      {freed.Fill(s, 1), freed.Index(1, 0).Fill(s, 1)},
			"rand.Uniform":    {rand.Uniform(s, x, g)},
			"sparse.MulVec":   {sparse.MulVec(s, y, 1, m, x, 0)},
		})
		check(t, live.Buffer().Free(), ints.Buffer().Free())
	})
}
