package frontend_test

import (
	"iter"
	"math"
	"slices"
	"testing"

	"github.com/gouda-gpu/gouda/internal/test/kerneltest"
	"github.com/gouda-gpu/gouda/kernel"
)

// A trace hashes the numbers that a kernel meets, in order.
type trace struct{ sum *uint64 }

func (tr trace) add(values ...int) {
	for _, v := range values {
		*tr.sum = *tr.sum*1099511628211 + uint64(v) + 1
	}
}

// checkTraces runs a kernel that traces something for each n below 12.
func checkTraces(t *testing.T, function func(kernel.Thread, []uint64)) {
	t.Helper()
	traces := make([]uint64, 12)
	if fault := kerneltest.Check(t, function, kerneltest.Blocks(1, 5), traces).Fault; fault != nil {
		t.Fatal(fault)
	}
	if len(slices.Compact(traces)) < 6 {
		t.Errorf("the traces hardly depend on n: %v", traces)
	}
}

//gouda:kernel
func jumps(t kernel.Thread, traces []uint64) {
	for n := range t.Range(len(traces)) {
		tr := trace{&traces[n]}
	rows:
		for i := range n {
			for j := n; ; j-- {
				switch {
				case j < i:
					continue rows
				case i*j == 12:
					break rows
				case j%3 == 0:
					tr.add(j)
					fallthrough
				case j%4 == 0:
					tr.add(-j)
					if j > 5 {
						break
					}
					fallthrough
				default:
					tr.add(i, j)
				}
			}
		}
		k := n
		if n%2 == 0 {
			goto second
		}
	first: // a loop with two entries
		k += 3
		tr.add(k)
	second:
		if k -= 5; k > 0 {
			goto first
		}
		tr.add(k)
	}
}

func TestLabelsFallthroughAndGoto(t *testing.T) { checkTraces(t, jumps) }

func swapped(a, b int) (x, y int) {
	x, y = a, b
	if x := y; x > 3 {
		return x, a
	}
	return y, x + 1
}

//gouda:kernel
func assignments(t kernel.Thread, traces []uint64) {
	for n := range t.Range(len(traces)) {
		tr := trace{&traces[n]}
		a, b, c := n, 1, 2
		for range n {
			a, b, c = b, c, a+b
		}
		small, i := [4]int{n, 1, 2, 3}, n%3
		small[i]++
		i, small[i] = 3, 100
		small[0], small[i] = small[i], small[0]+i
		for j, v := range small { // over a copy
			small[3-j] += v
		}
		for j, v := range &small { // over the array itself
			small[3-j] += v
		}
		small = [4]int{small[1], small[0], small[3]}
		tr.add(small[:]...)
		{
			a, n := a+1, b
			tr.add(swapped(a, n))
		}
		var none *[3]int
		var grid [2][3]int
		for j := range *none {
			tr.add(j)
		}
		for j := range grid[n] { // not evaluated
			tr.add(j)
		}
		tr.add(a, b, c, n)
	}
}

func TestParallelAssignmentShadowingAndRangeOverArrays(t *testing.T) { checkTraces(t, assignments) }

func upTo(n int) iter.Seq[int] {
	return func(yield func(int) bool) {
		for i := 0; i < n && yield(i); {
			i++
		}
	}
}

func mapped[A, B any](seq iter.Seq[A], f func(A) B) iter.Seq[B] {
	return func(yield func(B) bool) {
		for x := range seq {
			if !yield(f(x)) {
				return
			}
		}
	}
}

func firstMultiple(seq iter.Seq[int], of int) (int, bool) {
	for x := range seq {
		for y := range upTo(x) {
			if y > 0 && y%of == 0 {
				return x * y, true
			}
		}
	}
	return 0, false
}

//gouda:kernel
func iterators(t kernel.Thread, traces []uint64) {
	for n := range t.Range(len(traces)) {
		sum := 0
		for scale := 1; scale < n; scale++ {
			scaled := mapped(mapped(upTo(n), func(x int) int { return x * scale }), func(x int) int { return x + 1 })
		outer:
			for x := range scaled {
				for y := range upTo(x) {
					switch {
					case y > 4:
						continue outer
					case x > 20:
						break outer
					}
					sum = sum*31 + x + y
				}
			}
			if x, ok := firstMultiple(scaled, 7); ok {
				sum += x
			}
		}
		traces[n] = uint64(sum)
	}
}

func TestRangeOverFunctions(t *testing.T) { checkTraces(t, iterators) }

type cursor struct{ at, end int }

func (c *cursor) more() bool { return c.at < c.end }
func (c *cursor) step()      { c.at += 2 }

func counter(start int) (next func() int, reset func()) {
	n := start
	return func() int { n++; return n }, func() { n = start }
}

func twice(f func()) { f(); f() }

