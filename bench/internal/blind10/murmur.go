package blind10

import (
	"encoding/binary"
	"math/bits"

	h "github.com/gouda-gpu/gouda/bench/internal/harness"
	"github.com/gouda-gpu/gouda/cuda"
	"github.com/gouda-gpu/gouda/kernel"
)

// A murmurHash is the state of MurmurHash3.
type murmurHash uint32

func (m murmurHash) add(word uint32) murmurHash {
	word = bits.RotateLeft32(word*0xcc9e2d51, 15) * 0x1b873593
	return murmurHash(bits.RotateLeft32(uint32(m)^word, 13)*5 + 0xe6546b64)
}

func (m murmurHash) finish(length int) murmurHash {
	m ^= murmurHash(length)
	m = (m ^ m>>16) * 0x85ebca6b
	m = (m ^ m>>13) * 0xc2b2ae35
	return m ^ m>>16
}

// murmur chooses each row's partition for a shuffle, as Spark does. The key is three columns in Arrow's layout: an id, a name and a
// date that may be null. Each column's hash seeds the next, and the last bytes of a name go in one at a time, with their signs.
//
//gouda:kernel
func murmur(t kernel.Thread, partitions []int32, ids []int64, offsets []int32, names []byte, dates []int32, valid []byte, count int) {
	for i := range t.Range(len(partitions)) {
		hash := murmurHash(42).add(uint32(ids[i])).add(uint32(ids[i] >> 32)).finish(8)
		name := names[offsets[i]:offsets[i+1]]
		rest := name
		for ; len(rest) >= 4; rest = rest[4:] {
			hash = hash.add(binary.LittleEndian.Uint32(rest))
		}
		for _, b := range rest {
			hash = hash.add(uint32(int8(b)))
		}
		hash = hash.finish(len(name))
		if valid[i/8]>>(i%8)&1 != 0 {
			hash = hash.add(uint32(dates[i])).finish(4)
		}
		partition := int(int32(hash)) % count
		if partition < 0 {
			partition += count
		}
		partitions[i] = int32(partition)
	}
}

func setupMurmur(e *h.Env) h.Pair {
	const count, padding = 200, 64 // Arrow pads its buffers
	n, r := e.Size(1<<24, 72), e.Rand()
	starts := make([]int32, n+1)
	for i := range n {
		starts[i+1] = starts[i] + 6 + r.Int32N(32)
	}
	partitions, offsets, names := h.Make[int32](e, n), h.Upload(e, starts), h.Random[byte](e, int(starts[n])+padding, 32, 160)
	ids, dates, valid := h.Random[int64](e, n, 0, 1<<40), h.Random[int32](e, n, 10000, 20000), h.Random[byte](e, n/8, 128, 256)
	return h.Pair{
		Go: func() error {
			return launchMurmur(e.Stream, cuda.Over(n), partitions, ids, offsets, names, dates, valid, count)
		},
		Peer:  e.TwinOver("murmur", n, partitions, ids, offsets, names, dates, valid, count, n),
		Bytes: 20*n + n/8 + int(starts[n]),
		Check: h.Answer[int32]{Out: partitions, Plain: func() []int32 {
			id, text, date, mask := h.Download(e, ids), h.Download(e, names), h.Download(e, dates), h.Download(e, valid)
			return h.Tabulate(n, func(i int) int32 {
				hash := plainMurmur(plainMurmur(42, binary.LittleEndian.AppendUint64(nil, uint64(id[i]))), text[starts[i]:starts[i+1]])
				if mask[i>>3]&(1<<(i&7)) != 0 {
					hash = plainMurmur(hash, binary.LittleEndian.AppendUint32(nil, uint32(date[i])))
				}
				return (int32(hash)%count + count) % count
			})
		}}.Check(e),
	}
}

func plainMurmur(hash uint32, data []byte) uint32 {
	words := make([]uint32, len(data)/4)
	for i, b := range data {
		if i < len(data)&^3 {
			words[i/4] |= uint32(b) << (i % 4 * 8)
		} else {
			words = append(words, uint32(b)-uint32(b&128)*2)
		}
	}
	for _, w := range words {
		w *= 0xcc9e2d51
		hash ^= (w<<15 | w>>17) * 0x1b873593
		hash = (hash<<13|hash>>19)*5 + 0xe6546b64
	}
	hash ^= uint32(len(data))
	for _, step := range [][2]uint32{{16, 0x85ebca6b}, {13, 0xc2b2ae35}, {16, 1}} {
		hash = (hash ^ hash>>step[0]) * step[1]
	}
	return hash
}
