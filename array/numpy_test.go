package array_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	npyio "codeberg.org/sbinet/npyio/npy"

	"github.com/gouda-gpu/gouda/array"
	"github.com/gouda-gpu/gouda/array/npy"
	"github.com/gouda-gpu/gouda/cuda"
	"github.com/gouda-gpu/gouda/kernel"
)

func npyFile(descr, fortran, shape string, data ...byte) []byte {
	return withHeader(fmt.Sprintf("{'descr': '%s', 'fortran_order': %s, 'shape': %s, }\n", descr, fortran, shape), data)
}

func withHeader(text string, data []byte) []byte {
	return slices.Concat(binary.LittleEndian.AppendUint16([]byte("\x93NUMPY\x01\x00"), uint16(len(text))), []byte(text), data)
}

func TestNPYRoundTrip(t *testing.T) {
	forRandomShapes(t, 0, func(c trial) {
		src := randomView(c, c.shape, true, c.Float64)
		var file bytes.Buffer
		if err := errors.Join(npy.Write(c.s, &file, src.Array), npy.Write(c.s, &file, src.Array.T())); err != nil {
			c.Fatal(err)
		}
		// Two arrays in one stream, as numpy.save allows.
		for _, back := range []array.Array[float64]{must(npy.Read[float64](c.s, &file)), must(npy.Read[float64](c.s, &file)).T()} {
			if !slices.Equal(back.Shape(), c.shape) || !slices.Equal(must(array.Download(c.s, back)), src.values()) {
				c.Fatalf("%v came back as %v, or with other values", src, back)
			}
		}
	})
}

// allocated returns how many bytes f takes from Go's heap.
func allocated(f func()) int {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	f()
	runtime.ReadMemStats(&after)
	return int(after.TotalAlloc - before.TotalAlloc)
}

func TestLargeNPYFilesTakeABoundedBuffer(t *testing.T) {
	const rows, cols, slack = 3, 1_400_003, 5 << 20
	s, values := cpuStream(t), make([]int32, rows*cols)
	for i := range values {
		values[i] = int32(i)
	}
	whole := must(array.Upload(s, values, rows, cols))
	for _, a := range []array.Array[int32]{whole, whole.T(), whole.Slice(1, 1, cols), whole.T().Step(1, 2)} {
		file := bytes.NewBuffer(make([]byte, 0, 4*a.Len()+128))
		if n := allocated(func() { must(0, npy.Write(s, file, a)) }); n > slack+4*a.Len() || a.Buffer().Len() == a.Len() && n > slack {
			t.Errorf("writing %v took %d bytes", a, n)
		}
		var back array.Array[int32]
		if n := allocated(func() { back = must(npy.Read[int32](s, file)) }); n > 4*a.Len()+slack {
			t.Errorf("reading %v took %d bytes", a, n)
		}
		if !slices.Equal(must(array.Download(s, back)), must(array.Download(s, a))) {
			t.Errorf("%v came back with other values", a)
		}
	}
}

func TestAnNPYFileThatIsCutOffLeavesNothing(t *testing.T) {
	s := cpuStream(t)
	if _, err := npy.Read[int32](s, bytes.NewReader(npyFile("<i4", "False", "(1000000,)", make([]byte, 3<<20)...))); !errors.Is(err, io.ErrUnexpectedEOF) || s.Device().Usage() != (cuda.Usage{}) {
		t.Errorf("a file that is cut off gave %v, and left %+v in use", err, s.Device().Usage())
	}
}

func TestReadNPYTakesFortranOrderAndBigEndian(t *testing.T) {
	s := cpuStream(t)
	a := must(npy.Read[int16](s, bytes.NewReader(npyFile(">i2", "True", "(2, 3)", 0, 1, 0, 4, 0, 2, 0, 5, 0, 3, 1, 0))))
	if got, want := must(array.Sprint(s, a)), "[[  1   2   3]\n [  4   5 256]]"; got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
	var file bytes.Buffer
	var flat []int16
	if err := npy.Write(s, &file, a); err != nil {
		t.Fatal(err)
	}
	r := must(npyio.NewReader(&file))
	if err := r.Read(&flat); err != nil || !r.Header.Descr.Fortran || !slices.Equal(flat, []int16{1, 4, 2, 5, 3, 256}) {
		t.Errorf("it was written with header %v and data %v (error: %v)", r.Header, flat, err)
	}
}

