package nccl

import (
	"github.com/gouda-gpu/gouda/cuda"
	"github.com/gouda-gpu/gouda/driver"
	"github.com/gouda-gpu/gouda/internal/bindings/nccl"
	"github.com/gouda-gpu/gouda/internal/device"
)

// An Op describes an operation. It does nothing until [Comm.Queue] is given it,
// which may be done many times.
type Op struct {
	kind           kind
	dst, src       device.Span
	dstLen, srcLen int
	element        nccl.DataType
	reduction      Reduction
	rank           int // the root or the peer
}

type kind int

const (
	allReduce kind = iota + 1
	reduce
	reduceScatter
	broadcast
	allGather
	send
	recv
)

func (k kind) String() string {
	return "nccl." + [...]string{"Op", "AllReduce", "Reduce", "ReduceScatter", "Broadcast", "AllGather", "Send", "Recv"}[k]
}

func newOp[T any](k kind, dst, src cuda.Buffer[T], rank int) Op {
	return Op{
		kind: k, rank: rank, dstLen: dst.Len(), srcLen: src.Len(),
		dst: device.Buffer[T](dst).Span(), src: device.Buffer[T](src).Span(),
	}
}

func newReduction[T Number](k kind, dst, src cuda.Buffer[T], r Reduction, root int) Op {
	o := newOp(k, dst, src, root)
	o.element, o.reduction = elementType[T](), r
	return o
}

// AllReduce combines every rank's src, element by element, into every rank's
// dst. The two have one length, and are the same buffer or do not overlap.
func AllReduce[T Number](dst, src cuda.Buffer[T], r Reduction) Op {
	return newReduction(allReduce, dst, src, r, 0)
}

// Reduce is [AllReduce] with the result on root alone. The other ranks' dst is
// left as it is, and may be the zero Buffer.
func Reduce[T Number](dst, src cuda.Buffer[T], r Reduction, root int) Op {
	return newReduction(reduce, dst, src, r, root)
}

// ReduceScatter is [AllReduce] with the result cut into equal parts, one for each
// rank. src is Size times as long as dst; dst is this rank's part of src, or
// does not overlap it.
func ReduceScatter[T Number](dst, src cuda.Buffer[T], r Reduction) Op {
	return newReduction(reduceScatter, dst, src, r, 0)
}

// Broadcast copies root's b to every other rank's.
func Broadcast[T any](b cuda.Buffer[T], root int) Op { return newOp(broadcast, b, b, root) }

// AllGather puts every rank's src in every rank's dst, in order of rank. dst is
// Size times as long as src; src is this rank's part of dst, or does not overlap it.
func AllGather[T any](dst, src cuda.Buffer[T]) Op { return newOp(allGather, dst, src, 0) }

// Send sends src to a rank, which must queue a [Recv] of the same length.
// Messages between two ranks keep their order. A rank may send to itself, if it
// receives in the same group.
func Send[T any](src cuda.Buffer[T], to int) Op { return newOp(send, cuda.Buffer[T]{}, src, to) }

// Recv receives into dst what a rank gave to [Send].
func Recv[T any](dst cuda.Buffer[T], from int) Op { return newOp(recv, dst, cuda.Buffer[T]{}, from) }

func (o *Op) invalid(format string, args ...any) error {
	return device.Errorf(cuda.ErrInvalid, o.kind.String(), format, args...)
}

// check refuses what rank, of size ranks, cannot do.
func (o *Op) check(rank, size int) error {
	switch {
	case o.kind == 0:
		return o.invalid("the zero Op is no operation")
	case o.rank < 0 || o.rank >= size:
		return o.invalid("there is no rank %d of %d", o.rank, size)
	case o.reduction < Sum || o.reduction > Average:
		return o.invalid("unknown reduction %d", o.reduction)
	}
	switch o.kind {
	case allReduce, reduce:
		if o.kind == reduce && rank != o.rank && o.dstLen == 0 {
			return nil
		}
		if o.dstLen != o.srcLen {
			return o.invalid("dst has length %d, and src %d", o.dstLen, o.srcLen)
		}
		return o.checkOverlap(o.src, o.dst, 0)
	case reduceScatter:
		if o.srcLen%size != 0 || o.srcLen/size != o.dstLen {
			return o.invalid("src has length %d, not %d for each of %d ranks", o.srcLen, o.dstLen, size)
		}
		return o.checkOverlap(o.src, o.dst, rank)
	case allGather:
		if o.dstLen%size != 0 || o.dstLen/size != o.srcLen {
			return o.invalid("dst has length %d, not %d for each of %d ranks", o.dstLen, o.srcLen, size)
		}
		return o.checkOverlap(o.dst, o.src, rank)
	}
	return nil
}

// checkOverlap lets part overlap whole only as its part of that index.
func (o *Op) checkOverlap(whole, part device.Span, index int) error {
	if device.Overlap(whole, part) && (part.Allocation != whole.Allocation || part.Offset != whole.Offset+index*part.Size) {
		return o.invalid("dst and src overlap, and not as the operation in place would have them")
	}
	return nil
}

func (o *Op) empty() bool { return o.dst.Size == 0 && o.src.Size == 0 }

// issue hands the operation to NCCL, to which all but reductions are bytes.
func (o *Op) issue(comm nccl.Comm, s driver.Stream) error {
	dst, src := driver.DevicePtr(o.dst.Addr()), driver.DevicePtr(o.src.Addr())
	r, rank := reductions[o.reduction], int32(o.rank)
	switch o.kind {
	case allReduce:
		return nccl.AllReduce(src, dst, uint64(o.srcLen), o.element, r, comm, s)
	case reduce:
		return nccl.Reduce(src, dst, uint64(o.srcLen), o.element, r, rank, comm, s)
	case reduceScatter:
		return nccl.ReduceScatter(src, dst, uint64(o.dstLen), o.element, r, comm, s)
	case broadcast:
		return nccl.Broadcast(src, dst, uint64(o.src.Size), nccl.Uint8, rank, comm, s)
	case allGather:
		return nccl.AllGather(src, dst, uint64(o.src.Size), nccl.Uint8, comm, s)
	case send:
		return nccl.Send(src, uint64(o.src.Size), nccl.Uint8, rank, comm, s)
	}
	return nccl.Recv(dst, uint64(o.dst.Size), nccl.Uint8, rank, comm, s)
}
