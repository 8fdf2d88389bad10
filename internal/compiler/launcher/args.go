package launcher

import (
	"fmt"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/gouda-gpu/gouda/internal/abi"
	"github.com/gouda-gpu/gouda/internal/compiler/load"
)

// NameArgs fills in k.Args from the parameters of the instance that k was compiled from.
func NameArgs(k *abi.Kernel, instance *ssa.Function) {
	var offsets []int64
	for _, g := range k.Guards {
		offsets = append(offsets, g.Offsets()...)
	}
	slices.Sort(offsets)
	params := slices.Collect(instance.Signature.Params().Variables())[1:]
	for _, offset := range slices.Compact(offsets) {
		i, within := fieldAt(params, offset-abi.HeaderBytes)
		arg := nameWithin(params[i].Name(), params[i].Type(), within, params[i].Pkg())
		arg.Offset = offset
		k.Args = append(k.Args, arg)
	}
}

func fieldAt(fields []*types.Var, offset int64) (field int, within int64) {
	offsets := load.Sizes.Offsetsof(fields)
	after, _ := slices.BinarySearch(offsets, offset+1)
	return after - 1, offset - offsets[after-1]
}

// nameWithin names what is at an offset within a variable.
func nameWithin(name string, t types.Type, offset int64, home *types.Package) abi.Arg {
	switch t := t.Underlying().(type) {
	case *types.Slice:
		if offset == 0 {
			return abi.Arg{Name: name, Address: true}
		}
		return abi.Arg{Name: "len(" + name + ")"}
	case *types.Array:
		size := load.Sizes.Sizeof(t.Elem())
		return nameWithin(fmt.Sprintf("%s[%d]", name, offset/size), t.Elem(), offset%size, home)
	case *types.Struct:
		i, within := fieldAt(slices.Collect(t.Fields()), offset)
		field := t.Field(i)
		// To the user, a library's view is itself the buffer.
		if _, isSlice := field.Type().Underlying().(*types.Slice); !isSlice || field.Exported() || field.Pkg() == home {
			name += "." + field.Name()
		}
		return nameWithin(name, field.Type(), within, home)
	}
	return abi.Arg{Name: name}
}
