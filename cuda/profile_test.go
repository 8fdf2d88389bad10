package cuda_test

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"unsafe"

	"github.com/gouda-gpu/gouda/cuda"
	"github.com/gouda-gpu/gouda/internal/dl"
	"github.com/gouda-gpu/gouda/internal/test/devtest"
	"github.com/gouda-gpu/gouda/internal/test/fakedriver"
)

// nvtxLog stands in for the NVTX library.
type nvtxLog []string

func (*nvtxLog) Load() (string, error) { return "", nil }

func (log *nvtxLog) Call(p *dl.Proc, args unsafe.Pointer) (uint64, error) {
	var argument string
	switch p.Symbol {
	case "nvtxRangeStartA":
		argument = dl.GoString(*(**byte)(args))
	case "nvtxNameCuStreamA":
		argument = dl.GoString(*(**byte)(unsafe.Add(args, 8)))
	default:
		argument = fmt.Sprint(*(*uint64)(args))
	}
	*log = append(*log, p.Symbol+" "+argument)
	return 1 << 40, nil
}

func TestNVTXIsCalledOnlyUnderAProfiler(t *testing.T) {
	var log nvtxLog
	defer dl.NVTX.Replace(&log)()
	_, dev := openScripted(t, fakedriver.Config{})
	for _, tool := range []string{"", "tool.so"} {
		t.Setenv("NVTX_INJECTION64_PATH", tool)
		end := cuda.ProfileRange("solve")
		try(dev.NamedStream("for " + tool)).must(t)
		end()
		end()
	}
	if want := (nvtxLog{"nvtxRangeStartA solve", "nvtxNameCuStreamA for tool.so", "nvtxRangeEnd 1099511627776"}); !slices.Equal(log, want) {
		t.Errorf("NVTX got %q, want %q", log, want)
	}
}

// Of four launches, only poke's is both in the range and between start and stop.
func TestNsightSeesRangesAndGoNames(t *testing.T) {
	dev := devtest.RealGPU(t)
	if os.Getenv(childVariable) == t.Name() {
		s := dev.Stream()
		x := try(cuda.Make[int32](s, 1)).must(t)
		unseen := func() error { return errors.Join(launchIncrement(s, cuda.Over(1), x), s.Sync()) }
		ok(t, errors.Join(dev.StartProfiling(), unseen(), dev.StopProfiling()))
		defer cuda.ProfileRange("wanted")()
		ok(t, errors.Join(unseen(), dev.StartProfiling(), launchPoke(s, oneThread, x, 0), s.Sync(), dev.StopProfiling(), unseen()))
		return
	}
	ncu, err := exec.LookPath("ncu")
	if err != nil {
		t.Skip("needs Nsight Compute")
	}
	report, err := runAgain(t, ncu, "--clock-control", "none", "--profile-from-start", "off", "--nvtx", "--nvtx-include", "wanted", "--metrics", "launch__grid_size")
	if strings.Contains(report, "ERR_NVGPUCTRPERM") {
		t.Skip("this user may not profile the GPU")
	}
	if ok(t, err); !strings.Contains(report, "poke") || strings.Contains(report, "increment") {
		t.Error("the profile should hold poke, and not increment")
	}
}
