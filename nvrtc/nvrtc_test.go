package nvrtc_test

import (
	"bytes"
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/gouda-gpu/gouda/cuda"
	"github.com/gouda-gpu/gouda/driver"
	"github.com/gouda-gpu/gouda/internal/test/devtest"
	"github.com/gouda-gpu/gouda/internal/test/fakedriver"
	"github.com/gouda-gpu/gouda/internal/test/testenv"
	"github.com/gouda-gpu/gouda/nvrtc"
)

func needNVRTC(t *testing.T) {
	if _, err := nvrtc.Version(); errors.Is(err, cuda.ErrNotInstalled) {
		testenv.MissingLibrary(t, err)
	}
}

// gpu returns a real GPU, or a scripted one of a kind that is given PTX.
func gpu(t *testing.T) *cuda.Device {
	if devices, _ := cuda.Devices(); len(devices) > 1 {
		return devtest.RealGPU(t)
	}
	fakedriver.Install(t, fakedriver.Config{GPUs: 1, Attributes: map[driver.DeviceAttribute]int32{
		driver.CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR: 1, // which NVRTC does not know
	}})
	dev, err := cuda.Open("gpu")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = dev.Close() })
	return dev
}

func TestTemplateRunsOnABuffer(t *testing.T) {
	needNVRTC(t)
	values := []float32{1, 2, 3}
	if err := triple(gpu(t), values); err != nil || !slices.Equal(values, []float32{3, 6, 9}) {
		t.Errorf("got %v, %v", values, err)
	}
}

func TestAnIntegerIsNoFloat(t *testing.T) {
	needNVRTC(t)
	dev := gpu(t)
	m, err := nvrtc.Load(dev, `extern "C" __global__ void k(double a, float b, int c) {}`, nvrtc.Options{})
	if err != nil {
		t.Fatal(err)
	}
	k, err := m.Function("k")
	if err := errors.Join(err, k.Launch(dev.Stream(), cuda.Over(1), 1.0, float32(1), int32(1))); err != nil {
		t.Fatal(err)
	}
	for _, args := range [][]any{
		{1, float32(1), int32(1)}, {cuda.Buffer[float64]{}, float32(1), int32(1)}, {1.0, int32(1), int32(1)}, {1.0, float32(1), float32(1)},
	} {
		if err := k.Launch(dev.Stream(), cuda.Over(1), args...); !errors.Is(err, cuda.ErrInvalid) {
			t.Errorf("%#v: got %v", args, err)
		}
	}
}

func TestHeadersFlagsAndVariables(t *testing.T) {
	needNVRTC(t)
	dev := gpu(t)
	m, err := nvrtc.Load(dev, `
		#include "a.h"
		#include "b.h"
		namespace ns { __device__ int answer; }
		extern "C" __global__ void set() { ns::answer = A + B + C; }
		__global__ void mangled() {}`,
		nvrtc.Options{Headers: map[string]string{"a.h": "#define A 100", "b.h": "#define B 20"}, Flags: []string{"-DC=3"}, Names: []string{"&ns::answer"}})
	if err != nil {
		t.Fatal(err)
	}
	set, setErr := m.Function("set")
	answer, answerErr := cuda.Global[int32](m.Module, m.Program.Symbols["&ns::answer"])
	if err := errors.Join(setErr, answerErr); err != nil {
		t.Fatal(err)
	}
	if err := set.Launch(dev.Stream(), cuda.Over(1)); err != nil {
		t.Fatal(err)
	}
	if got, err := answer.Get(dev.Stream(), 0); got != 123 || err != nil {
		t.Errorf("got %d, %v", got, err)
	}
	if _, err := m.Function("mangled"); err == nil || !strings.Contains(err.Error(), "Options.Names") {
		t.Errorf("got %v", err)
	}
}

func TestArchitecturePicksTheImage(t *testing.T) {
	needNVRTC(t)
	for arch, mark := range map[string]string{"compute_80": ".target sm_80", "sm_80": "\x7fELF"} {
		p, err := nvrtc.Compile(`extern "C" __global__ void k() { int unused; }`, arch, nvrtc.Options{})
		if err != nil {
			t.Fatal(err)
		}
		if !bytes.Contains(p.Image, []byte(mark)) || !strings.Contains(p.Log, "unused") {
			t.Errorf("%s: log %q, image %.200q", arch, p.Log, p.Image)
		}
	}
}

func TestRefusalHoldsTheLog(t *testing.T) {
	needNVRTC(t)
	for _, c := range []struct {
		source, arch string
		options      nvrtc.Options
		want         string
	}{
		{"\n__global__ void k() { nowhere(); }", "sm_80", nvrtc.Options{File: "mine.cu"}, `mine.cu(2): error: identifier "nowhere"`},
		{"", "sm_1", nvrtc.Options{}, "gpu-architecture"},
		{"", "sm_80", nvrtc.Options{Flags: []string{"--no-such"}}, "--no-such"},
		{"", "sm_80", nvrtc.Options{Names: []string{"absent"}}, "absent"},
		{"int a;\x00 b", "sm_80", nvrtc.Options{}, "NUL"},
		{"", "sm_80", nvrtc.Options{Headers: map[string]string{"a.h": "\x00"}}, "NUL"},
	} {
		if _, err := nvrtc.Compile(c.source, c.arch, c.options); !errors.Is(err, cuda.ErrInvalid) || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want %q", err, c.want)
		}
	}
}

func TestCPUIsUnsupported(t *testing.T) {
	dev, err := cuda.Open("cpu")
	if err != nil {
		t.Fatal(err)
	}
	defer dev.Close()
	if _, err := nvrtc.Load(dev, "", nvrtc.Options{}); !errors.Is(err, errors.ErrUnsupported) {
		t.Errorf("got %v", err)
	}
}
