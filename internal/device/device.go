package device

import (
	"cmp"
	"errors"
	"os"
	"slices"
	"sync"
	"sync/atomic"
)

// A Device is one opening of a GPU or of the CPU.
type Device struct {
	info          Info
	backend       backend
	active        activeCalls
	broken        *atomic.Pointer[Error] // shared by all Devices of one context
	waitMode      atomic.Int32
	defaultStream *Stream

	registry    registry
	releasing   sync.WaitGroup // resources that were freed and wait for their streams
	attachments attachments

	mu      sync.Mutex
	streams []*Stream

	namedMu sync.Mutex
	named   map[string]*Stream
}

func newDevice(info Info) *Device {
	d := &Device{info: info, broken: new(atomic.Pointer[Error]), named: map[string]*Stream{}}
	d.active.empty = make(chan struct{})
	d.registry.init(os.Getenv(leaksVariable) != "")
	return d
}

// start gives a new device its backend, which it closes if it fails.
func (d *Device) start(b backend) (*Device, error) {
	d.backend = b
	s, err := d.newStream("cuda.Open", 0, nil)
	if err != nil {
		_ = b.close() // err says more
		return nil, err
	}
	d.defaultStream = s
	d.sweepAfterNextCollection()
	return d, nil
}

// Info describes the device.
func (d *Device) Info() Info { return d.info }

// IsGPU reports whether the device is a GPU.
func (d *Device) IsGPU() bool { return d.info.IsGPU }

// Ordinal returns the driver's number for the GPU, or -1 for the CPU.
func (d *Device) Ordinal() int { return d.info.Ordinal }

// Stream returns the default stream.
func (d *Device) Stream() *Stream { return d.defaultStream }

// enter holds off Close until d.active.leave.
func (d *Device) enter(op string) error {
	if d == nil || d.backend == nil {
		return Errorf(ErrInvalid, op, "the device is nil or was not made by Open")
	}
	if !d.active.enter() {
		return Errorf(ErrClosed, op, "the device is closed")
	}
	if err := d.contextErr(op); err != nil {
		d.active.leave()
		return err
	}
	return nil
}

// Do calls f with the device's context current, and holds off Close meanwhile.
func (d *Device) Do(op string, f func() error) error {
	if err := d.enter(op); err != nil {
		return err
	}
	defer d.active.leave()
	return d.Check(op, d.backend.bind(f))
}

// DoOnGPU is Do for what has no meaning on the CPU.
func (d *Device) DoOnGPU(op string, f func() error) error {
	if f == nil {
		return NilFunction(op)
	}
	return d.Do(op, func() error {
		if !d.IsGPU() {
			return needsGPU(op)
		}
		return f()
	})
}

func needsGPU(op string) error {
	return Errorf(errors.ErrUnsupported, op, "this needs a GPU, and the device is the CPU")
}

func (d *Device) openStreams() []*Stream {
	d.mu.Lock()
	defer d.mu.Unlock()
	return slices.Clone(d.streams)
}

// Sync waits for every stream, and returns their faults without clearing them.
// It goes stream by stream since waiting for the context would spoil a recording.
func (d *Device) Sync() error {
	const op = "cuda.Device.Sync"
	if err := d.enter(op); err != nil {
		return err
	}
	defer d.active.leave()
	var faults []error
	for _, s := range d.openStreams() {
		if s.recording != nil {
			continue
		}
		if err := s.awaitAll(op); err != nil {
			return err
		}
		faults = append(faults, s.peekFault())
	}
	return join(faults)
}

// Close waits for all work, frees all that the device handed out, and returns the streams' faults.
func (d *Device) Close() error {
	const op = "cuda.Device.Close"
	if d == nil || d.backend == nil || !d.active.close() {
		return nil
	}
	d.reportLeaks(os.Stderr)
	var faults []error
	var failure error
	streams := d.openStreams()
	for _, s := range streams {
		if s.recording != nil {
			s.recording.abandon()
			continue
		}
		s.refuseWork()
		failure = cmp.Or(failure, s.retire(op))
		faults = append(faults, s.peekFault())
	}
	d.releasing.Wait()
	for _, s := range streams {
		failure = cmp.Or(failure, s.destroy(op))
	}
	// Newest first, so that each resource goes before those that it holds.
	for l := d.registry.newest(); l != nil; l = d.registry.newest() {
		failure = cmp.Or(failure, l.evict(op))
	}
	failure = cmp.Or(failure, d.Check(op, d.attachments.close(d)))
	failure = cmp.Or(failure, d.Check(op, d.backend.close()), d.contextErr(op))
	return join(append(faults, failure))
}

// join is errors.Join, but returns a lone error as it is, so that a type assertion finds a *Fault.
func join(errs []error) error {
	errs = slices.DeleteFunc(errs, func(err error) bool { return err == nil })
	if len(errs) == 1 {
		return errs[0]
	}
	return errors.Join(errs...)
}

// AvailableMemory returns how many bytes nobody has allocated.
func (d *Device) AvailableMemory() (free int, err error) {
	err = d.Do("cuda.Device.AvailableMemory", func() error {
		free, err = d.backend.availableMemory()
		return err
	})
	return free, err
}

// Trim gives back memory that is kept for reuse, down to keep bytes.
func (d *Device) Trim(keep int) error {
	const op = "cuda.Device.TrimPool"
	if keep < 0 {
		return Errorf(ErrInvalid, op, "size %d is negative", keep)
	}
	return d.Do(op, func() error {
		if err := d.awaitFrees(op); err != nil {
			return err
		}
		return d.backend.trim(keep)
	})
}
