// Search is an HTTP service that finds nearest vectors, with batching, a memory limit, cancellation,
// monitoring and a clean shutdown. Package nearest is the service, and package trial its clients.
//
// With no arguments it starts on loopback, queries itself, checks the answers and exits. With -listen it
// serves random vectors until it is interrupted:
//
//	go run ./examples/search -listen localhost:8080 -dims 3
//	curl -d '{"vector": [1, 2, 3], "k": 2}' localhost:8080/search
//	curl localhost:8080/metrics
//
// A longer trial:
//
//	go run ./examples/search -vectors 65536 -clients 1000 -for 1m -limit 60
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"math"
	"net"
	"os"
	"os/signal"
	"runtime"
	"runtime/metrics"
	"syscall"
	"time"

	"github.com/gouda-gpu/gouda/cuda"
	"github.com/gouda-gpu/gouda/examples/search/nearest"
	"github.com/gouda-gpu/gouda/examples/search/trial"
)

type options struct {
	listen                        string
	vectors, dims, limit, clients int
	duration                      time.Duration
}

func main() {
	var o options
	flag.StringVar(&o.listen, "listen", "", "serve on this `address` until interrupted")
	flag.IntVar(&o.vectors, "vectors", 4096, "how many vectors the index has")
	flag.IntVar(&o.dims, "dims", 64, "numbers in a vector, up to 256")
	flag.IntVar(&o.limit, "limit", 256, "the most memory to use on the device, in `MiB`; 0 is no limit")
	flag.IntVar(&o.clients, "clients", 50, "how many clients query the service at once")
	flag.DurationVar(&o.duration, "for", 0, "how long they go on, at least")
	flag.Parse()
	log.SetFlags(0)
	dev, err := cuda.Open("")
	if err != nil {
		log.Fatal(err)
	}
	if err := errors.Join(run(os.Stdout, dev, o), dev.Close()); err != nil {
		log.Fatal(err)
	}
}

func run(out io.Writer, dev *cuda.Device, o options) error {
	switch {
	case o.vectors < 1 || o.clients < 1 || o.dims < 1 || o.dims > 256:
		return errors.New("-vectors and -clients must be at least 1, and -dims from 1 to 256")
	case o.limit < 0 || o.limit > math.MaxInt>>20:
		return fmt.Errorf("-limit %d is not a size", o.limit)
	case o.vectors > dev.Info().Memory/(4*o.dims) || o.limit > 0 && o.vectors > o.limit<<20/(4*o.dims):
		return fmt.Errorf("%d vectors of %d numbers do not fit on the device under -limit %d", o.vectors, o.dims, o.limit)
	}
	if err := dev.SetMemoryLimit(o.limit << 20); err != nil {
		return err
	}
	if o.listen == "" {
		return queryItself(out, dev, o)
	}
	l, err := net.Listen("tcp", o.listen)
	if err != nil {
		return err
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	return nearest.Serve(ctx, l, dev, trial.Vectors(o.vectors, o.dims, 0), o.dims, func() { fmt.Fprintln(out, "serving on", l.Addr(), "with", dev) })
}

func queryItself(out io.Writer, dev *cuda.Device, o options) (err error) {
	t, err := trial.Start(dev, o.vectors, o.dims)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, t.Close()) }()
	fmt.Fprintf(out, "%d clients search %d vectors of %d numbers on %v\n", o.clients, o.vectors, o.dims, dev)
	ask := func(n, requests int, duration time.Duration) (trial.Result, error) {
		clients := t.NewClients(n)
		defer clients.Close()
		return clients.Run(requests, duration)
	}
	// Go keeps the most threads that it has ever needed, so the first count comes after a short run under twice the load.
	idle := measure(dev, nil)
	if _, err := ask(2*o.clients, 1, o.duration/6); err != nil {
		return err
	}
	before := measure(dev, &idle)
	result, err := ask(o.clients, 4, o.duration)
	if err != nil {
		return err
	}
	summary, right := result.String(), result.Right
	after := measure(dev, &idle)
	fmt.Fprintf(out, "%s\nbefore: %+v\nafter:  %+v\n%+v\n", summary, before, after, dev.Stats())
	switch {
	case right == 0:
		return errors.New("no query was answered; raise -limit")
	case !after.isBackTo(idle):
		return fmt.Errorf("the service started with %+v, and now holds more", idle)
	}
	return nil
}

// held is what a service could leak.
type held struct {
	DeviceBytes, Goroutines int
	Threads, HeapKiB        uint64
}

func (h held) isBackTo(idle held) bool {
	return h.DeviceBytes <= idle.DeviceBytes && h.Goroutines <= idle.Goroutines
}

// measure gives connections and cancelled work a moment to end, if there is a state to come back to.
func measure(dev *cuda.Device, idle *held) held {
	for start := time.Now(); ; time.Sleep(10 * time.Millisecond) {
		samples := []metrics.Sample{{Name: "/sched/threads/total:threads"}, {Name: "/gc/heap/live:bytes"}}
		goroutines := runtime.NumGoroutine()
		runtime.GC()
		metrics.Read(samples)
		now := held{dev.Stats().MemoryInUse, goroutines, samples[0].Value.Uint64(), samples[1].Value.Uint64() >> 10}
		if idle == nil || now.isBackTo(*idle) || time.Since(start) > 10*time.Second {
			return now
		}
	}
}
