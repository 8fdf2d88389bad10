package nccl_test

import (
	"context"
	"fmt"
	"log"
	"time"

	"github.com/gouda-gpu/gouda/cuda"
	"github.com/gouda-gpu/gouda/nccl"
)

// Each rank adds its number, counted from 1. With no launcher there is one.
func Example() {
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	comm, err := nccl.Join(ctx)
	if err != nil {
		log.Fatal(err)
	}
	defer comm.Close()
	s := comm.Device().Stream()

	x, err := cuda.Upload(s, []int{comm.Rank() + 1})
	if err != nil {
		log.Fatal(err)
	}
	if err := comm.Queue(ctx, s, nccl.AllReduce(x, x, nccl.Sum)); err != nil {
		log.Fatal(err)
	}
	if err := comm.Sync(ctx, s); err != nil {
		log.Fatal(err)
	}
	fmt.Println(x.Get(s, 0))
	// Output: 1 <nil>
}
