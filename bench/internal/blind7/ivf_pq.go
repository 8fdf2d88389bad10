package blind7

import (
	"math/rand/v2"

	h "github.com/gouda-gpu/gouda/bench/internal/harness"
	"github.com/gouda-gpu/gouda/kernel"
)

const (
	parts      = 16 // of a vector, each of which is coded as the nearest of 256 words
	partLength = 8
	dimensions = parts * partLength
)

type code [parts]uint8

// A probe asks for a query's distances to the vectors of one list, and says where they go.
type probe struct{ query, list, first int32 }

// ivfPQ scans the lists of a vector database's index, whose vectors are product codes of their offset from the list's centre.
// A block takes a probe. It tabulates the squared distance to each word, and then looks up each code.
//
//gouda:kernel
func ivfPQ(t kernel.Thread, distances []float32, probes []probe, queries, centres, words []float32, codes []code, starts []int32) {
	residual, table := kernel.Shared[[dimensions]float32](t), kernel.Shared[[parts][256]float32](t)
	me, threads := t.ThreadIdx().X, t.BlockDim().X
	for i := range t.RangeBlocks(len(probes)) {
		p := probes[i]
		for d := me; d < dimensions; d += threads {
			residual[d] = queries[int(p.query)*dimensions+d] - centres[int(p.list)*dimensions+d]
		}
		t.SyncBlock()
		for w := me; w < parts*256; w += threads {
			part := w / 256
			var sum float32
			for d := range partLength {
				gap := residual[part*partLength+d] - words[w*partLength+d]
				sum += gap * gap
			}
			table[part][w%256] = sum
		}
		t.SyncBlock()
		list, out := codes[starts[p.list]:starts[p.list+1]], distances[p.first:]
		for k := me; k < len(list); k += threads {
			var sum float32
			for part, word := range list[k] {
				sum += table[part][word]
			}
			out[k] = sum
		}
	}
}

func setupIVFPQ(e *h.Env) h.Pair {
	lists, typical, asked, each := e.Size(1024, 3), e.Size(4096, 250), e.Size(256, 2), e.Size(16, 2)
	r, bounds := e.Rand(), make([]int32, lists+1)
	for list := range lists {
		bounds[list+1] = bounds[list] + int32(typical/2+r.IntN(typical))
	}
	var (
		plan  []probe
		total int32
	)
	for query := range asked {
		for _, list := range r.Perm(lists)[:each] {
			plan = append(plan, probe{int32(query), int32(list), total})
			total += bounds[list+1] - bounds[list]
		}
	}
	queries, centres := h.Random[float32](e, asked*dimensions, -1, 1), h.Random[float32](e, lists*dimensions, -1, 1)
	words := h.Random[float32](e, 256*dimensions, -1, 1)
	codes := h.RandomOf(e, int(bounds[lists]), func(r *rand.Rand) (c code) {
		for part := range c {
			c[part] = uint8(r.Uint32())
		}
		return c
	})
	distances, probes, starts, grid := h.Make[float32](e, int(total)), h.Upload(e, plan), h.Upload(e, bounds), h.Linear(len(plan), 256)
	return h.Pair{
		Go: func() error {
			return launchIvfPQ(e.Stream, grid, distances, probes, queries, centres, words, codes, starts)
		},
		Peer: e.Twin("ivfPQ", grid, distances, probes, queries, centres, words, codes, starts),
		Check: h.Answer[float32]{Out: distances, Same: h.Within[float32](1e-5, 1), Plain: func() (want []float32) {
			qs, cs, ws, all := h.Download(e, queries), h.Download(e, centres), h.Download(e, words), h.Download(e, codes)
			for _, p := range plan {
				for _, c := range all[bounds[p.list]:bounds[p.list+1]] {
					var sum float64
					for d := range dimensions {
						part := d / partLength
						decoded := float64(cs[int(p.list)*dimensions+d]) + float64(ws[(part*256+int(c[part]))*partLength+d%partLength])
						gap := float64(qs[int(p.query)*dimensions+d]) - decoded
						sum += gap * gap
					}
					want = append(want, float32(sum))
				}
			}
			return want
		}}.Check(e),
	}
}
