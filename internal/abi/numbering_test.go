package abi

import (
	"math/rand/v2"
	"testing"
)

// Committed files hold this form.
func TestNumbersAreStoredAsDistances(t *testing.T) {
	const ptx, stored = "$B3: add.s32 %r7, %rd9, %r5, 12;", "$B\x013: add.s32 %r\x017, %rd\x019, %r\x01-2, 12;"
	if got := toDistances(ptx); got != stored {
		t.Errorf("got %q, want %q", got, stored)
	}
}

func TestAnyTextComesBackFromDistances(t *testing.T) {
	pieces := []string{"%", "$", "r", "rd", "B", "0", "1", "7", "2147483647", "-", " ", "ö", partEnd}
	random := rand.New(rand.NewPCG(1, 2))
	for range 20000 {
		var text string
		for range random.IntN(16) {
			text += pieces[random.IntN(len(pieces))]
		}
		if got := fromDistances(toDistances(text)); got != text {
			t.Fatalf("%q came back as %q", text, got)
		}
	}
}
