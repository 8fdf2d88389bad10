package cpu

import (
	"bytes"

	"github.com/gouda-gpu/gouda/internal/device"
	"github.com/gouda-gpu/gouda/internal/device/hostmem"
)

func (q *queue) Fill(dst device.Span, pattern []byte) error { return q.FillRegion(dst.Line(), pattern) }

func (q *queue) FillRegion(dst device.Region, pattern []byte) error {
	memory, shape, pattern := dst.Host(), dst.Shape, bytes.Clone(pattern)
	return q.Call(func() {
		row, size := memory[:shape.Width], len(pattern)
		hostmem.Split((len(row)+size-1)/size, size, func(lo, hi int) { repeat(row[lo*size:min(hi*size, len(row))], pattern) })
		hostmem.Split(shape.Rows*shape.Layers-1, len(row), func(lo, hi int) {
			for i := lo; i < hi; i++ {
				copy(memory[shape.RowOffset(1+i):], row)
			}
		})
	})
}

func repeat(memory, pattern []byte) {
	// Doubling stops at a size that stays in the cache.
	const longestCopy = 32 << 10
	run := copy(memory, pattern)
	for filled := run; filled < len(memory); {
		filled += copy(memory[filled:], memory[:run])
		if run < longestCopy {
			run = filled
		}
	}
}

func (q *queue) Copy(dst, src device.Span) error { return q.copyBytes(dst.Host(), src.Host()) }

func (q *queue) copyBytes(dst, src []byte) error { return q.Call(func() { hostmem.Copy(dst, src) }) }

// A box is a region with its memory looked up, which a task may use after the buffer is freed.
type box struct {
	memory []byte
	device.Shape
}

func boxOf(r device.Region) box { return box{r.Host(), r.Shape} }

func (q *queue) CopyRegion(dst, src device.Region) error { return q.copyBox(boxOf(dst), boxOf(src)) }

func (q *queue) copyBox(dst, src box) error {
	if dst.IsDense() && src.IsDense() {
		return q.copyBytes(dst.memory, src.memory)
	}
	return q.Call(func() { device.CopyRows(dst.memory, dst.Shape, src.memory, src.Shape) })
}

func (q *queue) Upload(op string, dst device.Span, src []byte) error {
	mustWait := false
	err := q.stream.Locked(op, []*device.Resource{dst.Resource()}, func() error {
		switch {
		case !q.isRunning():
			hostmem.Copy(dst.Host(), src)
			return nil
		case len(src) <= device.MaxBufferedUpload && q.buffered.Load() < device.MaxBufferedUpload:
			memory, saved := dst.Host(), bytes.Clone(src)
			q.buffered.Add(int64(len(saved)))
			return q.Call(func() { q.buffered.Add(-int64(copy(memory, saved))) })
		}
		mustWait = true
		return q.copyBytes(dst.Host(), src)
	})
	if err != nil || !mustWait {
		return err
	}
	return q.stream.AwaitAll(op)
}

func (q *queue) Download(op string, dst []byte, src device.Span) error {
	err := q.stream.Locked(op, []*device.Resource{src.Resource()}, func() error {
		if q.isRunning() {
			return q.copyBytes(dst, src.Host())
		}
		hostmem.Copy(dst, src.Host())
		return nil
	})
	if err != nil {
		return err
	}
	return q.stream.AwaitAll(op)
}
