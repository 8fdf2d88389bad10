package opt_test

import (
	"math/bits"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/gouda-gpu/gouda/internal/abi"
	"github.com/gouda-gpu/gouda/internal/test/kerneltest"
	"github.com/gouda-gpu/gouda/kernel"
)

func mustHave(t *testing.T, f any, want string) {
	t.Helper()
	if text := kerneltest.Compiled(t, f).Optimised.PTX(abi.SM70); !strings.Contains(text, want) {
		t.Errorf("the PTX has no %q:\n%s", want, text)
	}
}

//gouda:kernel
func findsMarked(t kernel.Thread, out [][2]int, marks, starts, neighbours []int32) {
	for v := range t.Range(len(out)) {
		at, sum := -1, 0
		for i, w := range neighbours[starts[v]:starts[v+1]] {
			if marks[w] == 1 {
				at = i
				break
			}
			sum += int(marks[w])
		}
		out[v] = [2]int{at, sum}
	}
}

func TestASearchFaultsOnlyOnWhatItComesTo(t *testing.T) {
	const length = 11
	marks := []int32{2, 3, 1}
	for marked := range length + 1 {
		for _, bad := range []int{marked - 1, marked + 1, marked + 3, length} {
			neighbours := []int32{0, 1, 0, 1, 1, 0, 0, 0, 1, 1, 0, 0, 0, 0, 0}
			if neighbours[marked] = 2; bad >= 0 {
				neighbours[bad] = -1 << 30
			}
			kerneltest.Check(t, findsMarked, kerneltest.Blocks(1, 1), make([][2]int, 1), marks, []int32{0, length}, neighbours[:length])
		}
	}
	kerneltest.Check(t, findsMarked, kerneltest.Blocks(1, 1), make([][2]int, 1), []int32{}, []int32{0, length}, make([]int32, length))
	mustHave(t, findsMarked, "findsMarked$data0[64]")
}

//gouda:kernel
func countsLabels(t kernel.Thread, out []int, labels, neighbours []int32, each int) {
	for v := range t.Range(len(out)) {
		var counts [40]int
		for _, w := range neighbours[v*each:][:each] {
			counts[labels[w]]++
		}
		out[v] = 100*counts[labels[v%len(labels)]] + counts[39]
	}
}

func TestEachThreadHasItsOwnCounts(t *testing.T) {
	const n, each = 300, 9
	random := rand.New(rand.NewPCG(1, 2))
	labels, neighbours := []int32{0, 39, 7, 7, 38, 1, 40}, make([]int32, n*each)
	for i := range neighbours {
		neighbours[i] = random.Int32N(6)
	}
	kerneltest.Check(t, countsLabels, kerneltest.Blocks(3, 256), make([]int, n), labels[:6], neighbours, each)
	// A label that is too large comes before a neighbour that is.
	kerneltest.Check(t, countsLabels, kerneltest.Blocks(1, 1), make([]int, 1), labels, []int32{0, 6, 9, 1, 2}, 5)
	mustHave(t, countsLabels, "st.shared")
}

//gouda:kernel
func transposesTiles(t kernel.Thread, out []float64, in []float32) {
	tile, flat := kernel.Shared[[16][32]float32](t), kernel.Shared[[512]float64](t)
	x, y := t.ThreadIdx().X, t.ThreadIdx().Y
	tile[y][x], flat[32*y+x] = in[32*y+x], float64(in[511-32*y-x])
	t.SyncBlock()
	out[32*y+x] = float64(tile[x%16][2*y+x/16]) + 1000*flat[16*x+y]
}

func TestPaddedRowsKeepTheirElements(t *testing.T) {
	in := make([]float32, 512)
	for i := range in {
		in[i] = float32(i)
	}
	grid := abi.Grid{Blocks: [3]int{1, 1, 1}, Threads: [3]int{32, 16, 1}}
	kerneltest.Check(t, transposesTiles, grid, make([]float64, len(in)), in)
	mustHave(t, transposesTiles, "[2176]")
}

