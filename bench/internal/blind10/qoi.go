package blind10

import (
	"image/color"
	"math/rand/v2"
	"slices"

	h "github.com/gouda-gpu/gouda/bench/internal/harness"
	"github.com/gouda-gpu/gouda/cuda"
	"github.com/gouda-gpu/gouda/kernel"
)

// The first four tags are a byte's top two bits, and the last two are whole bytes.
const (
	tagIndex = 0x00
	tagDiff  = 0x40
	tagLuma  = 0x80
	tagRun   = 0xc0
	tagRGB   = 0xfe
	tagRGBA  = 0xff
)

func slotOf(c color.NRGBA) byte { return (3*c.R + 5*c.G + 7*c.B + 11*c.A) % 64 }

// qoi decodes sprites of size pixels from the Quite OK Image format, without its header. A thread takes a sprite.
//
//gouda:kernel
func qoi(t kernel.Thread, pixels []color.NRGBA, data []byte, starts []int32, size int) {
	for s := range t.Range(len(starts) - 1) {
		in, sprite := data[starts[s]:starts[s+1]], pixels[s*size:(s+1)*size]
		var seen [64]color.NRGBA
		c, at, run := color.NRGBA{A: 255}, 0, 0
		for i := range sprite {
			if run > 0 {
				run--
			} else {
				b := in[at]
				at++
				switch {
				case b == tagRGB:
					c.R, c.G, c.B = in[at], in[at+1], in[at+2]
					at += 3
				case b == tagRGBA:
					c = color.NRGBA{in[at], in[at+1], in[at+2], in[at+3]}
					at += 4
				case b&0xc0 == tagIndex:
					c = seen[b]
				case b&0xc0 == tagDiff:
					c.R += b>>4&3 - 2
					c.G += b>>2&3 - 2
					c.B += b&3 - 2
				case b&0xc0 == tagLuma:
					green := b&63 - 32
					c.R += green + in[at]>>4 - 8
					c.G += green
					c.B += green + in[at]&15 - 8
					at++
				default:
					run = int(b & 63)
				}
				seen[slotOf(c)] = c
			}
			sprite[i] = c
		}
	}
}

func encodeQOI(sprite []color.NRGBA) []byte {
	out, last, run := make([]byte, 0, 2*len(sprite)), color.NRGBA{A: 255}, byte(0)
	var seen [64]color.NRGBA
	for i, c := range sprite {
		if c == last {
			if run++; run == 62 || i+1 == len(sprite) || sprite[i+1] != c {
				out, run = append(out, tagRun|(run-1)), 0
			}
			continue
		}
		r, g, b := c.R-last.R, c.G-last.G, c.B-last.B
		switch {
		case seen[slotOf(c)] == c:
			out = append(out, tagIndex|slotOf(c))
		case c.A != last.A:
			out = append(out, tagRGBA, c.R, c.G, c.B, c.A)
		case max(r+2, g+2, b+2) < 4:
			out = append(out, tagDiff|(r+2)<<4|(g+2)<<2|(b+2))
		case g+32 < 64 && max(r-g+8, b-g+8) < 16:
			out = append(out, tagLuma|(g+32), (r-g+8)<<4|(b-g+8))
		default:
			out = append(out, tagRGB, c.R, c.G, c.B)
		}
		seen[slotOf(c)], last = c, c
	}
	return append(out, 0, 0, 0, 0, 0, 0, 0, 1) // the format's end marker
}

// A sprite has flat stretches, gentle and steep shading, colours that return, and a few edges.
func setupQOI(e *h.Env) h.Pair {
	n, size := e.Size(1<<17, 5), e.Size(256, 64)
	original := make([]color.NRGBA, n*size)
	files := h.Draw(e, n, func(s int, r *rand.Rand) []byte {
		sprite, c := original[s*size:][:size], color.NRGBA{A: 255}
		for i := range sprite {
			noise := r.Uint32()
			x, y, z := byte(noise>>8), byte(noise>>16), byte(noise>>24)
			switch kind := noise % 32; {
			case kind < 1:
				c = color.NRGBA{x, y, z, x ^ y}
			case kind < 3:
				c = color.NRGBA{x, y, z, c.A}
			case kind < 7 && i > 0:
				c = sprite[max(i-1-int(x%16), 0)]
			case kind < 14:
				c = color.NRGBA{c.R + x%4 - 2, c.G + y%4 - 2, c.B + z%4 - 2, c.A}
			case kind < 22:
				c = color.NRGBA{c.R + y%32 + x%8 - 20, c.G + y%32 - 16, c.B + y%32 + z%8 - 20, c.A}
			}
			sprite[i] = c
		}
		return encodeQOI(sprite)
	})
	pixels, data, starts := h.Make[color.NRGBA](e, n*size), h.Upload(e, slices.Concat(files...)), h.Upload(e, h.Offsets(files))
	return h.Pair{
		Go: func() error { return launchQoi(e.Stream, cuda.Over(n), pixels, data, starts, size) },
		Peer: e.Fastest([]int{0, 1}, func(form int) func() error {
			if form == 0 {
				return e.TwinOver("qoiLocal", n, pixels, data, starts, size, n)
			}
			return e.Twin("qoiShared", h.Linear((n+63)/64, 64), pixels, data, starts, size, n)
		}),
		Check: h.Answer[color.NRGBA]{Out: pixels, Plain: func() []color.NRGBA { return original }}.Check(e),
	}
}
