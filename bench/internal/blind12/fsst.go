package blind12

import (
	"math/rand/v2"
	"slices"

	h "github.com/gouda-gpu/gouda/bench/internal/harness"
	"github.com/gouda-gpu/gouda/cuda"
	"github.com/gouda-gpu/gouda/kernel"
)

// escape is the code before a byte that stands for itself.
const escape = 255

// fsst expands a column of strings from the Fast Static Symbol Table format, which DuckDB stores.
// Each code stands for a symbol of one to eight bytes, padded with zeros.
//
//gouda:kernel
func fsst(t kernel.Thread, text []byte, textStarts []int32, codes []byte, codeStarts []int32, symbols [][8]byte, lengths []uint8) {
	for row := range t.Range(len(codeStarts) - 1) {
		src, dst := codes[codeStarts[row]:codeStarts[row+1]], text[textStarts[row]:textStarts[row+1]]
		at := 0
		for i := 0; i < len(src); i++ {
			if code := src[i]; code == escape {
				i++
				dst[at] = src[i]
				at++
			} else {
				at += copy(dst[at:], symbols[code][:lengths[code]])
			}
		}
	}
}

func setupFSST(e *h.Env) h.Pair {
	n := e.Size(1<<21, 50)
	words := h.Draw(e, escape, func(_ int, r *rand.Rand) []byte {
		return h.Tabulate(1+r.IntN(4)+r.IntN(5), func(int) byte { return byte('a' + r.IntN(26)) })
	})
	packed, plain := make([][]byte, n), make([][]byte, n)
	h.Each(e, n, func(row int, r *rand.Rand) {
		count := 4 + r.IntN(25)
		src, dst := make([]byte, 0, count+4), make([]byte, 0, 5*count)
		for range count {
			if code := r.IntN(escape + 8); code < escape {
				src, dst = append(src, byte(code)), append(dst, words[code]...)
			} else {
				literal := byte(r.Uint32())
				src, dst = append(src, escape, literal), append(dst, literal)
			}
		}
		packed[row], plain[row] = src, dst
	})
	symbols := h.Upload(e, h.Tabulate(escape, func(code int) (s [8]byte) {
		copy(s[:], words[code])
		return s
	}))
	lengths, offsets := h.Upload(e, h.Tabulate(escape, func(code int) uint8 { return uint8(len(words[code])) })), h.Offsets(plain)
	text, textStarts := h.Make[byte](e, int(offsets[n])), h.Upload(e, offsets)
	codes, codeStarts := h.Upload(e, slices.Concat(packed...)), h.Upload(e, h.Offsets(packed))
	return h.Pair{
		Go: func() error {
			return launchFsst(e.Stream, cuda.Over(n), text, textStarts, codes, codeStarts, symbols, lengths)
		},
		Peer:  e.TwinOver("fsst", n, text, textStarts, codes, codeStarts, symbols, lengths, n),
		Check: h.Answer[byte]{Out: text, Plain: func() []byte { return slices.Concat(plain...) }}.Check(e),
	}
}
