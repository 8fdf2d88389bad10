package sparse_test

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"reflect"
	"runtime"
	"strings"
	"testing"
	"testing/iotest"
	"unicode/utf16"

	"github.com/gouda-gpu/gouda/sparse"
)

const (
	banner     = "%%MatrixMarket matrix "
	realBanner = banner + "coordinate real general\n"
	sample     = banner + "coordinate real symmetric\n% é\n3 3 4\n1 1 4\n2 1 -1.5\n2 2 2.5e1\n3 3 1\n"
)

var kinds = map[string][]complex128{
	"coordinate real general\n2 3 2\n1 3 5\n2 1 -1":                  {0, 0, 5, -1, 0, 0},
	"coordinate double general\n1 1 3\n1 1 5\n1 1 .5\n1 1 +1.":       {6.5},
	"coordinate integer general\n1 2 1\n1 2 -7":                      {0, -7},
	"coordinate pattern symmetric\n2 2 1\n2 1":                       {0, 1, 1, 0},
	"coordinate real symmetric\n2 2 3\n1 2 3\n1 2 1\n2 2 1":          {0, 4, 4, 1},
	"coordinate real symmetric\n3 3 3\n2 1 1\n1 3 2\n2 1 1":          {0, 2, 2, 2, 0, 0, 2, 0, 0},
	"coordinate real skew-symmetric\n2 2 1\n2 1 3":                   {0, -3, 3, 0},
	"coordinate real skew-symmetric\n2 2 1\n1 2 3":                   {0, 3, -3, 0},
	"coordinate complex symmetric\n2 2 1\n2 1 3 4":                   {0, 3 + 4i, 3 + 4i, 0},
	"coordinate complex hermitian\n2 2 2\n2 1 3 4\n1 1 2 0":          {2, 3 - 4i, 3 + 4i, 0},
	"coordinate real general\n1 3 3\n1 1 1D2\n1 2 5d-1\n1 3 1.5-120": {100, .5, 1.5e-120},
	"coordinate real general\n0 0 0":                                 {},
	"array real general\n2 3\n1\n2\n3\n0\n5\n6":                      {1, 3, 5, 2, 0, 6},
	"array integer symmetric\n3 3\n1\n2\n3\n4\n5\n6":                 {1, 2, 3, 2, 4, 5, 3, 5, 6},
	"array real skew-symmetric\n3 3\n1\n2\n3":                        {0, -1, -2, 1, 0, -3, 2, 3, 0},
	"array real skew-symmetric\n1 1":                                 {0},
	"array complex hermitian\n2 2\n1 0\n2 3\n4 0":                    {1, 2 - 3i, 2 + 3i, 4},
	"array real general\n0 5":                                        {},
}

func TestReadsEveryKind(t *testing.T) {
	for text, want := range kinds {
		a, err := sparse.ReadMatrixMarket[complex128](strings.NewReader(banner + text))
		if err != nil || !reflect.DeepEqual(elements(a), want) {
			t.Errorf("%q gave %v, %v; want %v", text, elements(a), err, want)
		}
	}
}

func gzipped(text string) string {
	var b bytes.Buffer
	w := gzip.NewWriter(&b)
	_, _ = io.WriteString(w, text) // memory does not fail
	_ = w.Close()
	return b.String()
}

func inUTF16(order binary.AppendByteOrder, text string) string {
	var b []byte
	for _, unit := range utf16.Encode([]rune("\ufeff" + text)) {
		b = order.AppendUint16(b, unit)
	}
	return string(b)
}

func TestReadsFilesHoweverSaved(t *testing.T) {
	want := []float32{4, -1.5, 0, -1.5, 25, 0, 0, 0, 1}
	crlf := strings.ReplaceAll(sample, "\n", "\r\n")
	for name, text := range map[string]string{
		"plain":             sample,
		"upper case":        strings.ToUpper(sample),
		"lower case":        strings.ToLower(sample),
		"CRLF":              crlf,
		"CR":                strings.ReplaceAll(sample, "\n", "\r"),
		"no final newline":  strings.TrimSpace(sample),
		"control-Z":         crlf + "\x1a",
		"byte-order mark":   "\ufeff" + sample,
		"UTF-16LE":          inUTF16(binary.LittleEndian, crlf),
		"UTF-16BE":          inUTF16(binary.BigEndian, sample),
		"tabs":              strings.ReplaceAll(sample, " ", "\t"),
		"no-break spaces":   strings.ReplaceAll(sample, " ", "\u00a0"),
		"padding":           "\n " + strings.ReplaceAll(sample, "\n", "  \n\n \t"),
		"comments anywhere": strings.ReplaceAll(sample, "1\n", "1 % one\n%\n"),
		"one percent sign":  sample[1:],
		"gzip":              gzipped("\ufeff" + crlf),
	} {
		for _, r := range []io.Reader{strings.NewReader(text), iotest.OneByteReader(strings.NewReader(text))} {
			a, err := sparse.ReadMatrixMarket[float32](r)
			if err != nil || !reflect.DeepEqual(elements(a), want) {
				t.Errorf("%s: got %v, %v", name, elements(a), err)
			}
		}
	}
}

