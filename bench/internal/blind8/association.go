package blind8

import (
	"math"
	"math/bits"
	"math/rand/v2"
	"slices"

	h "github.com/gouda-gpu/gouda/bench/internal/harness"
	"github.com/gouda-gpu/gouda/kernel"
)

// lowBits marks the 32 people of a word. As in PLINK's files, 0, 2 and 3 are none, one and two copies of an allele, and 1 is unknown.
const lowBits = 0x5555555555555555

// A tally counts people by their copies of an allele.
type tally struct{ known, one, two int }

func (a tally) plus(b tally) tally { return tally{a.known + b.known, a.one + b.one, a.two + b.two} }

// countAmong tallies the people of a word whose low bits are in group.
func countAmong(word, group uint64) tally {
	low, high := word&group, word>>1&group
	return tally{bits.OnesCount64(group &^ (low &^ high)), bits.OnesCount64(high &^ low), bits.OnesCount64(high & low)}
}

// association gives the p-value of each variant's link to a disease, by Cochran and Armitage's test for trend, as a genome-wide
// study does. A warp takes a variant. cases has the low bit of each person who is ill.
//
//gouda:kernel
func association(t kernel.Thread, pValues []float64, genotypes, cases []uint64) {
	words := len(cases)
	for variant := range t.RangeWarps(len(pValues)) {
		row := genotypes[variant*words : (variant+1)*words]
		var all, ill tally
		for i := t.Lane(); i < words; i += kernel.WarpSize {
			all, ill = all.plus(countAmong(row[i], lowBits)), ill.plus(countAmong(row[i], cases[i]))
		}
		all, ill = kernel.WarpReduce(t, all, tally.plus), kernel.WarpReduce(t, ill, tally.plus)
		if t.Lane() == 0 {
			n, r := float64(all.known), float64(ill.known)
			copies, squares := float64(all.one+2*all.two), float64(all.one+4*all.two)
			trend := n*float64(ill.one+2*ill.two) - r*copies
			chiSquare := n * trend * trend / (r * (n - r) * (n*squares - copies*copies))
			pValues[variant] = math.Erfc(math.Sqrt(chiSquare / 2))
		}
	}
}

func setupAssociation(e *h.Env) h.Pair {
	variants, words := e.Size(1<<16, 10), e.Size(2048, 40)
	genotypes := h.RandomOf(e, variants*words, func(r *rand.Rand) uint64 {
		first, second := r.Uint64()&r.Uint64(), r.Uint64()&r.Uint64() // a quarter of the chromosomes have the allele
		unknown := uint64(lowBits)
		for range 6 {
			unknown &= r.Uint64()
		}
		return (first|second)&lowBits&^unknown<<1 | first&second&lowBits | unknown
	})
	cases := h.RandomOf(e, words, func(r *rand.Rand) uint64 { return r.Uint64() & r.Uint64() & lowBits })
	pValues, grid := h.Make[float64](e, variants), h.Linear((variants+7)/8, 256)
	return h.Pair{
		Go:    func() error { return launchAssociation(e.Stream, grid, pValues, genotypes, cases) },
		Peer:  e.Twin("association", grid, pValues, genotypes, cases, words, variants),
		Bytes: 8 * variants * words,
		// The statistic is the number of people times the squared correlation of copies and illness.
		Check: h.Answer[float64]{Out: pValues, Same: h.Within(1e-9, 0.0), Plain: func() (want []float64) {
			ill := h.Download(e, cases)
			for row := range slices.Chunk(h.Download(e, genotypes), words) {
				var n, x, y, xx, xy float64
				for person := range 32 * words {
					shift := person % 32 * 2
					if code := row[person/32] >> shift & 3; code != 1 {
						copies, sick := max(float64(code)-1, 0), float64(ill[person/32]>>shift&1)
						n, x, y, xx, xy = n+1, x+copies, y+sick, xx+copies*copies, xy+copies*sick
					}
				}
				correlation := (xy - x*y/n) / math.Sqrt((xx-x*x/n)*(y-y*y/n))
				want = append(want, 1-math.Erf(math.Abs(correlation)*math.Sqrt(n/2)))
			}
			return want
		}}.Check(e),
	}
}
