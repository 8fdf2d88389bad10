package memorytest

import (
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/gouda-gpu/gouda/cuda"
	"github.com/gouda-gpu/gouda/internal/test/devtest"
)

// A box is the plain Go model of a Pitched: a place in a slice.
type box struct {
	start   int
	size    cuda.Dim3
	strides cuda.Strides
}

func (b box) indexes() (list []int) {
	for z := range b.size.Z {
		for y := range b.size.Y {
			for x := range b.size.X {
				list = append(list, b.start+x+y*b.strides.Row+z*b.strides.Layer)
			}
		}
	}
	return list
}

const room = 1500

// randomBox has gaps in about half of the places that can have one.
func randomBox(r *rand.Rand, size cuda.Dim3) box {
	row := size.X + r.IntN(2)*r.IntN(9)
	layer := row*(size.Y+r.IntN(2)) + r.IntN(2)*r.IntN(5)
	return box{r.IntN(room - layer*size.Z), size, cuda.Strides{Row: row, Layer: layer}}
}

func viewOf[T any](t *testing.T, all cuda.Buffer[T], b box) cuda.Pitched[T] {
	t.Helper()
	return made(cuda.PitchedOf(all.Slice(b.start, all.Len()), b.size, b.strides))(t)
}

func checkRegions[T comparable](t *testing.T, dev *cuda.Device, value func(int) T) {
	r, s := rand.New(rand.NewPCG(1, 2)), dev.Stream()
	fresh := func() []T {
		values := make([]T, room)
		for i := range values {
			values[i] = value(r.Int())
		}
		return values
	}
	move := func(dst []T, to box, src []T, from box) {
		sources := from.indexes()
		for i, at := range to.indexes() {
			dst[at] = src[sources[i]]
		}
	}
	model := fresh()
	all := made(cuda.Upload(s, model))(t)
	for range 200 {
		size := cuda.Dim3{X: r.IntN(8), Y: 1 + r.IntN(6), Z: 1 + r.IntN(5)}
		a, b, host := randomBox(r, size), randomBox(r, size), fresh()
		switch p := viewOf(t, all, a); r.IntN(4) {
		case 0:
			must(t, p.Fill(s, host[0]))
			move(model, a, slices.Repeat(host[:1], room), b)
		case 1:
			must(t, p.CopyFrom(s, host[b.start:], b.strides))
			move(model, a, host, b)
			clear(host)
		case 2:
			want := slices.Clone(host)
			move(want, b, model, a)
			must(t, p.CopyTo(s, host[b.start:], b.strides))
			same(t, host, want...)
		case 3:
			err, written := cuda.CopyRegion(s, p, viewOf(t, all, b)), a.indexes()
			if slices.ContainsFunc(b.indexes(), func(i int) bool { return slices.Contains(written, i) }) {
				refused(t, err, cuda.ErrInvalid, "overlap")
			} else {
				must(t, err)
				move(model, a, model, b)
			}
		}
		holds(t, s, all, model...)
	}
}

func TestRegionsAgreeWithPlainGo(t *testing.T) {
	devtest.Each(t, func(t *testing.T, dev *cuda.Device) {
		checkRegions(t, dev, func(i int) uint8 { return uint8(i) })
		checkRegions(t, dev, func(i int) [3]uint8 { return [3]uint8{uint8(i), uint8(i >> 8), uint8(i >> 16)} })
		checkRegions(t, dev, func(i int) float64 { return float64(i) })
	})
}

func TestPitchedRowsAreAlignedAndZeroed(t *testing.T) {
	devtest.Each(t, func(t *testing.T, dev *cuda.Device) {
		s := dev.Stream()
		if p := made(cuda.MakePitched[[3]float32](s, cuda.Dim3{X: 129, Y: 2}))(t); p.Strides() != (cuda.Strides{Row: 256, Layer: 512}) {
			t.Errorf("strides are %v", p.Strides())
		}
		p := made(cuda.MakePitched[int32](s, cuda.Dim3{X: 4, Y: 2, Z: 2}))(t)
		left := made(p.Region(cuda.Dim3{Z: 1}, cuda.Dim3{X: 2, Y: 2}))(t)
		right := made(p.Region(cuda.Dim3{X: 2, Z: 1}, cuda.Dim3{X: 2, Y: 2}))(t)
		g := made(dev.Record(func(s *cuda.Stream) error {
			row := p.Strides().Row
			return errors.Join(left.Fill(s, 7), launchAdd(s, cuda.Over(1), left.Buffer().Slice(row, row+1), 1), cuda.CopyRegion(s, right, left))
		}))(t)
		got := slices.Repeat([]int32{-1}, 16)
		must(t, errors.Join(g.Launch(s), p.CopyTo(s, got, cuda.Strides{})))
		same(t, got, 0, 0, 0, 0, 0, 0, 0, 0, 7, 7, 7, 7, 8, 7, 8, 7)
		must(t, left.Free())
		refused(t, p.Fill(s, 0), cuda.ErrClosed)
	})
}

