package blind6

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math/rand/v2"
	"slices"

	h "github.com/gouda-gpu/gouda/bench/internal/harness"
	"github.com/gouda-gpu/gouda/cuda"
	"github.com/gouda-gpu/gouda/kernel"
)

const shortestMatch = 4

// lz4 decompresses pages of one size, each of which is a block of the format LZ4.
//
//gouda:kernel
func lz4(t kernel.Thread, out, packed []byte, starts []int32, pageSize int) {
	for page := range t.Range(len(starts) - 1) {
		src, dst := packed[starts[page]:starts[page+1]], out[page*pageSize:(page+1)*pageSize]
		from, to := 0, 0
		length := func(nibble byte) int {
			n := int(nibble)
			for more := nibble == 15; more; from++ {
				n += int(src[from])
				more = src[from] == 255
			}
			return n
		}
		for {
			token := src[from]
			from++
			n := length(token >> 4)
			copy(dst[to:to+n], src[from:from+n])
			from, to = from+n, to+n
			if from == len(src) {
				break
			}
			distance := int(binary.LittleEndian.Uint16(src[from:]))
			from += 2
			for range length(token&15) + shortestMatch { // not copy, since a match may overlap itself
				dst[to] = dst[to-distance]
				to++
			}
		}
	}
}

// compress is greedy. As the format asks, no match starts in the last 12 bytes or reaches the last 5.
func compress(page []byte) (block []byte) {
	extend := func(n int) {
		if n >= 15 {
			block = append(append(block, bytes.Repeat([]byte{255}, (n-15)/255)...), byte((n-15)%255))
		}
	}
	begin := func(literals []byte, extra int) {
		block = append(block, byte(min(len(literals), 15)<<4|min(extra, 15)))
		extend(len(literals))
		block = append(block, literals...)
	}
	seen, done := map[uint32]int{}, 0
	for at := 0; at < len(page)-12; at = max(at+1, done) {
		key := binary.LittleEndian.Uint32(page[at:])
		earlier, ok := seen[key]
		seen[key] = at
		if !ok {
			continue
		}
		n := shortestMatch
		for at+n < len(page)-5 && page[earlier+n] == page[at+n] {
			n++
		}
		begin(page[done:at], n-shortestMatch)
		block = binary.LittleEndian.AppendUint16(block, uint16(at-earlier))
		extend(n - shortestMatch)
		done = at + n
	}
	begin(page[done:], 0)
	return block
}

// The pages hold a web server's log.
func setupLZ4(e *h.Env) h.Pair {
	n, pageSize := e.Size(1<<16, 5), e.Size(1024, 400)
	paths := []string{"/", "/login", "/api/v2/orders", "/api/v2/users/profile", "/static/app.js", "/search"}
	pages := h.Draw(e, min(n, 1021), func(_ int, r *rand.Rand) (page []byte) {
		for clock := r.IntN(1e9); len(page) < pageSize; clock += r.IntN(1000) {
			page = fmt.Appendf(page, "time=%d path=%-24s status=%d bytes=%d trace=%x\n",
				clock, paths[r.IntN(len(paths))], 200+r.IntN(8)/7*204, r.IntN(50000), r.Uint32())
		}
		return page[:pageSize]
	})
	distinct := h.Tabulate(len(pages), func(i int) []byte { return compress(pages[i]) })
	blocks := h.Tabulate(n, func(i int) []byte { return distinct[i%len(distinct)] })
	out, packed, starts := h.Make[byte](e, n*pageSize), h.Upload(e, slices.Concat(blocks...)), h.Upload(e, h.Offsets(blocks))
	return h.Pair{
		Go: func() error { return launchLz4(e.Stream, cuda.Over(n), out, packed, starts, pageSize) },
		Peer: e.Fastest([]int{1, 4}, func(width int) func() error {
			return e.TwinOver([]string{1: "lz4Bytes", 4: "lz4Words"}[width], n, out, packed, starts, n, pageSize)
		}),
		Check: h.Answer[byte]{Out: out, Plain: func() []byte { return slices.Concat(pages...) }}.Check(e),
	}
}
