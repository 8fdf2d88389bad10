// Package ranks compares package nccl with NCCL called from C++, between two processes.
package ranks

import (
	"cmp"
	"context"
	_ "embed"
	"fmt"
	"time"

	h "github.com/gouda-gpu/gouda/bench/internal/harness"
	"github.com/gouda-gpu/gouda/nccl"
)

//go:embed peers.cu
var peers string

// Suite is all-reduce against its peer.
var Suite = h.Suite{
	Name:   "nccl",
	Title:  "All-reduce between two processes against NCCL called from C++",
	Source: h.Source{Text: peers, Flags: []string{"-lnccl"}},
	Cases: []h.Case{
		{Name: "all-reduce-8B", Size: "8 bytes", Peer: "NCCL", Target: 1.05, Setup: allReduce(2, 16)},
		{Name: "all-reduce-256MiB", Size: "256 MiB", Peer: "NCCL", Target: 1.05, Setup: allReduce(64<<20, 1)},
	},
}

// allReduce sums n floats, count times in each call of a side.
func allReduce(n, count int) func(*h.Env) h.Pair {
	return func(e *h.Env) h.Pair {
		n := e.Size(n, 2)
		dst, src := h.Make[float32](e, n), h.Random[float32](e, n, 1, 2)
		// A deadline is part of what a careful program pays for.
		ctx, cancel := context.WithTimeout(context.Background(), 5*time.Minute)
		e.Cleanup(func() error {
			cancel()
			return nil
		})
		j, err := join(ctx, e, n, count)
		if e.Fail(err) {
			return h.Pair{}
		}
		sides := [...]func() error{
			h.Repeat(count, func() error { return j.comm.Queue(ctx, e.Stream, nccl.AllReduce(dst, src, nccl.Sum)) }),
			e.Peer("allReduce", h.Arg(j.comm.Handle()), e.Ptr(dst), e.Ptr(src), h.Int(n), h.Int(count)),
		}
		if j.comm.Rank() == 1 {
			e.Fail(follow(sides[:]))
			return h.Pair{Go: func() error { return nil }}
		}
		p := h.Pair{Go: j.together(0, sides[0]), Peer: j.together(1, sides[1]), Ops: count, Check: h.Agree(e, 0, dst), Note: j.layout}
		if count > 1 && j.comm.Size() > 1 {
			p.Note += queueingTimes(e, j, sides, count)
		}
		return p
	}
}

// queueingTimes gives the host's share, which ranks that take turns on one GPU would hide.
func queueingTimes(e *h.Env, j *job, sides [2]func() error, count int) string {
	best := [2]time.Duration{time.Hour, time.Hour}
	for turn := range 12 {
		i := turn % 2
		e.Fail(cmp.Or(j.together(i, func() error {
			start := time.Now()
			defer func() { best[i] = min(best[i], time.Since(start)) }()
			return sides[i]()
		})(), e.Stream.Sync()))
	}
	return fmt.Sprintf("; queueing takes %.1f µs, and %.1f µs from C++", best[0].Seconds()*1e6/float64(count), best[1].Seconds()*1e6/float64(count))
}
