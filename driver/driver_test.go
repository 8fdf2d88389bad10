package driver_test

import (
	"errors"
	"runtime"
	"strings"
	"testing"
	"unsafe"

	"github.com/gouda-gpu/gouda/driver"
	"github.com/gouda-gpu/gouda/internal/test/fakedriver"
)

func must(t testing.TB, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

func hasGPU() bool { return driver.Init(0) == nil }

func needGPU(t testing.TB) {
	if !hasGPU() {
		t.Skip("no GPU")
	}
}

// open makes a context current and returns a stream of it: on the real driver
// if there is a GPU, and else on the scripted one.
func open(t testing.TB) (s driver.Stream) {
	if !hasGPU() {
		fakedriver.Install(t, fakedriver.Config{GPUs: 1})
	}
	runtime.LockOSThread()
	var c driver.Context
	must(t, driver.Init(0), driver.DevicePrimaryCtxRetain(&c, 0), driver.CtxPushCurrent(c), driver.StreamCreate(&s, uint32(driver.CU_STREAM_NON_BLOCKING)))
	t.Cleanup(func() {
		defer runtime.UnlockOSThread()
		must(t, driver.StreamDestroy(s), driver.CtxPopCurrent(nil), driver.DevicePrimaryCtxRelease(0))
	})
	return s
}

const storePTX = `.version 6.3
.target sm_70
.address_size 64
.visible .entry store(.param .u64 p, .param .u32 v) {
	.reg .b64 %p; .reg .b32 %v;
	ld.param.u64 %p, [p];
	ld.param.u32 %v, [v];
	st.global.u32 [%p], %v;
	ret;
}` + "\x00"

// storer returns a function that launches a kernel to store a value at p.
func storer(t testing.TB, s driver.Stream) (store func(uint32) error, p driver.DevicePtr) {
	var m driver.Module
	var f driver.Function
	must(t, driver.MemAlloc(&p, 4), driver.ModuleLoadData(&m, unsafe.Pointer(unsafe.StringData(storePTX))))
	must(t, driver.ModuleGetFunction(&f, m, "store"))
	t.Cleanup(func() { must(t, driver.ModuleUnload(m), driver.MemFree(p)) })
	return func(v uint32) error {
		address := p
		params := [...]unsafe.Pointer{unsafe.Pointer(&address), unsafe.Pointer(&v)}
		return driver.LaunchKernel(f, 1, 1, 1, 1, 1, 1, 0, s, &params[0], nil)
	}, p
}

func TestLaunchReadsArgumentsFromTheStack(t *testing.T) {
	s := open(t)
	store, p := storer(t, s)
	var got uint32
	must(t, store(0xdeadbeef), driver.StreamSynchronize(s), driver.MemcpyDtoH(unsafe.Pointer(&got), p, 4))
	if got != 0xdeadbeef {
		t.Errorf("got %#x", got)
	}
}

func TestCallsAllocateNothing(t *testing.T) {
	needGPU(t)
	s := open(t)
	store, _ := storer(t, s)
	n := testing.AllocsPerRun(100, func() {
		var p driver.DevicePtr
		var dev driver.Device
		if driver.MemAllocAsync(&p, 256, s) != nil || store(1) != nil || driver.MemFreeAsync(p, s) != nil ||
			driver.StreamSynchronize(s) != nil || driver.DeviceGetByPCIBusId(&dev, "no such bus") == nil || driver.CtxDisablePeerAccess(0) == nil {
			t.Fatal("a call had the wrong outcome")
		}
	})
	if n != 0 {
		t.Errorf("%v allocations", n)
	}
}

func TestEveryHostFuncRuns(t *testing.T) {
	s := open(t)
	const n = 5000
	order := make(chan int, n)
	for i := range n {
		fn, key := driver.NewHostFunc(func() { order <- i })
		defer driver.FreeHostFunc(key)
		must(t, driver.LaunchHostFunc(s, fn, key))
	}
	must(t, driver.StreamSynchronize(s))
	for i := range n {
		if got := <-order; got != i {
			t.Fatalf("function %d ran in place %d", got, i)
		}
	}
}

func TestErrors(t *testing.T) {
	open(t)
	err := driver.MemAlloc(new(driver.DevicePtr), 1<<50)
	if !errors.Is(err, driver.CUDA_ERROR_OUT_OF_MEMORY) || err.Error() != "CUDA_ERROR_OUT_OF_MEMORY: out of memory" {
		t.Errorf("got %v", err)
	}
	if name := driver.Result(12345).Name(); name != "CUresult(12345)" {
		t.Errorf("got %s", name)
	}
	if err := driver.ModuleLoad(new(driver.Module), "a\x00b"); err == nil || !strings.Contains(err.Error(), "NUL") {
		t.Errorf("got %v", err)
	}
}

func TestOldDriverFailsOnlyTheNewCall(t *testing.T) {
	fakedriver.Install(t, fakedriver.Config{GPUs: 1, Version: 12000})
	err := driver.MemAdviseV2(0, 0, 0, driver.MemLocation{})
	if missing, ok := errors.AsType[*driver.MissingError](err); !ok || missing.Symbol != "cuMemAdvise_v2" || missing.Version != 12020 {
		t.Errorf("got %v", err)
	}
	must(t, driver.Init(0))
}

func TestStructByValue(t *testing.T) {
	needGPU(t)
	open(t)
	var p driver.DevicePtr
	const size = 4096
	must(t, driver.MemAllocManaged(&p, size, uint32(driver.CU_MEM_ATTACH_GLOBAL)))
	defer func() { must(t, driver.MemFree(p)) }()
	for where, want := range map[driver.MemLocationType]driver.Device{
		driver.CU_MEM_LOCATION_TYPE_DEVICE: 0,
		driver.CU_MEM_LOCATION_TYPE_HOST:   driver.CU_DEVICE_CPU,
	} {
		err := driver.MemAdviseV2(p, size, driver.CU_MEM_ADVISE_SET_PREFERRED_LOCATION, driver.MemLocation{Type: where})
		if errors.Is(err, errors.ErrUnsupported) {
			t.Skip(err)
		}
		var got driver.Device
		must(t, err, driver.MemRangeGetAttribute(unsafe.Pointer(&got), 4, driver.CU_MEM_RANGE_ATTRIBUTE_PREFERRED_LOCATION, p, size))
		if got != want {
			t.Errorf("preferred location %d, want %d", got, want)
		}
	}
}

func TestFloatByValue(t *testing.T) {
	needGPU(t)
	open(t)
	var ref driver.TexRef
	var low, high float32
	must(t, driver.TexRefCreate(&ref))
	must(t, driver.TexRefSetMipmapLevelClamp(ref, 1.5, 3.25), driver.TexRefGetMipmapLevelClamp(&low, &high, ref), driver.TexRefDestroy(ref))
	if low != 1.5 || high != 3.25 {
		t.Errorf("got %v and %v", low, high)
	}
}
