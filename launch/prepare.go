package launch

import (
	"fmt"
	"maps"
	"reflect"
	"strings"
	"unsafe"

	"github.com/gouda-gpu/gouda/internal/abi"
	"github.com/gouda-gpu/gouda/internal/abi/fingerprint"
)

// typeKey returns the address of a type's descriptor. A map with interface keys is slow enough to
// show in the time of a launch.
func typeKey(t reflect.Type) uintptr { return (*[2]uintptr)(unsafe.Pointer(&t))[1] }

func (c *Code) find(args reflect.Type) *instance {
	if known := c.instances.Load(); known != nil {
		return (*known)[typeKey(args)]
	}
	return nil
}

// prepare does the work of an instance's first launch.
func (c *Code) prepare(name string, args, params reflect.Type, typeArgs []any) *instance {
	c.mu.Lock()
	defer c.mu.Unlock()
	if in := c.find(args); in != nil {
		return in
	}
	in := &instance{op: "launch " + name}
	in.kernel, in.err = c.load(name, params, typeArgs)
	if in.err == nil {
		if err := in.plan.add(args, params, 0, 0); err != nil {
			in.err = stale(name, err.Error())
		}
	}
	known := map[uintptr]*instance{typeKey(args): in}
	if old := c.instances.Load(); old != nil {
		maps.Copy(known, *old)
	}
	c.instances.Store(&known)
	return in
}

// load returns the compiled kernel, if it still matches the program.
func (c *Code) load(name string, params reflect.Type, typeArgs []any) (*abi.Kernel, error) {
	if c.compiled == nil {
		text, err := c.Files.ReadFile(c.PTX)
		if err == nil {
			c.compiled, err = abi.Parse(string(text))
		}
		if err != nil {
			return nil, stale(name, fmt.Sprintf("%s: %v", c.PTX, err))
		}
	}
	var described []fingerprint.Type
	for _, pointer := range typeArgs {
		described = append(described, describe(reflect.TypeOf(pointer).Elem()))
	}
	i := c.compiled.Find(fingerprint.Signature(name, described, describe(params).Elems))
	if i < 0 {
		return nil, stale(name, c.PTX+" has no code for the parameters' types as they are now")
	}
	k, err := c.compiled.Kernel(i)
	if err == nil && paramBytes(params) > k.ArgBytes-abi.HeaderBytes {
		err = fmt.Errorf("damaged description of kernel %s", k.Name)
	}
	if err != nil {
		return nil, stale(name, fmt.Sprintf("%s: %v", c.PTX, err))
	}
	return k, c.followSource(name, k)
}

// paramBytes leaves out the padding at the end, which nothing writes.
func paramBytes(params reflect.Type) int {
	if params.NumField() == 0 {
		return 0
	}
	last := params.Field(params.NumField() - 1)
	return int(last.Offset + last.Type.Size())
}

func isHandle(t reflect.Type) bool {
	return t.Kind() == reflect.Struct && fingerprint.IsHandle(t.PkgPath(), t.Name())
}

func describe(t reflect.Type) fingerprint.Type { return describeAt(t, 0) }

func describeAt(t reflect.Type, slices int) fingerprint.Type {
	d := fingerprint.Type{Kind: t.Kind().String()}
	if t.PkgPath() != "" {
		d.Name, _, _ = strings.Cut(t.String(), "[")
	}
	switch {
	case isHandle(t):
		d.Kind, d.Len = "handle", int64(t.Size())
	case t.Kind() == reflect.Array:
		d.Len, d.Elems = int64(t.Len()), []fingerprint.Type{describeAt(t.Elem(), slices)}
	case t.Kind() == reflect.Slice && slices == 0: // an edit may have made the type recursive
		d.Elems = []fingerprint.Type{describeAt(t.Elem(), slices+1)}
	case t.Kind() == reflect.Struct:
		for f := range t.Fields() {
			d.Fields, d.Elems = append(d.Fields, f.Name), append(d.Elems, describeAt(f.Type, slices))
		}
	}
	return d
}
