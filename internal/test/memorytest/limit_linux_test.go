package memorytest

import (
	"errors"
	"os"
	"os/exec"
	"runtime"
	"runtime/debug"
	"strconv"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/gouda-gpu/gouda/cuda"
	"github.com/gouda-gpu/gouda/internal/test/devtest"
)

const limitVariable = "GOUDA_TEST_LIMIT"

// mappedBytes returns a figure of /proc/self/status.
func mappedBytes(t *testing.T, name string) uint64 {
	_, rest, _ := strings.Cut(string(made(os.ReadFile("/proc/self/status"))(t)), name+":")
	return made(strconv.ParseUint(strings.Fields(rest)[0], 10, 64))(t) << 10
}

func TestTheCPUDeviceLivesWithinAUlimit(t *testing.T) {
	resources := map[string]int{"VmSize": unix.RLIMIT_AS, "VmData": unix.RLIMIT_DATA}
	name := os.Getenv(limitVariable)
	if name == "" {
		if info, _ := debug.ReadBuildInfo(); strings.Contains(info.String(), "-race=true") {
			t.Skip("the race detector maps far more than any limit")
		}
		for name := range resources {
			child := exec.Command(made(os.Executable())(t), "-test.run=^"+t.Name()+"$")
			child.Env = append(os.Environ(), limitVariable+"="+name, "GOMAXPROCS=2", "MALLOC_ARENA_MAX=1") // each thread maps more
			if out, err := child.CombinedOutput(); errors.Is(err, unix.ENOEXEC) {
				t.Skip("an emulator runs this test")
			} else if err != nil {
				t.Errorf("with a limit on %s: %v\n%.2000s", name, err, out)
			}
		}
		return
	}
	const room = 1 << 30
	allowed := mappedBytes(t, name) + room
	must(t, unix.Setrlimit(resources[name], &unix.Rlimit{Cur: allowed, Max: allowed}))
	dev := open(t, "cpu")
	s, largest := dev.Stream(), min(dev.Info().Memory*3/4, room/2)
	for size := largest / 4; size <= largest; size += largest / 8 {
		b := made(cuda.Make[byte](s, size))(t)
		must(t, errors.Join(b.Slice(size-1, size).Fill(s, 1), b.Free(), s.Sync()))
		made(cuda.Make[byte](s, size))(t) // and forget it
	}
	// What must be on the Go heap works or fails, until the process is full.
	var kept []cuda.Buffer[byte]
	defer func() { runtime.KeepAlive(kept) }()
	for _, size := range []int{150 << 20, 200 << 20, 10 << 20, 100 << 10} {
		for {
			b, err := cuda.MakePinned[byte](dev, size)
			if kept = append(kept, b); err == nil {
				_, err = cuda.Download(s, b.Slice(0, size/16))
			}
			if err != nil {
				refused(t, err, cuda.ErrOutOfMemory)
				break
			}
		}
	}
}

func TestAFreedManagedSliceShowsNoLaterBuffer(t *testing.T) {
	dev := devtest.GPU(t)
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	for _, n := range []int{1, 1, 1 << 20, 1 << 18, 1 << 18, 1} { // each leaves a neighbour for the next
		freed := made(cuda.MakeManaged[int32](dev, n))(t)
		stale := freed.Host()
		stale[0] = 111
		must(t, freed.Free())
		made(cuda.MakeManaged[int32](dev, n))(t).Host()[0] = 222
		func() {
			defer func() { _ = recover() }()
			if stale[0] != 111 {
				t.Errorf("the slice reads %d", stale[0])
			}
		}()
	}
}