var malformed = map[string]string{
	"":                                        "line 1: the file is empty",
	"3 3 1\n":                                 "line 1: not a Matrix Market file",
	"%%\n":                                    "line 1: not a Matrix Market file",
	banner + "coordinate real\n":              "line 1: the banner has 4 words",
	banner + "sparse real general":            `line 1: the format "sparse"`,
	banner + "array text general":             `line 1: the field "text"`,
	banner + "array real upper":               `line 1: the symmetry "upper"`,
	banner + "array pattern general":          "line 1: a pattern needs",
	banner + "array real symmetric\n2 3":      "line 2: a symmetric matrix must be square",
	banner + "array complex general\n1 1":     "line 2: the matrix is complex",
	banner + "array integer general\n1 1\n.5": `line 3: ".5" is not a whole number`,
	realBanner + "%\n":                        "line 2: the file is cut off",
	realBanner + "2 2\n":                      "line 2: expected the sizes",
	realBanner + "2 -2 1\n":                   "line 2: the column count -2 is negative",
	realBanner + "2 2 2\r\n\r\n1 1 1\r\n":     "line 4: the file is cut off: it ends after 1 of its 2",
	realBanner + "2 2 1\n1 1":                 `line 3: expected an entry (row, column, value), found "1 1"`,
	realBanner + "2 2 1\n1 1 1 0":             "line 3: expected an entry",
	realBanner + "2 2 1\n1 1 1\n2 2 1":        "line 4: the header promises 1 entries",
	realBanner + "2 2 1\n0 1 1":               "line 3: (0, 1) is outside the 2×2 matrix, whose indexes count from 1",
	realBanner + "2 2 1\n1 3 1":               "line 3: (1, 3) is outside",
	realBanner + "2 2 1\n1.5 1 1":             `line 3: the row "1.5" is not a whole number`,
	realBanner + "2 2 1\n1 1 1,5":             `line 3: "1,5" is not a number: use a decimal point`,
	realBanner + "2 2 1\n1 1 1_0":             `line 3: "1_0" is not a number`,
	realBanner + "2 2 1\n1 1 1e":              `line 3: "1e" is not a number`,
	realBanner + "2 2 1\n1 1 1e39":            `line 3: "1e39" is too large for float32`,

	banner + "coordinate real skew-symmetric\n2 2 1\n1 1 1":          "line 3: a skew-symmetric matrix must have zeros",
	banner + "coordinate real symmetric\n2 2 2\n2 1 1\n1 2 1":        "line 4: both (2, 1) and (1, 2) are given",
	banner + "coordinate real symmetric\n3 3 3\n2 1 1\n1 3 1\n3 1 1": "line 5: both (1, 3) and (3, 1) are given",
}

func wantParseError(t *testing.T, text, want string) {
	t.Helper()
	_, err := sparse.ReadMatrixMarket[float32](strings.NewReader(text))
	if _, ok := errors.AsType[*sparse.ParseError](err); !ok || !strings.Contains(err.Error(), want) {
		t.Errorf("%.100q gave %v, want %q", text, err, want)
	}
}

func TestMalformedFilesNameTheLineAndCause(t *testing.T) {
	for text, want := range malformed {
		wantParseError(t, text, want)
	}
	wantParseError(t, realBanner+strings.Repeat("1", 2<<20), "line 2: the line is longer than the limit")

	var archive bytes.Buffer
	if err := tar.NewWriter(&archive).WriteHeader(&tar.Header{Name: "a.mtx"}); err != nil {
		t.Fatal(err)
	}
	wantParseError(t, gzipped(archive.String()), "tar archive")
}

func TestCutOffFilesAreRefused(t *testing.T) {
	for n := range len(sample) - 1 {
		wantParseError(t, sample[:n], "line ")
	}
	packed := gzipped(sample)
	for n := 2; n < len(packed); n++ {
		wantParseError(t, packed[:n], "cut off")
	}
	damaged := []byte(packed)
	damaged[len(damaged)-5]++
	wantParseError(t, string(damaged), "checksum")
}

func TestAbsurdSizesAllocateNothing(t *testing.T) {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	for text, want := range map[string]string{
		realBanner + "99999999999999999999 1 1\n":                "too large",
		realBanner + "3000000000 3 1\n":                          "too large",
		realBanner + "3 3 3000000000\n":                          "too many",
		realBanner + "2000000000 2000000000 1\n1 1 1\n":          "too many for 1 entries",
		realBanner + "2000000000 2000000000 2000000000\n1 1 1\n": "cut off",
		banner + "array real general\n2000000000 2000000000\n":   "too many",
		banner + "array real general\n2000000000 0\n":            "too many",
		banner + "array real general\n40000 40000\n1\n":          "cut off",
	} {
		wantParseError(t, text, want)
	}
	runtime.ReadMemStats(&after)
	if taken := after.TotalAlloc - before.TotalAlloc; taken > 2<<20 {
		t.Errorf("took %d bytes", taken)
	}
}

