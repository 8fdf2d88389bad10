package gpu

import (
	"os"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/gouda-gpu/gouda/driver"
)

// The driver keeps a current context for each OS thread, and goroutines move between threads.

// severalGPUs is set while more than one GPU is open, so that a thread may have the wrong context.
var severalGPUs atomic.Bool

// toolAttached reports whether the process runs under a tool, such as compute-sanitizer, that would
// report a failed first try as the program's error.
func toolAttached() bool {
	return slices.ContainsFunc(os.Environ(), func(variable string) bool {
		return strings.HasPrefix(variable, "NV_SANITIZER_") || strings.HasPrefix(variable, "CUDA_INJECTION64_PATH=")
	})
}

// Bind calls f with the context current, and leaves the thread as it found it.
func (c *primaryContext) Bind(f func() error) error {
	driverCalls.enter()
	defer driverCalls.leave()
	return c.whileCurrent(f)
}

//go:noinline
func (c *primaryContext) whileCurrent(f func() error) error {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	if err := driver.CtxPushCurrent(c.handle); err != nil {
		return err
	}
	defer func() {
		var popped driver.Context
		_ = driver.CtxPopCurrent(&popped) // f's work is done, and must not be reported as refused
	}()
	return f()
}

// isBound reports whether the caller is inside bind. Go has no goroutine-local state, so it looks at
// the stack, which is slow.
func isBound() bool {
	var stack [64]uintptr
	entry := reflect.ValueOf((*primaryContext).whileCurrent).Pointer()
	return slices.ContainsFunc(stack[:runtime.Callers(2, stack[:])], func(pc uintptr) bool {
		return runtime.FuncForPC(pc-1).Entry() == entry
	})
}

// quick is bind for one driver call that names a stream or an event. Binding would show in the
// time of a launch, so the call is first tried on whatever thread the goroutine is on.
func (c *primaryContext) quick(call func() error) error {
	driverCalls.enter()
	defer driverCalls.leave()
	return c.try(call)
}

// try is quick without the call limit, for callers that bound their own number, as those that wait do.
func (c *primaryContext) try(call func() error) error {
	if c.mustNotGuess() {
		return c.settle(call)
	}
	return c.retry(call(), call)
}

func (c *primaryContext) mustNotGuess() bool { return c.underTool || severalGPUs.Load() }

// retry makes a call again if it failed, with err, for want of the context.
func (c *primaryContext) retry(err error, call func() error) error {
	if !lacksContext(err) {
		return err
	}
	return c.settle(call)
}

func lacksContext(err error) bool {
	result, _ := err.(driver.Result) //nolint:errorlint // driver calls return their result bare
	return result == driver.CUDA_ERROR_INVALID_CONTEXT || result == driver.CUDA_ERROR_INVALID_HANDLE || result == driver.CUDA_ERROR_CONTEXT_IS_DESTROYED
}

// settle calls f with the context current. A thread that had no context keeps this one, as it would
// under NVIDIA's runtime library, so that its next first try works.
func (c *primaryContext) settle(f func() error) error {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	var current driver.Context
	if err := driver.CtxGetCurrent(&current); err != nil {
		return err
	}
	switch current {
	case c.handle:
	case 0:
		if err := driver.CtxSetCurrent(c.handle); err != nil {
			return err
		}
	default:
		return c.whileCurrent(f)
	}
	return f()
}
