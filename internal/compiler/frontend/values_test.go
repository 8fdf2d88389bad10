package frontend_test

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"math"
	"slices"
	"sort"
	"strings"
	"sync/atomic"
	"testing"
	"unicode/utf8"
	"unsafe"

	"github.com/gouda-gpu/gouda/internal/test/kerneltest"
	"github.com/gouda-gpu/gouda/kernel"
)

type histogram struct {
	id     uint8
	counts [100]int16
	_      int32
	rest   []int
}

func (h histogram) bumped(i int) histogram {
	h.counts[i]++
	return h
}

func (h *histogram) spoil() int {
	h.counts[0] = -1
	return 0
}

func firstCount(counts [100]int16, _ int) int { return int(counts[0]) }

//gouda:kernel
func largeValues(t kernel.Thread, traces []uint64) {
	for n := range t.Range(len(traces)) {
		tr := trace{&traces[n]}
		a, b := histogram{id: 1, rest: []int{n}}, histogram{id: 2}
		for i := range n {
			a, b = b.bumped(i), a
		}
		var p, q [70]int
		p[n] = 5
		x, y := p, q
		for range n {
			x, y = y, x
		}
		if x == p {
			tr.add(1)
		}
		for i, v := range a.counts {
			a.counts[99-i] += v + 1
		}
		tr.add(firstCount(a.bumped(0).counts, a.bumped(1).bumped(0).id2()), int(a.counts[99-n]), int(b.id), len(b.rest))
		kept := a
		a.spoil()
		a = histogram{}
		tr.add(int(kept.counts[0]), int(a.counts[n]))
		scratch := make([]int, n, 12)
		scratch[:12][11] = n
		tr.add(len(scratch), cap(scratch[n/2:]), copy(scratch, scratch[:12][n:]))
		tr.add(scratch...)
	}
}

func (h histogram) id2() int { return 2 * int(h.id) }

func TestLargeValuesAreCopied(t *testing.T) { checkTraces(t, largeValues) }

type shape interface{ area() int }

type square struct{ side int }

func (s square) area() int { return s.side * s.side }

type framed struct {
	square
	border int
}

type tally struct{ total int }

func (t *tally) area() int {
	t.total++
	return t.total
}

type overflow struct{}

func (overflow) Error() string { return "overflow" }

func checkedSquare(n int) (int, error) {
	if n > 8 {
		return 0, overflow{}
	}
	return n * n, nil
}

func kindOf[T any](v T) int {
	switch v := any(v).(type) {
	case int:
		return v
	case shape:
		return v.area() + int(unsafe.Sizeof(v))
	}
	return int(unsafe.Sizeof(v))
}

type machine struct {
	step  func(*machine)
	state int
}

//gouda:kernel
func interfaces(t kernel.Thread, traces []uint64) {
	for n := range t.Range(len(traces)) {
		tr := trace{&traces[n]}
		calls := tally{n}
		var s, counting shape = framed{square{n}, 1}, &calls
		area := s.area
		tr.add(s.area(), counting.area(), counting.area(), area(), calls.total, kindOf(n), kindOf(square{n}), kindOf([3]int16{}))
		if v, err := checkedSquare(n); err == nil {
			tr.add(v)
		} else if _, ok := err.(overflow); ok { //nolint:errorlint // errors.As needs reflection
			tr.add(-1)
		}
		if s == shape(framed{square{3}, 1}) || s == counting {
			tr.add(7)
		}
		m := machine{func(m *machine) { m.state = m.state*2 + 1 }, n}
		m.step(&m)
		tr.add(m.state)
	}
}

func TestInterfacesWithKnownTypes(t *testing.T) { checkTraces(t, interfaces) }

type unit struct {
	name   string
	factor float32
	digits []int8
}

var (
	primes = [...]uint16{2, 3, 5, 7, 11, 13, 9: 29, 31, 37}
	units  = []unit{{"mm", 0.25, []int8{1, -2}}, {name: "héllo\xff世界\xed\xa0\x80", factor: 4}, 3: {factor: 1}}
	digits = []byte("0123456789ab")
)

func sizeOfElement[T any](s []T) int { return int(unsafe.Sizeof(s[0])) }

func total(xs []uint16) (sum int) {
	for _, x := range xs {
		sum += int(x)
	}
	return sum
}

//gouda:kernel
func tablesAndStrings(t kernel.Thread, traces []uint64) {
	for n := range t.Range(len(traces)) {
		tr, u := trace{&traces[n]}, units[n%4]
		tr.add(int(primes[n]), total(primes[n:]), int(u.factor*8), len(u.digits), int(digits[n]), int("constant text"[n]))
		for i, r := range u.name[min(n/4, len(u.name)):] {
			tr.add(i, int(r))
		}
		switch word := "abmmabc"[n%5:][:2]; {
		case word == u.name, word < "b":
			tr.add(len(word))
		default:
			tr.add(int(max(word, u.name)[0]))
		}
		text := []byte("a" + units[0].name)
		text[n%3]++
		var buffer [4]byte
		for i, p := range primes {
			tr.add(i, int(p))
		}
		local := primes
		for i, p := range local {
			local[11-i] += p * uint16(n)
		}
		tr.add(total(local[:]), sizeOfElement(u.digits))
		tr.add(copy(buffer[:], u.name), int(buffer[1]), int(text[1]), utf8.RuneCountInString("a"[:n%2]))
	}
}

func TestTablesAndStrings(t *testing.T) { checkTraces(t, tablesAndStrings) }

