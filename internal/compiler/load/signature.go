package load

import (
	"fmt"
	"go/types"
	"slices"

	"github.com/gouda-gpu/gouda/internal/abi/fingerprint"
)

// maxInstances bounds the product of a kernel's unions, each of which is compiled.
const maxInstances = 1024

// checkSignature reports whether k can be launched, and lists its type arguments.
func (p *Package) checkSignature(k *Kernel) bool {
	before := len(p.Errors)
	k.Func = p.Types.Scope().Lookup(k.Name).(*types.Func)
	sig := k.Func.Signature()
	if sig.Results().Len() > 0 {
		p.errorf(k.Decl.Type.Results.Pos(), "kernel %s has results; write them to a slice parameter instead", k.Name)
	}
	if sig.Variadic() {
		p.errorf(k.Decl.Name.Pos(), "kernel %s is variadic; take a slice or an array instead", k.Name)
	}
	if sig.Params().Len() == 0 || kernelType(sig.Params().At(0).Type()) != "Thread" {
		p.errorf(k.Decl.Name.Pos(), "the first parameter of kernel %s must be a kernel.Thread", k.Name)
		return false
	}
	for _, instance := range p.instantiate(k) {
		ok := true
		for i := 1; i < instance.Params().Len(); i++ {
			param := instance.Params().At(i)
			if why := p.whyNotPassable(param.Type(), false); why != "" {
				p.errorf(param.Pos(), "parameter %s of kernel %s cannot be passed to a device: %s", param.Name(), k.Name, why)
				ok = false
			}
		}
		if !ok {
			break
		}
	}
	return len(p.Errors) == before
}

// kernelType returns the name of t if package kernel defines it.
func kernelType(t types.Type) string {
	if named, ok := types.Unalias(t).(*types.Named); ok {
		if obj := named.Obj(); obj.Pkg() != nil && obj.Pkg().Path() == Module+"/kernel" {
			return obj.Name()
		}
	}
	return ""
}

// IsHandle reports whether t is a texture or a surface.
func IsHandle(t types.Type) bool {
	_, isStruct := t.Underlying().(*types.Struct)
	return isStruct && fingerprint.IsHandle(Module+"/kernel", kernelType(t))
}

// whyNotPassable returns "" if t can be a parameter or, if inSlice, an element of one.
func (p *Package) whyNotPassable(t types.Type, inSlice bool) string {
	name := types.TypeString(t, func(pkg *types.Package) string {
		if pkg == p.Types {
			return ""
		}
		return pkg.Name()
	})
	switch {
	case kernelType(t) == "Thread":
		return "only the first parameter is a kernel.Thread"
	case IsHandle(t) && inSlice:
		return "a buffer cannot hold a " + name + "; pass an array of them"
	case IsHandle(t):
		return ""
	}
	switch u := t.Underlying().(type) {
	case *types.Basic:
		if u.Info()&types.IsString != 0 {
			return name + " is a string; pass a []byte"
		}
		if u.Kind() != types.UnsafePointer {
			return ""
		}
	case *types.Array:
		return p.whyNotPassable(u.Elem(), inSlice)
	case *types.Slice:
		if inSlice {
			return "the elements of a slice cannot hold a slice (" + name + "); pass one flat slice and offsets into it"
		}
		return p.whyNotPassable(u.Elem(), true)
	case *types.Struct:
		for f := range u.Fields() {
			if why := p.whyNotPassable(f.Type(), inSlice); why != "" {
				return fmt.Sprintf("in field %s of %s, %s", f.Name(), name, why)
			}
		}
		return ""
	case *types.Signature:
		return name + " is a function; call it by name, or choose it with a number and a switch"
	case *types.Interface:
		return name + " is an interface; pass a concrete type, or make the kernel generic over a union"
	case *types.Map, *types.Chan:
		return name + " lives in the Go runtime; pass a slice"
	}
	return name + " is a pointer; pass the value, or a slice of length 1"
}

// instantiate returns the signature of each instance of k.
func (p *Package) instantiate(k *Kernel) []*types.Signature {
	sig := k.Func.Signature()
	if sig.TypeParams().Len() == 0 {
		return []*types.Signature{sig}
	}
	choices := [][]types.Type{nil}
	for param := range sig.TypeParams().TypeParams() {
		members, finite := typeSet(param.Constraint())
		if !finite {
			p.errorf(param.Obj().Pos(), "type parameter %s of kernel %s must be a union of types without ~, "+
				"such as float32 | float64, since each is compiled ahead of time", param, k.Name)
			return nil
		}
		if len(choices)*len(members) > maxInstances {
			p.errorf(k.Decl.Name.Pos(), "kernel %s has more than %d instances; narrow its unions", k.Name, maxInstances)
			return nil
		}
		var longer [][]types.Type
		for _, prefix := range choices {
			for _, member := range members {
				longer = append(longer, append(slices.Clone(prefix), member))
			}
		}
		choices = longer
	}
	var instances []*types.Signature
	for _, args := range choices {
		// A constraint's methods may rule out some members of its union.
		if instance, err := types.Instantiate(nil, sig, args, true); err == nil && !slices.ContainsFunc(args, hasTypeParam) {
			k.typeArgs = append(k.typeArgs, args)
			instances = append(instances, instance.(*types.Signature))
		}
	}
	if instances == nil {
		p.errorf(k.Decl.Name.Pos(), "kernel %s has no instances; give each type parameter a union of concrete types", k.Name)
	}
	return instances
}

// typeSet lists types among which are all that satisfy a constraint.
func typeSet(constraint types.Type) (members []types.Type, finite bool) {
	switch u := constraint.Underlying().(type) {
	case *types.Interface:
		for embedded := range u.EmbeddedTypes() {
			if members, finite := typeSet(embedded); finite {
				return members, true
			}
		}
		return nil, false
	case *types.Union:
		for term := range u.Terms() {
			more, finite := typeSet(term.Type())
			if !finite || term.Tilde() {
				return nil, false
			}
			for _, t := range more {
				if !slices.ContainsFunc(members, func(m types.Type) bool { return types.Identical(m, t) }) {
					members = append(members, t)
				}
			}
		}
		return members, true
	}
	return []types.Type{types.Unalias(constraint)}, true
}

func hasTypeParam(t types.Type) bool {
	switch t := types.Unalias(t).(type) {
	case *types.TypeParam:
		return true
	case *types.Named:
		return slices.ContainsFunc(slices.Collect(t.TypeArgs().Types()), hasTypeParam)
	case *types.Struct:
		return slices.ContainsFunc(slices.Collect(t.Fields()), func(f *types.Var) bool { return hasTypeParam(f.Type()) })
	case interface{ Elem() types.Type }:
		return hasTypeParam(t.Elem())
	}
	return false
}
