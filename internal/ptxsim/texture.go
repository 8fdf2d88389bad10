package ptxsim

import (
	"math"

	"github.com/gouda-gpu/gouda/internal/texel"
)

// Images finds a launch's texture and surface objects. Each method returns nil for a dead handle.
type Images interface {
	Texture(handle uint64) *texel.Sampler
	Surface(handle uint64) (*texel.Image, texel.Geometry)
}

// A geometry says which of an instruction's coordinates is x, y, z and the layer; -1 for none.
type geometry struct {
	texel.Geometry
	operands int
	axes     [4]int
}

var geometries = map[string]geometry{
	"1d":    {texel.Row, 1, [4]int{0, -1, -1, -1}},
	"2d":    {texel.Rectangle, 2, [4]int{0, 1, -1, -1}},
	"3d":    {texel.Volume, 4, [4]int{0, 1, 2, -1}},
	"cube":  {texel.Cube, 4, [4]int{0, 1, 2, -1}},
	"a1d":   {texel.Rows, 2, [4]int{1, -1, -1, 0}},
	"a2d":   {texel.Rectangles, 4, [4]int{1, 2, -1, 0}},
	"acube": {texel.Cubes, 4, [4]int{1, 2, 3, 0}},
}

// imageAddress decodes [handle, {coordinates}] as the handle, and x, y, z and the layer.
func (s *statement) imageAddress(o operand, g geometry, t scalar) (handle slot, at [4]slot) {
	s.require(o.bracket == '[' && len(o.items) == 2)
	coordinates := s.elements(o.items[1], g.operands)
	for axis, i := range g.axes {
		if axis == 3 {
			t = scalars["u32"]
		}
		if i >= 0 {
			at[axis] = s.source(coordinates[i], t, exactly)
		}
	}
	return s.source(o.items[0], scalars["u64"], exactly), at
}

func (t *thread) images() Images {
	if t.grid.Images == nil {
		t.fail("the launch has no textures or surfaces")
	}
	return t.grid.Images
}

// texture decodes tex. Integer coordinates serve only for linear memory.
func (s *statement) texture() {
	g, leveled := geometries[s.need("1d", "2d", "3d", "cube", "a1d", "a2d", "acube")], s.has("level")
	s.require(s.has("v4") && len(s.types) == 2 && s.types[0].bits == 32)
	if s.types[1] != f32 {
		s.require(g.Geometry == texel.Row && !leveled)
		g.Geometry = texel.Linear
	}
	var level slot
	if leveled {
		level = s.sources(2, f32)[0]
	} else {
		s.arity(2)
	}
	handle, at := s.imageAddress(s.operands[1], g, s.types[1])
	var results [4]slot
	for i, o := range s.elements(s.operands[0], 4) {
		results[i], _ = s.destination(o, s.types[0], exactly)
	}
	s.out.execute = func(th *thread) {
		sampler := th.images().Texture(th.get(handle))
		if sampler == nil || sampler.Geometry != g.Geometry {
			th.fail("%#x is not a live texture of the instruction's geometry", th.get(handle))
		}
		float := func(r slot) float32 { return math.Float32frombits(uint32(th.get(r))) }
		var channels [4]uint32
		if g.Geometry != texel.Linear {
			layer := int(uint32(th.get(at[3])))
			if layer >= sampler.Levels[0].Planes {
				th.fail("layer %d is outside the texture", layer)
			}
			channels = sampler.Sample(float(at[0]), float(at[1]), float(at[2]), layer, float(level))
		} else if i := int(uint32(th.get(at[0]))); i < sampler.Levels[0].Width {
			channels = sampler.Fetch(i)
		}
		for i, r := range results {
			th.set(r, uint64(channels[i]))
		}
	}
}

// surface decodes suld.b and sust.b, of whole texels and with the .zero boundary mode.
func (s *statement) surface() {
	g, t, storing := geometries[s.need("1d", "2d", "3d", "a1d", "a2d")], s.typ(), s.opcode == "sust"
	s.require(s.has("b") && s.has("zero"))
	s.arity(2)
	n, size := max(1, map[string]int{"v2": 2, "v4": 4}[s.take("v2", "v4")]), t.bits/8
	where, what := s.operands[1], s.operands[0]
	if storing {
		where, what = what, where
	}
	handle, at := s.imageAddress(where, g, scalars["s32"])
	values := make([]slot, n)
	for i, o := range s.elements(what, n) {
		if storing {
			values[i] = s.source(o, t, orWider)
		} else {
			values[i], _ = s.destination(o, t, orWider)
		}
	}
	s.out.execute = func(th *thread) {
		image, found := th.images().Surface(th.get(handle))
		if found == texel.Cube || found == texel.Cubes {
			found = texel.Rectangles
		}
		coordinate := func(axis int) int { return int(uint32(th.get(at[axis]))) }
		x, y, z := coordinate(0), coordinate(1), coordinate(2)+coordinate(3)
		if image == nil || found != g.Geometry || image.TexelBytes != n*size || x%(n*size) != 0 {
			th.fail("%#x is not a live surface of the instruction's geometry with a texel of its size at byte %d", th.get(handle), x)
		}
		mem := make([]byte, n*size)
		if x /= n * size; x < image.Width && y < image.Height && z < image.Planes {
			mem = image.From(x, y, z)
		}
		for i, r := range values {
			if element := mem[i*size:][:size]; storing {
				store(element, th.get(r))
			} else {
				th.set(r, load(element))
			}
		}
	}
}
