package cuda_test

import (
	_ "embed"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gouda-gpu/gouda/cuda"
	"github.com/gouda-gpu/gouda/driver"
	"github.com/gouda-gpu/gouda/internal/test/devtest"
	"github.com/gouda-gpu/gouda/internal/test/testenv"
)

//go:embed testdata/foreign.ptx
var foreignPTX string

type scale struct{ Factor, Base int32 }

func loadRamp(t testing.TB, dev *cuda.Device, image []byte) (*cuda.Module, *cuda.Function) {
	t.Helper()
	m := try(dev.LoadModule(image)).must(t)
	return m, try(m.Function("ramp")).must(t)
}

func rampRuns(t *testing.T, dev *cuda.Device, ramp *cuda.Function) {
	t.Helper()
	s := dev.Stream()
	b := try(cuda.Make[int32](s, 4)).must(t)
	ok(t, ramp.Launch(s, cuda.Over(3), b.Slice(1, 4), uint32(3), scale{10, 1}))
	holds(t, s, b, []int32{0, 201, 211, 221})
}

func TestForeignLaunchesAreChecked(t *testing.T) {
	dev := devtest.GPU(t)
	s := dev.Stream()
	m, ramp := loadRamp(t, dev, []byte(foreignPTX))
	b, g := try(cuda.Make[int32](s, 4)).must(t), cuda.Over(4)
	invalid := func(err error, phrases ...string) { t.Helper(); refused(t, err, cuda.ErrInvalid, phrases...) }
	invalid(ramp.Launch(s, g, b, uint32(4)), "takes 3 arguments", "given 2")
	invalid(ramp.Launch(s, g, b, uint32(4), scale{}, 1), "takes 3 arguments", "given 4")
	invalid(ramp.Launch(s, g, b, 4, scale{}), "argument 2 (int) has 8 bytes", "takes 4")
	invalid(ramp.Launch(s, g, b, float32(4), scale{}), "argument 2 (float32)", "32-bit integer")
	invalid(ramp.Launch(s, g, 0.0, uint32(4), scale{}), "argument 1 (float64)", "pointer")
	invalid(ramp.Launch(s, g, b, b, scale{}), "argument 2", "pointer")
	invalid(ramp.Launch(s, g, count(4), uint32(4), scale{}), "argument 1", "pointers")
	invalid(ramp.Launch(s, g, nil, uint32(4), scale{}), "argument 1 is nil")
	invalid(ramp.Launch(s, g, (*cuda.Buffer[int32])(nil), uint32(4), scale{}), "argument 1")
	invalid(ramp.Launch(s, cuda.Grid{Blocks: g.Blocks, Threads: cuda.Dim3{X: 1025}}, b, uint32(4), scale{}), "1024")
	invalid(ramp.Launch(reopen(t, dev).Stream(), g, b, uint32(4), scale{}), "another Device")
	invalid(try(m.Function("absent")).err, `no kernel "absent"`)
	invalid(try(m.Function("ramp\x00")).err, "no kernel")
	ok(t, ramp.Launch(s, cuda.Over(0), b, uint32(4), scale{}))
	holds(t, s, b, make([]int32, 4))
	rampRuns(t, dev, ramp)
	ok(t, b.Free())
	refused(t, ramp.Launch(s, g, b, uint32(4), scale{}), cuda.ErrClosed, "freed")
}

func TestModuleOutlastsItsWork(t *testing.T) {
	dev := devtest.GPU(t)
	s := dev.Stream()
	m, ramp := loadRamp(t, dev, []byte(foreignPTX))
	b := try(cuda.Make[int32](s, 2)).must(t)
	launch := func(s *cuda.Stream) error { return ramp.Launch(s, cuda.Over(2), b, uint32(2), scale{1, 0}) }
	g := try(dev.Record(launch)).must(t)
	ok(t, errors.Join(m.Close(), m.Close()))
	refused(t, launch(s), cuda.ErrClosed, "module")
	refused(t, try(m.Function("ramp")).err, cuda.ErrClosed)
	ok(t, errors.Join(g.Launch(s), g.Close()))
	holds(t, s, b, []int32{200, 201})
}

func TestGlobalsAreBuffers(t *testing.T) {
	dev := devtest.GPU(t)
	s := dev.Stream()
	m, ramp := loadRamp(t, dev, []byte(foreignPTX))
	launches, offsets := try(cuda.Global[uint32](m, "launches")).must(t), try(cuda.Global[int32](m, "offsets")).must(t)
	holds(t, s, offsets, []int32{100, 200})
	b := try(cuda.Make[int32](s, 1)).must(t)
	ok(t, errors.Join(offsets.Fill(s, 7), ramp.Launch(s, cuda.Over(1), b, uint32(1), scale{})))
	holds(t, s, b, []int32{7})
	ok(t, try(m.Function("tally")).must(t).Launch(s, cuda.Cover(cuda.Dim3{X: 96}, cuda.Dim3{X: 32})))
	refused(t, try(cuda.Global[int32](m, "absent")).err, cuda.ErrInvalid, `no variable "absent"`)
	refused(t, try(cuda.Global[int64](m, "launches")).err, cuda.ErrInvalid, "4 bytes")
	ok(t, m.Close())
	holds(t, s, launches, []uint32{96})
}

