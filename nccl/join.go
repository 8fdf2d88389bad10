package nccl

import (
	"cmp"
	"context"
	"encoding/hex"
	"fmt"
	"math"
	"net/netip"
	"os"
	"sync"

	"github.com/gouda-gpu/gouda/cuda"
	"github.com/gouda-gpu/gouda/internal/bindings/nccl"
	"github.com/gouda-gpu/gouda/internal/device"
	"github.com/gouda-gpu/gouda/internal/device/gpu"
)

const maxRanks = math.MaxInt32

// Join opens this process's device and waits for the job's other ranks. The
// launcher's variables give the rank, and the rank within the machine picks the
// GPU, unless $GOUDA_DEVICE does or only one is visible. With no launcher the
// job has one rank, on the device that [cuda.Open] picks.
//
// A process that seems to be part of a job that it cannot join gets an error.
//
// The ranks meet at a port on rank 0's machine; $NCCL_COMM_ID, as host:port,
// overrides the choice. Joining hides that variable from NCCL, so Join must not
// overlap with other joining in the process. ctx bounds the joining only, and if
// it ends first, Join can be called again.
func Join(ctx context.Context) (*Comm, error) {
	const op = "nccl.Join"
	p, err := environment(os.Getenv).placement()
	if err != nil {
		return nil, device.Errorf(cuda.ErrInvalid, op, "%w", err)
	}
	dev, err := openFor(op, p)
	if err != nil {
		return nil, err
	}
	c, err := meet(ctx, op, dev, p)
	if err != nil {
		_ = dev.Close() // err says more
		return nil, err
	}
	c.ownsDevice = true
	return c, nil
}

func openFor(op string, p placement) (*cuda.Device, error) {
	if p.size == 1 || os.Getenv("GOUDA_DEVICE") != "" {
		return cuda.Open("")
	}
	devices, err := cuda.Devices()
	if err != nil {
		return nil, err
	}
	switch gpus := len(devices) - 1; {
	case gpus <= 1: // the launcher may show each rank only its own
		return cuda.Open("gpu")
	case p.localRank < 0:
		return nil, device.Errorf(cuda.ErrInvalid, op, "the launcher does not say which of the machine's %d GPUs is for rank %d; set $GOUDA_DEVICE or $CUDA_VISIBLE_DEVICES for each rank", gpus, p.rank)
	case p.localRank >= gpus:
		return nil, device.Errorf(cuda.ErrNoGPU, op, "rank %d is number %d on a machine with %d GPUs; start one rank for each", p.rank, p.localRank+1, gpus)
	}
	return cuda.Open(devices[p.localRank].ID)
}

func meet(ctx context.Context, op string, dev *cuda.Device, p placement) (*Comm, error) {
	if p.size == 1 {
		return join(ctx, op, dev, ID{}, 0, 1)
	}
	if err := needGPU(op, dev); err != nil {
		return nil, err
	}
	op = fmt.Sprintf("%s: rank %d of %d, meeting at %s", op, p.rank, p.size, p.address)
	id, own, err := p.agreeOnID(ctx)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", op, err)
	}
	defer useNetwork(interfaceOf(own))()
	return join(ctx, op, dev, id, p.rank, p.size)
}

// agreeOnID holds the rendezvous. own is as fetchID returns it.
func (p placement) agreeOnID(ctx context.Context) (id ID, own netip.Addr, err error) {
	if err := checkVersion(); err != nil {
		return id, own, err
	}
	if p.rank > 0 {
		id, own, err = p.fetchID(ctx)
		return id, own, cmp.Or(err, checkReach(own))
	}
	id, err = p.shareID(ctx, func(outer netip.Addr) (ID, error) {
		own = outer
		if err := checkReach(own); err != nil {
			return ID{}, err
		}
		defer useNetwork(interfaceOf(own))()
		return newID()
	})
	return id, own, err
}

// An ID names a job for [JoinID]. It marshals to text.
type ID struct{ raw nccl.UniqueId }

// NewID starts a job. One process calls it and passes the ID to the others, and
// must live until all have joined. An ID serves once.
func NewID() (ID, error) {
	defer useNetwork(anyInterface)()
	id, err := newID()
	if err != nil {
		return ID{}, fmt.Errorf("nccl.NewID: %w", err)
	}
	return id, nil
}

func newID() (id ID, err error) {
	if err := checkVersion(); err != nil {
		return ID{}, err
	}
	sockets := watchSockets()
	defer sockets.hide()
	err = describe(nccl.GetUniqueId(&id.raw))
	return id, err
}

// MarshalText returns the ID in hexadecimal.
func (id ID) MarshalText() ([]byte, error) { return hex.AppendEncode(nil, id.raw.Internal[:]), nil }

// UnmarshalText reads what MarshalText wrote.
func (id *ID) UnmarshalText(text []byte) error {
	raw, err := hex.AppendDecode(nil, text)
	if err != nil || len(raw) != len(id.raw.Internal) {
		return device.Errorf(cuda.ErrInvalid, "nccl.ID.UnmarshalText", "an ID is %d hexadecimal digits", 2*len(id.raw.Internal))
	}
	copy(id.raw.Internal[:], raw)
	return nil
}

