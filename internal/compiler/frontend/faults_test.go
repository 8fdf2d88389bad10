package frontend_test

import (
	"encoding/binary"
	"math/bits"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/gouda-gpu/gouda/internal/test/kerneltest"
	"github.com/gouda-gpu/gouda/kernel"
)

func insist(ok bool, why string) {
	if !ok {
		panic("insist: " + why)
	}
}

func deafIterator(yield func(int) bool) {
	yield(1)
	yield(2)
}

func same(x []int) []int { return x }

// panics panics in as many ways as it has cases. n is 9, and x has 4 elements.
//
//gouda:kernel
func panics(_ kernel.Thread, which, n int, x []int) {
	var array [4]int
	var p *cursor
	var big *[100]int
	if n < 0 {
		p, big = &cursor{}, new([100]int)
	}
	switch which {
	case 0:
		x[n] = 1
	case 1:
		x[0] = x[int8(-n)]
	case 2:
		x[0] = array[uint64(-n)]
	case 3:
		x[0] = len(x[:n])
	case 4:
		x[0] = len(x[n:])
	case 5:
		x[0] = len(array[:n])
	case 6:
		x[0] = len(x[1:2:n])
	case 7:
		x[0] = len(array[1:2:n])
	case 8:
		x[0] = len(x[1:n:3])
	case 9:
		x[0] = len(x[n:2:3])
	case 10:
		x[0] = len(x[-n:])
	case 11:
		x[0] = len("text"[:n])
	case 12:
		x[0] = int("text"[n])
	case 13:
		x[0] = [5]int(x)[0]
	case 14:
		x[0] /= n - 9
	case 15:
		x[0] = 1 << -n
	case 16:
		x[0] = p.end
	case 17:
		_ = *p
	case 18:
		x[0] = len(big[1:])
	case 19:
		p.step()
	case 20:
		x[0] = len(make([]int, n, 4))
	case 21:
		x[0] = len(make([]int, -n, 4))
	case 22:
		insist(n < 0, "n is negative")
	case 23:
		q, _ := bits.Div64(uint64(n), 0, 3)
		x[0] = int(q)
	case 24:
		q, _ := bits.Div32(0, 1, uint32(n-9))
		x[0] = int(q)
	case 25:
		var raw [12]byte
		x[0] = int(binary.BigEndian.Uint32(raw[n:]))
	case 26:
		var f func()
		f()
	case 27:
		var s shape
		x[0] = s.area()
	case 28:
		x[0] = int(any(n).(int32))
	case 29:
		x[0] = any(n).(shape).area()
	case 30:
		var s shape
		x[0] = s.(square).side
	case 31:
		if any(x) == any(x[1:]) {
			x[0] = 1
		}
	case 32:
		for range deafIterator {
			break
		}
	case 33:
		kernel.AtomicAdd((*int32)(nil), 1)
	case 34:
		(*atomic.Int32)(nil).Add(1)
	case 35:
		x[0] = slices.Max(x[:n-9])
	case 36:
		x[0] = x[1] +
			x[2]/
				(n-9)
	case 37:
		x[0] = same(
			x,
		)[n]
	case 38:
		x[0] = len(same(
			x,
		)[1:n])
	case 39:
		x[0],
			x[n] =
			1,
			2
	case 40:
		x[0] = p.
			end
	case 41:
		x[0] = x[0+
			n]
	case 42:
		*p =
			cursor{
				at: 1,
			}
	case 43:
		p.
			at = 1
	case 44:
		panic(
			"text")
	case 45:
		for _, v := range big {
			x[0] += v
		}
	case 46:
		same(
			x)[0] /= n - 9
	}
}

func TestFaultsHaveGosLineAndMessage(t *testing.T) {
	for which := range 47 {
		if kerneltest.Check(t, panics, one, which, 9, make([]int, 4)).Fault == nil {
			t.Errorf("case %d does not panic", which)
		}
	}
}

//gouda:kernel unchecked
func unchecked(_ kernel.Thread, n int, x []int) {
	x[n] = 12 / n << n
	insist(n < 2, "n is too large")
}

func TestUncheckedKeepsOnlyPanics(t *testing.T) {
	kerneltest.Check(t, unchecked, one, 1, make([]int, 4))
	if kerneltest.Check(t, unchecked, one, 2, make([]int, 4)).Fault == nil {
		t.Error("no fault")
	}
	if sites := kerneltest.Compiled(t, unchecked).Optimised.Sites; len(sites) != 1 {
		t.Errorf("the sites are %v, want only the panic", sites)
	}
}