func TestBadRegionsAreRefused(t *testing.T) {
	devtest.Each(t, func(t *testing.T, dev *cuda.Device) {
		s, size := dev.Stream(), cuda.Dim3{X: 3, Y: 4}
		b, p := made(cuda.Make[int32](s, 12))(t), made(cuda.MakePitched[int32](s, size))(t)
		for words, err := range map[string]error{
			"negative":             errorOf(cuda.MakePitched[int32](s, cuda.Dim3{X: 1, Y: -1})),
			"cannot be 2 apart":    errorOf(cuda.PitchedOf(b, size, cuda.Strides{Row: 2})),
			"cannot be -3 apart":   errorOf(cuda.PitchedOf(b, size, cuda.Strides{Row: -3})),
			"cannot be 5 apart":    errorOf(cuda.PitchedOf(b, cuda.Dim3{X: 3, Y: 2, Z: 2}, cuda.Strides{Layer: 5})),
			"spans 15 elements":    errorOf(cuda.PitchedOf(b, size, cuda.Strides{Row: 4})),
			"and there are 12":     errorOf(cuda.PitchedOf(b, cuda.Dim3{X: 3, Y: 5}, cuda.Strides{Row: 1 << 62})),
			"at {1 0 0}":           errorOf(p.Region(cuda.Dim3{X: 1}, size)),
			"at {0 -1 0}":          errorOf(p.Region(cuda.Dim3{Y: -1}, size)),
			"not inside":           errorOf(p.Region(cuda.Dim3{X: math.MaxInt}, cuda.Dim3{X: math.MaxInt})),
			"and the source {3 1 ": cuda.CopyRegion(s, p, made(cuda.PitchedOf(b, cuda.Dim3{X: 3}, cuda.Strides{}))(t)),
			"and there are 11":     p.CopyFrom(s, make([]int32, 11), cuda.Strides{}),
			"and there are 0":      p.CopyTo(s, nil, cuda.Strides{}),
		} {
			refused(t, err, cuda.ErrInvalid, words)
		}
		refused(t, errorOf(cuda.MakePitched[int32](s, cuda.Dim3{X: 1 << 30, Y: 1 << 30, Z: 1 << 30})), cuda.ErrOutOfMemory)
		refused(t, errorOf(dev.Record(func(s *cuda.Stream) error { return p.CopyFrom(s, count(12), cuda.Strides{}) })), errors.ErrUnsupported)

		var zero cuda.Pitched[int32]
		empty := made(cuda.MakePitched[int32](s, cuda.Dim3{}))(t)
		must(t, errors.Join(zero.Fill(s, 1), zero.CopyFrom(s, nil, cuda.Strides{}), empty.CopyTo(s, nil, cuda.Strides{}),
			cuda.CopyRegion(s, zero, empty), zero.Free()))
	})
}

// These pass the 65,535 of a grid's axes, and the size in which copies to the host are cut.
func TestManyRowsAndLayers(t *testing.T) {
	devtest.Each(t, func(t *testing.T, dev *cuda.Device) {
		s := dev.Stream()
		for _, size := range []cuda.Dim3{{X: 3, Y: 70001, Z: 1}, {X: 1, Y: 2, Z: 70001}, {X: 65, Y: 70001, Z: 1}} {
			strides := cuda.Strides{Row: size.X + 1, Layer: (size.X + 1) * (size.Y + 1)}
			values := count(strides.Layer * size.Z)
			view := func() cuda.Pitched[int32] {
				return made(cuda.PitchedOf(made(cuda.Make[int32](s, len(values)))(t), size, strides))(t)
			}
			a, b, got := view(), view(), make([]int32, len(values))
			must(t, errors.Join(a.CopyFrom(s, values, strides), cuda.CopyRegion(s, b, a), a.Fill(s, -1), b.CopyTo(s, got, strides)))
			filled := made(cuda.Download(s, a.Buffer()))(t)
			for i := range filled {
				inside := i%strides.Row < size.X && i%strides.Layer < strides.Row*size.Y
				if inside && (got[i] != values[i] || filled[i] != -1) || !inside && got[i]|filled[i] != 0 {
					t.Fatalf("size %v: element %d was copied as %d and filled as %d", size, i, got[i], filled[i])
				}
			}
			must(t, errors.Join(a.Free(), b.Free()))
		}
	})
}

func TestPitchOver2GiB(t *testing.T) {
	s := devtest.RealGPU(t).Stream()
	const pitch = 1<<31 + 8
	all := made(cuda.Make[byte](s, pitch+8))(t)
	for _, c := range []box{{0, cuda.Dim3{X: 3, Y: 2}, cuda.Strides{Row: pitch}}, {0, cuda.Dim3{X: 1, Y: 3, Z: 2}, cuda.Strides{Row: 1, Layer: pitch}}} {
		left := viewOf(t, all, c)
		c.start = 4
		right, got := viewOf(t, all, c), make([]byte, 6)
		must(t, errors.Join(left.CopyFrom(s, []byte("abcdef"), cuda.Strides{}), cuda.CopyRegion(s, right, left), left.Fill(s, '-'),
			right.CopyTo(s, got, cuda.Strides{})))
		same(t, got, []byte("abcdef")...)
		holds(t, s, all.Slice(pitch, pitch+8), []byte("---\x00def\x00")...)
		must(t, all.Fill(s, 0))
	}
}
