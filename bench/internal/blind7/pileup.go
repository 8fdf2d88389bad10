package blind7

import (
	"math/rand/v2"
	"slices"

	h "github.com/gouda-gpu/gouda/bench/internal/harness"
	"github.com/gouda-gpu/gouda/cuda"
	"github.com/gouda-gpu/gouda/kernel"
)

// The operations of a CIGAR string, as BAM numbers them. An operation's length is above its low 4 bits.
const (
	opMatch  = 0
	opInsert = 1
	opDelete = 2
	opClip   = 4
)

// A tally counts the reads that show each of the 4 bases at a place, and then those with a deletion there or an insertion before it.
type tally [6]int32

const (
	deleted  = 4
	inserted = 5
)

// An alignment says where a read starts in the genome, and where its bases and its operations are.
type alignment struct{ position, firstBase, firstOp, endOp int32 }

// pileup counts what the reads show at each place of the genome, as variant callers do first. A warp takes a read.
//
//gouda:kernel
func pileup(t kernel.Thread, tallies []tally, reads []alignment, cigars []uint32, bases, qualities []uint8, leastQuality int) {
	for i := range t.RangeWarps(len(reads)) {
		read := reads[i]
		place, base := int(read.position), int(read.firstBase)
		for _, op := range cigars[read.firstOp:read.endOp] {
			length := int(op >> 4)
			switch op & 15 {
			case opMatch:
				for k := t.Lane(); k < length; k += kernel.WarpSize {
					if int(qualities[base+k]) >= leastQuality {
						kernel.AtomicAdd(&tallies[place+k][bases[base+k]], 1)
					}
				}
				place, base = place+length, base+length
			case opInsert:
				if t.Lane() == 0 {
					kernel.AtomicAdd(&tallies[place][inserted], 1)
				}
				base += length
			case opDelete:
				for k := t.Lane(); k < length; k += kernel.WarpSize {
					kernel.AtomicAdd(&tallies[place+k][deleted], 1)
				}
				place += length
			case opClip:
				base += length
			}
		}
	}
}

// eachStep calls f with each operation of a CIGAR string, a letter at a time, and with how far along the genome and the read it is.
func eachStep(cigar []uint32, f func(op uint32, place, base int, first bool)) {
	place, base := 0, 0
	for _, word := range cigar {
		for k := range word >> 4 {
			op := word & 15
			f(op, place, base, k == 0)
			if op == opMatch || op == opDelete {
				place++
			}
			if op != opDelete {
				base++
			}
		}
	}
}

// The reads are sorted by position. One base in 128 is wrong.
func setupPileup(e *h.Env) h.Pair {
	const length, spacing, leastQuality = 150, 5, 13
	n, rarity := e.Size(1<<19, 12), e.Size(16, 4)
	genome := h.Draw(e, n*spacing+2*length, func(_ int, r *rand.Rand) uint8 { return uint8(r.IntN(4)) })
	scripts := h.Draw(e, n, func(i int, r *rand.Rand) []uint32 {
		before, gap := 20+r.Uint32N(100), 1+r.Uint32N(8)
		switch i % rarity {
		case 1:
			return []uint32{before<<4 | opMatch, gap<<4 | opInsert, (length-before-gap)<<4 | opMatch}
		case 2:
			return []uint32{before<<4 | opMatch, gap<<4 | opDelete, (length-before)<<4 | opMatch}
		case 3:
			return []uint32{gap<<4 | opClip, (length-gap)<<4 | opMatch}
		}
		return []uint32{length<<4 | opMatch}
	})
	bounds, letters, phred := h.Offsets(scripts), make([]uint8, n*length), make([]uint8, n*length)
	aligned := h.Draw(e, n, func(i int, r *rand.Rand) alignment {
		position := i*spacing + r.IntN(spacing)
		eachStep(scripts[i], func(op uint32, place, base int, _ bool) {
			if op != opDelete {
				letters[i*length+base], phred[i*length+base] = genome[position+place], uint8(40-r.IntN(8+base/5))
				if op != opMatch || r.IntN(128) == 0 {
					letters[i*length+base] ^= uint8(1 + r.IntN(3))
				}
			}
		})
		return alignment{int32(position), int32(i * length), bounds[i], bounds[i+1]}
	})
	tallies, reads, cigars := h.Make[tally](e, len(genome)), h.Upload(e, aligned), h.Upload(e, slices.Concat(scripts...))
	bases, qualities := h.Upload(e, letters), h.Upload(e, phred)
	return h.Pair{
		Go: func() error {
			return launchPileup(e.Stream, cuda.Over(n*kernel.WarpSize), tallies, reads, cigars, bases, qualities, leastQuality)
		},
		Peer: e.TwinOver("pileup", n*kernel.WarpSize, tallies, reads, cigars, bases, qualities, leastQuality, n),
		Check: h.Answer[tally]{Out: tallies, Plain: func() []tally {
			want := make([]tally, len(genome))
			for i, read := range aligned {
				eachStep(scripts[i], func(op uint32, place, base int, first bool) {
					switch at := &want[int(read.position)+place]; {
					case op == opMatch && phred[i*length+base] >= leastQuality:
						at[letters[i*length+base]]++
					case op == opDelete:
						at[deleted]++
					case op == opInsert && first:
						at[inserted]++
					}
				})
			}
			return want
		}}.Check(e),
	}
}
