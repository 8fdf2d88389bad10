package blind2

import (
	"encoding/binary"
	"math/rand/v2"

	h "github.com/gouda-gpu/gouda/bench/internal/harness"
	"github.com/gouda-gpu/gouda/cuda"
	"github.com/gouda-gpu/gouda/kernel"
)

// A blockQ4 is 32 weights in llama.cpp's format Q4_0. Byte j holds weights j and j+16.
type blockQ4 struct {
	scale  kernel.Float16
	quants [16]byte
}

// matvecQ4 has a warp for each row. Four lanes share a block.
//
//gouda:kernel
func matvecQ4(t kernel.Thread, y []float32, w []blockQ4, x []float32) {
	row, blocks := t.Global().X/kernel.WarpSize, len(x)/32
	if row >= len(y) {
		return
	}
	first := t.Lane() % 4 * 4
	var sum float32
	for b := t.Lane() / 4; b < blocks; b += kernel.WarpSize / 4 {
		block, in := &w[row*blocks+b], x[32*b+first:]
		var dot float32
		for j, q := range block.quants[first : first+4] {
			dot += float32(int(q&15)-8) * in[j]
			dot += float32(int(q>>4)-8) * in[j+16]
		}
		sum += dot * block.scale.Float32()
	}
	sum = kernel.WarpReduce(t, sum, func(a, b float32) float32 { return a + b })
	if t.Lane() == 0 {
		y[row] = sum
	}
}

func setupMatvecQ4(e *h.Env) h.Pair {
	rows, cols := e.Size(65536, 5), e.Size(4096, 352)
	w := h.RandomOf(e, rows*cols/32, func(r *rand.Rand) (b blockQ4) {
		b.scale = kernel.NewFloat16(h.Uniform(r, 0.01, 0.02))
		binary.LittleEndian.PutUint64(b.quants[:], r.Uint64())
		binary.LittleEndian.PutUint64(b.quants[8:], r.Uint64())
		return b
	})
	y, x, grid := h.Make[float32](e, rows), h.Random[float32](e, cols, -1, 1), cuda.Over(32*rows)
	return h.Pair{
		Go:   func() error { return launchMatvecQ4(e.Stream, grid, y, w, x) },
		Peer: e.Twin("matvecQ4", grid, y, w, x, rows, cols/32),
		Check: h.Answer[float32]{Out: y, Same: h.Within[float32](1e-4, 1), Plain: func() []float32 {
			w, x := h.Download(e, w), h.Download(e, x)
			return h.Tabulate(rows, func(row int) (sum float32) {
				for i, v := range x {
					b := w[(row*cols+i)/32]
					sum += (float32(b.quants[i%16]>>(i/16%2*4)&15) - 8) * b.scale.Float32() * v
				}
				return sum
			})
		}}.Check(e),
		Bytes: 18 * w.Len(),
	}
}