// roundTrip compares printed forms, which tell -0 from 0 and let NaN equal NaN.
func roundTrip[T sparse.Number](t *testing.T, a sparse.CSR[T]) {
	t.Helper()
	var file bytes.Buffer
	if err := sparse.WriteMatrixMarket(&file, a); err != nil {
		t.Fatal(err)
	}
	b, err := sparse.ReadMatrixMarket[T](&file)
	if err != nil || fmt.Sprint(a) != fmt.Sprint(b) {
		t.Errorf("wrote %v, read %v, %v", a, b, err)
	}
}

func diagonal[T sparse.Number](vals ...T) sparse.CSR[T] {
	a := sparse.CSR[T]{Rows: len(vals), Cols: len(vals), RowStart: []int32{0}, Val: vals}
	for i := range int32(len(vals)) {
		a.RowStart, a.Col = append(a.RowStart, i+1), append(a.Col, i)
	}
	return a
}

func TestWrittenFilesReadBackExactly(t *testing.T) {
	roundTrip(t, diagonal[float32](0.1, math.MaxFloat32, math.SmallestNonzeroFloat32))
	roundTrip(t, diagonal(math.Pi, math.Copysign(0, -1), math.Inf(-1), math.NaN(), 5e-324))
	roundTrip(t, diagonal[complex64](0.1-0.3i, 1))
	roundTrip(t, diagonal(complex(math.E, -1.0/3)))
	roundTrip(t, diagonal[float64]())
}

func TestInfinityIsWrittenAsSciPyReadsIt(t *testing.T) {
	var file strings.Builder
	if err := sparse.WriteMatrixMarket(&file, diagonal(complex(math.Inf(1), math.Inf(1)), complex(math.Inf(-1), math.NaN()))); err != nil ||
		!strings.HasSuffix(file.String(), "\n1 1 Inf Inf\n2 2 -Inf NaN\n") {
		t.Errorf("wrote %q, %v", file.String(), err)
	}
	for _, text := range []string{"Inf", "+Inf"} {
		if a, err := sparse.ReadMatrixMarket[float32](strings.NewReader(realBanner + "1 1 1\n1 1 " + text)); err != nil || a.Val[0] <= math.MaxFloat32 {
			t.Errorf("%s gave %v, %v", text, a.Val, err)
		}
	}
}

func TestLargeFilesTakeMemoryInProportion(t *testing.T) {
	const n, matrixBytes = 300_000, 16 * 300_000
	a, file := diagonal(make([]float64, n)...), bytes.NewBuffer(make([]byte, 0, 20*n))
	var start, written, read runtime.MemStats
	runtime.ReadMemStats(&start)
	must(0, sparse.WriteMatrixMarket(file, a))
	runtime.ReadMemStats(&written)
	back := must(sparse.ReadMatrixMarket[float64](file))
	runtime.ReadMemStats(&read)
	if w, r := written.TotalAlloc-start.TotalAlloc, read.TotalAlloc-written.TotalAlloc; w > matrixBytes/8 || r > 5*matrixBytes/2 || !reflect.DeepEqual(a, back) {
		t.Errorf("for a matrix of %d bytes, writing took %d and reading %d", matrixBytes, w, r)
	}
}

func TestWriteReportsItsWritersError(t *testing.T) {
	r, w := io.Pipe()
	_ = r.Close()
	if err := sparse.WriteMatrixMarket(w, diagonal(1.0)); !errors.Is(err, io.ErrClosedPipe) {
		t.Errorf("got %v", err)
	}
}

func FuzzReadMatrixMarket(f *testing.F) {
	for text := range kinds {
		f.Add(banner + text)
	}
	for text := range malformed {
		f.Add(text)
	}
	f.Add(gzipped(sample))
	f.Add(inUTF16(binary.LittleEndian, sample))
	f.Fuzz(func(t *testing.T, text string) {
		a, err := sparse.ReadMatrixMarket[complex128](strings.NewReader(text))
		if err != nil {
			if e, ok := errors.AsType[*sparse.ParseError](err); !ok || e.Line < 1 {
				t.Fatalf("the error has no line: %v", err)
			}
			return
		}
		if err := a.Validate(); err != nil {
			t.Fatal(err)
		}
		if a.Rows < 1000 {
			roundTrip(t, a)
		}
	})
}

func TestNumbersThatAreNotFinite(t *testing.T) {
	read := func(field, value string) (sparse.CSR[float64], error) {
		return sparse.ReadMatrixMarket[float64](strings.NewReader("%%MatrixMarket matrix coordinate " + field + " general\n1 1 1\n1 1 " + value))
	}
	for _, text := range []string{"nan", "-nan", "+NaN"} {
		if a, err := read("real", text); err != nil || !math.IsNaN(a.Val[0]) {
			t.Errorf("%s gave %v, %v", text, a.Val, err)
		}
	}
	for _, text := range []string{"nan", "inf", "-inf"} {
		if _, err := read("integer", text); err == nil {
			t.Errorf("%s was taken as an integer", text)
		}
	}
}
