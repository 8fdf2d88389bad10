package fakedriver

import (
	"bytes"
	"crypto/rand"
	"os"
	"reflect"
	"slices"
	"sync/atomic"
	"unsafe"

	"github.com/gouda-gpu/gouda/driver"
	"github.com/gouda-gpu/gouda/internal/bindings/nccl"
)

// A job is the ranks that share an id, and the messages between them.
type job struct {
	size, joined int
	mail         map[route][][]byte
}

type route struct {
	from, to   int
	collective bool
}

type communicator struct {
	job     *job
	rank    int
	aborted bool
	failure nccl.Result
}

// A group is what GroupEnd has left to do, phase by phase. Sends go first, so
// that no order of operations within a group can deadlock.
type group [3][]func()

const (
	sending = iota
	receiving
	reclaiming
)

// ReportRemoteError makes every communicator report that a peer has gone.
func (d *Driver) ReportRemoteError() {
	d.mu.Lock()
	defer d.mu.Unlock()
	for _, o := range d.objects {
		if c, ok := o.value.(*communicator); ok {
			c.failure = nccl.RemoteError
		}
	}
}

func (d *Driver) inGroup(phase int, f func()) {
	if g := d.thread().group; g != nil {
		g[phase] = append(g[phase], f)
	} else {
		f()
	}
}

// A Join is what NCCL was given for one rank.
type Join struct {
	ID         nccl.UniqueId
	Rank, Size int
	Interface  string // $NCCL_SOCKET_IFNAME
}

// Joins returns every rank's joining so far.
func (d *Driver) Joins() []Join {
	d.mu.Lock()
	defer d.mu.Unlock()
	return slices.Clone(d.joins)
}

func needIDs() {
	if os.Getenv("NCCL_COMM_ID") != "" {
		misused(driver.Result(nccl.InvalidUsage), "with $NCCL_COMM_ID set, NCCL disregards IDs")
	}
}

// initRank gives out the handle before it waits for the others, as NCCL does.
func (d *Driver) initRank(handle *nccl.Comm, size int32, id nccl.UniqueId, rank int32, _ uintptr) {
	d.current()
	needIDs()
	d.joins = append(d.joins, Join{id, int(rank), int(size), os.Getenv("NCCL_SOCKET_IFNAME")})
	j := d.jobs[id]
	if d.config.RemoteRanks {
		j = &job{joined: int(size) - 1, mail: map[route][][]byte{}}
	}
	require(j != nil, driver.Result(nccl.InvalidArgument))
	c := &communicator{job: j, rank: int(rank)}
	j.size, j.joined = int(size), j.joined+1
	(*atomic.Uintptr)(unsafe.Pointer(handle)).Store(d.add("communicator", nil, c))
	for d.changed.Broadcast(); j.joined < j.size && !c.aborted; {
		d.changed.Wait()
	}
	require(!c.aborted, driver.Result(nccl.InternalError))
}

// A transfer is an operation as messages: the source goes to some ranks, and
// what comes from some ranks is combined into the destination.
type transfer struct {
	src, dst         driver.DevicePtr
	srcSize, dstSize uint64
	to, from         []int
	collective       bool
	combine          func(messages [][]byte) []byte
}

func (d *Driver) transfer(c *communicator, on driver.Stream, t transfer) {
	s := d.stream(on)
	send := func() error {
		source, err := d.memory.bytes(uint64(t.src), t.srcSize)
		d.mu.Lock()
		defer d.mu.Unlock()
		for _, to := range t.to {
			r := route{c.rank, to, t.collective}
			c.job.mail[r] = append(c.job.mail[r], bytes.Clone(source))
		}
		d.changed.Broadcast()
		return err
	}
	receive := func() error {
		d.mu.Lock()
		defer d.mu.Unlock()
		var messages [][]byte
		for _, from := range t.from {
			r := route{from, c.rank, t.collective}
			for len(c.job.mail[r]) == 0 && !c.aborted {
				d.changed.Wait()
			}
			if c.aborted {
				return nil
			}
			messages, c.job.mail[r] = append(messages, c.job.mail[r][0]), c.job.mail[r][1:]
		}
		target, err := d.memory.bytes(uint64(t.dst), t.dstSize)
		copy(target, t.combine(messages))
		return err
	}
	if len(t.to) > 0 {
		d.inGroup(sending, func() { d.enqueue(s, send) })
	}
	if len(t.from) > 0 {
		d.inGroup(receiving, func() { d.enqueue(s, receive) })
	}
}

func (c *communicator) everyone() []int {
	ranks := make([]int, c.job.size)
	for i := range ranks {
		ranks[i] = i
	}
	return ranks
}

// everyoneIf returns all ranks if this one is root, and otherwise none.
func (c *communicator) everyoneIf(root int32) []int {
	if c.rank != int(root) {
		return nil
	}
	return c.everyone()
}

func concatenate(messages [][]byte) []byte { return slices.Concat(messages...) }

func reduce[T int8 | uint8 | int32 | uint32 | int64 | uint64 | float32 | float64](op nccl.RedOp, messages [][]byte) []byte {
	view := func(b []byte) []T {
		return unsafe.Slice((*T)(unsafe.Pointer(&b[0])), uintptr(len(b))/unsafe.Sizeof(T(0)))
	}
	result := view(messages[0])
	for _, message := range messages[1:] {
		for i, x := range view(message) {
			a := result[i]
			result[i] = [...]T{nccl.Sum: a + x, nccl.Prod: a * x, nccl.Max: max(a, x), nccl.Min: min(a, x), nccl.Avg: a + x}[op]
		}
	}
	for i := range result {
		if op == nccl.Avg {
			result[i] /= T(len(messages))
		}
	}
	return messages[0]
}

