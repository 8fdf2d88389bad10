package blind3

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"slices"

	h "github.com/gouda-gpu/gouda/bench/internal/harness"
	"github.com/gouda-gpu/gouda/cuda"
	"github.com/gouda-gpu/gouda/kernel"
)

const longestCode = 10 // bits

// A codeword says which symbol the next bits of a stream begin with, and how many of them it takes.
type codeword struct{ symbol, length uint8 }

// huffman decodes chunks of size symbols, each from its own word of the stream, through a table in shared memory.
//
//gouda:kernel
func huffman(t kernel.Thread, out []byte, stream []uint32, starts []int32, codes []codeword, size int) {
	table := kernel.Shared[[1 << longestCode]codeword](t)
	for i := t.ThreadIdx().X; i < len(table); i += t.BlockDim().X {
		table[i] = codes[i]
	}
	t.SyncBlock()
	for chunk := range t.Range(len(starts)) {
		var window uint64
		next, have := int(starts[chunk]), 0
		text := out[chunk*size:][:size]
		for i := range text {
			if have < longestCode {
				window |= uint64(stream[next]) << (32 - have)
				next++
				have += 32
			}
			c := table[window>>(64-longestCode)]
			text[i] = c.symbol
			window <<= c.length
			have -= int(c.length)
		}
	}
}

// The code is complete, so random bits are a stream, of about 5 bits to a symbol.
func setupHuffman(e *h.Env) h.Pair {
	n, size := e.Size(1<<19, 7), e.Size(256, 48)
	lengths := slices.Concat(bytes.Repeat([]byte{3}, 4), bytes.Repeat([]byte{5}, 8), bytes.Repeat([]byte{7}, 16), bytes.Repeat([]byte{10}, 128))
	var table []codeword
	symbols := map[string]byte{}
	for symbol, length := range lengths {
		symbols[fmt.Sprintf("%010b", len(table))[:length]] = byte(symbol)
		table = append(table, slices.Repeat([]codeword{{uint8(symbol), length}}, 1<<(longestCode-length))...)
	}
	first := h.Tabulate(n, func(i int) int32 { return int32(i * size * 5 / 32) })
	out, stream := h.Make[byte](e, n*size), h.RandomOf(e, int(first[n-1])+size, (*rand.Rand).Uint32)
	starts, codes := h.Upload(e, first), h.Upload(e, table)
	return h.Pair{
		Go:   func() error { return launchHuffman(e.Stream, cuda.Over(n), out, stream, starts, codes, size) },
		Peer: e.TwinOver("huffman", n, out, stream, starts, codes, n, size/16),
		Check: h.Answer[byte]{Out: out, Plain: func() (text []byte) {
			stream := h.Download(e, stream)
			for chunk, word := range first {
				for bit, code := 32*int(word), ""; len(text) < (chunk+1)*size; bit++ {
					code += fmt.Sprint(stream[bit/32] >> (31 - bit%32) & 1)
					if symbol, ok := symbols[code]; ok {
						text, code = append(text, symbol), ""
					}
				}
			}
			return text
		}}.Check(e),
	}
}
