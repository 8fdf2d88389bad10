package dl

import (
	"errors"
	"fmt"
	"sync/atomic"
	"unsafe"
)

// A Proc is a function of a Library. It is looked up at its first call.
type Proc struct {
	Library *Library
	Symbol  string

	// Params has one field for each parameter: "i" for an integer, a pointer or
	// a struct of integers 8 bytes in size, "f" for a float or double, and for a
	// struct of more than 16 bytes its size.
	Params string

	// Since is the CUDA version that brought the symbol, or 0 if unknown.
	Since int

	plan atomic.Pointer[plan]
}

// A MissingError reports a function that the installed library is too old to
// have. It matches [errors.ErrUnsupported].
type MissingError struct {
	Library string // such as "CUDA driver"
	Symbol  string // the C function
	Version int    // the CUDA version that has it, as 12040 for 12.4; 0 if unknown
}

func (e *MissingError) Error() string {
	if e.Version == 0 {
		return fmt.Sprintf("the installed %s lacks %s", e.Library, e.Symbol)
	}
	return fmt.Sprintf("the installed %s lacks %s, which needs CUDA %s or later", e.Library, e.Symbol, versionText(e.Version))
}

// Is reports whether target is [errors.ErrUnsupported].
func (e *MissingError) Is(target error) bool { return target == errors.ErrUnsupported }

// Missing returns the error for calling p in a library that lacks it.
func (p *Proc) Missing() error { return &MissingError{p.Library.Name, p.Symbol, p.Since} }

// Call calls a function that returns an int or an enum. args points at the
// arguments in order: a word of 8 bytes for each scalar, a float32 in its low
// half. Addresses of Go memory must be stored there as pointers.
//
// Nothing escapes to the heap, so C must not use those addresses after it
// returns, or after it calls back into Go; see [Escape].
func (p *Proc) Call(args unsafe.Pointer) (int32, error) { return p.call(args, nil) }

// CallWide is Call for a function that returns a pointer or a 64-bit integer.
func (p *Proc) CallWide(args unsafe.Pointer) (uint64, error) {
	wide := new(uint64)
	Escape(unsafe.Pointer(wide))
	_, err := p.call(args, wide)
	return *wide, err
}

// CallText is Call for a function that returns a C string which it owns.
func (p *Proc) CallText(args unsafe.Pointer) (string, error) {
	address, err := p.CallWide(args)
	return GoString(*(**byte)(unsafe.Pointer(&address))), err
}

func (p *Proc) call(args unsafe.Pointer, wide *uint64) (int32, error) {
	if s := p.Library.standIn.Load(); s != nil {
		result, err := (*s).Call(p, hide(args))
		if wide != nil {
			*wide = result
		}
		return int32(result), err
	}
	plan := p.plan.Load()
	if plan == nil {
		var err error
		if plan, err = p.resolve(); err != nil {
			return 0, err
		}
	}
	return invoke(plan, args, wide), nil
}

func (p *Proc) resolve() (*plan, error) {
	l := p.Library
	if l.once.Do(l.search); l.err != nil {
		return nil, l.err
	}
	function := lookup(l.handle, p.Symbol)
	if function == 0 {
		return nil, p.Missing()
	}
	plan := newPlan(hostConvention, function, p.Params)
	p.plan.Store(plan)
	return plan, nil
}

var escape struct {
	never bool
	sink  unsafe.Pointer
}

// Escape makes the compiler put what p points at on the heap, where it does
// not move. It does not keep it alive.
func Escape(p unsafe.Pointer) {
	if escape.never {
		escape.sink = p
	}
}
