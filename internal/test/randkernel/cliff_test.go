package randkernel_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/gouda-gpu/gouda/internal/abi"
)

// errChecksPartVectors is the price of a lost bet where the checks that come back stand between the parts of every vector.
var errChecksPartVectors = errors.New("no checked variant has vectors")

// findCliff reports a usual launch that would not get its fast code. It must not run the
// variant that assumes nothing, nor go without vectors where it has the alignment for them.
func (l launch) findCliff() error {
	k := l.forms[optimised]
	args, grid, err := l.input.Arguments(k)
	if err != nil || !l.Cases[l.index].Usual() {
		return err
	}
	planner, processors := k.Planner(abi.SM70), l.input.Processors
	chosen, _ := planner.Plan(args, grid, processors)
	isAlignment := func(guard int) bool { return k.Guards[guard].Kind == abi.GuardAlignment }
	excuses := func(guard int) bool {
		if g := k.Guards[guard]; isAlignment(guard) || g.Kind == abi.GuardWork || g.Kind == abi.GuardValue {
			n, ok := g.Expr.Eval(args, &grid, processors)
			return !ok || n < 0
		}
		return false
	}
	hasVectors := func(v abi.Variant) bool { return slices.ContainsFunc(v.Guards, isAlignment) }
	ran := k.Variants[chosen]
	if strings.Contains(ran.Name, "combined") {
		return nil // which gains more than vectors do
	}
	for i, better := range slices.Backward(k.Variants[:chosen]) {
		if (chosen == len(k.Variants)-1 || hasVectors(better) && !hasVectors(ran)) && !slices.ContainsFunc(better.Guards, excuses) {
			why := fmt.Errorf("ran %s and not %s: %s", ran.Name, better.Name, planner.Why(i+1, args, grid, processors))
			if chosen < len(k.Variants)-1 && !strings.Contains(better.Name, "checked") {
				return errors.Join(errChecksPartVectors, why)
			}
			return why
		}
	}
	return nil
}

// withoutUnusedCode returns the kernel with code for only the variants that the launches take,
// as the driver's compiler is most of the cost of a test on a GPU.
func withoutUnusedCode(k *abi.Kernel, target abi.Target, launches []launch) (*abi.Kernel, error) {
	planner, lean := k.Planner(target), *k
	lean.Variants = slices.Clone(k.Variants)
	for i := range lean.Variants {
		lean.Variants[i].Code = nil
	}
	for _, l := range launches {
		args, grid, err := l.input.Arguments(k)
		if err != nil {
			return nil, err
		}
		chosen, _ := planner.Plan(args, grid, l.input.Processors)
		lean.Variants[chosen] = k.Variants[chosen]
	}
	return &lean, nil
}
