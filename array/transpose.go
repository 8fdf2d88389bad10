package array

import (
	"unsafe"

	"github.com/gouda-gpu/gouda/cuda"
	"github.com/gouda-gpu/gouda/internal/device"
	"github.com/gouda-gpu/gouda/kernel"
)

const (
	leastTileSide = 4  // a copy that is narrower than this gains nothing from tiles
	mostTileItems = 16 // units that one thread moves
	bankBits      = 5  // shared memory has 32 banks
)

// tileItems keeps a tile of the widest unit within 48 KiB.
func tileItems[U unit]() int {
	var u U
	return min(mostTileItems, 128/int(unsafe.Sizeof(u)))
}

// A tiling cuts a batch of matrices into tiles, one for each block. The source is
// fastest from column to column, and the destination from row to row.
type tiling struct {
	rows, cols       axis
	rowBits, colBits uint8  // of a tile's height and width
	down, across     uint32 // tiles in a matrix
	dstStep, srcStep int    // from one of a thread's units to its next
	batch            walk
}

func transposeUnits[U unit](s *cuda.Stream, dst, src cuda.Buffer[U], rows, cols axis, batch []axis) error {
	// Tiles are square, unless the matrix is too narrow for that.
	bits := blockBits + ceilLog2(tileItems[U]())
	colBits := min(bits/2, ceilLog2(cols.n))
	colBits = max(colBits, bits-min(ceilLog2(rows.n), blockBits))
	colBits = min(colBits, blockBits)
	p := tiling{
		rows: rows, cols: cols, batch: newWalk(batch),
		rowBits: uint8(bits - colBits), colBits: uint8(colBits),
		dstStep: blockThreads >> (bits - colBits) * cols.dst, srcStep: blockThreads >> colBits * rows.x,
		down: uint32(ceilDiv(rows.n, 1<<(bits-colBits))), across: uint32(ceilDiv(cols.n, 1<<colBits)),
	}
	grid := cuda.Grid{Blocks: cuda.Dim3{X: int(p.down) * int(p.across) * p.batch.n}, Threads: cuda.Dim3{X: 1}}
	if (*device.Stream)(s).IsGPU() {
		grid.Threads.X, grid.SharedBytes = blockThreads, (1<<bits+1<<(bits-bankBits))*sizeOf[U]()
	}
	return launchTransposeTiles(s, grid, dst, src, p)
}

// transposeTiles passes each tile through shared memory, so that a warp both reads and writes neighbours.
//
//gouda:kernel
func transposeTiles[U unit](t kernel.Thread, dst, src []U, p tiling) {
	tile := kernel.SharedSlice[U](t)
	rowBits, colBits := p.rowBits%16, p.colBits%16
	block := uint32(t.BlockIdx().X)
	band := block / p.down // blocks that run together write neighbouring tiles, which matters more than reading them
	matrix := band / p.across
	row0, col0 := int(block-band*p.down)<<rowBits, int(band-matrix*p.across)<<colBits
	corner := p.batch.at(int(matrix)).plus(row0, p.rows.offsets).plus(col0, p.cols.offsets)
	height, width := min(p.rows.n-row0, 1<<rowBits), min(p.cols.n-col0, 1<<colBits)

	if !kernel.OnGPU() { // a core's cache holds the tile
		for col := range width {
			at := corner.plus(col, p.cols.offsets)
			copyRun(dst[at.dst:], src[at.x:], height, p.rows.dst, p.rows.x)
		}
		return
	}

	// One spare slot in each line of banks puts a column's units in different banks.
	padBits := max(colBits, bankBits)
	pad := func(slot int) int { return slot + slot>>padBits }
	id, whole := t.ThreadIdx().X%blockThreads, height*width == blockThreads*tileItems[U]()

	row, col, step := id>>colBits, id&(1<<colBits-1), blockThreads>>colBits
	at, slot := corner.x+row*p.rows.x+col*p.cols.x, pad(id)
	if whole {
		moveItems(tile, src, offsets{dst: slot, x: at}, offsets{dst: int(uint16(pad(blockThreads))), x: p.srcStep})
	} else if col < width {
		for i := 0; row+i*step < height; i++ {
			tile[slot+i*pad(blockThreads)] = src[at+i*p.srcStep]
		}
	}
	t.SyncBlock()

	row, col, step = id&(1<<rowBits-1), id>>rowBits, blockThreads>>rowBits
	at, slot = corner.dst+row*p.rows.dst+col*p.cols.dst, pad(row<<colBits)+col
	if whole {
		moveItems(dst, tile, offsets{dst: at, x: slot}, offsets{dst: p.dstStep, x: int(uint16(step))})
	} else if row < height {
		for i := 0; col+i*step < width; i++ {
			dst[at+i*p.dstStep] = tile[slot+i*step]
		}
	}
}

// moveItems copies a thread's share of a whole tile. All loads start before the first is waited for.
func moveItems[U unit](dst, src []U, at, step offsets) {
	var items [mostTileItems]U
	for i := range tileItems[U]() {
		items[i] = src[at.x+i*step.x]
	}
	for i := range tileItems[U]() {
		dst[at.dst+i*step.dst] = items[i]
	}
}

func copyRun[U unit](dst, src []U, n, dstStep, srcStep int) {
	for i := range n {
		dst[i*dstStep] = src[i*srcStep]
	}
}
