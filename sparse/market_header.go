package sparse

import (
	"errors"
	"fmt"
	"io"
	"strings"
)

// field is what a file's entries hold.
type field string

const (
	fieldReal    field = "real"
	fieldInteger field = "integer"
	fieldComplex field = "complex"
	fieldPattern field = "pattern"
)

// symmetry says how the triangle that a file leaves out follows from the other.
type symmetry string

const (
	general   symmetry = "general"
	symmetric symmetry = "symmetric"
	skew      symmetry = "skew-symmetric"
	hermitian symmetry = "hermitian"
)

// Every row takes memory even if it is empty. These limits keep that memory in
// proportion to what the file really holds.
const (
	freeRows     = 1 << 22
	rowsPerEntry = 64
)

// header is a Matrix Market file's banner and size line.
type header struct {
	dense               bool // the array format
	field               field
	symmetry            symmetry
	rows, cols, entries int
}

const exampleBanner = "%%MatrixMarket matrix coordinate real general"

func readHeader(in *lineReader) (header, error) {
	line, err := in.next()
	if errors.Is(err, io.EOF) {
		return header{}, errors.New("the file is empty")
	} else if err != nil {
		return header{}, err
	}
	h, err := parseBanner(string(line))
	if err != nil {
		return h, err
	}
	sizes, err := in.nextFields()
	if errors.Is(err, io.EOF) {
		return h, errors.New("the file is cut off: it ends before the line of sizes")
	} else if err != nil {
		return h, err
	}
	err = h.parseSizes(sizes)
	return h, err
}

func parseBanner(line string) (header, error) {
	words := strings.Fields(strings.TrimLeft(strings.ToLower(line), "%"))
	if len(words) == 0 || words[0] != "matrixmarket" {
		return header{}, fmt.Errorf("not a Matrix Market file: it starts with %s, not with a line such as %q", quote(line), exampleBanner)
	}
	if len(words) != 5 {
		return header{}, fmt.Errorf("the banner has %d words; it needs 5, as in %q", len(words), exampleBanner)
	}
	h := header{dense: words[2] == "array", field: field(words[3]), symmetry: symmetry(words[4])}
	if words[1] != "matrix" {
		return h, fmt.Errorf("the file holds a %s, not a matrix", quote(words[1]))
	}
	if !h.dense && words[2] != "coordinate" {
		return h, fmt.Errorf("the format %s is not coordinate or array", quote(words[2]))
	}
	switch h.field {
	case fieldReal, fieldInteger, fieldComplex, fieldPattern:
	case "double":
		h.field = fieldReal
	case "unsigned-integer":
		h.field = fieldInteger
	default:
		return h, fmt.Errorf("the field %s is not real, integer, complex or pattern", quote(words[3]))
	}
	switch h.symmetry {
	case general, symmetric, skew, hermitian:
	default:
		return h, fmt.Errorf("the symmetry %s is not general, symmetric, skew-symmetric or hermitian", quote(words[4]))
	}
	if h.field == fieldPattern && h.dense {
		return h, errors.New("a pattern needs the coordinate format")
	}
	return h, nil
}

func (h *header) parseSizes(words [][]byte) (err error) {
	names := []string{"row count", "column count", "entry count"}
	if h.dense {
		names = names[:2]
	}
	if len(words) != len(names) {
		return fmt.Errorf("expected the sizes (%s), found %s", strings.Join(names, ", "), quoteWords(words))
	}
	for i, size := range []*int{&h.rows, &h.cols, &h.entries}[:len(names)] {
		if *size, err = parseCount(names[i], string(words[i])); err != nil {
			return err
		}
	}
	if err := checkSize(h.rows, h.cols, 0); err != nil {
		return err
	}
	if h.symmetry != general && h.rows != h.cols {
		return fmt.Errorf("a %s matrix must be square, but this one is %d×%d", h.symmetry, h.rows, h.cols)
	}
	switch {
	case !h.dense:
	case h.symmetry == general:
		h.entries = h.rows * h.cols
	case h.symmetry == skew:
		h.entries = h.rows * (h.rows - 1) / 2
	default:
		h.entries = h.rows * (h.rows + 1) / 2
	}
	if err := checkSize(h.rows, h.cols, h.entries); err != nil {
		return err
	}
	if h.rows > freeRows+rowsPerEntry*h.entries {
		return fmt.Errorf("%d rows are too many for %d entries: the limit is %d rows, and %d more for each entry",
			h.rows, h.entries, freeRows, rowsPerEntry)
	}
	return nil
}

// entryWords names the words of an entry's line.
func (h header) entryWords() []string {
	var words []string
	if !h.dense {
		words = append(words, "row", "column")
	}
	switch h.field {
	case fieldPattern:
		return words
	case fieldComplex:
		return append(words, "real part", "imaginary part")
	}
	return append(words, "value")
}

// firstRow is where the array format starts column j.
func (h header) firstRow(j int) int {
	switch h.symmetry {
	case general:
		return 0
	case skew:
		return j + 1
	}
	return j
}
