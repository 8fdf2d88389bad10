package abi

import (
	"strconv"
	"strings"
)

// PTX numbers its registers and labels as it goes, so like code never has like text, and compresses
// badly. Stored PTX has in place of such a number its distance from the last of its kind, which
// halves its size: "%r7, %r8" becomes "%r" mark "7, %r" mark "1".

// distanceMark is in no PTX.
const distanceMark = "\x01"

// kindAt returns the "%rd" or "$B" with which text ends, or "".
func kindAt(text string) string {
	i := len(text) - 1
	for i >= 0 && 'a' <= text[i]|0x20 && text[i]|0x20 <= 'z' {
		i--
	}
	if i < 0 || text[i] != '%' && text[i] != '$' {
		return ""
	}
	return text[i:]
}

// digitsEnd returns where the digits that start at i end.
func digitsEnd(text string, i int) int {
	for i < len(text) && '0' <= text[i] && text[i] <= '9' {
		i++
	}
	return i
}

func toDistances(ptx string) string {
	var out strings.Builder
	last := map[string]int64{}
	for i := 0; i < len(ptx); {
		end := digitsEnd(ptx, i)
		if end == i {
			out.WriteByte(ptx[i])
			i++
			continue
		}
		kind, digits := kindAt(ptx[:i]), ptx[i:end]
		if n, err := strconv.ParseInt(digits, 10, 32); err == nil && kind != "" && strconv.FormatInt(n, 10) == digits {
			digits, last[kind] = distanceMark+strconv.FormatInt(n-last[kind], 10), n
		}
		out.WriteString(digits)
		i = end
	}
	return out.String()
}

func fromDistances(stored string) string {
	out := make([]byte, 0, len(stored))
	last := map[string]int64{}
	for {
		text, rest, found := strings.Cut(stored, distanceMark)
		if out = append(out, text...); !found || rest == "" {
			return string(out)
		}
		kind, end := kindAt(text), digitsEnd(rest, 1)       // a sign may come first
		distance, _ := strconv.ParseInt(rest[:end], 10, 64) // zlib's checksum has vouched for it
		last[kind] += distance
		out, stored = strconv.AppendInt(out, last[kind], 10), rest[end:]
	}
}
