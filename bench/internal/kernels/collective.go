package kernels

import "github.com/gouda-gpu/gouda/kernel"

// blockSize is the number of threads in each block of the kernels in this file.
const blockSize = 256

func add[T kernel.Number](a, b T) T { return a + b }

// dot adds the product of x and y to total[0].
//
//gouda:kernel
func dot(t kernel.Thread, total, x, y []float32) {
	var sum float32
	for i := range t.Range(len(x)) {
		sum += x[i] * y[i]
	}
	sum = kernel.BlockReduce(t, sum, add)
	if t.ThreadIdx().X == 0 {
		kernel.AtomicAdd(&total[0], sum)
	}
}

// reduce adds the elements of x to total[0], through a tree in shared memory.
//
//gouda:kernel
func reduce(t kernel.Thread, total, x []int32) {
	partial := kernel.Shared[[blockSize]int32](t)
	var sum int32
	for i := range t.Range(len(x)) {
		sum += x[i]
	}
	id := t.ThreadIdx().X
	partial[id] = sum
	for half := blockSize / 2; half > 0; half /= 2 {
		t.SyncBlock()
		if id < half {
			partial[id] += partial[id+half]
		}
	}
	if id == 0 {
		kernel.AtomicAdd(&total[0], partial[0])
	}
}

// histogram adds the count of each byte value in data to bins.
//
//gouda:kernel
func histogram(t kernel.Thread, bins []int32, data []byte) {
	local := kernel.Shared[[256]int32](t)
	id := t.ThreadIdx().X
	local[id] = 0
	t.SyncBlock()
	for i := range t.Range(len(data)) {
		kernel.AtomicAdd(&local[data[i]], 1)
	}
	t.SyncBlock()
	kernel.AtomicAdd(&bins[id], local[id])
}

// A scan takes three launches: sum each tile, scan the sums, and scan each tile from its sum.
// The length must be a multiple of scanTile.
const (
	scanItems = 4
	scanTile  = blockSize * scanItems
	scanWidth = 1024 // threads in the one block of scanSums
)

//gouda:kernel
func sumTiles(t kernel.Thread, sums, x []int32) {
	first := t.Global().X * scanItems
	var sum int32
	for k := range scanItems {
		sum += x[first+k]
	}
	sum = kernel.BlockReduce(t, sum, add)
	if t.ThreadIdx().X == 0 {
		sums[t.BlockIdx().X] = sum
	}
}

// scanSums replaces each sum by the total of those before it.
//
//gouda:kernel
func scanSums(t kernel.Thread, sums []int32) {
	id := t.ThreadIdx().X
	var carry int32
	for first := 0; first < len(sums); first += scanWidth {
		var v int32
		if first+id < len(sums) {
			v = sums[first+id]
		}
		before, total := kernel.BlockScanExclusive(t, v, 0, add)
		if first+id < len(sums) {
			sums[first+id] = carry + before
		}
		carry += total
	}
}

//gouda:kernel
func scanTiles(t kernel.Thread, dst, x, sums []int32) {
	first := t.Global().X * scanItems
	var running [scanItems]int32
	var sum int32
	for k := range running {
		sum += x[first+k]
		running[k] = sum
	}
	before, _ := kernel.BlockScanExclusive(t, sum, 0, add)
	before += sums[t.BlockIdx().X]
	for k, v := range running {
		dst[first+k] = before + v
	}
}
