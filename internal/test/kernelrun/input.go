// Package kernelrun launches one kernel on each engine that tests compare: as plain Go, as PTX in
// the interpreter, and as PTX on a GPU. It uses neither the compiler nor package cuda.
package kernelrun

import (
	"bytes"
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"unsafe"

	"github.com/gouda-gpu/gouda/internal/abi"
)

// Blocks returns a grid of one dimension.
func Blocks(blocks, threads int) abi.Grid {
	return abi.Grid{Blocks: [3]int{blocks, 1, 1}, Threads: [3]int{threads, 1, 1}}
}

// Input is a launch's grid and arguments, with a snapshot of the memory that they refer to.
type Input struct {
	// Processors is the GPU's size, for choosing a variant. At 0 a small launch takes the variants
	// that are meant for one that fills the GPU.
	Processors int

	grid    abi.Grid
	args    reflect.Value // a struct with a field for each argument
	views   []view
	regions []region
}

// A view is one slice among the arguments.
type view struct {
	name   string
	value  reflect.Value
	at     int // of its header, in the arguments
	region int // -1 for an empty slice
	offset int // in the region
}

func (v view) start() uintptr { return v.value.Pointer() }
func (v view) size() int      { return v.value.Len() * int(v.value.Type().Elem().Size()) }

// A region is the memory under a set of views that overlap.
type region struct {
	start    unsafe.Pointer
	snapshot []byte
}

func (r region) live() []byte { return unsafe.Slice((*byte)(r.start), len(r.snapshot)) }

// NewInput describes a launch. The arguments are those after the Thread, as Go values of the
// parameters' types. On every engine, slices overlap as they do here and have the same address
// modulo 16. A dimension of 0 in the grid means 1.
func NewInput(grid abi.Grid, args ...any) *Input {
	for axis := range 3 {
		grid.Blocks[axis], grid.Threads[axis] = max(grid.Blocks[axis], 1), max(grid.Threads[axis], 1)
	}
	fields := make([]reflect.StructField, len(args))
	for i, arg := range args {
		fields[i] = reflect.StructField{Name: fmt.Sprint("A", i), Type: reflect.TypeOf(arg)}
	}
	in := &Input{grid: grid, args: reflect.New(reflect.StructOf(fields)).Elem()}
	for i, arg := range args {
		in.args.Field(i).Set(reflect.ValueOf(arg))
		in.findViews(fmt.Sprint("argument ", i+1), in.args.Field(i))
	}
	in.findRegions()
	return in
}

func (in *Input) findViews(name string, v reflect.Value) {
	switch v.Kind() {
	case reflect.Slice:
		v = reflect.NewAt(v.Type(), v.Addr().UnsafePointer()).Elem() // settable even if unexported
		v.SetCap(v.Len())
		in.views = append(in.views, view{name: name, value: v, at: int(v.UnsafeAddr() - in.args.UnsafeAddr()), region: -1})
	case reflect.Struct:
		for field, value := range v.Fields() {
			in.findViews(name+"."+field.Name, value)
		}
	case reflect.Array:
		for i := range v.Len() {
			in.findViews(fmt.Sprintf("%s[%d]", name, i), v.Index(i))
		}
	}
}

// findRegions numbers the regions in the order of the arguments, so that a launch's layout does
// not depend on Go's allocator.
func (in *Input) findRegions() {
	byAddress := slices.SortedFunc(slices.Values(in.views), func(a, b view) int { return cmp.Compare(a.start(), b.start()) })
	type span struct {
		start unsafe.Pointer
		size  int
	}
	var spans []span
	for _, v := range byAddress {
		last := len(spans) - 1
		if last >= 0 && v.start() < uintptr(spans[last].start)+uintptr(spans[last].size) {
			spans[last].size = max(spans[last].size, int(v.start()-uintptr(spans[last].start))+v.size())
		} else if v.size() > 0 {
			spans = append(spans, span{v.value.UnsafePointer(), v.size()})
		}
	}
	for i := range in.views {
		v := &in.views[i]
		if v.size() == 0 {
			continue
		}
		s := spans[slices.IndexFunc(spans, func(s span) bool { return v.start()-uintptr(s.start) < uintptr(s.size) })]
		v.offset = int(v.start() - uintptr(s.start))
		if v.region = slices.IndexFunc(in.regions, func(r region) bool { return r.start == s.start }); v.region < 0 {
			v.region = len(in.regions)
			in.regions = append(in.regions, region{s.start, bytes.Clone(unsafe.Slice((*byte)(s.start), s.size))})
		}
	}
}

// Longest returns the greatest length of a slice among the arguments.
func (in *Input) Longest() (n int) {
	for _, v := range in.views {
		n = max(n, v.value.Len())
	}
	return n
}

// Reset gives the slices that were given to NewInput the contents that they had then.
func (in *Input) Reset() {
	for _, r := range in.regions {
		copy(r.live(), r.snapshot)
	}
}

// Store copies the memory that a run left into the slices that were given to NewInput.
func (in *Input) Store(o *Outcome) {
	for i, r := range in.regions {
		copy(r.live(), o.memory[i])
	}
}

// bytesOf returns the memory of the value that p points to.
func bytesOf[T any](p *T) []byte { return unsafe.Slice((*byte)(unsafe.Pointer(p)), unsafe.Sizeof(*p)) }
