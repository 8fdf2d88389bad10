package kernel

import (
	"math/bits"

	"github.com/gouda-gpu/gouda/internal/cpu"
	"github.com/gouda-gpu/gouda/internal/intrinsic"
)

// WarpSize is the number of threads in a warp. A block's last may have fewer.
const WarpSize = 32

const fullWarp = 1<<WarpSize - 1

// Lane returns the thread's position in its warp.
func (t Thread) Lane() int { return int(t.rank() % WarpSize) }

// Warp returns the position of the thread's warp in its block.
func (t Thread) Warp() int { return int(t.rank() / WarpSize) }

// rank is the thread's position in its block, counted with X fastest.
func (t Thread) rank() uint32 {
	if !OnGPU() {
		return uint32(cpu.Thread(t).Rank())
	}
	i, size := t.ThreadIdx(), t.BlockDim()
	return (uint32(i.Z)*uint32(size.Y)+uint32(i.Y))*uint32(size.X) + uint32(i.X)
}

// SyncWarp is SyncBlock among the threads of one warp. The other warp
// operations wait too, but do not order memory.
func (t Thread) SyncWarp() {
	if OnGPU() {
		intrinsic.SyncWarp()
		return
	}
	cpu.Thread(t).Sync(cpu.Warp)
}

// Ballot returns a mask with bit i set if the warp's lane i passed true.
func (t Thread) Ballot(p bool) uint32 {
	if OnGPU() {
		return intrinsic.Ballot(p)
	}
	var own uint32
	if p {
		own = 1 << t.Lane()
	}
	return WarpReduce(t, own, func(a, b uint32) uint32 { return a | b })
}

// Any reports whether any of the warp's threads passed true.
func (t Thread) Any(p bool) bool { return t.Ballot(p) != 0 }

// All reports whether all of the warp's living threads passed true.
func (t Thread) All(p bool) bool { return t.Ballot(!p) == 0 }

// Shuffle returns the v that the given lane of the warp passed. If there is no
// such lane, or its thread has returned, the result is the caller's own v.
// T holds no pointers.
func Shuffle[T any](t Thread, v T, lane int) T {
	if !OnGPU() {
		if m := cpu.Meet(cpu.Thread(t), cpu.Warp, v); m.Attended(lane) {
			return m.Values[lane]
		}
		return v
	}
	from := intrinsic.Lane()
	if intrinsic.Ballot(true)>>uint(lane)&1 != 0 {
		from = uint32(lane)
	}
	return shuffle(v, from)
}

// ShuffleUp is Shuffle from the lane delta below the caller's.
func ShuffleUp[T any](t Thread, v T, delta int) T { return Shuffle(t, v, t.Lane()-delta) }

// ShuffleDown is Shuffle from the lane delta above the caller's.
func ShuffleDown[T any](t Thread, v T, delta int) T { return Shuffle(t, v, t.Lane()+delta) }

// ShuffleXor is Shuffle from the lane that differs from the caller's in the bits of mask.
func ShuffleXor[T any](t Thread, v T, mask int) T { return Shuffle(t, v, t.Lane()^mask) }

// WarpReduce combines the v of the warp's living threads, and gives each the
// same result. f must be associative, and have no effects; it need not be
// commutative, since a always comes from lower lanes than b. T holds no pointers.
func WarpReduce[T any](t Thread, v T, f func(a, b T) T) T {
	if !OnGPU() {
		m := cpu.Meet(cpu.Thread(t), cpu.Warp, v)
		return m.Scan(f)
	}
	return reduceLanes(intrinsic.Ballot(true), v, f)
}

// The rest of this file runs on the GPU only. living is a mask of lanes.

func shuffle[T any](v T, lane uint32) T {
	return intrinsic.MapWords(v, func(w uint32) uint32 { return intrinsic.Shuffle(w, lane) })
}

func shuffleUp[T any](v T, delta uint32) T {
	return intrinsic.MapWords(v, func(w uint32) uint32 { return intrinsic.ShuffleUp(w, delta) })
}

// lastLane returns the highest lane in mask, or -1.
func lastLane(mask uint32) int32 { return int32(bits.Len32(mask)) - 1 }

// laneBefore returns the nearest living lane below the caller's, or -1.
func laneBefore(living uint32) int32 { return lastLane(living & (1<<(intrinsic.Lane()%WarpSize) - 1)) }

func reduceLanes[T any](living uint32, v T, f func(a, b T) T) T {
	if living != fullWarp {
		return shuffle(scanSparseLanes(living, v, f), uint32(lastLane(living)))
	}
	for step := range uint32(5) {
		other := intrinsic.MapWords(v, func(w uint32) uint32 { return intrinsic.ShuffleXor(w, 1<<step) })
		if intrinsic.Lane()&(1<<step) == 0 {
			v = f(v, other)
		} else {
			v = f(other, v)
		}
	}
	return v
}

func scanLanes[T any](living uint32, v T, f func(a, b T) T) T {
	if living != fullWarp {
		return scanSparseLanes(living, v, f)
	}
	lane := intrinsic.Lane()
	for step := range uint32(5) {
		if below := shuffleUp(v, 1<<step); lane >= 1<<step {
			v = f(below, v)
		}
	}
	return v
}

// scanSparseLanes scans a warp with gaps. Each lane links to the last one that
// its value does not cover yet, and each round doubles the length of the links.
func scanSparseLanes[T any](living uint32, v T, f func(a, b T) T) T {
	link := laneBefore(living)
	for intrinsic.Ballot(link >= 0) != 0 {
		below, next := shuffle(v, uint32(link)), intrinsic.Shuffle(uint32(link), uint32(link))
		if link >= 0 {
			v, link = f(below, v), int32(next)
		}
	}
	return v
}
