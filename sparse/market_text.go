package sparse

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// maxLine bounds the memory that a file with no line ends can take.
const maxLine = 1 << 20

// lineReader gives the lines of a text file, however it was saved.
type lineReader struct {
	scanner *bufio.Scanner
	number  int // of the line last asked for
	fields  [][]byte
}

func newLineReader(r io.Reader) (*lineReader, error) {
	in := bufio.NewReader(r)
	if head, _ := in.Peek(2); string(head) == "\x1f\x8b" { // a read error shows again at the next read
		unzipped, err := gzip.NewReader(in)
		if err != nil {
			return nil, explainRead(err)
		}
		in = bufio.NewReader(unzipped)
	}
	const tarMagicAt = 257
	if head, _ := in.Peek(tarMagicAt + 6); bytes.HasSuffix(head, []byte("\x00ustar\x00")) || bytes.HasSuffix(head, []byte("\x00ustar ")) {
		return nil, errors.New("this is a tar archive: unpack it and use the .mtx file inside")
	}
	l := &lineReader{scanner: bufio.NewScanner(transform.NewReader(in, unicode.BOMOverride(transform.Nop)))}
	l.scanner.Buffer(make([]byte, 64<<10), maxLine)
	l.scanner.Split(l.split)
	return l, nil
}

// split ends lines at LF, CRLF or a lone CR.
func (l *lineReader) split(data []byte, atEOF bool) (advance int, line []byte, err error) {
	i := bytes.IndexAny(data, "\r\n")
	switch {
	case i < 0 && atEOF && len(data) > 0 && l.scanner.Err() == nil:
		return len(data), data, nil
	case i < 0, data[i] == '\r' && i+1 == len(data) && !atEOF:
		return 0, nil, nil
	case bytes.HasPrefix(data[i:], []byte("\r\n")):
		return i + 2, data[:i], nil
	}
	return i + 1, data[:i], nil
}

// next returns the next line that is not blank, or io.EOF. It is good until the next call: a copy of
// each line would be garbage enough to double the memory that reading takes.
func (l *lineReader) next() ([]byte, error) {
	for l.number++; l.scanner.Scan(); l.number++ {
		// Old DOS programs end a file with control-Z.
		if line := bytes.TrimSpace(l.scanner.Bytes()); len(line) > 0 && string(line) != "\x1a" {
			return line, nil
		}
	}
	if err := l.scanner.Err(); err != nil {
		return nil, explainRead(err)
	}
	l.number = max(l.number-1, 1)
	return nil, io.EOF
}

// nextFields returns the words of the next line that has any outside a
// comment. They are good until the next call.
func (l *lineReader) nextFields() ([][]byte, error) {
	for l.fields = l.fields[:0]; len(l.fields) == 0; {
		line, err := l.next()
		if err != nil {
			return nil, err
		}
		line, _, _ = bytes.Cut(line, []byte("%"))
		for field := range bytes.FieldsSeq(line) {
			l.fields = append(l.fields, field)
		}
	}
	return l.fields, nil
}

func explainRead(err error) error {
	switch {
	case errors.Is(err, bufio.ErrTooLong):
		return fmt.Errorf("the line is longer than the limit of %d bytes", maxLine)
	case errors.Is(err, io.ErrUnexpectedEOF):
		return fmt.Errorf("the file is cut off: %w", err)
	}
	return err
}

// parseReal reads a number as C or Fortran prints it.
func parseReal(text string, bits int) (float64, error) {
	if len(text) == len("-nan") && (text[0] == '-' || text[0] == '+') && strings.EqualFold(text[1:], "nan") {
		text = text[1:] // Go's NaN has no sign
	}
	v, err := strconv.ParseFloat(text, bits)
	if errors.Is(err, strconv.ErrSyntax) {
		v, err = strconv.ParseFloat(withLetterE(text), bits)
	}
	switch {
	case strings.Contains(text, "_"): // which only Go allows between digits
	case err == nil:
		return v, nil
	case errors.Is(err, strconv.ErrRange):
		return 0, fmt.Errorf("%s is too large for float%d", quote(text), bits)
	case strings.Contains(text, ","):
		return 0, fmt.Errorf("%s is not a number: use a decimal point, and no commas", quote(text))
	}
	return 0, fmt.Errorf("%s is not a number", quote(text))
}

// withLetterE respells Fortran's exponents: 1.5D+03, and 1.5-120, where a
// third digit has pushed the letter out.
func withLetterE(text string) string {
	if i := strings.IndexAny(text, "dD"); i >= 0 {
		return text[:i] + "e" + text[i+1:]
	}
	if i := len(text) - 4; i > 0 && (text[i] == '+' || text[i] == '-') && strings.Contains(text[:i], ".") {
		return text[:i] + "e" + text[i:]
	}
	return text
}

// parseCount reads a size or an index.
func parseCount(what, text string) (int, error) {
	n, err := strconv.Atoi(text)
	switch {
	case errors.Is(err, strconv.ErrRange):
		return 0, fmt.Errorf("the %s %s is too large: the limit is %d", what, quote(text), maxCount)
	case err != nil:
		return 0, fmt.Errorf("the %s %s is not a whole number", what, quote(text))
	case n < 0:
		return 0, fmt.Errorf("the %s %d is negative", what, n)
	}
	return n, nil
}

// quote makes a file's text fit to show in a message.
func quote(text string) string {
	const most = 48
	if len(text) > most {
		return strconv.Quote(text[:most]) + "…"
	}
	return strconv.Quote(text)
}

func quoteWords(words [][]byte) string { return quote(string(bytes.Join(words, []byte(" ")))) }
