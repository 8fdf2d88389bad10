package workloads

import (
	h "github.com/gouda-gpu/gouda/bench/internal/harness"
	"github.com/gouda-gpu/gouda/kernel"
)

const (
	tileW, tileH = 32, 8
	haloW, haloH = tileW + 2, tileH + 2
)

type chip struct {
	w, h                  int
	kx, ky, loss, ambient float32
}

// hotspot is Rodinia's: a stencil through a shared tile with a halo.
//
//gouda:kernel
func hotspot(t kernel.Thread, dst, src, power []float32, c chip) {
	tile := kernel.Shared[[haloH][haloW]float32](t)
	l := t.ThreadIdx()
	left, top := t.BlockIdx().X*tileW, t.BlockIdx().Y*tileH
	for k := l.Y*tileW + l.X; k < haloW*haloH; k += tileW * tileH {
		x, y := k%haloW, k/haloW
		tile[y][x] = src[clamp(top+y-1, c.h)*c.w+clamp(left+x-1, c.w)]
	}
	t.SyncBlock()
	if left+l.X >= c.w || top+l.Y >= c.h {
		return
	}
	x, y, i := l.X+1, l.Y+1, (top+l.Y)*c.w+left+l.X
	v := tile[y][x]
	dst[i] = v + power[i] + c.loss*(c.ambient-v) +
		c.kx*(tile[y][x-1]+tile[y][x+1]-2*v) +
		c.ky*(tile[y-1][x]+tile[y+1][x]-2*v)
}

func setupHotspot(e *h.Env) h.Pair {
	c := chip{e.Size(8192, 45), e.Size(8192, 19), 0.11, 0.07, 0.01, 25}
	dst, src, power, grid := h.Make[float32](e, c.w*c.h), h.Random[float32](e, c.w*c.h, 20, 80), h.Random[float32](e, c.w*c.h, 0, 1), h.Image(c.w, c.h)
	return h.Pair{
		Go:   func() error { return launchHotspot(e.Stream, grid, dst, src, power, c) },
		Peer: e.Twin("hotspot", grid, dst, src, power, c.w, c.h, c.kx, c.ky, c.loss, c.ambient),
		Check: h.Answer[float32]{Out: dst, Same: h.Within[float32](1e-5, 1), Plain: func() []float32 {
			temp, watts := h.Download(e, src), h.Download(e, power)
			return h.Tabulate(len(temp), func(i int) float32 {
				v := temp[i]
				flow := func(dx, dy int) float32 { return temp[clamp(i/c.w+dy, c.h)*c.w+clamp(i%c.w+dx, c.w)] - v }
				return v + watts[i] + c.loss*(c.ambient-v) + c.kx*(flow(-1, 0)+flow(1, 0)) + c.ky*(flow(0, -1)+flow(0, 1))
			})
		}}.Check(e),
	}
}
