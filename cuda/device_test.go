package cuda_test

import (
	"errors"
	"fmt"
	"runtime"
	"slices"
	"testing"

	"github.com/gouda-gpu/gouda/cuda"
	"github.com/gouda-gpu/gouda/driver"
	"github.com/gouda-gpu/gouda/internal/test/devtest"
)

func TestOpenRefusesUnknownNames(t *testing.T) {
	for _, name := range []string{"tpu", "GPU", "gpu:", "gpu:-1", "gpu:x", "cpu:0", "gpu:99999999999"} {
		refused(t, try(cuda.Open(name)).err, cuda.ErrInvalid, fmt.Sprintf("%q", name))
	}
	t.Setenv("GOUDA_DEVICE", "tpu")
	refused(t, try(cuda.Open("")).err, cuda.ErrInvalid, "GOUDA_DEVICE")
}

func TestDevicesAreListedAndChosen(t *testing.T) {
	devtest.Each(t, func(t *testing.T, dev *cuda.Device) {
		info := dev.Info()
		t.Logf("%#v", info)
		if info.Memory < 1<<20 || info.Multiprocessors < 1 || info.MaxThreadsPerBlock != 1024 || info.MaxSharedBytes < 48<<10 || info.Model == "" {
			t.Error("the description is implausible")
		}
		if !slices.ContainsFunc(try(cuda.Devices()).must(t), func(listed cuda.Info) bool { return listed.ID == info.ID && listed.UUID == info.UUID }) {
			t.Error("the device is not listed")
		}
		opens := func(chosen *cuda.Device, err error) {
			t.Helper()
			if ok(t, err); chosen.Info() != info {
				t.Errorf("opened %v, want %v", chosen, dev)
			}
			ok(t, chosen.Close())
		}
		t.Setenv("GOUDA_DEVICE", info.ID)
		opens(cuda.Open(""))
		opens(cuda.OpenFunc(func(listed cuda.Info) bool { return listed.UUID == info.UUID }))
		if dev.IsGPU() {
			opens(cuda.Open("gpu:" + info.PCIAddress))
		}
		refused(t, try(cuda.OpenFunc(func(cuda.Info) bool { return false })).err, cuda.ErrNoGPU, info.Model)
		refused(t, try(cuda.Open("gpu:999")).err, cuda.ErrNoGPU)
		refused(t, try(cuda.Open("gpu:00ff:ff:1f.0")).err, cuda.ErrNoGPU)
	})
}

func TestDriverAgreesWithTheDescription(t *testing.T) {
	dev := devtest.GPU(t)
	if got := try(dev.Attribute(driver.CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT)).must(t); got != dev.Info().Multiprocessors {
		t.Errorf("the attribute says %d multiprocessors, and Info %d", got, dev.Info().Multiprocessors)
	}
	var failure *cuda.Error
	if err := try(dev.Attribute(100000)).err; !errors.As(err, &failure) || failure.Code != 1 || failure.Name != "CUDA_ERROR_INVALID_VALUE" ||
		failure.Op != "cuda.Device.Attribute" || failure.Text == "" || !errors.Is(err, cuda.ErrInvalid) {
		t.Errorf("an unknown attribute gave %#v", err)
	}
	if version := try(cuda.DriverVersion()).must(t); version < 12000 || cuda.Version(12040).String() != "12.4" {
		t.Errorf("the driver's version is %v", version)
	}
}

func TestSettingsReachTheDriver(t *testing.T) {
	dev := devtest.GPU(t)
	before := try(dev.Limit(cuda.LimitStackSize)).must(t)
	ok(t, dev.SetLimit(cuda.LimitStackSize, before+256))
	if got := try(dev.Limit(cuda.LimitStackSize)).must(t); got != before+256 {
		t.Errorf("the stack size is %d, want %d", got, before+256)
	}
	ok(t, dev.SetLimit(cuda.LimitStackSize, before))
	refused(t, dev.SetLimit(cuda.LimitStackSize, -1), cuda.ErrInvalid)

	for _, want := range []cuda.CachePreference{cuda.PreferL1, cuda.PreferNone} {
		ok(t, dev.SetCachePreference(want))
		if got := try(dev.CachePreference()).must(t); got != want {
			t.Errorf("the preference is %d, want %d", got, want)
		}
	}
	refused(t, dev.SetCachePreference(9), cuda.ErrInvalid)

	highest := dev.MaxPriority()
	s := try(dev.NewPriorityStream(highest)).must(t)
	var priority int32
	var flags uint32
	ok(t, dev.WithContext(func() error {
		return errors.Join(driver.StreamGetPriority(s.Handle(), &priority), driver.StreamGetFlags(s.Handle(), &flags))
	}))
	if highest < 1 || s.Priority() != highest || int(priority) != -highest || flags != uint32(driver.CU_STREAM_NON_BLOCKING) {
		t.Errorf("a stream of priority %d has priority %d and flags %d in the driver", highest, priority, flags)
	}
	refused(t, try(dev.NewPriorityStream(highest+1)).err, cuda.ErrInvalid, fmt.Sprint("0 to ", highest))
}

