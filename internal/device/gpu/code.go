package gpu

import (
	"cmp"
	"fmt"
	"runtime"
	"strings"
	"sync/atomic"
	"unsafe"

	"github.com/gouda-gpu/gouda/driver"
	"github.com/gouda-gpu/gouda/internal/device"
)

// A code is a kernel's machine code.
type code struct {
	name, variant string
	handle        driver.Function
	maxThreads    int
	registers     int
	staticShared  int
	resident      bool        // its blocks meet, so all must run at once
	optedIn       atomic.Bool // it may use all of the GPU's shared memory
}

// terminated returns PTX that ends in a NUL, or a binary format that is aligned.
func terminated(image []byte) unsafe.Pointer {
	words := make([]uint64, len(image)/8+1)
	copy(device.Bytes(words), image)
	return unsafe.Pointer(&words[0])
}

// compile loads PTX, a cubin or a fatbin, with the context current.
func compile(op string, image []byte) (driver.Module, error) {
	log := make([]byte, 16<<10)
	var pinner runtime.Pinner
	pinner.Pin(&log[0])
	defer pinner.Unpin()
	options := []driver.JitOption{driver.CU_JIT_ERROR_LOG_BUFFER, driver.CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES, driver.CU_JIT_GENERATE_LINE_INFO}
	values := []uintptr{uintptr(unsafe.Pointer(&log[0])), uintptr(len(log) - 1), 1}
	var module driver.Module
	err := driver.ModuleLoadDataEx(&module, terminated(image), uint32(len(options)), &options[0], &values[0])
	if text := strings.TrimSpace(driver.GoString(&log[0])); err != nil && text != "" {
		return 0, fmt.Errorf("%w:\n%s", device.Describe(op, err), text)
	}
	return module, device.Describe(op, err)
}

// findFunction needs the context current.
func findFunction(module driver.Module, name string) (*code, error) {
	var handle driver.Function
	if err := driver.ModuleGetFunction(&handle, module, name); err != nil {
		return nil, err
	}
	return describeFunction(handle, name)
}

// describeFunction needs the context current.
func describeFunction(handle driver.Function, name string) (*code, error) {
	f := &code{name: name, handle: handle}
	attributes, err := f.attributes()
	f.maxThreads, f.registers, f.staticShared = attributes.MaxThreadsPerBlock, attributes.Registers, attributes.SharedBytes
	return f, err
}

// attributes needs the context current.
func (f *code) attributes() (FunctionInfo, error) {
	var failure error
	attribute := func(which driver.FunctionAttribute) int {
		var value int32
		failure = cmp.Or(failure, driver.FuncGetAttribute(&value, which, f.handle))
		return int(value)
	}
	info := FunctionInfo{
		Name:               f.name,
		Variant:            f.variant,
		Registers:          attribute(driver.CU_FUNC_ATTRIBUTE_NUM_REGS),
		SharedBytes:        attribute(driver.CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES),
		LocalBytes:         attribute(driver.CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES),
		ConstantBytes:      attribute(driver.CU_FUNC_ATTRIBUTE_CONST_SIZE_BYTES),
		MaxThreadsPerBlock: attribute(driver.CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK),
	}
	return info, failure
}

func (f *code) checkBlock(op string, threads int) error {
	if threads > f.maxThreads {
		return device.Errorf(device.ErrInvalid, op, "a block has %d threads, and the limit for this kernel is %d", threads, f.maxThreads)
	}
	return nil
}

// allowShared lets the function have so much dynamic shared memory.
func (f *code) allowShared(op string, c *primaryContext, dynamic int) error {
	const withoutAsking = 48 << 10
	if dynamic <= withoutAsking-f.staticShared {
		return nil
	}
	most := c.info.MaxSharedBytes - f.staticShared
	if dynamic > most {
		return device.TooMuchShared(op, dynamic, f.staticShared, c.info.MaxSharedBytes)
	}
	if f.optedIn.Load() {
		return nil
	}
	err := c.Bind(func() error {
		return driver.FuncSetAttribute(f.handle, driver.CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, int32(most))
	})
	if err == nil {
		f.optedIn.Store(true)
	}
	return err
}