// JoinID makes dev one of a job's size ranks, and waits for the others. A job of
// one rank needs no ID. ctx bounds the joining only.
func JoinID(ctx context.Context, dev *cuda.Device, id ID, rank, size int) (*Comm, error) {
	const op = "nccl.JoinID"
	switch {
	case size < 1 || size > maxRanks || rank < 0 || rank >= size:
		return nil, device.Errorf(cuda.ErrInvalid, op, "there is no rank %d of %d", rank, size)
	case size > 1 && id == ID{}:
		return nil, device.Errorf(cuda.ErrInvalid, op, "the ID is not from NewID")
	case size > 1:
		defer useNetwork(anyInterface)()
	}
	return join(ctx, op, dev, id, rank, size)
}

// JoinAll makes a job of this process's devices, ranked in the order given. Use
// each Comm from a goroutine of its own, since one may wait for another. NCCL
// listens on loopback only, unless $NCCL_SOCKET_IFNAME names an interface.
func JoinAll(ctx context.Context, devs ...*cuda.Device) ([]*Comm, error) {
	const op = "nccl.JoinAll"
	if len(devs) == 0 {
		return nil, device.Errorf(cuda.ErrInvalid, op, "no devices were given")
	}
	var id ID
	if len(devs) > 1 {
		err := checkDistinct(op, devs)
		if err != nil {
			return nil, err
		}
		defer useNetwork(loopback)()
		if id, err = newID(); err != nil {
			return nil, fmt.Errorf("%s: %w", op, err)
		}
	}
	ctx, giveUp := context.WithCancelCause(ctx)
	defer giveUp(nil)
	comms := make([]*Comm, len(devs))
	var first error
	var once sync.Once
	var wg sync.WaitGroup
	for rank, dev := range devs {
		wg.Go(func() {
			var err error
			if comms[rank], err = join(ctx, op, dev, id, rank, len(devs)); err != nil {
				once.Do(func() { first = err })
				giveUp(err)
			}
		})
	}
	if wg.Wait(); first == nil {
		return comms, nil
	}
	for _, c := range comms {
		if c != nil {
			c.Abort()
			_ = c.Close() // first says more
		}
	}
	return nil, first
}

func checkDistinct(op string, devs []*cuda.Device) error {
	seen := map[string]bool{}
	for _, dev := range devs {
		if err := needGPU(op, dev); err != nil {
			return err
		}
		if seen[dev.Info().ID] {
			return device.Errorf(cuda.ErrInvalid, op, "%s is given twice; each rank needs a GPU of its own", dev)
		}
		seen[dev.Info().ID] = true
	}
	return nil
}

func needGPU(op string, dev *cuda.Device) error {
	if err := checkOpen(op, dev); err != nil || dev.IsGPU() {
		return err
	}
	return device.Errorf(cuda.ErrNoGPU, op, "a job of several ranks needs a GPU for each, not %s", dev)
}

func checkOpen(op string, dev *cuda.Device) error {
	if dev == nil {
		return device.Errorf(cuda.ErrInvalid, op, "the device is nil")
	}
	return (*device.Stream)(dev.Stream()).Check(op)
}

func join(ctx context.Context, op string, dev *cuda.Device, id ID, rank, size int) (*Comm, error) {
	if err := cmp.Or(checkOpen(op, dev), interrupted(ctx, op)); err != nil {
		return nil, err
	}
	c := &Comm{device: dev, rank: rank, size: size, link: newLink()}
	if size > 1 {
		if err := needGPU(op, dev); err != nil {
			return nil, err
		}
		if err := gpu.PrepareExchange(op, (*device.Device)(dev)); err != nil {
			return nil, err
		}
		if err := c.link.connect(ctx, dev.Handle(), id.raw, rank, size); err != nil {
			return nil, fmt.Errorf("%s: %w", op, err)
		}
	}
	// As a resource, the link outlasts the streams' work and the graphs that use it.
	var err error
	c.resource, err = (*device.Device)(dev).NewResource(device.ResourceSpec{Kind: "communicator", Release: c.link.release, Err: c.link.outcome, Manual: true})
	if err != nil {
		c.Abort()
		_ = c.link.release() // err says more
		return nil, err
	}
	c.link.resource.Store(c.resource)
	return c, nil
}

// interrupted returns an error if ctx has ended.
func interrupted(ctx context.Context, op string) error {
	if ctx.Err() != nil {
		return fmt.Errorf("%s: %w", op, reason(ctx))
	}
	return nil
}

// reason matches both the error and the cause of a context that has ended.
func reason(ctx context.Context) error {
	if cause := context.Cause(ctx); cause != ctx.Err() { //nolint:errorlint // to avoid saying it twice
		return fmt.Errorf("%w: %w", ctx.Err(), cause)
	}
	return ctx.Err()
}
