package fakedriver

import (
	"errors"
	"maps"
	"runtime"
	"slices"
	"testing"
	"unsafe"

	"github.com/gouda-gpu/gouda/driver"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func want(t *testing.T, got, want error) {
	t.Helper()
	if !errors.Is(got, want) {
		t.Fatalf("got %v, want %v", got, want)
	}
}

// start makes GPU 0 current, and returns two streams on it.
func start(t *testing.T, config Config) (d *Driver, a, b driver.Stream) {
	d = Install(t, config)
	runtime.LockOSThread()
	t.Cleanup(runtime.UnlockOSThread)
	var c driver.Context
	must(t, errors.Join(driver.Init(0), driver.DevicePrimaryCtxRetain(&c, 0), driver.CtxSetCurrent(c),
		driver.StreamCreate(&a, 1), driver.StreamCreate(&b, 1)))
	return d, a, b
}

const doublePTX = `.version 6.3
.target sm_70
.address_size 64
.visible .entry twice(.param .u64 p) {
	.reg .b64 %a, %o; .reg .b32 %v;
	ld.param.u64 %a, [p];
	mov.u32 %v, %tid.x;
	mul.wide.u32 %o, %v, 4;
	add.u64 %a, %a, %o;
	ld.global.u32 %v, [%a];
	add.u32 %v, %v, %v;
	st.global.u32 [%a], %v;
	ret;
}` + "\x00"

func launchTwice(t *testing.T, s driver.Stream, p driver.DevicePtr, threads uint32) {
	var m driver.Module
	var f driver.Function
	params := []unsafe.Pointer{unsafe.Pointer(&p)}
	must(t, driver.ModuleLoadData(&m, unsafe.Pointer(unsafe.StringData(doublePTX))))
	must(t, driver.ModuleGetFunction(&f, m, "twice"))
	must(t, driver.LaunchKernel(f, 1, 1, 1, threads, 1, 1, 0, s, &params[0], nil))
}

func TestGraphWithBranchReplays(t *testing.T) {
	d, a, b := start(t, Config{GPUs: 1})
	var p driver.DevicePtr
	var e driver.Event
	var g driver.Graph
	var x driver.GraphExec
	values := [3]uint32{1, 2, 3}
	must(t, driver.MemAllocAsync(&p, 12, a))
	must(t, driver.MemcpyHtoDAsync(p, unsafe.Pointer(&values), 12, a))
	must(t, driver.EventCreate(&e, 0))
	must(t, driver.StreamBeginCapture(a, driver.CU_STREAM_CAPTURE_MODE_RELAXED))
	must(t, errors.Join(driver.EventRecord(e, a), driver.StreamWaitEvent(b, e, 0)))
	launchTwice(t, b, p, 3)
	must(t, errors.Join(driver.EventRecord(e, b), driver.StreamWaitEvent(a, e, 0), driver.StreamEndCapture(a, &g)))
	must(t, driver.GraphInstantiateWithFlags(&x, g, 0))
	must(t, errors.Join(driver.GraphLaunch(x, a), driver.GraphLaunch(x, a)))
	must(t, driver.MemcpyDtoHAsync(unsafe.Pointer(&values), p, 12, a))
	if values != [3]uint32{4, 8, 12} {
		t.Errorf("got %v", values)
	}
	must(t, errors.Join(driver.MemFreeAsync(p, a), driver.GraphDestroy(g), driver.StreamDestroy(b)))
	if live := d.Live(); !maps.Equal(live, map[string]int{"context": 1, "stream": 1, "event": 1, "module": 1, "executable graph": 1}) {
		t.Errorf("live: %v", live)
	}
}

func TestCaptureRules(t *testing.T) {
	_, a, b := start(t, Config{GPUs: 1})
	var p driver.DevicePtr
	var e driver.Event
	var g driver.Graph
	must(t, errors.Join(driver.MemAlloc(&p, 4), driver.EventCreate(&e, 0)))

	must(t, driver.StreamBeginCapture(a, driver.CU_STREAM_CAPTURE_MODE_RELAXED))
	must(t, errors.Join(driver.EventRecord(e, a), driver.StreamWaitEvent(b, e, 0), driver.MemsetD8Async(p, 0, 4, b)))
	want(t, driver.StreamEndCapture(a, &g), driver.CUDA_ERROR_STREAM_CAPTURE_UNJOINED)

	must(t, driver.StreamBeginCapture(a, driver.CU_STREAM_CAPTURE_MODE_GLOBAL))
	want(t, driver.MemFree(p), driver.CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED)
	want(t, driver.StreamEndCapture(a, &g), driver.CUDA_ERROR_STREAM_CAPTURE_INVALIDATED)
}

func TestContextBelongsToThread(t *testing.T) {
	start(t, Config{GPUs: 1})
	other := make(chan error)
	go func() { other <- driver.MemAlloc(new(driver.DevicePtr), 4) }()
	want(t, <-other, driver.CUDA_ERROR_INVALID_CONTEXT)
}

func TestScript(t *testing.T) {
	d, a, _ := start(t, Config{GPUs: 1, Version: 12000, Memory: 100})
	var p driver.DevicePtr
	d.Calls()
	stop := d.FailNth("MemAlloc", 2, driver.CUDA_ERROR_UNKNOWN)
	must(t, driver.MemAlloc(&p, 60))
	want(t, driver.MemAlloc(&p, 1), driver.CUDA_ERROR_UNKNOWN)
	want(t, driver.MemAlloc(&p, 60), driver.CUDA_ERROR_OUT_OF_MEMORY)
	if calls := d.Calls(); !stop() || !slices.Equal(calls, []string{"MemAlloc", "MemAlloc", "MemAlloc"}) {
		t.Errorf("calls: %v", calls)
	}
	want(t, driver.CtxSetFlags(0), errors.ErrUnsupported)
	d.Lack("MemFree")
	want(t, driver.MemFree(p), errors.ErrUnsupported)

	release := d.Hold()
	must(t, driver.MemsetD8Async(p, 0, 60, a))
	want(t, driver.StreamQuery(a), driver.CUDA_ERROR_NOT_READY)
	release()
	must(t, driver.StreamSynchronize(a))
}

func TestWildKernelKillsItsContext(t *testing.T) {
	d, a, b := start(t, Config{GPUs: 1})
	var p driver.DevicePtr
	must(t, driver.MemAlloc(&p, 8))
	launchTwice(t, a, p, 3)
	want(t, driver.StreamSynchronize(a), driver.CUDA_ERROR_ILLEGAL_ADDRESS)
	want(t, driver.StreamQuery(b), driver.CUDA_ERROR_ILLEGAL_ADDRESS)
	must(t, driver.DevicePrimaryCtxRelease(0))
	if misuses, live := d.Misuses(), d.Live(); len(misuses) != 1 || len(live) != 0 {
		t.Errorf("misuses %q, live %v", misuses, live)
	}
}

func TestKernelNeedsPeerAccess(t *testing.T) {
	d, a, _ := start(t, Config{GPUs: 2})
	var peer driver.Context
	var p driver.DevicePtr
	must(t, driver.DevicePrimaryCtxRetain(&peer, 1))
	must(t, errors.Join(driver.CtxPushCurrent(peer), driver.MemAlloc(&p, 4), driver.CtxPopCurrent(nil), driver.CtxEnablePeerAccess(peer, 0)))
	launchTwice(t, a, p, 1)
	must(t, errors.Join(driver.StreamSynchronize(a), driver.CtxDisablePeerAccess(peer)))
	launchTwice(t, a, p, 1)
	want(t, driver.StreamSynchronize(a), driver.CUDA_ERROR_ILLEGAL_ADDRESS)
	d.Misuses()
}

func TestMisuseIsRecorded(t *testing.T) {
	d, a, b := start(t, Config{GPUs: 1})
	must(t, driver.StreamDestroy(b))
	want(t, driver.StreamQuery(b), driver.CUDA_ERROR_INVALID_HANDLE)
	want(t, driver.CtxResetPersistingL2Cache(), driver.CUDA_ERROR_NOT_SUPPORTED)
	var inside error
	fn, key := driver.NewHostFunc(func() { inside = driver.StreamQuery(a) })
	defer driver.FreeHostFunc(key)
	must(t, errors.Join(driver.LaunchHostFunc(a, fn, key), driver.StreamSynchronize(a)))
	want(t, inside, driver.CUDA_ERROR_NOT_PERMITTED)
	if misuses := d.Misuses(); len(misuses) != 3 {
		t.Errorf("misuses: %q", misuses)
	}
}
