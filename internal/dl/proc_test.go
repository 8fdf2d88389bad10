//go:build (linux || windows) && (amd64 || arm64) && !nogpu

package dl

import (
	"errors"
	"math"
	"strings"
	"testing"
	"unsafe"
)

func TestArgumentsArrive(t *testing.T) {
	t.Run("host", func(t *testing.T) { checkArguments(t, hostConvention, build(t)) })
	if hostConvention == sysV {
		t.Run("win64", func(t *testing.T) { checkArguments(t, win64, build(t, "-DABI=__attribute__((ms_abi))")) })
	}
}

func checkArguments(t *testing.T, c convention, path string) {
	handle, err := open(path)
	if err != nil {
		t.Fatal(err)
	}
	call := func(name, params string, args unsafe.Pointer) int32 {
		return invoke(newPlan(c, lookup(handle, name), params), args, nil)
	}

	var ints [11]int64
	intArgs := struct {
		out    *[11]int64
		values [11]int64
	}{&ints, [...]int64{-1, 65535, -3, math.MinInt64, 5, 6, 7, 8, 9, 10, -11}}
	if status := call("integers", strings.Repeat("i ", 12), unsafe.Pointer(&intArgs)); status != -5 || ints != intArgs.values {
		t.Errorf("integers: status %d, values %v", status, ints)
	}

	single := func(x float32) uint64 { return uint64(math.Float32bits(x)) }
	double := math.Float64bits
	var floats [12]float64
	floatArgs := struct {
		out    *[12]float64
		values [12]uint64
	}{&floats, [...]uint64{single(1.5), 2, double(0.3), single(-4), double(5), double(6), double(7), double(8), double(9), single(10.5), 11, double(0.12)}}
	call("floats", "i f i f f f f f f f f i f", unsafe.Pointer(&floatArgs))
	if floats != [...]float64{1.5, 2, 0.3, -4, 5, 6, 7, 8, 9, 10.5, 11, 0.12} {
		t.Errorf("floats: %v", floats)
	}

	var fields [9]int64
	structArgs := struct {
		out *[9]int64
		a   [3]uint64
		b   [2]int32
		c   [64]byte
		d   int64
		e   [3]uint64
	}{&fields, [3]uint64{1, 0, 2}, [2]int32{3, -4}, [64]byte{0: 5, 63: 6}, 7, [3]uint64{8, 0, 9}}
	call("structs", "i 24 i 64 i 24", unsafe.Pointer(&structArgs))
	if fields != [...]int64{1, 2, 3, -4, 5, 6, 7, 8, 9} || structArgs.c[0] != 5 {
		t.Errorf("structs: %v, and the caller's byte is %d", fields, structArgs.c[0])
	}

	if n := call("misalignment", "", nil); n != 0 {
		t.Errorf("the stack is %d bytes off alignment", n)
	}
}

func TestTextResult(t *testing.T) {
	greeting := Proc{Library: driverAt(t, build(t)), Symbol: "greeting"}
	if text, err := greeting.CallText(nil); text != "hello" || err != nil {
		t.Errorf("got %q, %v", text, err)
	}
}

func TestMissingSymbolFailsAlone(t *testing.T) {
	l := driverAt(t, build(t))
	missing := Proc{Library: l, Symbol: "cuNovelty", Since: 12040}
	_, err := missing.Call(nil)
	if !errors.Is(err, errors.ErrUnsupported) || err.Error() != "the installed CUDA driver lacks cuNovelty, which needs CUDA 12.4 or later" {
		t.Errorf("got %v", err)
	}
	if v := version(&Proc{Library: l, Symbol: "cuDriverGetVersion", Params: "i"}); v != 13000 {
		t.Errorf("the next call gave %d", v)
	}
}

// version has C write to the goroutine's stack.
func version(p *Proc) (v int32) {
	args := struct{ v *int32 }{&v}
	_, _ = p.Call(unsafe.Pointer(&args))
	return v
}

// purego has room for 2,000 callbacks.
func TestCallbacksHaveNoLimit(t *testing.T) {
	callBack := Proc{Library: driverAt(t, build(t)), Symbol: "call_back", Params: "i i"}
	before, runs := Callbacks(), 0
	for i := range 5000 {
		var args struct{ function, key uintptr }
		args.function, args.key = NewCallback(func() { atDepth(i%500, func() { runs++ }) })
		if status, err := callBack.Call(unsafe.Pointer(&args)); status != 7 || err != nil {
			t.Fatalf("got %d, %v", status, err)
		}
		FreeCallback(args.key)
		_, _ = callBack.Call(unsafe.Pointer(&args))
	}
	if runs != 5000 || Callbacks() != before {
		t.Errorf("%d runs, %d callbacks left", runs, Callbacks()-before)
	}
}

func TestCString(t *testing.T) {
	for _, s := range []string{"", "abc", "abcd", "größer"} {
		if p, err := CString([]byte("xxxx"), s); err != nil || GoString(p) != s {
			t.Errorf("%q came back as %q, %v", s, GoString(p), err)
		}
	}
	if _, err := CString(nil, "a\x00b"); !errors.Is(err, ErrNUL) {
		t.Errorf("got %v", err)
	}
}