func TestFunctionsTellTheirNeeds(t *testing.T) {
	dev := devtest.RealGPU(t)
	m, ramp := loadRamp(t, dev, []byte(foreignPTX))
	tally := try(m.Function("tally")).must(t)
	if info := try(tally.Info()).must(t); info.Name != "tally" || info.Registers < 1 || info.MaxThreadsPerBlock != 64 || info.ConstantBytes != 8 {
		t.Errorf("got %+v", info)
	}
	refused(t, tally.Launch(dev.Stream(), cuda.Over(1)), cuda.ErrInvalid, "limit for this kernel is 64")
	if got, want := try(ramp.Occupancy(256, 0)).must(t), dev.Info().MaxThreadsPerMultiprocessor/256; got != want {
		t.Errorf("%d blocks fit, want %d", got, want)
	}
	if got := try(ramp.Occupancy(256, dev.Info().MaxSharedBytes)).must(t); got != 1 {
		t.Errorf("%d blocks with all the shared memory fit, want 1", got)
	}
	refused(t, try(ramp.Occupancy(0, 0)).err, cuda.ErrInvalid)

	// With most of the on-chip memory given to the cache, fewer blocks have room.
	fitting := func(preference cuda.CachePreference) int {
		ok(t, ramp.SetCachePreference(preference))
		return try(ramp.Occupancy(32, 8<<10)).must(t)
	}
	if cache, shared := fitting(cuda.PreferL1), fitting(cuda.PreferShared); cache >= shared {
		t.Errorf("%d blocks fit with PreferL1, and %d with PreferShared", cache, shared)
	}
}

func TestBadImagesAreRefused(t *testing.T) {
	dev := devtest.GPU(t)
	refused(t, try(dev.LoadModule([]byte(strings.Replace(foreignPTX, ".visible .entry tally", "nonsense", 1)))).err, cuda.ErrInvalid, "nonsense")
	refused(t, try(dev.LoadModule(nil)).err, cuda.ErrInvalid, "empty")
	refused(t, try(dev.LoadModule([]byte("\x01\x00\x02"))).err, cuda.ErrInvalid, "neither")
	refused(t, try(dev.LoadModule([]byte("\x7fELF\x02"))).err, cuda.ErrInvalid, "cut short")
	refused(t, try(dev.LoadModule([]byte("\x50\xed\x55\xba\x01\x00\x10\x00\x01\x00\x00\x00\x00\x00\x00\x00"))).err, cuda.ErrInvalid, "cut short")
	refused(t, try(dev.LoadModule([]byte("no PTX at all"))).err, cuda.ErrInvalid)
}

func TestCubinsAndFatbinsLoad(t *testing.T) {
	dev := devtest.RealGPU(t)
	nvcc, dir := testenv.Tool(t, "nvcc"), t.TempDir()
	source := filepath.Join(dir, "foreign.ptx")
	ok(t, os.WriteFile(source, []byte(foreignPTX), 0o600))
	for _, format := range []string{"cubin", "fatbin"} {
		file := filepath.Join(dir, "foreign."+format)
		architecture := fmt.Sprintf("-arch=sm_%d%d", dev.Info().Major, dev.Info().Minor)
		if output, err := exec.Command(nvcc, "-"+format, architecture, "-o", file, source).CombinedOutput(); err != nil {
			t.Fatalf("%v\n%s", err, output)
		}
		image := try(os.ReadFile(file)).must(t)
		_, ramp := loadRamp(t, dev, image)
		rampRuns(t, dev, ramp)
		if format == "fatbin" {
			refused(t, ramp.Launch(dev.Stream(), cuda.Over(0), uint64(0), float32(0), scale{}), cuda.ErrInvalid, "wrong type")
		}
		refused(t, try(dev.LoadModule(image[:len(image)/2])).err, cuda.ErrInvalid, "cut short")
	}
}

func TestWildKernelBreaksContext(t *testing.T) {
	if gpus := try(cuda.Devices()).must(t); !gpus[0].IsGPU {
		t.Skip("no GPU")
	}
	if os.Getenv(childVariable) != t.Name() {
		ok(t, try(runAgain(t)).err)
		return
	}
	dev := try(cuda.Open("gpu")).must(t)
	bystander := reopen(t, dev)
	_, ramp := loadRamp(t, dev, []byte(foreignPTX))
	ok(t, ramp.Launch(dev.Stream(), cuda.Over(1), uint64(8), uint32(1), scale{}))
	everyCallNames(t, driver.CUDA_ERROR_ILLEGAL_ADDRESS, dev, bystander)

	// Whether a GPU can be opened again is up to the driver; it must work, or say that it does not.
	if again, err := cuda.Open("gpu"); err != nil {
		t.Logf("opening again: %v", err)
		refused(t, err, driver.CUDA_ERROR_ILLEGAL_ADDRESS)
	} else {
		holds(t, again.Stream(), try(cuda.Upload(again.Stream(), count(3))).must(t), count(3))
		ok(t, again.Close())
	}
}

// everyCallNames checks the devices of a broken context, and closes them.
func everyCallNames(t *testing.T, first driver.Result, devices ...*cuda.Device) {
	t.Helper()
	for _, dev := range devices {
		s := dev.Stream()
		for _, err := range []error{
			s.Sync(), s.Sync(), s.Err(), dev.Sync(), s.Call(fail), try(cuda.Make[byte](s, 1)).err,
			try(dev.NewStream()).err, try(dev.AvailableMemory()).err, dev.Close(),
		} {
			refused(t, err, first, "context is broken", "cuda.Stream.Sync", first.Name())
		}
	}
}
