// Package compiler joins the passes and the PTX writer.
package compiler

import (
	"fmt"
	"runtime/debug"
	"testing"

	"github.com/gouda-gpu/gouda/internal/abi"
	"github.com/gouda-gpu/gouda/internal/compiler/ir"
	"github.com/gouda-gpu/gouda/internal/compiler/opt"
	"github.com/gouda-gpu/gouda/internal/compiler/ptx"
)

// Build compiles a kernel from the front end, and leaves f as it was. In a
// test binary it verifies the IR after every pass.
func Build(f *ir.Func, optimise bool) (k *abi.Kernel, err error) {
	defer func() {
		if p := recover(); p != nil {
			k, err = nil, fmt.Errorf("internal compiler error in kernel %s: %v\n%s", f.Name, p, debug.Stack())
		}
	}()
	f = f.Clone()
	f.ArgBytes = (max(f.ArgBytes, abi.HeaderBytes) + 7) &^ 7
	traits := opt.TraitsOf(f)
	shared, moved := opt.PlaceShared(f)
	k = &abi.Kernel{Name: f.Name, ArgBytes: int(f.ArgBytes), SharedBytes: int(shared), SharedIsDynamic: moved,
		Elastic: traits.Elastic, Cooperative: traits.Cooperative, Prints: traits.Prints}

	levels := []opt.Level{opt.Plain}
	if optimise {
		levels = []opt.Level{opt.Wide, opt.Fast, opt.General}
	}
	module := ptx.NewModule(f.Name)
	for _, level := range levels {
		v, err := opt.Compile(f, traits, level, testing.Testing())
		if err != nil {
			return nil, fmt.Errorf("internal compiler error in kernel %s: %w", f.Name, err)
		}
		if level == opt.Wide && !v.Gains {
			continue
		}
		k.Polls = v.Polls
		k.Variants = append(k.Variants, abi.Variant{Entry: module.Add(v.Func, level.String()), Guards: v.Guards, Cover: v.Cover})
		if len(v.Guards) == 0 && v.Cover == nil {
			break // it suits every launch
		}
	}
	k.Sites, k.PTX = module.Sites(), module.String()
	return k, nil
}
