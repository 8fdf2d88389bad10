package cudago_test

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/gouda-gpu/gouda/compat/cudago"
	"github.com/gouda-gpu/gouda/compat/cudago/linux"
	"github.com/gouda-gpu/gouda/compat/cudago/windows"
	"github.com/gouda-gpu/gouda/cuda"
	"github.com/gouda-gpu/gouda/driver"
	"github.com/gouda-gpu/gouda/internal/dl"
	"github.com/gouda-gpu/gouda/internal/test/devtest"
)

func installed(t *testing.T) cudago.CudaCall {
	devtest.Need(t, dl.Runtime)
	return linux.NewCUDALinuxCall("")
}

// caller returns a function that fails the test unless its call succeeds.
func caller(t *testing.T, c cudago.CudaCall) func(name string, args ...any) {
	return func(name string, args ...any) {
		t.Helper()
		if code, err := c.CallCUDAFuncRetInt(name, args...); err != nil {
			t.Fatal(err)
		} else if code != 0 {
			t.Fatal(name, ": ", linux.CUDAErrorHandler(c, linux.CUDAError_t(code)))
		}
	}
}

func TestNamesErrorsWithEveryIntegerType(t *testing.T) {
	c := installed(t)
	for _, code := range []any{2, int8(2), int16(2), int32(2), int64(2), uint(2), uint8(2), uint16(2), uint32(2), uint64(2), uintptr(2), windows.CUDAError_t(2)} {
		if name, err := c.CallCUDAFuncRetString("cudaGetErrorName", code); err != nil || name != "cudaErrorMemoryAllocation" {
			t.Errorf("%T gave %q, %v", code, name, err)
		}
	}
	path, _ := dl.Runtime.Load()
	err := windows.CUDAErrorHandler(windows.NewCUDAWindowsCall(path), 2)
	if e, ok := errors.AsType[*cudago.CudaError](err); !ok || e.Error() != "errcode: 2(cudaErrorMemoryAllocation), errmsg: out of memory" {
		t.Errorf("got %v", err)
	}
}

func TestAFailureOfCUDAIsACodeAndNoError(t *testing.T) {
	c := installed(t)
	var version int
	if caller(t, c)("cudaRuntimeGetVersion", &version); version < cudago.Version() {
		t.Errorf("the version is %d", version)
	}
	if code, err := c.CallCUDAFuncRetInt("cudaRuntimeGetVersion", nil); code == 0 || err != nil {
		t.Errorf("got %d, %v", code, err)
	}
}

func TestCallsThatCannotBeMadeAreErrors(t *testing.T) {
	c := installed(t)
	for want, call := range map[string][]any{
		"lacks cudaNoSuchThing":       {"cudaNoSuchThing"},
		"NUL":                         {"cudaFree\x00"},
		"argument 1: string contains": {"cudaFree", "a\x00b"},
		"argument 2: a struct {}":     {"cudaFree", 0, struct{}{}},
		"a bool cannot":               {"cudaFree", true},
		"a map[int]int cannot":        {"cudaFree", map[int]int{}},
		"more than the limit":         append([]any{"cudaFree"}, make([]any, 25)...),
	} {
		_, asInt := c.CallCUDAFuncRetInt(call[0].(string), call[1:]...)
		_, asString := c.CallCUDAFuncRetString(call[0].(string), call[1:]...)
		if !strings.Contains(fmt.Sprint(asInt), want) || !strings.Contains(fmt.Sprint(asString), want) {
			t.Errorf("got %v and %v, want %q", asInt, asString, want)
		}
	}
}

func TestAMissingLibraryIsAnError(t *testing.T) {
	c := windows.NewCUDAWindowsCall(filepath.Join(t.TempDir(), "absent"))
	_, err := c.CallCUDAFuncRetInt("cudaFree", 0)
	for _, err := range []error{err, windows.CUDAErrorHandler(c, 2)} {
		if !errors.Is(err, dl.ErrNotInstalled) {
			t.Errorf("got %v", err)
		}
	}
	if windows.CUDAErrorHandler(nil, 2) == nil {
		t.Error("a nil caller gave no error")
	}
}

func TestAllocatesCopiesAndSetsALimit(t *testing.T) {
	devtest.RealGPU(t)
	c := installed(t)
	call := caller(t, c)

	const text = "there and back"
	var p linux.VoidPtr
	back := make([]byte, len(text))
	call("cudaMalloc", &p, 1<<16)
	call("cudaMemcpy", p, text, len(text), cudago.CUDAMemcpyHostToDevice)
	call("cudaMemcpy", back, p, len(back), cudago.CUDAMemcpyDeviceToHost)
	call("cudaFree", p)
	if string(back) != text {
		t.Errorf("got %q", back)
	}

	var before, after uint64
	call("cudaDeviceGetLimit", &before, cudago.CudaLimitStackSize)
	call("cudaDeviceSetLimit", cudago.CudaLimitStackSize, before+512)
	call("cudaDeviceGetLimit", &after, cudago.CudaLimitStackSize)
	call("cudaDeviceSetLimit", cudago.CudaLimitStackSize, before)
	if after != before+512 {
		t.Errorf("the limit went from %d to %d", before, after)
	}
	call("cudaDeviceSetCacheConfig", cudago.CudaFuncCachePreferNone)

	code, err := c.CallCUDAFuncRetInt("cudaMalloc", &p, 1<<50)
	if described := linux.CUDAErrorHandler(c, linux.CUDAError_t(code)); err != nil || !strings.HasSuffix(described.Error(), "errmsg: out of memory") {
		t.Errorf("got %v, %v", described, err)
	}
}

func TestMemoryGoesBothWaysWithBuffers(t *testing.T) {
	dev := devtest.RealGPU(t)
	s, call := dev.Stream(), caller(t, installed(t))

	var p linux.VoidPtr
	call("cudaMalloc", &p, 12)
	wrapped, err := cuda.Wrap[int32](dev, driver.DevicePtr(p), 3)
	if err != nil {
		t.Fatal(err)
	}
	ours, err := cuda.Make[int32](s, 3)
	if err := errors.Join(err, wrapped.CopyFrom(s, []int32{4, 5, 6}), ours.Lend(s, func(address driver.DevicePtr) error {
		call("cudaMemcpyAsync", address, p, 12, cudago.CUDAMemcpyDeviceToDevice, s.Handle())
		return nil
	})); err != nil {
		t.Fatal(err)
	}
	if got, err := cuda.Download(s, ours); err != nil || !slices.Equal(got, []int32{4, 5, 6}) {
		t.Errorf("got %v, %v", got, err)
	}
	if err := wrapped.Free(); err != nil {
		t.Error(err)
	}
	call("cudaFree", p)
}
