package gpu

import (
	_ "embed"
	"math"
	"sync/atomic"
	"unsafe"

	"github.com/gouda-gpu/gouda/internal/abi"
	"github.com/gouda-gpu/gouda/internal/device"
	"github.com/gouda-gpu/gouda/kernel"
)

// A kernel copies its launch's tag into the fault record, so the tag can say at no cost which launch
// it was. From the lowest bit, it has the kernel's number, whether the launch was recorded into a
// graph, and the low bits of the launch's position in its stream.
const (
	kernelBits    = 24
	inGraphBit    = 1 << kernelBits
	positionShift = kernelBits + 1
)

var (
	//go:embed checkpoint.ptx
	checkpointPTX string
	//go:embed load_fault.ptx
	loadFaultPTX string
)

// checkpointKernel takes the address of a stream's fault word, the address of its last clean
// position, and a position to store there unless the word is set.
var checkpointKernel = abi.FromPTX("checkpoint", abi.HeaderBytes+24, "gouda_checkpoint", checkpointPTX)

// loadFaultKernel takes the address of a pointer to a fault word, and the address to copy the word to.
var loadFaultKernel = abi.FromPTX("loadFault", abi.HeaderBytes+16, "gouda_load_fault", loadFaultPTX)

func (q *queue) tag(kernel uint64) uint64 {
	if q.graph != nil {
		return kernel | inGraphBit
	}
	return kernel | q.stream.NextPosition()<<positionShift
}

func (q *queue) Fault() device.PlacedFault {
	shared := q.status.shared
	if q.graph != nil || atomic.LoadUint32(&shared.fault.Ready) == 0 {
		return device.PlacedFault{}
	}
	record := &shared.fault
	fault := describeFault(record, q.gpu.kernels.byTag(record.Tag))
	if record.Tag&inGraphBit != 0 {
		return device.PlacedFault{Err: fault, Position: atomic.LoadUint64(&shared.lastClean) + 1, InGraph: true}
	}
	next := q.stream.NextPosition()
	age := (next - record.Tag>>positionShift) & (math.MaxUint64 >> positionShift)
	return device.PlacedFault{Err: fault, Position: next - min(age, next)}
}

func describeFault(record *abi.Fault, k *abi.Kernel) *device.Fault {
	if k == nil || int(record.Site) >= len(k.Sites) {
		return &device.Fault{Kernel: "?", Message: "the fault record was overwritten, perhaps by an unchecked kernel"}
	}
	site := &k.Sites[record.Site]
	position := func(p [3]uint32) kernel.Dim3 { return kernel.Dim3{X: int(p[0]), Y: int(p[1]), Z: int(p[2])} }
	return &device.Fault{
		Kernel: k.Name, File: site.File, Line: site.Line, Message: site.Message(record.X, record.Y),
		Block: position(record.Block), Thread: position(record.Thread),
	}
}

func (q *queue) SetFault() { atomic.StoreUint32(&q.status.shared.fault.Ready, 1) }

func (q *queue) ClearFault() error {
	if err := q.zeroClaim(q.status); err != nil {
		return err
	}
	q.cleared++
	q.status.shared.fault, q.status.shared.lastClean = abi.Fault{}, 0
	return nil
}

func (q *queue) zeroClaim(st *statusBlock) error {
	return q.set(st.address+uint64(unsafe.Offsetof(abi.Status{}.Claimed)), 4, []byte{0})
}

func (q *queue) Checkpoint(position uint64) error {
	st := q.status
	word := st.mapped + uint64(unsafe.Offsetof(st.shared.fault)+unsafe.Offsetof(st.shared.fault.Ready))
	return q.launchOwn(checkpointKernel, 1, 1, word, st.mapped+uint64(unsafe.Offsetof(st.shared.lastClean)), position)
}

// LoadFault queues a kernel that sets the first element of dst to 1 if the stream has failed by then,
// and otherwise to 0. In a graph, that is the stream that launches it. A library's work on the GPU
// can so pass a fault on, as a collective does to other ranks.
func LoadFault(op string, s *device.Stream, dst device.Buffer[uint32]) error {
	if err := s.FlushFault(op); err != nil {
		return err
	}
	q, ok := s.Backend().(*queue)
	if !ok {
		return device.NeedsGPU(op)
	}
	return s.Locked(op, []*device.Resource{dst.Resource()}, func() error {
		// Ready is the first field of the record that the status points to.
		return q.launchOwn(loadFaultKernel, 1, 1, q.status.address+uint64(unsafe.Offsetof(abi.Status{}.Fault)), dst.Slice(0, 1).Addr())
	})
}