//gouda:kernel
func distances(t kernel.Thread, out []int, x [][7]uint64, y [7]uint64) {
	for i := range t.Range(len(out)) {
		for j, word := range x[i] {
			out[i] += bits.OnesCount64(word^y[j]) + bits.OnesCount8(uint8(word))
		}
	}
}

func TestOnesAreCountedOnce(t *testing.T) {
	random, x := rand.New(rand.NewPCG(3, 4)), make([][7]uint64, 40)
	for i := range x {
		for j := range x[i] {
			x[i][j] = random.Uint64() | -uint64(i%2)
		}
	}
	kerneltest.Check(t, distances, kerneltest.Blocks(1, 40), make([]int, len(x)), x, [7]uint64{2: 77})
	mustHave(t, distances, "0xe8")
}

//gouda:kernel
func countsMatches(t kernel.Thread, out [][4]int, x, y [][12]byte, wanted byte) {
	for i := range t.Range(len(out)) {
		differ, apart, found, spare := 0, 0, i, 9
		for k, b := range x[i] {
			if b != y[i][k] {
				differ++
			}
			if b&y[i][k] == 0 {
				apart++
			}
			if b == wanted && k != 5 {
				found++
			}
			if b|0x80 != byte(0x80+k) {
				spare--
			}
		}
		out[i] = [4]int{differ, apart, found, spare}
	}
}

func TestBytesAreComparedEachOnItsOwn(t *testing.T) {
	random, x, y := rand.New(rand.NewPCG(5, 6)), make([][12]byte, 200), make([][12]byte, 200)
	for i := range x {
		for k := range x[i] {
			draw := func() byte { return []byte{0, 1, 0x7f, 0x80, 0x81, 0xff, byte(k)}[random.IntN(7)] }
			x[i][k], y[i][k] = draw(), draw()
		}
	}
	kerneltest.Check(t, countsMatches, kerneltest.Blocks(2, 64), make([][4]int, len(x)), x, y, byte(0x80))
	mustHave(t, countsMatches, "popc")
}

//gouda:kernel
func readsSixAxes(t kernel.Thread, out, x []int32, at [][6]int, a, b, c, d, e int) {
	for i := range t.Range(len(out)) {
		p := at[i]
		out[i] = x[((((p[0]*a+p[1])*b+p[2])*c+p[3])*d+p[4])*e] + x[((((p[5]*a+p[1])*b+p[2])*c+p[3])*d+p[4])*e]
	}
}

func TestAnIndexIsNotRelatedToItself(t *testing.T) {
	x := make([]int32, 64)
	x[18], x[50] = 1, 2
	kerneltest.Check(t, readsSixAxes, kerneltest.Blocks(1, 1), make([]int32, 1), x, [][6]int{{1, 1, 0, 0, 1, 0}}, 2, 2, 2, 2, 2)
}

//gouda:kernel
func nearlyFillsShared(t kernel.Thread, out, in []float32) {
	tile, rest := kernel.Shared[[32][32]float32](t), kernel.Shared[[11222]float32](t)
	a, b := kernel.Shared[[5]float32](t), kernel.Shared[[5]float32](t)
	x, y := t.ThreadIdx().X, t.ThreadIdx().Y
	tile[y][x], rest[32*y+x] = in[32*y+x], 1
	if y == 0 && x < 5 {
		a[x], b[x] = 1, 2
	}
	t.SyncBlock()
	out[32*y+x] = tile[x][y] + rest[32*y+x+1] + a[x%5] + b[y%5]
}

func TestPaddingLeavesRoomForAlignment(t *testing.T) {
	grid := abi.Grid{Blocks: [3]int{1, 1, 1}, Threads: [3]int{32, 32, 1}}
	kerneltest.Check(t, nearlyFillsShared, grid, make([]float32, 1024), make([]float32, 1024))
}
