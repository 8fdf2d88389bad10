// Package cudart calls the CUDA runtime library by function name.
package cudart

import (
	"fmt"
	"math"
	"reflect"
	"runtime"
	"strings"
	"sync"
	"unsafe"

	"github.com/gouda-gpu/gouda/compat/cudago"
	"github.com/gouda-gpu/gouda/internal/dl"
)

// maxArguments is more than any function of the runtime takes.
const maxArguments = 24

type caller struct {
	library *dl.Library
	procs   sync.Map // from signature to *dl.Proc
}

type signature struct{ name, params string }

// New returns a caller of the library at path, or with no path of the one that is installed.
func New(path string) cudago.CudaCall {
	if path == "" {
		return &caller{library: dl.Runtime}
	}
	return &caller{library: dl.Runtime.At(path)}
}

func (c *caller) CallCUDAFuncRetInt(name string, args ...any) (int, error) {
	code, err := call(c, name, args, (*dl.Proc).Call)
	return int(code), err
}

func (c *caller) CallCUDAFuncRetString(name string, args ...any) (string, error) {
	return call(c, name, args, (*dl.Proc).CallText)
}

func call[R any](c *caller, name string, args []any, invoke func(*dl.Proc, unsafe.Pointer) (R, error)) (result R, err error) {
	if strings.ContainsRune(name, 0) {
		return result, fmt.Errorf("cudago: function name %q: %w", name, dl.ErrNUL)
	}
	if len(args) > maxArguments {
		return result, fmt.Errorf("cudago: %s: %d arguments are more than the limit of %d", name, len(args), maxArguments)
	}
	var b block
	defer b.pins.Unpin()
	for i, arg := range args {
		if err := b.add(arg); err != nil {
			return result, fmt.Errorf("cudago: %s: argument %d: %w", name, i+1, err)
		}
	}
	key := signature{name, strings.Join(b.classes, " ")}
	proc, _ := c.procs.LoadOrStore(key, &dl.Proc{Library: c.library, Symbol: name, Params: key.params})
	if result, err = invoke(proc.(*dl.Proc), unsafe.Pointer(&b.words)); err != nil {
		return result, fmt.Errorf("cudago: %s: %w", name, err)
	}
	return result, nil
}

// A block is a call's arguments, as dl takes them.
type block struct {
	words   [maxArguments]uint64
	classes []string
	pins    runtime.Pinner // keeps alive and in place what the words point at
}

func (b *block) add(arg any) error {
	var word uint64
	class := "i"
	switch v := reflect.ValueOf(arg); {
	case arg == nil:
	case v.CanInt():
		word = uint64(v.Int())
	case v.CanUint():
		word = v.Uint()
	case v.Kind() == reflect.Float32:
		word, class = uint64(math.Float32bits(float32(v.Float()))), "f"
	case v.Kind() == reflect.Float64:
		word, class = math.Float64bits(v.Float()), "f"
	case v.Kind() == reflect.Pointer, v.Kind() == reflect.Slice, v.Kind() == reflect.UnsafePointer:
		word = b.pin(v.UnsafePointer())
	case v.Kind() == reflect.String:
		text, err := dl.CString(nil, v.String())
		if err != nil {
			return err
		}
		word = b.pin(unsafe.Pointer(text))
	default:
		return fmt.Errorf("a %T cannot be passed; pass an integer, a float, a pointer, a slice or a string", arg)
	}
	b.words[len(b.classes)], b.classes = word, append(b.classes, class)
	return nil
}

func (b *block) pin(p unsafe.Pointer) uint64 {
	b.pins.Pin(p)
	return uint64(uintptr(p))
}

// Describe returns code as a *cudago.CudaError, or else the reason why the library gave no name for it.
func Describe(c cudago.CudaCall, code int) error {
	if c == nil {
		return fmt.Errorf("cudago: error code %d, and no caller to name it", code)
	}
	e := &cudago.CudaError{ErrCode: code}
	var err error
	if e.ErrName, err = c.CallCUDAFuncRetString("cudaGetErrorName", code); err == nil {
		e.ErrMsg, err = c.CallCUDAFuncRetString("cudaGetErrorString", code)
	}
	if err != nil {
		return fmt.Errorf("naming error code %d: %w", code, err)
	}
	return e
}
