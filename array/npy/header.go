package npy

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"

	"github.com/gouda-gpu/gouda/internal/device"
)

const magic = "\x93NUMPY"

// A header is the Python dictionary that comes before a file's elements.
type header struct {
	descr   string
	fortran bool
	shape   []int
}

func (h header) encode() []byte {
	const prefix, alignment = len(magic) + 4, 64
	fortran, lengths := "False", ""
	if h.fortran {
		fortran = "True"
	}
	for _, n := range h.shape {
		lengths += fmt.Sprintf("%d,", n)
	}
	text := fmt.Sprintf("{'descr': '%s', 'fortran_order': %s, 'shape': (%s), }", h.descr, fortran, lengths)
	text += strings.Repeat(" ", alignment-1-(prefix+len(text))%alignment) + "\n"
	return append(binary.LittleEndian.AppendUint16([]byte(magic+"\x01\x00"), uint16(len(text))), text...)
}

// readHeader's error is io.EOF only if r is at its end, as after the last array of several.
func readHeader(op string, r io.Reader) (header, error) {
	const mostBytes = 1 << 16
	start := make([]byte, len(magic)+6) // the version, and a length of 2 or 4 bytes
	if _, err := io.ReadFull(r, start); err != nil {
		return header{}, fmt.Errorf("%s: %w", op, err)
	}
	version, length := start[len(magic)], start[len(magic)+2:]
	size, text := int(binary.LittleEndian.Uint32(length)), []byte(nil)
	if version == 1 {
		size, text = int(binary.LittleEndian.Uint16(length)), length[2:]
	}
	switch {
	case string(start[:len(magic)]) != magic:
		return header{}, device.Errorf(device.ErrInvalid, op, "this is not a .npy file")
	case version < 1 || version > 3:
		return header{}, device.Errorf(errors.ErrUnsupported, op, "the format's version is %d, not 1, 2 or 3", version)
	case size < 2 || size > mostBytes:
		return header{}, device.Errorf(device.ErrInvalid, op, "its length is not between 2 and %d bytes", mostBytes)
	}
	rest := make([]byte, size-len(text))
	if _, err := io.ReadFull(r, rest); errors.Is(err, io.EOF) {
		return header{}, fmt.Errorf("%s: %w", op, io.ErrUnexpectedEOF)
	} else if err != nil {
		return header{}, fmt.Errorf("%s: %w", op, err)
	}
	dictionary := strings.TrimSpace(string(text) + string(rest))
	h, ok := parseHeader(dictionary)
	if !ok {
		return header{}, device.Errorf(device.ErrInvalid, op,
			"%.100q is not a dictionary of descr (one type, with no fields), fortran_order and shape", dictionary)
	}
	return h, nil
}

// entry matches a key, its value, and the comma or the brace after that. Writers differ in quotes and spaces.
var entry = regexp.MustCompile(`^\s*['"](\w+)['"]\s*:\s*(?:['"]([^'"]+)['"]|(True|False)|(\([^()]*\)))\s*(?:,|}$)`)

func parseHeader(text string) (h header, ok bool) {
	text, ok = strings.CutPrefix(text, "{")
	ok = ok && strings.HasSuffix(text, "}")
	seen := map[string]bool{}
	for ok && text != "" && strings.TrimSpace(text) != "}" {
		match := entry.FindStringSubmatch(text)
		if match == nil {
			return h, false
		}
		switch key, quoted, truth, tuple := match[1], match[2], match[3], match[4]; key {
		case "descr":
			h.descr, ok = quoted, quoted != ""
		case "fortran_order":
			h.fortran, ok = truth == "True", truth != ""
		case "shape":
			h.shape, ok = parseShape(tuple)
		default:
			ok = false
		}
		seen[match[1]], text = true, text[len(match[0]):]
	}
	return h, ok && len(seen) == 3
}

func parseShape(tuple string) (shape []int, ok bool) {
	lengths := strings.TrimSpace(strings.Trim(tuple, "()"))
	if lengths == "" {
		return nil, tuple != ""
	}
	for length := range strings.SplitSeq(strings.TrimSuffix(lengths, ","), ",") {
		n, err := strconv.Atoi(strings.TrimSuffix(strings.TrimSpace(length), "L")) // Python 2 wrote 3L
		if err != nil {
			return nil, false
		}
		shape = append(shape, n)
	}
	return shape, true
}
