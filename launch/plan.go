package launch

import (
	"encoding/binary"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"unsafe"

	"github.com/gouda-gpu/gouda/cuda"
	"github.com/gouda-gpu/gouda/internal/abi"
	"github.com/gouda-gpu/gouda/internal/device"
)

// A plan turns a launcher's arguments into a kernel's parameters. Working by
// offset keeps generated code short, and reaches other packages' unexported fields.
type plan struct {
	values  []move // plain bytes
	buffers []move // a cuda.Buffer to a slice
	handles []move // a pointer to a device.Binding to its value
	funcs   []move // only the CPU device takes them
}

type move struct {
	from, to, size uintptr      // for a buffer, the size of an element
	typ            reflect.Type // of a handle
	standIn        bool         // the buffer comes as a slice from Buffer.ForKernel
}

var bufferType = reflect.TypeFor[cuda.Buffer[byte]]()

// add plans the move of an arg at one offset to a param at another.
func (p *plan) add(arg, param reflect.Type, from, to uintptr) error {
	switch kind := param.Kind(); {
	case isHandle(param):
		if arg.Kind() == reflect.Pointer && arg.Elem().PkgPath() == bufferType.PkgPath() && arg.Elem().Name() == param.Name() {
			p.handles = append(p.handles, move{from: from, to: to, size: param.Size(), typ: param})
			return nil
		}
	case kind == reflect.Slice:
		if bufferElement(arg) == param.Elem() || arg == param {
			p.buffers = append(p.buffers, move{from: from, to: to, size: param.Elem().Size(), standIn: arg == param})
			return nil
		}
	case kind == reflect.Func && arg == param:
		p.funcs = append(p.funcs, move{from: from, to: to})
		return nil
	case arg == param && isPlain(param):
		if n := len(p.values) - 1; n >= 0 && p.values[n].from+p.values[n].size == from && p.values[n].to+p.values[n].size == to {
			p.values[n].size += param.Size()
		} else if param.Size() > 0 {
			p.values = append(p.values, move{from: from, to: to, size: param.Size()})
		}
		return nil
	case kind == reflect.Array && arg.Kind() == kind && arg.Len() == param.Len():
		for i := range uintptr(param.Len()) {
			if err := p.add(arg.Elem(), param.Elem(), from+i*arg.Elem().Size(), to+i*param.Elem().Size()); err != nil {
				return err
			}
		}
		return nil
	case kind == reflect.Struct && arg.Kind() == kind:
		return p.addFields(arg, param, from, to)
	}
	return fmt.Errorf("%s cannot stand for %s", arg, param)
}

func (p *plan) addFields(arg, param reflect.Type, from, to uintptr) error {
	for want := range param.Fields() {
		if want.Name == "_" {
			continue
		}
		var have reflect.StructField
		for f := range arg.Fields() {
			if f.Name == want.Name || have.Type == nil && strings.EqualFold(f.Name, want.Name) {
				have = f
			}
		}
		if have.Type == nil {
			return fmt.Errorf("%s has no field for %s of %s", arg, want.Name, param)
		}
		if err := p.add(have.Type, want.Type, from+have.Offset, to+want.Offset); err != nil {
			return err
		}
	}
	return nil
}

// putFirst moves to the front the buffers at these offsets in the argument block.
func (p *plan) putFirst(offsets []int) {
	var first, rest []move
	for _, m := range p.buffers {
		if slices.Contains(offsets, abi.HeaderBytes+int(m.to)) {
			first = append(first, m)
		} else {
			rest = append(rest, m)
		}
	}
	p.buffers = append(first, rest...)
}

// bufferElement returns T for a cuda.Buffer[T], and otherwise nil.
func bufferElement(t reflect.Type) reflect.Type {
	if t.PkgPath() != bufferType.PkgPath() || !strings.HasPrefix(t.Name(), "Buffer[") {
		return nil
	}
	return t.Field(0).Type.Elem().Elem() // _ [0]*T
}

// isPlain reports whether t holds numbers and bools alone.
func isPlain(t reflect.Type) bool {
	switch t.Kind() {
	case reflect.Array:
		return isPlain(t.Elem())
	case reflect.Struct:
		for f := range t.Fields() {
			if !isPlain(f.Type) {
				return false
			}
		}
		return !isHandle(t)
	}
	return t.Kind() <= reflect.Complex128
}

func bytesAt(base unsafe.Pointer, offset, size uintptr) []byte {
	return unsafe.Slice((*byte)(unsafe.Add(base, offset)), size)
}

func putSlice(block []byte, address uint64, length int) {
	slice := block[:24]
	binary.LittleEndian.PutUint64(slice, address)
	binary.LittleEndian.PutUint64(slice[8:], uint64(length))
	binary.LittleEndian.PutUint64(slice[16:], uint64(length))
}

// buffer returns nil for a slice that stands for no buffer.
func (m *move) buffer(args unsafe.Pointer) *device.Buffer[byte] {
	if m.standIn {
		return device.BufferBehind(*(*[]byte)(unsafe.Add(args, m.from)))
	}
	return (*device.Buffer[byte])(unsafe.Add(args, m.from))
}

// fillBlock writes the parameters for a GPU, and appends what they refer to to uses.
func (p *plan) fillBlock(block []byte, args unsafe.Pointer, uses []*device.Resource) ([]*device.Resource, error) {
	for _, m := range p.values {
		copy(block[m.to:], bytesAt(args, m.from, m.size))
	}
	for _, m := range p.buffers {
		b := m.buffer(args)
		if b == nil {
			return nil, errHostSlice
		}
		address := b.Span().Addr()
		if b.Len() == 0 {
			address = 0 // a nil slice, as on the CPU
		}
		putSlice(block[m.to:], address, b.Len())
		uses = append(uses, b.Span().Resource())
	}
	for _, m := range p.handles {
		h := *(**device.Binding)(unsafe.Add(args, m.from))
		if h == nil || h.Value == nil {
			return nil, errNilHandle
		}
		copy(block[m.to:], bytesAt(h.Value, 0, m.size))
		uses = append(uses, h.Resource)
	}
	return uses, nil
}

// fillParams writes the parameters for the CPU device, and returns what they refer to.
func (p *plan) fillParams(params, args unsafe.Pointer) ([]*device.Resource, error) {
	uses := make([]*device.Resource, 0, len(p.buffers)+len(p.handles))
	for _, m := range p.values {
		copy(bytesAt(params, m.to, m.size), bytesAt(args, m.from, m.size))
	}
	for _, m := range p.buffers {
		b := m.buffer(args)
		if b == nil {
			return nil, errHostSlice
		}
		*(*sliceHeader)(unsafe.Add(params, m.to)) = sliceHeader{unsafe.Pointer(unsafe.SliceData(device.Host(*b))), b.Len(), b.Len()}
		uses = append(uses, b.Span().Resource())
	}
	for _, m := range p.funcs {
		*(*func())(unsafe.Add(params, m.to)) = *(*func())(unsafe.Add(args, m.from))
	}
	for _, m := range p.handles {
		h := *(**device.Binding)(unsafe.Add(args, m.from))
		if h == nil || h.Value == nil {
			return nil, errNilHandle
		}
		reflect.NewAt(m.typ, unsafe.Add(params, m.to)).Elem().Set(reflect.NewAt(m.typ, h.Value).Elem())
		uses = append(uses, h.Resource)
	}
	return uses, nil
}
