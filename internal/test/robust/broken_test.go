package robust

import (
	"errors"
	"strings"
	"testing"

	"github.com/gouda-gpu/gouda/cuda"
	"github.com/gouda-gpu/gouda/internal/test/fakedriver"
)

func TestAnUncheckedKernelBreaksContextAndEveryCallSaysSo(t *testing.T) {
	if !inChild(t) {
		return
	}
	dev, err := cuda.Open("gpu")
	if errors.Is(err, cuda.ErrNoGPU) {
		defer fakedriver.New(fakedriver.Config{GPUs: 1}).Close()
		dev, err = cuda.Open("gpu")
	}
	check(t, err)
	bystander := must(cuda.Open("gpu"))
	s, other := dev.Stream(), must(dev.NewStream())
	b := must(cuda.Make[int32](s, 2))
	g := must(dev.Record(func(s *cuda.Stream) error { return b.Fill(s, 1) }))
	check(t, launchPokeUnchecked(s, oneThread, b, 1<<40))
	for _, c := range []struct {
		name string
		call func() error
	}{
		{"Sync", s.Sync},
		{"Sync again", s.Sync},
		{"Err", s.Err},
		{"another stream's Sync", other.Sync},
		{"another Device's Sync", bystander.Stream().Sync},
		{"Make", func() error { _, err := cuda.Make[int32](s, 1); return err }},
		{"Fill", func() error { return b.Fill(other, 1) }},
		{"Copy", func() error { return cuda.Copy(s, b.Slice(0, 1), b.Slice(1, 2)) }},
		{"CopyFrom", func() error { return b.CopyFrom(s, ramp(2, 0)) }},
		{"CopyTo", func() error { return b.CopyTo(s, ramp(2, 0)) }},
		{"a launch", func() error { return launchPoke(s, oneThread, b, 0) }},
		{"a graph's Launch", func() error { return g.Launch(s) }},
		{"Call", func() error { return s.Call(func() error { return nil }) }},
		{"NewStream", func() error { _, err := dev.NewStream(); return err }},
		{"Record", func() error { _, err := dev.Record(func(*cuda.Stream) error { return nil }); return err }},
		{"Close", dev.Close},
	} {
		if err := c.call(); err == nil || !strings.Contains(err.Error(), "ILLEGAL_ADDRESS") {
			t.Errorf("%s: %v", c.name, err)
		}
	}
}
