package texel

import "math"

// Address says which texel stands for one outside the image.
type Address int

// The address modes, as package cuda describes them.
const (
	Clamp Address = iota
	Wrap
	Mirror
	Border
)

// Sampling is a texture's settings.
type Sampling struct {
	Format                        Format
	AsInteger                     bool
	Address                       [3]Address
	Normalized                    bool
	Linear, LinearLevels          bool
	LevelBias, MinLevel, MaxLevel float32
	Border                        [4]uint32 // from Format.Nearest
}

// Sampler is a texture on the CPU. NVIDIA documents only that weights have 8 bits of
// fraction; how they and the coordinates are rounded follows measurements of a GPU.
type Sampler struct {
	Sampling
	Geometry Geometry
	Levels   []Image
}

// one is a whole texel, or a whole weight, in the hardware's fixed point.
const one = 256

// Fetch returns texel i of a Linear texture.
func (s *Sampler) Fetch(i int) [4]uint32 { return s.read(s.Levels[0].From(i, 0, 0)) }

// channel returns a channel of the texel that data starts with, or if that is nil, of the border.
func (s *Sampler) channel(data []byte, c int) uint32 {
	if data == nil {
		return s.Border[c]
	}
	return s.Format.channel(data, c)
}

func (s *Sampler) read(data []byte) (texel [4]uint32) {
	for c := range s.Format.Channels {
		texel[c] = s.Format.Read(s.channel(data, c), s.AsInteger)
	}
	return texel
}

// Sample returns the bits of the channels at a point.
func (s *Sampler) Sample(x, y, z float32, layer int, level float32) [4]uint32 {
	p := point{at: [3]float32{x, y, z}, axes: 2, plane: layer}
	switch s.Geometry {
	case Row, Rows:
		p.axes = 1
	case Volume:
		p.axes = 3
	case Cube, Cubes:
		p = onCube(x, y, z, layer)
	}
	var b blend
	first, next := s.chooseLevels(level)
	s.gather(&b, &s.Levels[first], p, one-next)
	if next > 0 {
		s.gather(&b, &s.Levels[first+1], p, next)
	}
	if !s.Linear && !s.LinearLevels {
		return s.read(b.texels[0])
	}
	return s.mix(&b)
}

// A point is a place in one plane of an image, or in a volume.
type point struct {
	at          [3]float32
	axes, plane int
}

// onCube returns where a direction meets a cube.
func onCube(x, y, z float32, layer int) point {
	size := func(v float32) float64 { return math.Abs(float64(v)) }
	face, major, u, v := 0, x, -z, -y
	switch {
	case size(z) >= size(x) && size(z) >= size(y):
		face, major, u, v = 4, z, x, -y
	case size(y) >= size(x):
		face, major, u, v = 2, y, x, z
	}
	if major < 0 {
		if face == 2 {
			v = -v
		} else {
			u = -u
		}
		face++
	}
	across := func(c float32) float32 {
		if ratio := float64(c) / size(major); ratio == ratio {
			return float32((ratio + 1) / 2)
		}
		return 0.5
	}
	return point{[3]float32{across(u), across(v)}, 2, layer*Faces + face}
}

// chooseLevels returns a level, and the weight of the one after it.
func (s *Sampler) chooseLevels(level float32) (first, next int) {
	if len(s.Levels) == 1 {
		return 0, 0
	}
	fixed := func(v float32) int {
		if v != v {
			return 0
		}
		return int(min(max(v, -64), 64) * one)
	}
	at := min(max(fixed(level)+fixed(s.LevelBias), fixed(s.MinLevel)), fixed(s.MaxLevel), (len(s.Levels)-1)*one)
	if !s.LinearLevels {
		return (at + one/2) / one, 0
	}
	return at / one, at % one
}

// A blend is the texels that make up a sample. A nil one is the border.
type blend struct {
	texels  [16][]byte
	weights [16]int
	n       int
}

// A span is the two texels around a coordinate, -1 for the border, and the weight of the second.
type span struct {
	texels [2]int
	weight int
}