func TestWhatHasNoMeaningOnTheCPUIsUnsupported(t *testing.T) {
	dev := try(cuda.Open("cpu")).must(t)
	defer dev.Close()
	for _, err := range []error{
		try(dev.LoadModule([]byte(foreignPTX))).err,
		try(dev.Limit(cuda.LimitStackSize)).err,
		try(dev.Attribute(driver.CU_DEVICE_ATTRIBUTE_WARP_SIZE)).err,
		try(dev.FunctionOf(func(*cuda.Stream) error { return nil })).err,
		try(cuda.Wrap[byte](dev, 4096, 1)).err,
		dev.SetCachePreference(cuda.PreferL1),
		dev.WithContext(fail),
		cuda.Buffer[byte]{}.Lend(dev.Stream(), func(driver.DevicePtr) error { return errHost }),
	} {
		refused(t, err, errors.ErrUnsupported, "needs a GPU")
	}
	if dev.Stream().Handle() != 0 || dev.ContextHandle() != 0 || dev.Handle() != -1 {
		t.Error("the CPU has handles")
	}
}

func TestWithContextLeavesTheThreadAsItWas(t *testing.T) {
	dev := devtest.GPU(t)
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	ok(t, driver.CtxSetCurrent(0))
	ok(t, dev.WithContext(func() error {
		if currentContext(t) != dev.ContextHandle() {
			t.Error("the context is not current")
		}
		return nil
	}))
	if currentContext(t) != 0 {
		t.Error("the context stayed current")
	}
}

func currentContext(t *testing.T) (handle driver.Context) {
	ok(t, driver.CtxGetCurrent(&handle))
	return handle
}

func TestLentAddressStaysValidForQueuedWork(t *testing.T) {
	dev := devtest.GPU(t)
	const n = 1 << 12
	home, s := dev.Stream(), try(dev.NewStream()).must(t)
	src, dst := try(cuda.Upload(home, count(n))).must(t), try(cuda.Make[int32](home, n-1)).must(t)
	resume := stall(t, s)
	ok(t, src.Slice(1, n).Lend(s, func(from driver.DevicePtr) error {
		return dst.Lend(s, func(to driver.DevicePtr) error {
			return errors.Join(src.Free(), driver.MemcpyDtoDAsync(to, from, 4*(n-1), s.Handle()))
		})
	}))
	scribble(t, home, n)
	resume()
	holds(t, s, dst, count(n)[1:])
}

func TestWrapBorrowsForeignMemory(t *testing.T) {
	dev := devtest.GPU(t)
	s := dev.Stream()
	var address driver.DevicePtr
	ok(t, dev.WithContext(func() error { return driver.MemAlloc(&address, 4096) }))
	whole, tail := try(cuda.Wrap[int32](dev, address, 1024)).must(t), try(cuda.Wrap[int32](dev, address+8, 1022)).must(t)
	ok(t, errors.Join(whole.CopyFrom(s, count(1024)), whole.Free()))
	holds(t, s, tail, count(1024)[2:])
	refused(t, cuda.Copy(s, tail, try(cuda.Wrap[int32](dev, address, 1022)).must(t)), cuda.ErrInvalid, "overlap")
	refused(t, try(cuda.Wrap[int32](dev, address, 1<<38)).err, cuda.ErrInvalid, "memory that the GPU knows")
	refused(t, try(cuda.Wrap[int32](dev, address+1, 1)).err, cuda.ErrInvalid, "multiple of 4")
	refused(t, try(cuda.Wrap[int32](dev, 0, 1)).err, cuda.ErrInvalid)

	pooled := try(cuda.Upload(s, count(5))).must(t)
	ok(t, pooled.Lend(s, func(address driver.DevicePtr) error {
		holds(t, s, try(cuda.Wrap[int32](dev, address, 5)).must(t), count(5))
		return nil
	}))

	ok(t, errors.Join(tail.Fill(s, 1), tail.Free()))
	if !try(s.Done()).must(t) {
		t.Error("Free did not wait for the work on borrowed memory")
	}
	ok(t, dev.WithContext(func() error { return driver.MemFree(address) }))
}
