package gpu

import (
	"cmp"
	_ "embed"
	"unsafe"

	"github.com/gouda-gpu/gouda/driver"
	"github.com/gouda-gpu/gouda/internal/abi"
	"github.com/gouda-gpu/gouda/internal/device"
)

var (
	//go:embed load_fault.ptx
	loadFaultPTX string
	//go:embed merge_faults.ptx
	mergeFaultsPTX string
)

// loadFaultKernel takes the address of a pointer to a fault word, and the address to copy the word to.
var loadFaultKernel = abi.FromPTX("loadFault", abi.HeaderBytes+16, "gouda_load_fault", loadFaultPTX)

// mergeFaultsKernel takes the address of a pointer to a fault word, and the start and end of some
// words. It sets the fault word if any of them is set.
var mergeFaultsKernel = abi.FromPTX("mergeFaults", abi.HeaderBytes+24, "gouda_merge_faults", mergeFaultsPTX)

// FaultWordBytes is the size of a word of FaultWords.
const FaultWordBytes = 4

// FaultWords are the words by which ranks tell each other of faults. Each is 0 unless a stream has failed.
type FaultWords struct {
	// Own is this stream's. It may be sent, and raised in place, which fails the stream.
	Own driver.DevicePtr
	// Received is the first of the words that the work must fill. One that is set fails the stream.
	Received driver.DevicePtr
}

// PrepareExchange loads the kernels that go with exchanges. Later, loading might wait for work that
// waits for other ranks.
func PrepareExchange(op string, d *device.Device) error {
	g, ok := d.Backend().(*backend)
	if !ok {
		return device.NeedsGPU(op)
	}
	return d.Do(op, func() (err error) {
		for _, k := range []*abi.Kernel{loadFaultKernel, mergeFaultsKernel, checkpointKernel} {
			err = cmp.Or(err, g.loadOwn(k))
		}
		return err
	})
}

// Exchange is [device.Stream.Exchange] with the fault words, of which the work receives so many.
//
// Outside a graph, and with none to receive, it adds no launch: a second one for each operation
// would halve how many fit the driver's queue.
func Exchange(op string, s *device.Stream, comm *device.Resource, received int, f func(driver.Stream, FaultWords) error, uses []*device.Resource) error {
	if err := s.Check(op, uses...); err != nil {
		return err
	}
	q := s.Backend().(*queue) // the communicator is of its device
	words, loaded := FaultWords{Own: driver.DevicePtr(q.status.faultWord())}, 0
	if q.graph != nil {
		loaded = 1 // which stream will launch the graph is not known yet
	}
	if loaded+received == 0 {
		return s.Exchange(op, comm, func(handle driver.Stream) error { return f(handle, words) }, uses)
	}
	return s.Scratch(op, (loaded+received)*FaultWordBytes, func(scratch device.Buffer[byte]) error {
		// The fault word is the first field of the record that the status points to.
		pointer, start := q.status.address+uint64(unsafe.Offsetof(abi.Status{}.Fault)), scratch.Span().Addr()
		words.Received = driver.DevicePtr(start + uint64(loaded*FaultWordBytes))
		return s.Exchange(op, comm, func(handle driver.Stream) error {
			if loaded > 0 {
				words.Own = driver.DevicePtr(start)
				if err := q.launchOwn(loadFaultKernel, 1, 1, pointer, start); err != nil {
					return err
				}
			}
			if err := f(handle, words); err != nil {
				return err
			}
			return q.launchOwn(mergeFaultsKernel, 1, 1, pointer, start, start+uint64(scratch.Len()))
		}, append(uses, scratch.Span().Resource()))
	})
}
