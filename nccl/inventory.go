package nccl

import (
	"bytes"
	"context"

	"github.com/gouda-gpu/gouda/cuda"
)

// A record is what one rank tells of its device.
type record struct {
	model [256]byte
	uuid  [48]byte
}

// Inventory returns how many devices of each model the job has, such as
// {"NVIDIA H100 PCIe": 8}. A GPU that ranks share counts once. Every rank must
// call it, as a collective operation on s, which it waits for.
func (c *Comm) Inventory(ctx context.Context, s *cuda.Stream) (map[string]int, error) {
	records := make([]record, c.size)
	copy(records[c.rank].model[:], c.device.Info().Model)
	copy(records[c.rank].uuid[:], c.device.Info().UUID)
	// The upload may wait for earlier operations, with no deadline of its own.
	// If the stream has only failed, the other ranks must still hear of that.
	if err := c.Sync(ctx, s); err != nil && (c.Err() != nil || s.Err() == nil) {
		return nil, err
	}
	all, err := cuda.Upload(s, records)
	if err != nil {
		return nil, err
	}
	defer all.Free()
	if err := c.Queue(ctx, s, AllGather(all, all.Slice(c.rank, c.rank+1))); err != nil {
		return nil, err
	}
	if err := c.Sync(ctx, s); err != nil {
		return nil, err
	}
	if err := all.CopyTo(s, records); err != nil {
		return nil, err
	}
	counts, seen := map[string]int{}, map[record]bool{}
	for _, r := range records {
		if !seen[r] {
			seen[r] = true
			counts[string(bytes.TrimRight(r.model[:], "\x00"))]++
		}
	}
	return counts, nil
}
