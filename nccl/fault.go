package nccl

import (
	"cmp"

	"github.com/gouda-gpu/gouda/driver"
	"github.com/gouda-gpu/gouda/internal/bindings/nccl"
	"github.com/gouda-gpu/gouda/internal/device/gpu"
)

// A stream's fault travels with its data, as one more word in the same group: behind each message,
// and in one all-reduce for all of the group's collective operations. Messages cannot share a word,
// since their two ends need not group them alike.

func (o *Op) receivesFault(rank int) bool { return o.kind == recv && o.rank != rank && !o.empty() }

func countReceives(ops []Op, rank int) (n int) {
	for i := range ops {
		if ops[i].receivesFault(rank) {
			n++
		}
	}
	return n
}

func issueWithFaults(comm nccl.Comm, s driver.Stream, rank int, ops []Op, words gpu.FaultWords) error {
	collective := false
	for i := range ops {
		o := &ops[i]
		if o.empty() {
			continue
		}
		err := o.issue(comm, s)
		switch {
		case o.receivesFault(rank):
			err = cmp.Or(err, nccl.Recv(words.Received, 1, nccl.Uint32, int32(o.rank), comm, s))
			words.Received += gpu.FaultWordBytes
		case o.kind == send && o.rank != rank:
			err = cmp.Or(err, nccl.Send(words.Own, 1, nccl.Uint32, int32(o.rank), comm, s))
		case o.kind != send && o.kind != recv:
			collective = true
		}
		if err != nil {
			return err
		}
	}
	if !collective {
		return nil
	}
	return nccl.AllReduce(words.Own, words.Own, 1, nccl.Uint32, nccl.Max, comm, s)
}
