package dl

import (
	"errors"
	"strings"
	"unsafe"
)

// ErrNUL refuses a string that C would take for a shorter one.
var ErrNUL = errors.New("string contains a NUL byte")

// CString returns s with a NUL after it, in buf if it fits.
func CString(buf []byte, s string) (*byte, error) {
	if strings.IndexByte(s, 0) >= 0 {
		return nil, ErrNUL
	}
	if len(s) >= len(buf) {
		buf = make([]byte, len(s)+1)
	}
	buf[copy(buf, s)] = 0
	return &buf[0], nil
}

// GoString copies the NUL-terminated string at p, which may be nil.
func GoString(p *byte) string {
	if p == nil {
		return ""
	}
	n := 0
	for *(*byte)(unsafe.Add(unsafe.Pointer(p), n)) != 0 {
		n++
	}
	return string(unsafe.Slice(p, n))
}