func TestReadNPYTakesOtherWritersHeaders(t *testing.T) {
	s, data := cpuStream(t), make([]byte, 500)
	for text, want := range map[string][]int{
		`{'descr': '|u1', 'fortran_order': False, 'shape': (4, 125)}`:             {4, 125},
		`{'descr': '|u1', 'fortran_order': False, 'shape': (2, 3),}`:              {2, 3},
		`{'descr':'|u1','fortran_order':False,'shape':(6,)}`:                      {6},
		`{"shape": (2L, 3L), "fortran_order": True, "descr": "<u1"}`:              {2, 3},
		"{ 'shape' : ( ) ,\n\t'descr' : 'u1' , 'fortran_order' : False }   \n":    {},
		`{'descr': '|u1', 'fortran_order': False}`:                                nil,
		`{'descr': '|u1', 'fortran_order': 'no', 'shape': (6,)}`:                  nil,
		`{'descr': '|u1', 'fortran_order': False, 'shape': (2 3)}`:                nil,
		`{'descr': '|u1', 'fortran_order': False, 'shape': (,)}`:                  nil,
		`{'descr': '|u1', 'fortran_order': False, 'shape': True}`:                 nil,
		`{'descr': '|u1', 'fortran_order': False, 'shape': (6,), 'more': (1,)}`:   nil,
		`{'descr': [('a', '|u1')], 'fortran_order': False, 'shape': (6,), }`:      nil,
		`{'descr': '|u1', 'fortran_order': False, 'shape': (6,)} {'shape': (2,)}`: nil,
	} {
		a, err := npy.Read[uint8](s, bytes.NewReader(withHeader(text, data)))
		if want == nil && !errors.Is(err, cuda.ErrInvalid) || want != nil && (err != nil || !slices.Equal(a.Shape(), want)) {
			t.Errorf("%s gave shape %v and error %v, want shape %v", text, a.Shape(), err, want)
		}
	}
	text := "{'descr': '|u1', 'fortran_order': False, 'shape': (7,), }\n"
	for _, start := range []string{"\x93NUMPY\x02\x00", "\x93NUMPY\x03\x00"} {
		file := bytes.NewReader(slices.Concat(binary.LittleEndian.AppendUint32([]byte(start), uint32(len(text))), []byte(text), data[:7]))
		if a, err := npy.Read[uint8](s, file); err != nil || a.Len() != 7 {
			t.Errorf("%q gave %v, %v", start, a, err)
		}
		if _, err := npy.Read[uint8](s, file); !errors.Is(err, io.EOF) {
			t.Errorf("after the last array: %v", err)
		}
	}
}

