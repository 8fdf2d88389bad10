package main

import (
	"errors"
	"fmt"
	"regexp"
	"slices"

	"github.com/gouda-gpu/gouda/internal/abi"
	"github.com/gouda-gpu/gouda/internal/test/kernelrun"
)

// verdict is how one program or function did. It passed if it is neither refused nor wrong.
type verdict struct {
	suite, name     string
	refused, detail string
	wrong           bool
	calls           int
}

// engine runs PTX.
type engine struct {
	name string
	load func(*abi.Kernel) (kernelrun.Program, error)

	mostLocalBytes int // 0 for no limit
}

func openEngine() (engine, error) {
	gpu, err := kernelrun.OpenGPU()
	if errors.Is(err, kernelrun.ErrNoGPU) {
		return engine{"the PTX interpreter", kernelrun.Simulate, 0}, nil
	}
	return engine{"the GPU", func(k *abi.Kernel) (kernelrun.Program, error) { return gpu.Load(k) }, 512 << 10}, err
}

// statedLimit matches the faults that a GPU has and Go has not. Such a program does not pass, but gives no wrong result.
var statedLimit = regexp.MustCompile(`append past the slice's capacity|recursion deeper than|out of memory: a GPU thread|can only be printed`)

func (e engine) judgeAll(cases []*testCase) []verdict {
	verdicts := make([][]verdict, len(cases))
	inParallel(len(cases), func(i int) { verdicts[i] = e.judge(cases[i]) })
	return slices.Concat(verdicts...)
}

func (e engine) judge(c *testCase) []verdict {
	whole := verdict{suite: c.Suite, name: c.Name, refused: c.Refused, detail: c.Detail, wrong: c.Crashed}
	if c.Refused != "" || c.Crashed {
		return []verdict{whole}
	}
	if e.mostLocalBytes > 0 && slices.ContainsFunc(c.Forms, func(k *abi.Kernel) bool { return k.Local.Bytes >= e.mostLocalBytes }) {
		whole.refused = "its variables do not fit in a thread's local memory"
		return []verdict{whole}
	}
	verdicts := []verdict{whole}
	if c.Calls != nil {
		verdicts = nil
		for _, fn := range c.Calls {
			verdicts = append(verdicts, verdict{suite: c.Suite, name: c.Name + ":" + fn.Name, calls: len(fn.Args)})
		}
	}
	for i, form := range c.Forms {
		p, loadErr := e.load(form)
		for j := range verdicts {
			err := loadErr
			switch {
			case err != nil:
			case c.Calls == nil:
				err = runProgram(p, c.Output)
			default:
				err = runCalls(p, int32(j), c.Calls[j])
			}
			if err != nil && statedLimit.MatchString(err.Error()) {
				verdicts[j].refused, verdicts[j].detail = "faults at the limit on append, the heap or recursion", err.Error()
			} else if err != nil {
				verdicts[j].wrong = true
				verdicts[j].detail += fmt.Sprintf("%s: %v; ", []string{"unoptimised", "optimised"}[i], err)
			}
		}
	}
	return verdicts
}

func runProgram(p kernelrun.Program, want string) error {
	got, err := p.Run(kernelrun.NewInput(kernelrun.Blocks(1, 1)))
	switch {
	case err != nil:
		return err
	case got.Fault != nil:
		return fmt.Errorf("fault at %v, after printing %.200q", got.Fault, got.Output)
	case got.Output != want:
		return fmt.Errorf("printed %.200q, want %.200q", got.Output, want)
	}
	return nil
}

// maxPanics bounds the calls of one function that take a launch each.
const maxPanics = 4

func runCalls(p kernelrun.Program, index int32, fn function) error {
	var returning []int
	panics := 0
	for i, message := range fn.Panics {
		if message == "" {
			returning = append(returning, i)
			continue
		}
		if panics++; panics > maxPanics {
			continue
		}
		got, _, err := launchCalls(p, index, fn, []int{i})
		if err != nil {
			return err
		}
		if got.Fault == nil || got.Fault.Message != message {
			return fmt.Errorf("for %#x the fault is %v, want %s", fn.Args[i], got.Fault, message)
		}
	}
	got, results, err := launchCalls(p, index, fn, returning)
	if err != nil {
		return err
	}
	if got.Fault != nil {
		return fmt.Errorf("false fault %v", got.Fault)
	}
	for j, i := range returning {
		if want := fn.Results[i]; !slices.Equal(results[j*callWords:][:len(want)], want) {
			return fmt.Errorf("for %#x the result is %#x, want %#x", fn.Args[i], results[j*callWords:][:len(want)], want)
		}
	}
	return nil
}

func launchCalls(p kernelrun.Program, index int32, fn function, calls []int) (*kernelrun.Outcome, []uint64, error) {
	args, results := make([]uint64, len(calls)*callWords), make([]uint64, len(calls)*callWords)
	for j, i := range calls {
		copy(args[j*callWords:], fn.Args[i])
	}
	in := kernelrun.NewInput(kernelrun.Blocks(2, 32), slices.Repeat([]int32{index}, len(calls)), args, results)
	got, err := p.Run(in)
	if err == nil {
		in.Store(got)
	}
	return got, results, err
}
