package device

import (
	"math/bits"

	"github.com/gouda-gpu/gouda/internal/texel"
)

// IsFar reports whether a level may start 4 GiB or more into its layer. The driver keeps only 32 bits
// of that offset, so its own copies, and textures over the level's own array, reach the wrong texels.
// Surfaces, and textures over the whole mipmap, are right.
func IsFar(shape texel.Shape, format texel.Format, level int) bool {
	// A GPU pads each axis to whole tiles, which are at most this large and shrink for short axes.
	padded := func(n, tile int) int {
		tile = min(tile, 1<<bits.Len(uint(n-1)))
		return (n + tile - 1) / tile * tile
	}
	offset := 0
	for l := range level {
		s := shape.From(l)
		offset += padded(max(s.Width*format.Bytes(), 64), 64) * padded(max(s.Height, 8), 256) * padded(max(s.Depth, 1), 32)
	}
	return offset >= 1<<32
}

// IsFar is the function of that name, for the view's first level.
func (a Array) IsFar() bool { return a.store != nil && IsFar(a.store.Shape, a.store.Format, a.level) }