//gouda:kernel
func closures(t kernel.Thread, traces []uint64) {
	for n := range t.Range(len(traces)) {
		tr := trace{&traces[n]}
		next, reset := counter(n)
		add, advance := tr.add, (*cursor).step
		for i := 0; i < n; i++ {
			twice(func() { twice(func() { i += next() % 2 }) })
			if i%3 == 0 {
				reset()
			}
			add(i)
		}
		for c := (cursor{0, n}); c.more(); advance(&c) {
			add(c.at)
		}
		var kept *int
		for i := 0; ; i++ {
			if i*i > n {
				kept = &i
				break
			}
		}
		add(*kept, next())
	}
}

func TestClosuresAndLoopVariables(t *testing.T) { checkTraces(t, closures) }

//gouda:kernel
func overlapping(_ kernel.Thread, dst, src []int32) {
	for i := range src {
		dst[i] += src[i]
		dst[i] *= src[i] | 1
	}
	copy(dst, src)
	*(*[70]int32)(src) = [70]int32(dst[1:])
	*(*[5]int32)(dst[2:]) = [5]int32(src[1:])
	clear(src[3:9])
	dst[0] = src[0] + dst[4]
}

func TestArgumentsThatOverlap(t *testing.T) {
	for _, starts := range [][2]int{{0, 0}, {0, 1}, {3, 0}, {0, 80}} {
		data := make([]int32, 160)
		for i := range data {
			data[i] = int32(i * i)
		}
		kerneltest.Check(t, overlapping, one, data[starts[0]:][:80], data[starts[1]:][:80])
	}
}

//gouda:kernel
func guarded(_ kernel.Thread, x []int32, from, to, scale, stopAt, below int) {
	for i := from; i < to; i++ {
		if i == stopAt {
			break
		}
		if i < below {
			x[i*scale] += int32(i)
		}
	}
}

func TestChecksInLoopsFaultOnlyWhenGoDoes(t *testing.T) {
	const never = 1 << 62
	for _, c := range []struct {
		name                           string
		from, to, scale, stopAt, below int
		faults                         bool
	}{
		{"in range", 0, 40, 1, never, never, false},
		{"one too far", 0, 41, 1, never, never, true},
		{"no iterations", 100, 100, 1, never, never, false},
		{"leaves in time", 0, 1000, 1, 40, never, false},
		{"leaves too late", 0, 1000, 1, 41, never, true},
		{"guarded", 0, 1000, 2, never, 20, false},
		{"negative start", -1, 10, 1, never, never, true},
		{"wraps to a valid last index", 0, 5, 1 << 62, never, never, true},
		{"wraps to a valid only index", 4, 5, 1 << 62, never, never, false},
	} {
		fault := kerneltest.Check(t, guarded, one, make([]int32, 40), c.from, c.to, c.scale, c.stopAt, c.below).Fault
		if (fault != nil) != c.faults {
			t.Errorf("%s: the fault is %v", c.name, fault)
		}
	}
}

type stack struct {
	items [8]int
	top   int
}

func (s *stack) pop() int {
	s.top--
	s.items[0] += 100
	return s.items[s.top]
}

func topAndPop(s *stack) (int, int) { return s.top, s.pop() }

//gouda:kernel
func readsAmongCalls(t kernel.Thread, traces []uint64) {
	for n := range t.Range(len(traces)) {
		tr, s := trace{&traces[n]}, stack{}
		reset := func() {
			tr.add(s.items[:]...)
			s = stack{[8]int{n, 1, 2, 3, 4, 5, 6, 7}, 6}
		}
		reset()
		s.items[s.top] = s.pop() - 2*s.pop()
		tr.add(s.top*10+s.pop(), s.items[0], len(s.items[:s.top]), s.pop())
		reset()
		tr.add(topAndPop(&s))
		c := cursor{s.top, s.pop()}
		a, b := s.top, s.pop()
		if s.top+s.pop() == 5 && s.top < s.pop() {
			a++
		}
		reset()
		before := s.top
		tr.add(c.at, c.end, a, b, before+times3(s.top+1)+s.pop()+[]int{s.top, s.pop()}[n%2])
		s.items[s.top] += s.top + s.pop()
		if first := s.top; first+s.pop() > 4 {
			tr.add(first)
		}
		reset()
	}
}

func times3(x int) int { return 3 * x }

// Go leaves this order open, but the two devices should not differ.
func TestVariablesAreReadAfterAStatementsCallsAsByGc(t *testing.T) { checkTraces(t, readsAmongCalls) }

//gouda:kernel
func countFromTheLeast(t kernel.Thread, from, to int, count []int) {
	for i := min(from, 0); i <= min(to, 0); i++ {
		count[0]++
	}
}

func TestUnrolledLoopMayStartAtTheLeastInt(t *testing.T) {
	for length := 1; length < 6; length++ {
		kerneltest.Check(t, countFromTheLeast, kerneltest.Blocks(1, 1), math.MinInt, math.MinInt+length-1, []int{0})
	}
}
