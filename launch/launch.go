// Package launch is what the files written by gouda gen call. It is not for
// hand-written code. Those files are committed, so all that is exported here
// keeps its meaning for good.
package launch

import (
	"embed"
	"errors"
	"reflect"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/gouda-gpu/gouda/cuda"
	"github.com/gouda-gpu/gouda/internal/abi"
	"github.com/gouda-gpu/gouda/internal/device"
	"github.com/gouda-gpu/gouda/kernel"
)

// V1 is the first form of generated code. A file that names a later one does
// not compile until gouda is updated.
const V1 = 1

// Code is the compiled kernels of one generated file.
type Code struct {
	Version int
	// Files holds the PTX and, unless gen was told to leave it out, the source.
	Files *embed.FS
	// PTX is the name of the PTX in Files.
	PTX string

	instances atomic.Pointer[map[uintptr]*instance] // by typeKey of the arguments; copied on write

	mu       sync.Mutex
	compiled *abi.File
	sources  map[string]sourceFile
}

// Run queues a kernel on s.
//
// Args and Params are structs with a field for each parameter after the Thread:
// of the launcher's type in Args, which no other kernel may share, and of the
// kernel's in Params. bind returns the call of the kernel for the CPU device.
// typeArgs has a nil pointer to each type argument.
func Run[Args, Params any](code *Code, name string, s *cuda.Stream, g cuda.Grid, args *Args,
	bind func(*Params) func(kernel.Thread), typeArgs ...any,
) error {
	in := code.find(reflect.TypeFor[Args]())
	if in == nil {
		in = code.prepare(name, reflect.TypeFor[Args](), reflect.TypeFor[Params](), typeArgs)
	}
	stream := (*device.Stream)(s)
	switch {
	case in.err != nil:
		return in.err
	case stream == nil:
		return device.Errorf(device.ErrInvalid, in.op, "the stream is nil")
	case stream.RunsPTX():
		return in.launch(stream, device.Grid(g), unsafe.Pointer(args))
	}
	params := new(Params)
	uses, err := in.plan.fillParams(unsafe.Pointer(params), unsafe.Pointer(args))
	if err != nil {
		return device.Errorf(device.ErrInvalid, in.op, "%v", err)
	}
	return stream.LaunchOnCPU(in.kernel, device.Grid(g), bind(params), uses...)
}

// Stale returns the error of a kernel that uses a constant whose value has changed.
func Stale(name, constant string) error { return stale(name, "the value of "+constant+" has changed") }

func stale(name, why string) error {
	return device.Errorf(device.ErrStale, "launch "+name, "%s; run go generate", why)
}

// An instance is a kernel with its type arguments, checked once.
type instance struct {
	op     string
	kernel *abi.Kernel
	plan   plan
	err    error
}

var errNilHandle = errors.New("a texture or surface is nil")

// launch builds the argument block on the stack. Most are small, and clearing
// room for the largest would cost more than filling them.
func (in *instance) launch(s *device.Stream, g device.Grid, args unsafe.Pointer) error {
	const smallWords, mediumWords, smallUses = 32, 128, 10
	var block []uint64
	var uses []*device.Resource
	switch few := len(in.plan.buffers)+len(in.plan.handles) <= smallUses; {
	case in.kernel.ArgBytes > abi.MaxArgBytes:
		return s.Launch(in.kernel, g, nil) // which names the limit
	case few && in.kernel.ArgBytes <= 8*smallWords:
		block, uses = make([]uint64, smallWords), make([]*device.Resource, 0, smallUses)
	case few && in.kernel.ArgBytes <= 8*mediumWords:
		block, uses = make([]uint64, mediumWords), make([]*device.Resource, 0, smallUses)
	default:
		block, uses = make([]uint64, abi.MaxArgBytes/8), make([]*device.Resource, 0, abi.MaxArgBytes/8)
	}
	bytes := unsafe.Slice((*byte)(unsafe.Pointer(&block[0])), in.kernel.ArgBytes)
	uses, err := in.plan.fillBlock(bytes[abi.HeaderBytes:], args, uses)
	if err != nil {
		return device.Errorf(device.ErrInvalid, in.op, "%v", err)
	}
	return s.Launch(in.kernel, g, bytes, uses...)
}
