package kernels

import (
	"cmp"
	"math"
	"slices"
	"testing"

	"github.com/gouda-gpu/gouda/cuda"
	"github.com/gouda-gpu/gouda/internal/test/devtest"
)

// The benchmark compares each kernel with its twin. These tests compare those that take more than
// a glance to trust with answers found another way, in case a pair shares a mistake.

func upload[T any](t *testing.T, s *cuda.Stream, values ...T) cuda.Buffer[T] {
	t.Helper()
	b, err := cuda.Upload(s, values)
	if err != nil {
		t.Fatal(err)
	}
	return b
}

func download[T any](t *testing.T, s *cuda.Stream, launched error, b cuda.Buffer[T]) []T {
	t.Helper()
	values, err := cuda.Download(s, b)
	if err := cmp.Or(launched, err); err != nil {
		t.Fatal(err)
	}
	return values
}

func TestScanReductionAndHistogram(t *testing.T) {
	devtest.Each(t, func(t *testing.T, dev *cuda.Device) {
		const n = 3 * scanTile
		s, values, data := dev.Stream(), make([]int32, n), make([]byte, n)
		sums, counts, sum := make([]int32, n), make([]int32, 256), int32(0)
		for i := range values {
			values[i], data[i] = int32(i*i%251), byte(i*i%251)
			sum += values[i]
			sums[i] = sum
			counts[data[i]]++
		}
		x, dst, total, bins := upload(t, s, values...), upload(t, s, values...), upload[int32](t, s, 0), upload(t, s, make([]int32, 256)...)
		if got := download(t, s, scan(s, dst, x, upload[int32](t, s, 0, 0, 0)), dst); !slices.Equal(got, sums) {
			t.Error("the scan is wrong")
		}
		if got := download(t, s, launchReduce(s, cuda.Over(500), total, x), total); got[0] != sum {
			t.Errorf("the sum is %d, want %d", got[0], sum)
		}
		if got := download(t, s, launchHistogram(s, cuda.Over(500), bins, upload(t, s, data...)), bins); !slices.Equal(got, counts) {
			t.Errorf("the histogram is %v, want %v", got, counts)
		}
	})
}

func TestBFS(t *testing.T) {
	devtest.Each(t, func(t *testing.T, dev *cuda.Device) {
		const n = 300
		s, want := dev.Stream(), slices.Repeat([]int32{unvisited}, n)
		edgeStart, edges := randomGraph(n)
		depth, frontier, next := upload(t, s, want...), upload(t, s, want...), upload(t, s, want...)
		want[0] = 0
		for queue := []int32{0}; len(queue) > 0; queue = queue[1:] {
			for _, w := range edges[edgeStart[queue[0]]:edgeStart[queue[0]+1]] {
				if want[w] == unvisited {
					want[w], queue = want[queue[0]]+1, append(queue, w)
				}
			}
		}
		err := bfs(s, depth, frontier, next, upload[int32](t, s, 0), upload(t, s, edgeStart...), upload(t, s, edges...))
		if got := download(t, s, err, depth); !slices.Equal(got, want) {
			t.Errorf("the depths are %v, want %v", got, want)
		}
	})
}

func TestBlackScholes(t *testing.T) {
	devtest.Each(t, func(t *testing.T, dev *cuda.Device) {
		const spot, strike, years = 42, 45, 1.5
		s := dev.Stream()
		cdf := func(d float64) float64 { return math.Erfc(-d/math.Sqrt2) / 2 }
		spread, discounted := volatility*math.Sqrt(years), strike*math.Exp(-rate*years)
		d := math.Log(spot/discounted) / spread
		call := spot*cdf(d+spread/2) - discounted*cdf(d-spread/2)
		prices, in := upload[float32](t, s, 0, 0), upload[float32](t, s, spot, strike, years)
		err := launchBlackScholes(s, cuda.Over(1), prices.Slice(0, 1), prices.Slice(1, 2), in.Slice(0, 1), in.Slice(1, 2), in.Slice(2, 3), rate, volatility)
		for i, got := range download(t, s, err, prices) {
			if want := []float64{call, call - spot + discounted}[i]; !(math.Abs(float64(got)-want) < 1e-4) {
				t.Errorf("price %d is %v, want %v", i, got, want)
			}
		}
	})
}