// reducer returns the size of a type, and the function that reduces messages of it.
func reducer(t nccl.DataType, op nccl.RedOp) (uint64, func([][]byte) []byte) {
	types := []struct {
		size   uint64
		reduce func(nccl.RedOp, [][]byte) []byte
	}{
		nccl.Int8: {1, reduce[int8]}, nccl.Uint8: {1, reduce[uint8]}, nccl.Int32: {4, reduce[int32]}, nccl.Uint32: {4, reduce[uint32]},
		nccl.Int64: {8, reduce[int64]}, nccl.Uint64: {8, reduce[uint64]}, nccl.Float32: {4, reduce[float32]}, nccl.Float64: {8, reduce[float64]},
	}
	if int(t) >= len(types) || types[t].reduce == nil {
		misused(driver.Result(nccl.InvalidArgument), "the scripted NCCL lacks type %d", t)
	}
	return types[t].size, func(messages [][]byte) []byte { return types[t].reduce(op, messages) }
}

func sizeOf(t nccl.DataType) uint64 {
	size, _ := reducer(t, nccl.Sum)
	return size
}

func init() {
	for _, text := range []any{nccl.GetErrorString, nccl.GetLastError} {
		register(reflect.ValueOf(text), func(*Driver, unsafe.Pointer) {})
	}
	handle1(nccl.GetVersion, func(_ *Driver, version *int32) { *version = 22903 })
	handle1(nccl.GetUniqueId, func(d *Driver, id *nccl.UniqueId) {
		needIDs()
		copy(id.Internal[:], rand.Text())
		d.jobs[*id] = &job{mail: map[route][][]byte{}}
	})
	handle5(nccl.CommInitRankConfig, (*Driver).initRank)
	handle2(nccl.CommGetAsyncError, func(d *Driver, handle nccl.Comm, result *nccl.Result) {
		*result = find[communicator](d, handle).failure
	})
	handle1(nccl.CommDestroy, func(d *Driver, handle nccl.Comm) { remove[communicator](d, handle) })
	handle1(nccl.CommAbort, func(d *Driver, handle nccl.Comm) {
		find[communicator](d, handle).aborted = true
		d.changed.Broadcast()
		d.inGroup(reclaiming, func() { remove[communicator](d, handle) })
	})
	handle0(nccl.GroupStart, func(d *Driver) { d.thread().group = &group{} })
	handle0(nccl.GroupEnd, func(d *Driver) {
		g := d.thread().group
		if g == nil {
			misused(driver.Result(nccl.InvalidUsage), "this thread has no group")
		}
		d.thread().group = nil
		for _, f := range slices.Concat(g[:]...) {
			f()
		}
	})

	handle7(nccl.AllReduce, func(d *Driver, src, dst driver.DevicePtr, n uint64, t nccl.DataType, op nccl.RedOp, handle nccl.Comm, on driver.Stream) {
		c := find[communicator](d, handle)
		size, combine := reducer(t, op)
		d.transfer(c, on, transfer{src, dst, n * size, n * size, c.everyone(), c.everyone(), true, combine})
	})
	handle8(nccl.Reduce, func(d *Driver, src, dst driver.DevicePtr, n uint64, t nccl.DataType, op nccl.RedOp, root int32, handle nccl.Comm, on driver.Stream) {
		c := find[communicator](d, handle)
		size, combine := reducer(t, op)
		d.transfer(c, on, transfer{src, dst, n * size, n * size, []int{int(root)}, c.everyoneIf(root), true, combine})
	})
	handle7(nccl.ReduceScatter, func(d *Driver, src, dst driver.DevicePtr, n uint64, t nccl.DataType, op nccl.RedOp, handle nccl.Comm, on driver.Stream) {
		c := find[communicator](d, handle)
		size, combine := reducer(t, op)
		share := func(messages [][]byte) []byte { return combine(messages)[uint64(c.rank)*n*size:] }
		d.transfer(c, on, transfer{src, dst, n * size * uint64(c.job.size), n * size, c.everyone(), c.everyone(), true, share})
	})
	handle7(nccl.Broadcast, func(d *Driver, src, dst driver.DevicePtr, n uint64, t nccl.DataType, root int32, handle nccl.Comm, on driver.Stream) {
		c, size := find[communicator](d, handle), n*sizeOf(t)
		d.transfer(c, on, transfer{src, dst, size, size, c.everyoneIf(root), []int{int(root)}, true, concatenate})
	})
	handle6(nccl.AllGather, func(d *Driver, src, dst driver.DevicePtr, n uint64, t nccl.DataType, handle nccl.Comm, on driver.Stream) {
		c, size := find[communicator](d, handle), n*sizeOf(t)
		d.transfer(c, on, transfer{src, dst, size, size * uint64(c.job.size), c.everyone(), c.everyone(), true, concatenate})
	})
	handle6(nccl.Send, func(d *Driver, src driver.DevicePtr, n uint64, t nccl.DataType, peer int32, handle nccl.Comm, on driver.Stream) {
		d.transfer(find[communicator](d, handle), on, transfer{src: src, srcSize: n * sizeOf(t), to: []int{int(peer)}})
	})
	handle6(nccl.Recv, func(d *Driver, dst driver.DevicePtr, n uint64, t nccl.DataType, peer int32, handle nccl.Comm, on driver.Stream) {
		d.transfer(find[communicator](d, handle), on, transfer{dst: dst, dstSize: n * sizeOf(t), from: []int{int(peer)}, combine: concatenate})
	})
}
