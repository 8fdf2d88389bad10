package rand

import "math/bits"

// Philox4x32 is the function Philox4x32-10 of Salmon, Moraes, Dror and Shaw.
// It turns a counter and a key into 128 random bits. A kernel may call it.
func Philox4x32(counter [4]uint32, key [2]uint32) [4]uint32 {
	const (
		multiplier0, multiplier1 = 0xD2511F53, 0xCD9E8D57
		keyStep0, keyStep1       = 0x9E3779B9, 0xBB67AE85
	)
	c0, c1, c2, c3, k0, k1 := counter[0], counter[1], counter[2], counter[3], key[0], key[1]
	for range 10 {
		hi0, lo0 := bits.Mul32(multiplier0, c0)
		hi1, lo1 := bits.Mul32(multiplier1, c2)
		c0, c1, c2, c3 = hi1^c1^k0, lo1, hi0^c3^k1, lo0
		k0, k1 = k0+keyStep0, k1+keyStep1
	}
	return [4]uint32{c0, c1, c2, c3}
}

// block returns the nth 128 bits of a sequence.
func block(seed, sequence, n uint64) [4]uint32 {
	return Philox4x32(
		[4]uint32{uint32(n), uint32(n >> 32), uint32(sequence), uint32(sequence >> 32)},
		[2]uint32{uint32(seed), uint32(seed >> 32)})
}

// A Source is one sequence of random numbers, for a kernel or for host code.
// It is also a Source of math/rand/v2.
type Source struct {
	seed, sequence uint64
	drawn          uint64    // how many words
	words          [4]uint32 // the rest of the current block, next word first
}

// NewSource starts one of a seed's independent sequences, which costs nothing.
// To get results that do not depend on the grid, number the sequences by element
// and not by thread. Those from 2⁶³ up are what a [Philox] with that seed uses.
func NewSource(seed, sequence uint64) Source { return Source{seed: seed, sequence: sequence} }

// Uint32 returns 32 random bits.
func (s *Source) Uint32() uint32 {
	if s.drawn%4 == 0 {
		s.words = block(s.seed, s.sequence, s.drawn/4)
	}
	s.drawn++
	// Shifting, where indexing would do, lets a GPU keep the words in registers.
	w := s.words
	s.words = [4]uint32{w[1], w[2], w[3]}
	return w[0]
}

// Uint64 returns 64 random bits.
func (s *Source) Uint64() uint64 { return join(s.Uint32(), s.Uint32()) }

// IntN returns a number in [0, n). It panics unless n is positive.
func (s *Source) IntN(n int) int {
	if n <= 0 {
		panic("rand: IntN needs a positive bound")
	}
	return int(below(uint64(n), s.Uint64(), s.Uint64()))
}

// Float32 returns a number in [0, 1).
func (s *Source) Float32() float32 { return unit32(s.Uint32()) }

// Float64 returns a number in [0, 1).
func (s *Source) Float64() float64 { return unit64(s.Uint64()) }

// NormFloat32 returns a normal number with mean 0 and standard deviation 1.
func (s *Source) NormFloat32() float32 {
	x, _ := normals32(s.Uint32(), s.Uint32())
	return x
}

// NormFloat64 returns a normal number with mean 0 and standard deviation 1.
func (s *Source) NormFloat64() float64 {
	x, _ := normals64(s.Uint64(), s.Uint64())
	return x
}

func join(lo, hi uint32) uint64 { return uint64(lo) | uint64(hi)<<32 }

// below scales 128 random bits to [0, n). The bias is under 2⁻⁶⁴, so no draw is
// rejected and every element takes the same number of bits.
func below(n, lo, hi uint64) uint64 {
	whole, fraction := bits.Mul64(hi, n)
	extra, _ := bits.Mul64(lo, n)
	_, carry := bits.Add64(fraction, extra, 0)
	return whole + carry
}

// unit32 and unit64 never round, so every device agrees.
func unit32(w uint32) float32 { return float32(w>>8) * 0x1p-24 }
func unit64(w uint64) float64 { return float64(w>>11) * 0x1p-53 }
