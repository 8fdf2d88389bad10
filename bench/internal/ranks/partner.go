package ranks

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"io"
	"log"
	"os"
	"os/exec"

	h "github.com/gouda-gpu/gouda/bench/internal/harness"
	"github.com/gouda-gpu/gouda/cuda"
	"github.com/gouda-gpu/gouda/nccl"
)

// Rank 1 is this program again, started with its orders in a variable. It runs
// whichever side rank 0 names on its standard input.
const ordersVariable = "GOUDA_BENCH_PARTNER"

type orders struct {
	ID       nccl.ID
	N, Count int
	Options  h.Options
}

func readOrders() (o orders, isPartner bool) {
	err := json.Unmarshal([]byte(os.Getenv(ordersVariable)), &o)
	return o, err == nil
}

func init() {
	o, isPartner := readOrders()
	if !isPartner {
		return
	}
	suite := h.Suite{Source: Suite.Source, Cases: []h.Case{{Setup: allReduce(o.N, o.Count)}}}
	if failure := suite.Run(o.Options).Rows[0].Error; failure != "" {
		log.Fatal("rank 1: ", failure)
	}
	os.Exit(0)
}

func follow(sides []func() error) error {
	for in := bufio.NewReader(os.Stdin); ; {
		side, err := in.ReadByte()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err == nil {
			err = sides[side]()
		}
		if err != nil {
			return err
		}
	}
}

type job struct {
	comm    *nccl.Comm
	partner io.Writer
	layout  string // for the reader
}

// together returns a side that both ranks run.
func (j *job) together(index int, side func() error) func() error {
	return func() error {
		if _, err := j.partner.Write([]byte{byte(index)}); err != nil {
			return err
		}
		return side()
	}
}

// join starts the partner if this is not it. On the CPU device there is one rank.
func join(ctx context.Context, e *h.Env, n, count int) (j *job, err error) {
	j = &job{partner: io.Discard}
	o, isPartner := readOrders()
	rank, size := 0, 2
	finish := func() error { return nil }
	switch {
	case isPartner:
		rank = 1
	case !e.Device.IsGPU():
		size = 1
	default:
		o = orders{N: n, Count: count, Options: e.Options}
		if finish, err = j.startPartner(&o); err != nil {
			return nil, err
		}
	}
	if j.comm, err = nccl.JoinID(ctx, e.Device, o.ID, rank, size); err != nil {
		return nil, err
	}
	e.Cleanup(func() error {
		// The ranks close at the same time, as NCCL wants.
		closed := make(chan error)
		go func() { closed <- j.comm.Close() }()
		return errors.Join(finish(), <-closed)
	})
	return j, nil
}

func (j *job) startPartner(o *orders) (finish func() error, err error) {
	self, selfErr := os.Executable()
	devices, devicesErr := cuda.Devices()
	if err := errors.Join(selfErr, devicesErr); err != nil {
		return nil, err
	}
	own := "CUDA_VISIBLE_DEVICES=" + devices[1].UUID
	j.layout = "two GPUs"
	if len(devices) == 2 { // one GPU and the CPU
		// NCCL lets ranks share a GPU if it takes them to be on different machines.
		own, j.layout = "NCCL_HOSTID=partner", "ranks share one GPU, over sockets"
		if err := errors.Join(os.Setenv("NCCL_SOCKET_IFNAME", "lo"), os.Setenv("NCCL_NET", "Socket")); err != nil {
			return nil, err
		}
	}
	if o.ID, err = nccl.NewID(); err != nil {
		return nil, err
	}
	text, err := json.Marshal(o)
	if err != nil {
		return nil, err
	}
	cmd := exec.Command(self)
	cmd.Env, cmd.Stderr = append(os.Environ(), own, ordersVariable+"="+string(text)), os.Stderr
	pipe, err := cmd.StdinPipe()
	if err != nil {
		return nil, err
	}
	j.partner = pipe
	return func() error { return errors.Join(pipe.Close(), cmd.Wait()) }, cmd.Start()
}
