package gpu

import (
	"fmt"
	"strings"
	"sync"

	"github.com/gouda-gpu/gouda/internal/abi"
	"github.com/gouda-gpu/gouda/internal/device"
	"github.com/gouda-gpu/gouda/internal/texel"
)

// copyFar copies to or from a level that the driver cannot find, through its surface. See device.IsFar.
func (q *queue) copyFar(a device.Array, way device.Direction, r device.Region) error {
	const threads = 256
	size, origin := a.Size(), a.Origin()
	k := surfaceCopy{a.Store().Shape.Geometry(), a.Format().Bytes(), way}.kernel()
	texels := size.X * size.Y * size.Z
	return q.launchOwn(k, (texels+threads-1)/threads, threads,
		uint64(arrayOf(a).surfaces[a.Level()]), r.Addr(), uint64(r.RowPitch), uint64(r.LayerPitch), uint64(texels),
		uint64(size.X)|uint64(size.Y)<<32, uint64(origin.X)|uint64(origin.Y)<<32, uint64(origin.Z))
}

// A surfaceCopy is a kernel in which each thread moves one texel.
type surfaceCopy struct {
	geometry texel.Geometry // of two or three axes
	bytes    int
	way      device.Direction
}

var surfaceCopies sync.Map // of *abi.Kernel, since loaded code is found by that

func (c surfaceCopy) kernel() *abi.Kernel {
	k, known := surfaceCopies.Load(c)
	if !known {
		k, _ = surfaceCopies.LoadOrStore(c, abi.FromPTX("copy", abi.HeaderBytes+64, "gouda_copy", surfaceCopyStart+c.move()+"ret;\n}\n"))
	}
	return k.(*abi.Kernel)
}

// surfaceCopyStart reads the arguments of copyFar, and finds the thread's texel in the surface and in memory.
const surfaceCopyStart = `.visible .entry gouda_copy(.param .align 8 .b8 args[80])
{
.reg .pred %over;
.reg .b32 %x, %y, %z, %n, %byte, %w<4>;
.reg .b64 %surface, %at, %i, %wide, %pitch;
mov.u32 %x, %ctaid.x;
mov.u32 %y, %ntid.x;
cvt.u64.u32 %i, %tid.x;
mad.wide.u32 %i, %x, %y, %i;
ld.param.u64 %wide, [args+48];
setp.ge.u64 %over, %i, %wide;
@%over ret;
ld.param.u32 %wide, [args+56];
rem.u64 %at, %i, %wide;
cvt.u32.u64 %x, %at;
div.u64 %i, %i, %wide;
ld.param.u32 %wide, [args+60];
rem.u64 %at, %i, %wide;
cvt.u32.u64 %y, %at;
div.u64 %i, %i, %wide;
cvt.u32.u64 %z, %i;
ld.param.u64 %pitch, [args+32];
ld.param.u64 %wide, [args+24];
mad.lo.u64 %at, %at, %pitch, %wide;
ld.param.u64 %pitch, [args+40];
mad.lo.u64 %at, %i, %pitch, %at;
cvta.to.global.u64 %at, %at;
ld.param.u32 %n, [args+68];
add.u32 %y, %y, %n;
ld.param.u32 %n, [args+72];
add.u32 %z, %z, %n;
ld.param.u32 %n, [args+64];
ld.param.u64 %surface, [args+16];
`

// move goes through memory a byte at a time, since that need not be aligned to a texel.
func (c surfaceCopy) move() string {
	var text strings.Builder
	line := func(format string, args ...any) { fmt.Fprintf(&text, format+";\n", args...) }
	shape, place := "a2d", "{%z, %x, %y, %y}"
	switch c.geometry {
	case texel.Rectangle:
		shape, place = "2d", "{%x, %y}"
	case texel.Volume:
		shape, place = "3d", "{%x, %y, %z, %z}"
	}
	words := []string{"%w0", "%w1", "%w2", "%w3"}[:(c.bytes+3)/4]
	access, texel := fmt.Sprintf("b%d", 8*c.bytes), "{"+strings.Join(words, ", ")+"}"
	if len(words) > 1 {
		access = fmt.Sprintf("v%d.b32", len(words))
	}
	line("mad.wide.u32 %%at, %%x, %d, %%at", c.bytes)
	line("add.u32 %%x, %%x, %%n")
	line("mul.lo.u32 %%x, %%x, %d", c.bytes)
	if c.way == device.FromArray {
		line("suld.b.%s.%s.zero %s, [%%surface, %s]", shape, access, texel, place)
		for i := range c.bytes {
			line("shr.b32 %%byte, %s, %d", words[i/4], i%4*8)
			line("st.global.u8 [%%at+%d], %%byte", i)
		}
		return text.String()
	}
	for i := range c.bytes {
		if word := words[i/4]; i%4 == 0 {
			line("ld.global.u8 %s, [%%at+%d]", word, i)
		} else {
			line("ld.global.u8 %%byte, [%%at+%d]", i)
			line("bfi.b32 %s, %%byte, %[1]s, %d, 8", word, i%4*8)
		}
	}
	line("sust.b.%s.%s.zero [%%surface, %s], %s", shape, access, place, texel)
	return text.String()
}
