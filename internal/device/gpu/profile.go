package gpu

import (
	"fmt"
	"os"
	"sync"
	"unsafe"

	"github.com/gouda-gpu/gouda/driver"
	"github.com/gouda-gpu/gouda/internal/dl"
)

var (
	nvtxRangeStart = dl.Proc{Library: dl.NVTX, Symbol: "nvtxRangeStartA", Params: "i"}
	nvtxRangeEnd   = dl.Proc{Library: dl.NVTX, Symbol: "nvtxRangeEnd", Params: "i"}
	nvtxNameStream = dl.Proc{Library: dl.NVTX, Symbol: "nvtxNameCuStreamA", Params: "i i"}
)

// profiled reports whether a tool listens to NVTX. Tools announce themselves in this variable, and
// without one the library would do nothing, so it is not even looked for.
func profiled() bool { return os.Getenv("NVTX_INJECTION64_PATH") != "" }

var nvtxWarning sync.Once

// warnNVTX tells whoever runs the profiler, since the program has no use for the error.
func warnNVTX(err error) {
	if err != nil {
		nvtxWarning.Do(func() { fmt.Fprintf(os.Stderr, "gouda: the profiler will show no ranges or stream names: %v\n", err) })
	}
}

func cString(text string) *byte { return &append([]byte(text), 0)[0] }

// StartRange starts an NVTX range, of the kind that may end on another thread.
func StartRange(name string) (end func()) {
	if !profiled() {
		return func() {}
	}
	text := cString(name)
	id, err := nvtxRangeStart.CallWide(unsafe.Pointer(&text))
	warnNVTX(err)
	return sync.OnceFunc(func() {
		_, err := nvtxRangeEnd.Call(unsafe.Pointer(&id))
		warnNVTX(err)
	})
}

func (q *queue) SetName(name string) {
	if !profiled() {
		return
	}
	args := struct {
		stream driver.Stream
		name   *byte
	}{q.handle, cString(name)}
	_, err := nvtxNameStream.Call(unsafe.Pointer(&args))
	warnNVTX(err)
}

func (g *backend) SetProfiling(on bool) error {
	if on {
		return driver.ProfilerStart()
	}
	return driver.ProfilerStop()
}
