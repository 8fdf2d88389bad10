package hostmem

import (
	"bytes"
	"math/rand/v2"
	"runtime"
	"testing"
)

func TestCopyIsGosCopyOnAnyNumberOfCores(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(7))
	const n = 5*leastShare + 3
	start := make([]byte, 2*n+9)
	_, _ = rand.NewChaCha8([32]byte{}).Read(start) // never fails
	for _, c := range []struct{ dst, src, n int }{{0, n, n}, {n + 9, 1, n}, {1, 0, n}, {0, leastShare, n}, {3, n, 0}} {
		got, want := bytes.Clone(start), bytes.Clone(start)
		Copy(got[c.dst:], got[c.src:][:c.n])
		if copy(want[c.dst:], want[c.src:][:c.n]); !bytes.Equal(got, want) {
			t.Errorf("%+v differs", c)
		}
	}
}
