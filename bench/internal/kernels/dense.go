package kernels

import "github.com/gouda-gpu/gouda/kernel"

//gouda:kernel
func matmulNaive(t kernel.Thread, c, a, b []float32, n int) {
	for col, row := range t.Range2D(n, n) {
		var sum float32
		for k := range n {
			sum += a[row*n+k] * b[k*n+col]
		}
		c[row*n+col] = sum
	}
}

const (
	tile     = 32
	tileRows = 8 // rows of a tile that transpose's block moves at once
)

// matmulTiled needs blocks of tile×tile threads, and n a multiple of tile.
//
//gouda:kernel
func matmulTiled(t kernel.Thread, c, a, b []float32, n int) {
	as := kernel.Shared[[tile][tile]float32](t)
	bs := kernel.Shared[[tile][tile]float32](t)
	x, y := t.ThreadIdx().X, t.ThreadIdx().Y
	col, row := t.BlockIdx().X*tile+x, t.BlockIdx().Y*tile+y
	var sum float32
	for k0 := 0; k0 < n; k0 += tile {
		as[y][x] = a[row*n+k0+x]
		bs[y][x] = b[(k0+y)*n+col]
		t.SyncBlock()
		for k := range tile {
			sum += as[y][k] * bs[k][x]
		}
		t.SyncBlock()
	}
	c[row*n+col] = sum
}

// transpose needs a block of tile×tileRows threads for each tile, and n a multiple of tile.
//
//gouda:kernel
func transpose(t kernel.Thread, dst, src []float32, n int) {
	block := kernel.Shared[[tile][tile + 1]float32](t)
	x, y := t.ThreadIdx().X, t.ThreadIdx().Y
	x0, y0 := t.BlockIdx().X*tile, t.BlockIdx().Y*tile
	for j := 0; j < tile; j += tileRows {
		block[y+j][x] = src[(y0+y+j)*n+x0+x]
	}
	t.SyncBlock()
	for j := 0; j < tile; j += tileRows {
		dst[(x0+y+j)*n+y0+x] = block[x][y+j]
	}
}