//gouda:kernel
func standardLibrary(t kernel.Thread, traces []uint64) {
	for n := range t.Range(len(traces)) {
		tr := trace{&traces[n]}
		var raw [16]byte
		var order binary.ByteOrder = binary.BigEndian
		binary.LittleEndian.PutUint64(raw[n%8:], math.Float64bits(float64(n)/3))
		order.PutUint16(raw[14:], uint16(n*999))
		tr.add(int(order.Uint32(raw[n:])), int(binary.NativeEndian.Uint16(raw[5:])))
		xs := []int{n, 5, n * n % 7, 9}
		slices.Reverse(xs)
		for i, x := range slices.Backward(xs) {
			tr.add(i, cmp.Compare(x, 5))
		}
		at, _ := slices.BinarySearch(primes[:6], uint16(n))
		tr.add(at, int(binary.BigEndian.Uint16(digits[n/2:])))
		r, size := utf8.DecodeRune(raw[n:])
		tr.add(slices.Max(xs), slices.Index(xs, 4), sort.Search(100, func(i int) bool { return i*i > n }), int(r), size)
	}
}

func TestStandardLibrary(t *testing.T) { checkTraces(t, standardLibrary) }

type counters struct {
	Seen  atomic.Bool
	Sum   atomic.Int64
	Mask  atomic.Uint32
	Most  uint64
	Least float32
	Local int32
}

//gouda:kernel
func atomics(t kernel.Thread, n int, all []counters) {
	c := &all[0]
	for i := range t.Range(n) {
		c.Seen.Store(true)
		c.Sum.Add(int64(i))
		c.Mask.Or(1 << (i % 20))
		for old := atomic.LoadUint64(&c.Most); old < uint64(i) && !atomic.CompareAndSwapUint64(&c.Most, old, uint64(i)); {
			old = atomic.LoadUint64(&c.Most)
		}
		kernel.AtomicMin(&c.Least, -float32(i))
		var own atomic.Int32
		var pointer atomic.Pointer[atomic.Int32]
		pointer.CompareAndSwap(nil, &own)
		atomic.AddInt32(&c.Local, pointer.Load().Add(2)+own.Swap(5))
	}
}

func TestAtomics(t *testing.T) {
	all := make([]counters, 1)
	kerneltest.Check(t, atomics, some, 200, all)
	if c := &all[0]; c.Sum.Load() != 19900 || c.Most != 199 || c.Local != 800 {
		t.Errorf("got %+v", c)
	}
}

type layoutCase struct {
	Flag  bool
	Wide  complex128
	Small [3]struct {
		A int8
		B uint32
	}
	Data  []int16
	Many  [70]uint8
	Empty struct{}
}

//gouda:kernel
func parameters(_ kernel.Thread, first int8, _ struct{}, c layoutCase, last float32, out []float64) {
	out[0], out[1], out[2] = float64(first), imag(c.Wide), float64(last)
	if c.Flag {
		out[3] = float64(c.Small[first].A) + float64(c.Small[2].B) + float64(c.Many[first+68]) + float64(c.Data[cap(c.Data)-1])
	}
}

func TestParametersHaveGosLayout(t *testing.T) {
	c := layoutCase{Flag: true, Wide: 1 + 2i, Data: []int16{3, 4000}}
	c.Small[1].A, c.Small[2].B, c.Many[69] = -5, 60, 200
	out := make([]float64, 4)
	kerneltest.Check(t, parameters, one, int8(1), struct{}{}, c, float32(0.5), out)
	if want := []float64{1, 2, 0.5, 4255}; !slices.Equal(out, want) {
		t.Errorf("got %v, want %v", out, want)
	}
}

//gouda:kernel
func reverseInBlocks(t kernel.Thread, x []int32) {
	fixed, sized := kernel.Shared[[48]int32](t), kernel.SharedSlice[[2]int32](t)
	me := t.ThreadIdx().X
	fixed[me], sized[me] = x[t.Global().X], [2]int32{int32(len(sized)), int32(me)}
	t.SyncBlock()
	x[t.Global().X] = fixed[47-me] + sized[47-me][0]*sized[47-me][1]
}

func TestSharedMemory(t *testing.T) {
	grid := some
	grid.SharedBytes = 403
	kerneltest.Check(t, reverseInBlocks, grid, slices.Repeat([]int32{1, 2, 3}, 32))
}

//gouda:kernel
func printing(_ kernel.Thread, n int8, x float32) {
	println("n is", n, uint8(n), n < 0, x, float64(x), complex(x, 1), complex(0, float64(x)))
	print(units[n&1].name[1:], "|", "\"%s\\", '!', "\n")
	println()
}

func TestPrintln(t *testing.T) {
	output := kerneltest.Check(t, printing, one, int8(-2), float32(0.1)).Output
	if !strings.HasPrefix(output, "n is -2 254 true ") {
		t.Errorf("printed %q", output)
	}
}

//gouda:kernel
func searchBytes(t kernel.Thread, traces []uint64) {
	for n := range t.Range(len(traces)) {
		tr, c := trace{&traces[n]}, byte(n)
		a, b := [4]byte{1, 2, c % 3, 200}, [4]byte{1, 2, 1, c * 50}
		tr.add(bytes.Compare(a[:], b[:n%5]), bytes.IndexByte(a[n%3:], c%4), strings.Compare("abcab"[n%5:], "b"))
		tr.add(strings.IndexByte("ACGT", 'A'+c), bytes.LastIndexByte(b[:], 1))
		for range 2 {
			if bytes.Equal(a[:3], b[:3]) || bytes.HasSuffix(a[:], b[n%5:]) {
				tr.add(n)
			}
			a[2]++
		}
	}
}

func TestSearchingAndComparingBytes(t *testing.T) { checkTraces(t, searchBytes) }
