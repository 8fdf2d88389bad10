package array

import (
	"github.com/gouda-gpu/gouda/cuda"
	"github.com/gouda-gpu/gouda/kernel"
)

const (
	blockBits    = 8
	blockThreads = 1 << blockBits

	// A thread loads a leaf of elements at once, and adds them as a tree. It adds leaves in turn
	// to make a branch, and branches to make its total. So no chain of additions is longer than
	// 8, and a sum is as accurate as pairwise summation.
	leafSize     = 8
	branchLeaves = 8
	mostLeaves   = branchLeaves * branchLeaves

	// With fewer leaves, a thread spends its time on finding them.
	leastLeaves = 4
	// So many blocks keep a GPU busy to the end, and leave a total each for one block to add.
	wantedTasks = 4096
	// Below so many elements a GPU has threads to spare, and only latency counts.
	smallInput = 1 << 21
)

// A sweep is how one launch of a reduction or a scan covers its input. The input is lines, one
// for each position of the kept axes, and each line is cut into chunks. A task is the same chunk of
// some neighbouring lines, and a block's threads are shared out among those as lanes.
// It depends only on shape and strides, which makes the order of additions the same in every run.
type sweep struct {
	along      axis  // a line
	chunk      int   // elements in a chunk
	chunks     int   // in a line
	groups     int   // tasks for each chunk
	blockTasks int   // more than 1 only where a block is one thread
	laneBits   uint8 // of the lanes on one line
	lineBits   uint8 // of the lines in a task
	lanesFirst bool  // neighbouring threads share a line, since its elements are neighbours
	kept       walk
}

func newSweep(s *cuda.Stream, along axis, kept []axis) sweep {
	p := sweep{along: along, kept: newWalk(kept), blockTasks: 1}
	leaves := mostLeaves
	if s.Device().IsGPU() {
		elements := along.n * p.kept.n
		leaves = min(max(ceilDiv(elements, wantedTasks*blockThreads*leafSize), leastLeaves), mostLeaves)
		p.lanesFirst = p.kept.n == 1 || byX(along, kept[0]) < 0
		// A line takes only as many lanes as have several leaves each, or as fill a 32-byte sector.
		laneBits := max(floorLog2(along.n/(leafSize*leastLeaves)), min(floorLog2(along.n/leafSize), 3))
		if elements < smallInput {
			laneBits = ceilLog2(ceilDiv(along.n, leafSize))
		}
		if !p.lanesFirst {
			laneBits = min(laneBits, blockBits-min(ceilLog2(kept[0].n), 6))
		}
		p.laneBits = uint8(min(laneBits, blockBits))
		p.lineBits = blockBits - p.laneBits
	} else {
		// On a CPU a block is one thread, which needs no barrier and reads memory in order.
		p.blockTasks = max(1<<15/max(min(along.n, leaves*leafSize), 1), 1)
	}
	p.chunk = leaves * leafSize << p.laneBits
	p.chunks = max(ceilDiv(along.n, p.chunk), 1)
	p.groups = ceilDiv(p.kept.n, 1<<p.lineBits)
	return p
}

func (p *sweep) grid() cuda.Grid {
	return cuda.Grid{
		Blocks:  cuda.Dim3{X: ceilDiv(p.groups*p.chunks, p.blockTasks)},
		Threads: cuda.Dim3{X: 1 << (p.laneBits + p.lineBits)},
	}
}

// toPartials returns the sweep that reduces chunk c of line i to element i×chunks + c.
func (p sweep) toPartials() sweep {
	p.along.dst = 1
	stride := p.chunks
	for k := range p.kept.last + 1 {
		p.kept.axes[k].dst = stride
		stride *= p.kept.axes[k].n
	}
	return p
}

// A seat is a thread's part in one task.
type seat struct {
	id, lane, lanes int
	laneStep        int     // from id to that of the next lane
	line, chunk     int     // the line may be past the last
	start           offsets // of the line
	first, end      int     // of the chunk, within the line
}

// eachSeat calls f for each task of the thread's block.
func (p *sweep) eachSeat(t kernel.Thread, f func(seat)) {
	laneBits, lineBits := p.laneBits%16, p.lineBits%16
	s := seat{id: t.ThreadIdx().X % blockThreads, lanes: 1 << laneBits, laneStep: 1}
	line := s.id >> laneBits
	s.lane = s.id & (s.lanes - 1)
	if !p.lanesFirst {
		s.laneStep = 1 << lineBits
		s.lane, line = s.id>>lineBits, s.id&(s.laneStep-1)
	}
	first := t.BlockIdx().X * p.blockTasks
	for task := first; task < min(first+p.blockTasks, p.groups*p.chunks); task++ {
		s.chunk = int(uint(task) / uint(p.groups))
		s.line = (task-s.chunk*p.groups)<<lineBits + line
		s.start = p.kept.at(s.line)
		s.first = s.chunk * p.chunk
		s.end = min(s.first+p.chunk, p.along.n)
		f(s)
	}
}

// gather returns n elements of x, step apart, followed by zeros. n is from 1 to leafSize.
func gather[T any](x []T, at, step, n int) (leaf [leafSize]T) {
	if n == leafSize {
		return [leafSize]T{x[at], x[at+step], x[at+2*step], x[at+3*step], x[at+4*step], x[at+5*step], x[at+6*step], x[at+7*step]}
	}
	for i := range leafSize - 1 {
		if i < n {
			leaf[i] = x[at+i*step]
		}
	}
	return leaf
}

// reduceChunks stores the reduction of each chunk. leaf reduces n elements, the first of
// them at the given offsets. combine must be commutative, and have none as its identity.
func reduceChunks[A any](t kernel.Thread, p *sweep, slots *[blockThreads]A, dst []A, none A,
	leaf func(at, step offsets, n int) A, combine func(a, b A) A,
) {
	p.eachSeat(t, func(s seat) {
		total, mine := none, s.line < p.kept.n
		if mine {
			at, step := s.start.plus(s.first+s.lane, p.along.offsets), offsets{}.plus(s.lanes, p.along.offsets)
			for left := (s.end - s.first - s.lane + s.lanes - 1) >> (p.laneBits % 16); left > 0; {
				branch := none
				for stop := max(left-branchLeaves*leafSize, 0); left > stop; left -= leafSize {
					branch = combine(branch, leaf(at, step, min(left, leafSize)))
					at = at.plus(leafSize, step)
				}
				total = combine(total, branch)
			}
		}
		for half := s.lanes / 2; half > 0; half /= 2 {
			if s.lane >= half && s.lane < 2*half {
				slots[s.id] = total
			}
			t.SyncBlock()
			if s.lane < half {
				total = combine(total, slots[s.id+half*s.laneStep])
			}
		}
		if mine && s.lane == 0 {
			dst[s.start.dst+s.chunk*p.along.dst] = total
		}
	})
}
