package kernelrun

import (
	"bytes"
	"fmt"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"sync"

	"github.com/gouda-gpu/gouda/internal/abi"
	"github.com/gouda-gpu/gouda/internal/cpu"
	"github.com/gouda-gpu/gouda/kernel"
)

// Native runs a kernel as plain Go, in the slices that were given to NewInput.
type Native struct {
	Func    any    // the kernel
	Package string // its import path
	Module  string

	Cooperative, SyncsGrid, Prints bool // as in abi.Kernel
}

// NewNative returns the Go twin of a compiled kernel.
func NewNative(function any, compiled *abi.Kernel) Native {
	pkg, _ := NameOf(function)
	return Native{function, pkg, compiled.Module, compiled.Cooperative, compiled.SyncsGrid, compiled.Prints}
}

// NameOf returns a function's import path, and its name without type arguments.
func NameOf(function any) (pkg, name string) {
	full, _, _ := strings.Cut(runtime.FuncForPC(reflect.ValueOf(function).Pointer()).Name(), "[")
	dot := strings.LastIndex(full, ".")
	return full[:dot], full[dot+1:]
}

func dim3(d [3]int) cpu.Dim3 { return cpu.Dim3{X: d[0], Y: d[1], Z: d[2]} }

// launch resets the input's memory and runs every thread, through guard unless that is nil.
func (n Native) launch(in *Input, grid abi.Grid, guard func(t cpu.Thread, run func()), rotate func(w, h int) int) *cpu.Fault {
	in.Reset()
	args := []reflect.Value{{}}
	for _, arg := range in.args.Fields() {
		args = append(args, arg)
	}
	// The grid is kept even for an elastic kernel, so that a wrong claim to be one shows.
	return cpu.Run(cpu.Launch{
		Blocks: dim3(grid.Blocks), Threads: dim3(grid.Threads), SharedBytes: grid.SharedBytes,
		Cooperative: n.Cooperative, SyncsGrid: n.SyncsGrid, Polls: true, Recovers: guard != nil, Rotate: rotate, Package: n.Package, Module: n.Module,
	}, func(t cpu.Thread) {
		own := slices.Clone(args)
		own[0] = reflect.ValueOf(kernel.Thread(t))
		run := func() { reflect.ValueOf(n.Func).Call(own) }
		if guard == nil {
			run()
			return
		}
		guard(t, run)
	})
}

// Run implements Program.
func (n Native) Run(in *Input) (o *Outcome, err error) {
	signature := reflect.TypeOf(n.Func)
	if signature.NumIn() != 1+in.args.NumField() {
		return nil, fmt.Errorf("%d arguments for a %v", in.args.NumField(), signature)
	}
	for field := range in.args.Fields() {
		if want := signature.In(1 + field.Index[0]); !field.Type.AssignableTo(want) {
			return nil, fmt.Errorf("argument %d is a %v, want a %v", 1+field.Index[0], field.Type, want)
		}
	}
	o = &Outcome{}
	run := func() {
		if f := n.launch(in, in.grid, nil, nil); f != nil {
			o.Fault = &Fault{f.File, f.Line, f.Message, f.Index, f.Caller}
		}
	}
	if n.Prints {
		o.Output, err = captureStderr(run)
	} else {
		run()
	}
	for _, r := range in.regions {
		o.memory = append(o.memory, bytes.Clone(r.live()))
	}
	return o, err
}

// Faults returns the first panic of every thread. No thread may wait for one that panics.
//
// Any element of a Range may be the first that a thread meets. To find the panics of them all,
// give the greatest number of elements, and the kernel is run again on that many threads. A thread may
// also have no element of the loops before, so that is repeated with each size of Range on threads of its own.
func (n Native) Faults(in *Input, elements int) []Fault {
	var mu sync.Mutex
	var faults []Fault
	alone := cpu.Launch{Blocks: cpu.Dim3{X: 1}, Threads: cpu.Dim3{X: 1}, Package: n.Package, Module: n.Module}
	collect := func(t cpu.Thread, run func()) {
		// A launch of its own catches this thread's panic without stopping the others.
		if f := cpu.Run(alone, func(cpu.Thread) { run() }); f != nil {
			mu.Lock()
			defer mu.Unlock()
			faults = append(faults, Fault{f.File, f.Line, f.Message, t.RangeIndex(), f.Caller})
		}
	}
	n.launch(in, in.grid, collect, nil)
	if elements > 0 {
		blocks, sizes := elements/64+1, map[[2]int]bool{}
		n.launch(in, Blocks(blocks, 64), collect, func(w, h int) int {
			mu.Lock()
			defer mu.Unlock()
			sizes[[2]int{w, h}] = true
			return 0
		})
		// The elements of RangeBlocks may depend on the block's shape.
		n.launch(in, abi.Grid{Blocks: [3]int{blocks, 1, 1}, Threads: in.grid.Threads, SharedBytes: in.grid.SharedBytes}, collect, nil)
		for size := range sizes {
			if len(sizes) == 1 {
				break
			}
			n.launch(in, Blocks(2*blocks, 64), collect, func(w, h int) int {
				if size == [2]int{w, h} {
					return blocks * 64
				}
				return 0
			})
		}
	}
	slices.SortFunc(faults, func(a, b Fault) int { return strings.Compare(a.String(), b.String()) })
	return slices.Compact(faults)
}
