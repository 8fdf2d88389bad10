package opt_test

import (
	"encoding/binary"
	"image/color"
	"math"
	"slices"
	"testing"

	"github.com/gouda-gpu/gouda/internal/test/kerneltest"
	"github.com/gouda-gpu/gouda/kernel"
)

type run struct{ at, length, back int32 }

const runRow = 64

//gouda:kernel
func repeatsRuns(t kernel.Thread, out, literals []byte, runs []run) {
	for i := range t.Range(len(runs)) {
		row, r := out[i*runRow:][:runRow], runs[i]
		copy(row[r.at&3:], literals[r.at:][:r.length])
		for to := int(r.at); to < int(r.at+r.length); to++ {
			row[to] = row[to-int(r.back)] + 1
		}
	}
}

func TestRunsOfBytesAtEveryAlignmentAndDistance(t *testing.T) {
	var runs []run
	for at := range int32(4) {
		for _, length := range []int32{0, 1, 3, 4, 5, 8, 11, 23} {
			for back := int32(-2); back <= 6; back++ {
				runs = append(runs, run{8 + at, length, back})
			}
		}
	}
	bytes := make([]byte, len(runs)*runRow+1)
	for i := range bytes {
		bytes[i] = byte(i * 37)
	}
	for skew := range 2 {
		kerneltest.Check(t, repeatsRuns, kerneltest.Blocks(2, 32), slices.Clone(bytes)[skew:], bytes[:runRow], runs)
	}
}

type mixed struct {
	wide  float64
	word  int32
	half  int16
	small uint8
	flag  bool
}

type gapped struct {
	flag bool
	x, y float32
	z    int32
}

//gouda:kernel
func changesFields(t kernel.Thread, out, in []mixed, gaps []gapped) {
	for i := range t.Range(len(out)) {
		m, g := in[i], gaps[i]
		out[i] = mixed{m.wide + float64(g.x-g.y), m.word ^ g.z, m.half + int16(m.small), uint8(m.half), m.flag != g.flag}
	}
}

func TestFieldsOfDifferentSizesShareAVector(t *testing.T) {
	in, gaps := make([]mixed, 9), make([]gapped, 9)
	for i := range in {
		in[i] = mixed{math.Pi * float64(i-4), int32(i * -77777), int16(i * -3001), uint8(250 - i), i%2 == 0}
		gaps[i] = gapped{i%3 == 0, float32(i), 0.5, int32(-i)}
	}
	kerneltest.Check(t, changesFields, kerneltest.Blocks(1, 32), make([]mixed, len(in)), in, gaps)
}

type cloud struct {
	points [33][3]float32
	count  int64
}

//gouda:kernel
func sumsCloud(t kernel.Thread, out []float32, points [][3]float32) {
	c, me := kernel.Shared[cloud](t), t.ThreadIdx().X
	c.points[me] = points[me]
	if me == 0 {
		c.count = int64(len(points))
	}
	t.SyncBlock()
	for j := range c.count {
		p := c.points[j]
		out[me] += p[0] + p[1] + p[2]
	}
}

func TestAFieldAfterASharedArrayStaysAligned(t *testing.T) {
	points := make([][3]float32, 32)
	for i := range points {
		points[i] = [3]float32{float32(i), 2, 3}
	}
	kerneltest.Check(t, sumsCloud, kerneltest.Blocks(1, len(points)), make([]float32, len(points)), points)
}

//gouda:kernel
func samplesPixels(t kernel.Thread, out []int, pixels []color.RGBA, places [][2]float32, width, height int) {
	at := func(x, y int) color.RGBA {
		if x < 0 || x >= width || y < 0 || y >= height {
			return color.RGBA{R: 9, B: 200, A: 255}
		}
		return pixels[y*width+x]
	}
	for i := range t.Range(len(out)) {
		x, y := int(math.Floor(float64(places[i][0]))), int(places[i][1])
		sum := y*width + x
		for _, p := range [...]color.RGBA{at(x, y), at(x+1, y), at(x, y+1), at(x+1, y+1)} {
			sum = 3*sum + int(p.R) + 5*int(p.G) + 7*int(p.B) + 11*int(p.A)
		}
		out[i] = sum
	}
}

func TestCoordinatesOfAnySizeKeepTheirValue(t *testing.T) {
	pixels := make([]color.RGBA, 12)
	for i := range pixels {
		pixels[i] = color.RGBA{uint8(i), uint8(20 * i), uint8(255 - i), uint8(3 * i)}
	}
	// One large coordinate sends its whole warp the long way, so each has a launch of its own.
	for _, far := range []float32{1, -0.5, 16383.5, 32767.5, 32768, -32767.5, -32768.5, 65537, 1 << 31, -1e12} {
		places := [][2]float32{{0, 0}, {2.5, 1.5}, {-1, -1}, {3.9, 2}, {far, 1}, {1, far}}
		kerneltest.Check(t, samplesPixels, kerneltest.Blocks(1, 32), make([]int, len(places)), pixels, places, 4, 3)
	}
}

//gouda:kernel
func carriesAlongAStride(t kernel.Thread, x []int32, rounds, stride int) {
	at := 40
	for range rounds {
		x[at] += x[at-1] + 1
		at += stride
	}
}

func TestALoadStaysBehindAStoreThatItMaySee(t *testing.T) {
	for stride := -2; stride <= 3; stride++ {
		kerneltest.Check(t, carriesAlongAStride, kerneltest.Blocks(1, 1), make([]int32, 100), 18, stride)
	}
}

type body struct {
	mass  float64
	place [3]float32
	kind  [2]int16
}

//gouda:kernel
func fillsRecords(t kernel.Thread, points [][5]float32, bodies []body, skip int) {
	for i := range t.Range(len(points)) {
		x := float32(i)
		if i != skip {
			points[i] = [5]float32{x, -x, 2 * x, x + 0.5, 7}
		}
		bodies[i] = body{float64(i) / 3, [3]float32{x, points[i][i%5], 1}, [2]int16{int16(i), -1}}
	}
}

func TestAWarpStoresItsRecordsTogether(t *testing.T) {
	for _, skip := range []int{-1, 0, 45} {
		kerneltest.Check(t, fillsRecords, kerneltest.Blocks(1, 32), make([][5]float32, 300), make([]body, 300), skip)
	}
	mustHave(t, fillsRecords, "match.all.sync")
}

//gouda:kernel
func readsWords(t kernel.Thread, out [][2]uint64, text []byte, starts []int32) {
	for i := range t.Range(len(out)) {
		rest := text[starts[i]:]
		out[i][0] = uint64(binary.BigEndian.Uint32(rest))
		if len(rest) >= 8 {
			out[i][1] = binary.LittleEndian.Uint64(rest)
		}
	}
}

func TestWordsStartAtEveryByteOfASlice(t *testing.T) {
	for length := 4; length <= 21; length++ {
		text, starts := make([]byte, length), make([]int32, length-3)
		for i := range text {
			text[i], starts[i%len(starts)] = byte(200+37*i), int32(i%len(starts))
		}
		kerneltest.Check(t, readsWords, kerneltest.Blocks(1, 32), make([][2]uint64, len(starts)), text, starts)
	}
	mustHave(t, readsWords, "shf.r.wrap")
}