func (s *Sampler) span(at float32, size int, mode Address) span {
	x := float64(flushed(at))
	if x != x {
		x = 0
	}
	if s.Normalized {
		bits := normalizedBits(size)
		fixed := int(math.Floor(min(max(x, -1<<30), 1<<30) * float64(int(1)<<bits)))
		if mode == Wrap || mode == Mirror {
			fixed &= 2<<bits - 1
		}
		x = float64(fixed) / float64(int(1)<<bits) * float64(size)
	}
	x = min(max(x, -1), float64(2*size+1))
	if !s.Linear {
		return span{texels: [2]int{mode.texel(int(math.Floor(x)), size)}}
	}
	fixed := int(math.Floor(x*one+0.5)) - one/2
	if mode == Clamp {
		fixed = min(max(fixed, 0), (size-1)*one)
	}
	return span{[2]int{mode.texel(fixed>>8, size), mode.texel(fixed>>8+1, size)}, fixed & (one - 1)}
}

// normalizedBits returns how many bits of a normalized coordinate's fraction are kept.
func normalizedBits(size int) int {
	switch {
	case size <= 1<<13:
		return 21
	case size <= 1<<16:
		return 22
	}
	return 23
}

// flushed returns x, or zero in place of a subnormal number.
func flushed(x float32) float32 {
	if x > -0x1p-126 && x < 0x1p-126 {
		return x * 0
	}
	return x
}

// texel returns the texel that stands for i, which is at least -2, or -1 for the border.
func (a Address) texel(i, size int) int {
	switch {
	case uint(i) < uint(size):
		return i
	case a == Wrap:
		return (i + 2*size) % size
	case a == Mirror:
		i = (i + 2*size) % (2 * size)
		return min(i, 2*size-1-i)
	case a == Border:
		return -1
	}
	return min(max(i, 0), size-1)
}

// gather adds the texels around p in one level, with weights that add up to total.
func (s *Sampler) gather(b *blend, m *Image, p point, total int) {
	spans := [3]span{2: {texels: [2]int{p.plane}}}
	for axis, size := range []int{m.Width, m.Height, m.Planes}[:p.axes] {
		spans[axis] = s.span(p.at[axis], size, s.Address[axis])
	}
	for k, plane := range split(total, spans[2].weight, 0) {
		for i, column := range split(plane, spans[0].weight, 1) {
			for j, weight := range split(column, spans[1].weight, i) {
				if weight == 0 {
					continue
				}
				if x, y, z := spans[0].texels[i], spans[1].texels[j], spans[2].texels[k]; x|y|z >= 0 {
					b.texels[b.n] = m.From(x, y, z)
				}
				b.weights[b.n] = weight
				b.n++
			}
		}
	}
}

// split divides a weight between two texels, and rounds a tie up for the favoured one.
func split(total, second, favoured int) [2]int {
	share := (total*second + one/2 - 1 + favoured) / one
	return [2]int{total - share, share}
}

// mix blends integers to 16 bits, and floats to their own precision.
func (s *Sampler) mix(b *blend) (texel [4]uint32) {
	f := s.Format
	for c := range f.Channels {
		sum := math.Copysign(0, -1)
		for i, data := range b.texels[:b.n] {
			channel := s.channel(data, c)
			v := float64(int32(channel))
			if f.Kind == Float {
				v = float64(flushed(math.Float32frombits(channel)))
			}
			sum += v * float64(b.weights[i]) / one
		}
		const awayFromTies = 1 + 0x1p-50
		switch wide := (Format{Kind: f.Kind, Bits: 16}); {
		case f.Kind != Float:
			_, hi := f.limits()
			texel[c] = wide.Read(wide.Nearest(sum/hi*awayFromTies, false), false)
		case f.Bits == 16:
			texel[c] = f.Nearest(sum*(1+0x1p-23), false)
		default:
			texel[c] = math.Float32bits(flushed(float32(sum * awayFromTies)))
		}
	}
	return texel
}