func TestReadNPYRefusesBadFiles(t *testing.T) {
	s, good := cpuStream(t), npyFile("<f4", "False", "(2,)", make([]byte, 8)...)
	for want, file := range map[string][]byte{
		"'<f8', but float32 is '<f4'": npyFile("<f8", "False", "(1,)", make([]byte, 8)...),
		"after 3 of its 4000 bytes":   npyFile("<f4", "False", "(1000,)", 1, 2, 3),
		"more than the device has":    npyFile("<f4", "False", "(1125899906842624,)"),
		"more elements":               npyFile("<f4", "False", "(1099511627776, 1099511627776)"),
		"negative":                    npyFile("<f4", "False", "(-1,)"),
		"8 axes":                      npyFile("<f4", "False", "(1, 1, 1, 1, 1, 1, 1, 1, 1)"),
		"not a dictionary":            bytes.ReplaceAll(good, []byte("}"), []byte(" ")),
		"its length":                  []byte("\x93NUMPY\x02\x00\xff\xff\xff\xff"),
		"not a .npy file":             []byte("PK\x03\x04 an archive"),
	} {
		if _, err := npy.Read[float32](s, bytes.NewReader(file)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
	for n := 1; n < len(good); n++ {
		if _, err := npy.Read[float32](s, bytes.NewReader(good[:n])); !errors.Is(err, io.ErrUnexpectedEOF) {
			t.Errorf("cut to %d bytes: got %v", n, err)
		}
	}
	if err := npy.Write(s, io.Discard, array.Array[kernel.BFloat16]{}); !errors.Is(err, errors.ErrUnsupported) {
		t.Errorf("writing BFloat16: got %v", err)
	}
}

// The wanted texts are NumPy's.
func TestSprint(t *testing.T) {
	s := cpuStream(t)
	for _, c := range [][2]string{
		{sprint(s, []bool{true, false}, 2), "[ True False]"},
		{sprint(s, []int8{-128, 5}, 2, 1, 1), "[[[-128]]\n\n [[   5]]]"},
		{sprint(s, []float64{1.5, -20, math.NaN(), math.Inf(-1)}, 4), "[  1.5 -20.    nan  -inf]"},
		{sprint(s, []float64{1e-5, 1.25e100}, 2), "[1.00e-005 1.25e+100]"},
		{sprint(s, []float32{1.0 / 3, 0.1}, 2), "[0.33333334 0.1       ]"},
		{sprint(s, []complex64{1 + 2.5i, -3 - 4i}, 2), "[ 1.+2.5j -3.-4.j ]"},
		{sprint(s, []kernel.Float16{kernel.NewFloat16(0.1)}), "0.1"},
		{must(array.Sprint(s, counting(s, 1001))), "[   0    1    2 ...  998  999 1000]"},
		{must(array.Sprint(s, counting(s, 26))), "[ 0  1  2  3  4  5  6  7  8  9 10 11 12 13 14 15 16 17 18 19 20 21 22 23\n 24 25]"},
	} {
		if c[0] != c[1] {
			t.Errorf("got\n%s\nwant\n%s", c[0], c[1])
		}
	}
}

func sprint[T array.Element](s *cuda.Stream, values []T, shape ...int) string {
	return must(array.Sprint(s, must(array.Upload(s, values, shape...))))
}

// numPyScript prints each file that gouda wrote, and writes it again.
const numPyScript = `
import glob, numpy
for name in glob.glob("*.npy"):
    a = numpy.load(name)
    open(name + ".txt", "w").write(str(a))
    numpy.save(open(name + ".again", "wb"), a)
`

func TestFilesAndTextAgreeWithNumPy(t *testing.T) {
	// Earlier versions chose exponents by another rule.
	if exec.Command("python3", "-c", "import numpy; assert numpy.lib.NumpyVersion(numpy.__version__) >= '2.3.0'").Run() != nil {
		t.Skip("python3 does not have NumPy 2.3 or later")
	}
	s, dir := cpuStream(t), t.TempDir()
	var checks []func()
	for i := range 20 * *rounds {
		c := trial{T: t, Rand: rand.New(rand.NewPCG(9, uint64(i))), s: s}
		c.shape = c.randomShape(0, []int{10, 60, 3000}[i%3])
		scale, spread, digits := math.Pow(10, float64(c.IntN(16)-6)), c.Float64()*2, math.Pow(10, float64(c.IntN(12)))
		part := func() float64 {
			if c.IntN(30) == 0 {
				return []float64{0, math.NaN(), math.Inf(1), math.Inf(-1)}[c.IntN(4)]
			}
			return math.Round(math.Exp(c.NormFloat64()*spread)*digits) / digits * scale * float64(1-2*min(c.IntN(3), 1))
		}
		name := filepath.Join(dir, fmt.Sprint(i))
		checks = append(checks,
			viaNumPy(c, name+"b", func() bool { return c.IntN(2) == 0 }),
			viaNumPy(c, name+"i", func() int16 { return int16(c.Uint32()) >> c.IntN(16) }),
			viaNumPy(c, name+"u", c.Uint64),
			viaNumPy(c, name+"h", func() kernel.Float16 { return kernel.NewFloat16(float32(part())) }),
			viaNumPy(c, name+"f", func() float32 { return float32(part()) }),
			viaNumPy(c, name+"d", part),
			viaNumPy(c, name+"c", func() complex64 { return complex64(complex(part(), part())) }),
			viaNumPy(c, name+"z", func() complex128 { return complex(part(), part()) }))
	}
	python := exec.Command("python3", "-c", numPyScript)
	python.Dir = dir
	if out, err := python.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	for _, check := range checks {
		check()
	}
}

// viaNumPy writes a random array, and returns the check of what the script makes of it.
func viaNumPy[T array.Element](c trial, name string, value func() T) func() {
	a := randomView(c, c.shape, true, value)
	var file bytes.Buffer
	if err := errors.Join(npy.Write(c.s, &file, a.Array), os.WriteFile(name+".npy", file.Bytes(), 0o666)); err != nil {
		c.Fatal(err)
	}
	return func() {
		if got, want := must(array.Sprint(c.s, a.Array)), string(must(os.ReadFile(name+".npy.txt"))); got != want {
			c.Errorf("%v prints as\n%.400s\nbut in NumPy as\n%.400s", a, got, want)
		}
		back := must(npy.Read[T](c.s, bytes.NewReader(must(os.ReadFile(name+".npy.again")))))
		if !slices.Equal(back.Shape(), c.shape) || !slices.EqualFunc(must(array.Download(c.s, back)), a.values(), same) {
			c.Errorf("%v came back from NumPy as %v, or with other values", a, back)
		}
	}
}
