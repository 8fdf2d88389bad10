// Package compiler joins the passes and the PTX writer.
package compiler

import (
	"fmt"
	"runtime/debug"
	"slices"
	"testing"

	"github.com/gouda-gpu/gouda/internal/abi"
	"github.com/gouda-gpu/gouda/internal/compiler/ir"
	"github.com/gouda-gpu/gouda/internal/compiler/opt"
	"github.com/gouda-gpu/gouda/internal/compiler/ptx"
)

// Build compiles a kernel from the front end, and leaves f as it was. In a
// test binary it verifies the IR after every pass.
func Build(f *ir.Func, optimise bool) (*abi.Kernel, error) {
	if testing.Testing() {
		return build(f, optimise, opt.Verify)
	}
	return build(f, optimise, nil)
}

func build(f *ir.Func, optimise bool, observe opt.Observer) (k *abi.Kernel, err error) {
	defer func() {
		if p := recover(); p != nil {
			k, err = nil, fmt.Errorf("internal compiler error in kernel %s: %v\n%s", f.Name, p, debug.Stack())
		}
	}()
	f = f.Clone()
	f.ArgBytes = (max(f.ArgBytes, abi.HeaderBytes) + 7) &^ 7
	if f.Tiles {
		return buildTiles(f, observe)
	}
	callees := f.Callees
	f.Callees = nil // the variants share them
	traits := opt.TraitsOf(f)
	shared, moved := opt.PlaceShared(f)
	k = &abi.Kernel{Name: f.Name, ArgBytes: int(f.ArgBytes), SharedBytes: int(shared), SharedIsDynamic: moved,
		KeepsGrid: f.KeepsGrid, Block: f.Shape, LeastThreads: traits.LeastThreads, AnyBlocks: traits.AnyBlocks, SyncsGrid: f.Find(ir.OpGridBarrier) != nil,
		Elastic: traits.Elastic, Cooperative: traits.Cooperative, Prints: traits.Prints, Counts: opt.CountsOf(f, traits), Columns: opt.Columns(f, traits)}

	for _, callee := range callees {
		if err := opt.Callee(callee, optimise, observe); err != nil {
			return nil, fmt.Errorf("internal compiler error in %s of kernel %s: %w", callee.Name, f.Name, err)
		}
	}
	variants, err := opt.Variants(f, traits, optimise, observe)
	if err != nil {
		return nil, fmt.Errorf("internal compiler error in kernel %s: %w", f.Name, err)
	}
	k.ReadOnly = opt.ReadOnlySlices(variants[len(variants)-1].Func)
	k.Variables, k.Texts = f.Variables, f.Texts
	k.Polls = slices.ContainsFunc(variants, func(v *opt.Variant) bool { return v.Polls })
	// A block that waits for another would hang, and an unchecked one would trust what was never written.
	k.Stoppable = !k.Polls && !k.SyncsGrid && !f.Unchecked
	module := ptx.NewModule(f.Name)
	module.Stoppable, module.Cooperative = k.Stoppable, k.Cooperative
	module.AddCallees(callees)
	for _, v := range variants {
		noteLocals(k, v.Func, callees)
		variant := module.Add(v.Func, v.Name())
		variant.CoverThreads = v.CoverThreads
		variant.Cover, variant.CoverBlocks, variant.KeepsWidth, variant.Shared = v.Cover, v.CoverBlocks, v.KeepsWidth, v.Shared
		variant.Reciprocals = v.Reciprocals
		addVariant(k, variant, v.Guards)
	}
	if len(k.Variants) == 1 {
		k.Variants[0].Name = "only"
	}
	module.Finish(k)
	return k, nil
}

// addVariant stores each guard once for all of k's variants.
func addVariant(k *abi.Kernel, variant abi.Variant, guards []abi.Guard) {
	for _, g := range guards {
		if !slices.ContainsFunc(k.Guards, g.SameTest) {
			k.Guards = append(k.Guards, g)
		}
		if i := slices.IndexFunc(k.Guards, g.SameTest); !slices.Contains(variant.Guards, i) {
			variant.Guards = append(variant.Guards, i)
		}
	}
	k.Variants = append(k.Variants, variant)
}
