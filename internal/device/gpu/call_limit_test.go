package gpu

import (
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/gouda-gpu/gouda/driver"
	"github.com/gouda-gpu/gouda/internal/device"
	"github.com/gouda-gpu/gouda/internal/test/fakedriver"
)

func openScripted(t *testing.T) *device.Device {
	fakedriver.Install(t, fakedriver.Config{GPUs: 1})
	d, err := Open("test", 0)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = d.Close() })
	return d
}

func TestFewGoroutinesAreInTheDriverAtOnce(t *testing.T) {
	d := openScripted(t)
	var inside atomic.Int32
	var group sync.WaitGroup
	for range 200 {
		group.Go(func() {
			err := d.Do("outer", func() error {
				defer inside.Add(-1)
				if n := inside.Add(1); n > 50 {
					t.Errorf("%d are inside", n)
				}
				time.Sleep(time.Millisecond)
				if !isBound() {
					t.Error("a nested call would have to queue")
				}
				return d.Do("nested", func() error { return driver.CtxSynchronize() })
			})
			if err != nil || isBound() {
				t.Errorf("afterwards: error %v, bound %t", err, isBound())
			}
		})
	}
	group.Wait()
}

func TestThoseInTheDriverMayWaitForThoseOutside(t *testing.T) {
	d := openScripted(t)
	everybody := int(maxDriverCalls+driverCalls.extra.Load()) + 1
	var arrived, group sync.WaitGroup
	arrived.Add(everybody)
	for range everybody {
		group.Go(func() {
			if err := d.Do("meet", func() error { arrived.Done(); arrived.Wait(); return nil }); err != nil {
				t.Error(err)
			}
		})
	}
	group.Wait()
}
