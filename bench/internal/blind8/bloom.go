package blind8

import (
	"fmt"
	"math/bits"

	h "github.com/gouda-gpu/gouda/bench/internal/harness"
	"github.com/gouda-gpu/gouda/cuda"
	"github.com/gouda-gpu/gouda/kernel"
)

// A bucket has a bit in each word for each key that falls in it.
type bucket [8]uint32

var salts = [8]uint32{0x47b6137b, 0x44974d91, 0x8824ad5b, 0xa2b7289d, 0x705495c7, 0x2df1424b, 0x9efc4947, 0x5c6bfb31}

// xxHash is XXH64 of a key's 8 bytes, with a seed of 0.
func xxHash(key int64) uint64 {
	const p1, p2, p3, p4, p5 = 0x9e3779b185ebca87, 0xc2b2ae3d27d4eb4f, 0x165667b19e3779f9, 0x85ebca77c2b2ae63, 0x27d4eb2f165667c5
	x := (p5 + 8) ^ bits.RotateLeft64(uint64(key)*p2, 31)*p1
	x = bits.RotateLeft64(x, 27)*p1 + p4
	x = (x ^ x>>33) * p2
	x = (x ^ x>>29) * p3
	return x ^ x>>32
}

func bucketOf(hash uint64, buckets int) int { return int((hash >> 32) * uint64(buckets) >> 32) }

func (b *bucket) add(hash uint32) {
	for i, salt := range salts {
		b[i] |= 1 << (hash * salt >> 27)
	}
}

func (b *bucket) has(hash uint32) bool {
	for i, salt := range salts {
		if b[i]&(1<<(hash*salt>>27)) == 0 {
			return false
		}
	}
	return true
}

// bloom marks the keys that may be in a split-block Bloom filter, which is Parquet's, as a query does to drop rows before a join.
//
//gouda:kernel
func bloom(t kernel.Thread, maybe []bool, keys []int64, filter []bucket) {
	for i := range t.Range(len(keys)) {
		hash := xxHash(keys[i])
		maybe[i] = filter[bucketOf(hash, len(filter))].has(uint32(hash))
	}
}

// The filter has 16 bits for each of its keys, which are an eighth of those that are probed.
func setupBloom(e *h.Env) h.Pair {
	n, members := e.Size(1<<26, 400), e.Size(1<<22, 96)
	built := make([]bucket, members/16)
	for k := range members {
		hash := xxHash(int64(8 * k))
		built[bucketOf(hash, len(built))].add(uint32(hash))
	}
	maybe, keys, filter := h.Make[bool](e, n), h.Random[int64](e, n, 0, float64(8*members)), h.Upload(e, built)
	return h.Pair{
		Go: func() error { return launchBloom(e.Stream, cuda.Over(n), maybe, keys, filter) },
		Peer: e.Fastest([]int{1, 4}, func(each int) func() error {
			return e.TwinOver(fmt.Sprint("bloom", each), n/each, maybe, keys, filter, len(built), n/each)
		}),
		// A key passes if to add it would change nothing.
		Check: h.Answer[bool]{Out: maybe, Plain: func() (want []bool) {
			for _, key := range h.Download(e, keys) {
				hash := xxHash(key)
				before := built[bucketOf(hash, len(built))]
				after := before
				after.add(uint32(hash))
				want = append(want, key%8 == 0 || after == before)
			}
			return want
		}}.Check(e),
	}
}
