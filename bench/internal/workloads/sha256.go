package workloads

import (
	"crypto/sha256"
	"encoding/binary"
	"math/bits"

	h "github.com/gouda-gpu/gouda/bench/internal/harness"
	"github.com/gouda-gpu/gouda/cuda"
	"github.com/gouda-gpu/gouda/kernel"
)

var shaRounds = [64]uint32{
	0x428a2f98, 0x71374491, 0xb5c0fbcf, 0xe9b5dba5, 0x3956c25b, 0x59f111f1, 0x923f82a4, 0xab1c5ed5,
	0xd807aa98, 0x12835b01, 0x243185be, 0x550c7dc3, 0x72be5d74, 0x80deb1fe, 0x9bdc06a7, 0xc19bf174,
	0xe49b69c1, 0xefbe4786, 0x0fc19dc6, 0x240ca1cc, 0x2de92c6f, 0x4a7484aa, 0x5cb0a9dc, 0x76f988da,
	0x983e5152, 0xa831c66d, 0xb00327c8, 0xbf597fc7, 0xc6e00bf3, 0xd5a79147, 0x06ca6351, 0x14292967,
	0x27b70a85, 0x2e1b2138, 0x4d2c6dfc, 0x53380d13, 0x650a7354, 0x766a0abb, 0x81c2c92e, 0x92722c85,
	0xa2bfe8a1, 0xa81a664b, 0xc24b8b70, 0xc76c51a3, 0xd192e819, 0xd6990624, 0xf40e3585, 0x106aa070,
	0x19a4c116, 0x1e376c08, 0x2748774c, 0x34b0bcb5, 0x391c0cb3, 0x4ed8aa4a, 0x5b9cca4f, 0x682e6ff3,
	0x748f82ee, 0x78a5636f, 0x84c87814, 0x8cc70208, 0x90befffa, 0xa4506ceb, 0xbef9a3f7, 0xc67178f2,
}

type digest [8]uint32

func ror(x uint32, n int) uint32 { return bits.RotateLeft32(x, -n) }

func (st *digest) absorb(block []byte) {
	var w [64]uint32
	for i := range 16 {
		w[i] = binary.BigEndian.Uint32(block[4*i:])
	}
	for i := 16; i < len(w); i++ {
		x, y := w[i-15], w[i-2]
		w[i] = w[i-16] + (ror(x, 7) ^ ror(x, 18) ^ x>>3) + w[i-7] + (ror(y, 17) ^ ror(y, 19) ^ y>>10)
	}
	a, b, c, d, e, f, g, h := st[0], st[1], st[2], st[3], st[4], st[5], st[6], st[7]
	for i, k := range shaRounds {
		p := h + (ror(e, 6) ^ ror(e, 11) ^ ror(e, 25)) + (e&f ^ g&^e) + k + w[i]
		q := (ror(a, 2) ^ ror(a, 13) ^ ror(a, 22)) + (a&b ^ a&c ^ b&c)
		a, b, c, d, e, f, g, h = p+q, a, b, c, d+p, e, f, g
	}
	for i, v := range (digest{a, b, c, d, e, f, g, h}) {
		st[i] += v
	}
}

// hashLeaves takes the SHA-256 of each size bytes, a multiple of 64.
//
//gouda:kernel
func hashLeaves(t kernel.Thread, sums []digest, data []byte, size int) {
	for i := range t.Range(len(sums)) {
		st := digest{0x6a09e667, 0xbb67ae85, 0x3c6ef372, 0xa54ff53a, 0x510e527f, 0x9b05688c, 0x1f83d9ab, 0x5be0cd19}
		leaf := data[i*size : (i+1)*size]
		for at := 0; at < size; at += 64 {
			st.absorb(leaf[at : at+64])
		}
		last := [64]byte{0x80}
		binary.BigEndian.PutUint64(last[56:], uint64(8*size))
		st.absorb(last[:])
		sums[i] = st
	}
}

func setupSHA256(e *h.Env) h.Pair {
	n, leaf := e.Size(1<<20, 9), 256
	sums, data, grid := h.Make[digest](e, n), h.Random[byte](e, n*leaf, 0, 256), cuda.Over(n)
	return h.Pair{
		Go:   func() error { return launchHashLeaves(e.Stream, grid, sums, data, leaf) },
		Peer: e.Twin("hashLeaves", grid, sums, data, n, leaf),
		Check: h.Answer[digest]{Out: sums, Plain: func() []digest {
			bytes := h.Download(e, data)
			return h.Tabulate(n, func(i int) digest {
				sum := sha256.Sum256(bytes[i*leaf:][:leaf])
				return digest(h.Tabulate(8, func(j int) uint32 { return binary.BigEndian.Uint32(sum[4*j:]) }))
			})
		}}.Check(e),
	}
}
