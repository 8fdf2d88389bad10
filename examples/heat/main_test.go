package main

import (
	"fmt"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/gouda-gpu/gouda/cuda"
	"github.com/gouda-gpu/gouda/internal/test/devtest"
	"github.com/gouda-gpu/gouda/internal/test/fakedriver"
	"github.com/gouda-gpu/gouda/nccl"
)

// checksum runs the program, which checks its answer, with a rank on each device.
func checksum(t *testing.T, n, steps int, devs ...*cuda.Device) string {
	comms, err := nccl.JoinAll(t.Context(), devs...)
	if err != nil {
		t.Fatal(err)
	}
	var out strings.Builder
	var wg sync.WaitGroup
	for _, comm := range comms {
		wg.Go(func() {
			defer comm.Close()
			if err := run(&out, comm, n, steps, time.Minute); err != nil {
				t.Error(err)
			}
		})
	}
	wg.Wait()
	sum := regexp.MustCompile(`checksum \w+`).FindString(out.String())
	if sum == "" {
		t.Fatalf("printed:\n%s", &out)
	}
	return sum
}

func TestOneRank(t *testing.T) {
	devtest.Each(t, func(t *testing.T, dev *cuda.Device) {
		if checksum(t, 18, 0, dev) == checksum(t, 18, 53, dev) {
			t.Error("the plate did not change")
		}
	})
}

// With 7 rows, the strips are 1, 2 and 3 or more rows high.
func TestAnyNumberOfRanksGivesTheSameBits(t *testing.T) {
	fakedriver.Install(t, fakedriver.Config{GPUs: 4, NCCL: true})
	var devs []*cuda.Device
	var first string
	for i := range 4 {
		dev, err := cuda.Open(fmt.Sprint("gpu:", i))
		if err != nil {
			t.Fatal(err)
		}
		defer dev.Close()
		devs = append(devs, dev)
		if sum := checksum(t, 7, 53, devs...); i == 0 {
			first = sum
		} else if sum != first {
			t.Errorf("%d ranks give %s, and one gives %s", i+1, sum, first)
		}
	}
}
