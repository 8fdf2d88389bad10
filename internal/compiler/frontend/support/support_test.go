package support

import (
	"testing"
	"unicode/utf8"
)

func TestDecodeAgreesWithUTF8(t *testing.T) {
	edges := []byte{0, 0x7F, 0x80, 0x8F, 0x90, 0x9F, 0xA0, 0xBF, 0xC0}
	for lead := range 256 {
		for _, second := range edges {
			for _, rest := range edges {
				whole := string([]byte{'x', byte(lead), second, rest, rest})
				for end := 2; end <= len(whole); end++ {
					want, wantSize := utf8.DecodeRuneInString(whole[1:end])
					if got, size := Decode(whole[:end], 1); got != want || size != wantSize {
						t.Fatalf("Decode(%q, 1) = %U, %d, want %U, %d", whole[:end], got, size, want, wantSize)
					}
				}
			}
		}
	}
}
