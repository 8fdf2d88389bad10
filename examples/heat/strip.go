package main

import (
	"context"
	"errors"
	"time"

	"github.com/gouda-gpu/gouda/cuda"
	"github.com/gouda-gpu/gouda/nccl"
)

// A strip is one rank's rows of the plate, numbered from 1. Rows 0 and height+1
// are copies of the neighbours' outer rows, or the plate's cold border.
type strip struct {
	comm     *nccl.Comm
	stream   *cuda.Stream
	patience time.Duration

	width, height int
	top           int // the plate's number for row 1
	now, next     cuda.Buffer[float64]
}

func newStrip(comm *nccl.Comm, n int, patience time.Duration) (p *strip, err error) {
	from, to := n*comm.Rank()/comm.Size(), n*(comm.Rank()+1)/comm.Size()
	p = &strip{comm: comm, stream: comm.Device().Stream(), patience: patience, width: n + 2, height: to - from, top: from + 1}
	if p.now, err = cuda.Make[float64](p.stream, p.width*(p.height+2)); err != nil {
		return nil, err
	}
	if p.next, err = cuda.Make[float64](p.stream, p.now.Len()); err != nil {
		return nil, err
	}
	return p, launchWarm(p.stream, cuda.Over2D(n, p.height), p.rows(p.now, 1, p.height), p.width, p.top)
}

// rows returns rows first to last of b.
func (p *strip) rows(b cuda.Buffer[float64], first, last int) cuda.Buffer[float64] {
	return b.Slice(first*p.width, (last+1)*p.width)
}

// patiently calls f and waits for what it queued, but not for a dead rank.
func (p *strip) patiently(f func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(context.Background(), p.patience)
	defer cancel()
	if err := f(ctx); err != nil {
		return err
	}
	return p.comm.Sync(ctx, p.stream)
}

// step queues one step. The inner rows need no neighbour, so they go on s while a
// branch swaps the outer rows and then works on those.
func (p *strip) step(ctx context.Context, s *cuda.Stream) error {
	branch, err := s.Fork()
	if err != nil {
		return err
	}
	var swap []nccl.Op
	if above := p.comm.Rank() - 1; above >= 0 {
		swap = append(swap, nccl.Send(p.rows(p.now, 1, 1), above), nccl.Recv(p.rows(p.now, 0, 0), above))
	}
	if below := p.comm.Rank() + 1; below < p.comm.Size() {
		swap = append(swap, nccl.Send(p.rows(p.now, p.height, p.height), below), nccl.Recv(p.rows(p.now, p.height+1, p.height+1), below))
	}
	update := func(s *cuda.Stream, first, last int) error {
		if first > last {
			return nil
		}
		return launchDiffuse(s, cuda.Over2D(p.width-2, last-first+1), p.rows(p.next, first, last), p.rows(p.now, first-1, last+1), p.width)
	}
	err = errors.Join(
		p.comm.Queue(ctx, branch, swap...),
		update(s, 2, p.height-1),
		update(branch, 1, 1),
		update(branch, max(p.height, 2), p.height),
		s.WaitFor(branch),
	)
	p.now, p.next = p.next, p.now
	return err
}

// record returns a graph of count steps.
func (p *strip) record(count int) (g *cuda.Graph, err error) {
	err = p.patiently(func(ctx context.Context) (err error) {
		g, err = p.comm.Device().Record(func(s *cuda.Stream) (err error) {
			for i := 0; i < count && err == nil; i++ {
				err = p.step(ctx, s)
			}
			return err
		})
		return err
	})
	return g, err
}

// advance makes steps, and returns how long they took.
func (p *strip) advance(steps int) (time.Duration, error) {
	const batch = 50 // even, so that a batch leaves now and next as it found them
	full, err := p.record(batch)
	if err != nil {
		return 0, err
	}
	defer full.Close()
	rest, err := p.record(steps % batch)
	if err != nil {
		return 0, err
	}
	defer rest.Close()

	start := time.Now()
	for i := 0; i < steps/batch && err == nil; i++ {
		err = p.patiently(func(context.Context) error { return full.Launch(p.stream) })
	}
	if err == nil {
		err = p.patiently(func(context.Context) error { return rest.Launch(p.stream) })
	}
	return time.Since(start), err
}

// check compares the whole plate with the exact answer after steps.
func (p *strip) check(steps int) (worst float64, checksum uint64, err error) {
	s := p.stream
	distance, err := cuda.Make[float64](s, 1)
	if err != nil {
		return 0, 0, err
	}
	sum, err := cuda.Make[uint64](s, 1)
	if err != nil {
		return 0, 0, err
	}
	err = p.patiently(func(ctx context.Context) error {
		return errors.Join(
			launchCompare(s, s.Device().FullGrid(), distance, sum, p.rows(p.now, 1, p.height), p.width, p.top, decay(p.width, steps)),
			p.comm.Queue(ctx, s, nccl.AllReduce(distance, distance, nccl.Max), nccl.AllReduce(sum, sum, nccl.Sum)),
		)
	})
	if err == nil {
		worst, err = distance.Get(s, 0)
	}
	if err == nil {
		checksum, err = sum.Get(s, 0)
	}
	return worst, checksum, err
}
