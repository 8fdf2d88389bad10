package kernel_test

import (
	"math/rand/v2"
	"testing"

	"github.com/gouda-gpu/gouda/cuda"
	"github.com/gouda-gpu/gouda/internal/test/devtest"
	"github.com/gouda-gpu/gouda/kernel"
)

// An affine map of the integers. Composing them shows any change of order.
type affine struct{ scale, shift uint32 }

func compose(a, b affine) affine { return affine{a.scale * b.scale, a.shift*b.scale + b.shift} }

// mixed has a scalar of each width.
type mixed struct {
	small int8
	flag  bool
	half  [2]uint16
	wide  float64
	pair  complex64
}

func mixedFrom(n int) mixed {
	return mixed{int8(-n), n%3 == 0, [2]uint16{uint16(n), ^uint16(n)}, float64(n) / 3, complex(float32(n), -1)}
}

// A part is what one thread does.
type part struct {
	exits, votes bool
	value        affine
	lane         int
}

// A view is what one thread learns.
type view struct {
	lane, warp                        int
	ballot                            uint32
	any, all                          bool
	shuffled                          mixed
	up, down, xor, neighbour          int32
	warpTotal, blockTotal             affine
	upTo, scanTotal, before, withLast affine
}

const rounds = 2

//gouda:kernel
func together(t kernel.Thread, parts []part, views []view) {
	ranks := kernel.Shared[[1024]int32](t)
	size, rank := t.BlockDim(), t.Warp()*kernel.WarpSize+t.Lane()
	i := t.BlockIdx().X*size.X*size.Y*size.Z + rank
	p, v, own := parts[i], &views[i], int32(rank)
	ranks[rank] = own
	if p.exits {
		return
	}
	v.lane, v.warp = t.Lane(), t.Warp()
	v.ballot, v.any, v.all = t.Ballot(p.votes), t.Any(p.votes), t.All(p.votes)
	v.shuffled = kernel.Shuffle(t, mixedFrom(rank), p.lane)
	v.up, v.down, v.xor = kernel.ShuffleUp(t, own, 3), kernel.ShuffleDown(t, own, 5), kernel.ShuffleXor(t, own, 9)
	t.SyncWarp()
	v.neighbour = ranks[v.xor]
	v.warpTotal = kernel.WarpReduce(t, p.value, compose)
	// Each loop uses its shared memory again with no other barrier between.
	total := affine{1, 0}
	for range rounds * t.GridDim().Y {
		total = kernel.BlockReduce(t, compose(p.value, total), compose)
	}
	v.blockTotal = total
	v.upTo, v.scanTotal = kernel.BlockScan(t, p.value, compose)
	total = affine{3, 5}
	for range rounds * t.GridDim().Y {
		v.before, total = kernel.BlockScanExclusive(t, p.value, total, compose)
	}
	v.withLast = total
}

// expectedView works out alone what the rank'th thread of a block should learn.
func expectedView(block []part, rank int) view {
	if block[rank].exits {
		return view{}
	}
	fold := func(parts []part, after affine) affine {
		total := affine{1, 0}
		for _, p := range parts {
			if !p.exits {
				total = compose(total, compose(p.value, after))
			}
		}
		return total
	}
	identity, lane, first := affine{1, 0}, rank%32, rank/32*32
	warp := block[first:min(first+32, len(block))]
	from := func(lane int) int32 {
		if lane < 0 || lane >= len(warp) || warp[lane].exits {
			return int32(rank)
		}
		return int32(first + lane)
	}
	v := view{
		lane: lane, warp: rank / 32, all: true,
		shuffled: mixedFrom(int(from(block[rank].lane))),
		up:       from(lane - 3), down: from(lane + 5), xor: from(lane ^ 9), neighbour: from(lane ^ 9),
		warpTotal: fold(warp, identity), blockTotal: identity,
		upTo: fold(block[:rank+1], identity), scanTotal: fold(block, identity), withLast: affine{3, 5},
	}
	for i, p := range warp {
		if !p.exits && p.votes {
			v.ballot, v.any = v.ballot|1<<i, true
		}
		v.all = v.all && (p.exits || p.votes)
	}
	for range rounds {
		v.blockTotal = fold(block, v.blockTotal)
		v.before, v.withLast = compose(v.withLast, fold(block[:rank], identity)), compose(v.withLast, v.scanTotal)
	}
	return v
}

func TestThreadsWorkTogetherWhoeverHasExited(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	exits := []func(rank int) bool{ // one for each block
		func(int) bool { return false },
		func(rank int) bool { return rank >= 45 },
		func(rank int) bool { return rank < 37 },
		func(rank int) bool { return rank/32%3 != 1 },
		func(int) bool { return random.IntN(8) == 0 },
		func(int) bool { return random.IntN(16) != 0 },
	}
	devtest.Each(t, func(t *testing.T, dev *cuda.Device) {
		s := dev.Stream()
		for _, shape := range []cuda.Dim3{{X: 1, Y: 1, Z: 1}, {X: 31, Y: 1, Z: 1}, {X: 32, Y: 1, Z: 1}, {X: 33, Y: 1, Z: 1},
			{X: 8, Y: 12, Z: 1}, {X: 5, Y: 7, Z: 6}, {X: 1024, Y: 1, Z: 1}} {
			size := shape.X * shape.Y * shape.Z
			parts := make([]part, len(exits)*size)
			for i := range parts {
				lanes := []int{random.IntN(32), random.IntN(40) - 4, 1<<32 + 1}
				votes := []bool{true, false, random.IntN(2) == 0}
				parts[i] = part{exits[i/size](i % size), votes[i/32%3], affine{random.Uint32() | 1, random.Uint32()}, lanes[i%5%3]}
			}
			views := zeros[view](t, s, len(parts))
			check(t, launchTogether(s, cuda.Grid{Blocks: cuda.Dim3{X: len(exits)}, Threads: shape}, upload(t, s, parts), views))
			for i, got := range download(t, s, views) {
				if want := expectedView(parts[i/size*size:][:size], i%size); got != want {
					t.Fatalf("block %d of %v, thread %d:\n got %+v\nwant %+v", i/size, shape, i%size, got, want)
				}
			}
		}
	})
}
