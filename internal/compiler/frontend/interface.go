package frontend

import (
	"fmt"
	"go/types"
	"regexp"

	"golang.org/x/tools/go/ssa"

	"github.com/gouda-gpu/gouda/internal/abi"
	"github.com/gouda-gpu/gouda/internal/compiler/ir"
)

// An interface value is the id of its dynamic type, 0 for nil, and the
// address of a copy of its value. A pointer stands there itself.

var unknownType = problem{"the dynamic type of this interface value is not known at compile time",
	"use the concrete type or a type parameter, or test for concrete types with a type switch or v, ok := x.(T)"}

func (l *lowerer) typeID(t types.Type) *ir.Value {
	id, ok := l.typeIDs.At(t).(int64)
	if !ok {
		l.types = append(l.types, t)
		id = int64(len(l.types))
		l.typeIDs.Set(t, id)
	}
	return l.int(id)
}

func (l *lowerer) box(v value, t types.Type) value {
	if isPointer(t) {
		return value{l.typeID(t), v[0]}
	}
	return value{l.typeID(t), l.spill("interface value", t, v)}
}

func (l *lowerer) unbox(data *ir.Value, t types.Type) value {
	if isPointer(t) {
		return value{data}
	}
	return l.view(data, t)
}

func (l *lowerer) callMethod(receiver value, method *types.Func, args []value) value {
	flat, split := flatten(receiver, args)
	results := l.shape(method.Signature().Results())
	direct := func(id int64, flat value) value {
		if id == 0 {
			l.fail(abi.Runtime, nilMessage)
			return l.zeros(results)
		}
		t := l.types[id-1]
		return l.invoke(invocation{
			fn:      l.root.Prog.LookupMethod(t, method.Pkg(), method.Name()),
			args:    append([]value{l.unbox(flat[1], t)}, split(flat)...),
			dynamic: true,
		})
	}
	return l.awaitTarget(flat, results, direct)
}

func (b *body) assert(v *ssa.TypeAssert) value {
	l, x, want := b.lowerer, b.value(v.X), v.AssertedType
	iface, toInterface := want.Underlying().(*types.Interface)
	if v.CommaOk && !toInterface {
		ok := l.cmp(ir.OpEq, x[0], l.typeID(want))
		return append(l.choose(ok, func() value { return l.unbox(x[1], want) }, func() value { return l.zero(want) }), ok)
	}
	return l.await(x, wait{results: l.shape(v.Type()), ready: firstIsConst, never: unknownType, emit: func(x value) value {
		var have types.Type
		if id := x[0].Int; id != 0 {
			have = l.types[id-1]
		}
		var result value
		ok := have != nil && (types.Identical(have, want) || toInterface && types.Implements(have, iface))
		switch {
		case ok && toInterface:
			result = x[:2:2]
		case ok:
			result = l.unbox(x[1], want)
		default:
			result = l.zero(want)
		}
		if v.CommaOk {
			return append(result, l.f.Bool(ok))
		}
		if !ok {
			l.fail(abi.Runtime, failedAssertion(v, have))
		}
		return result
	}})
}

// failedAssertion returns the runtime's message. have is nil for a nil interface.
func failedAssertion(v *ssa.TypeAssert, have types.Type) string {
	from, want := runtimeName(v.X.Type()), runtimeName(v.AssertedType)
	iface, toInterface := v.AssertedType.Underlying().(*types.Interface)
	switch {
	case have == nil && toInterface && isMethodValueCheck(v):
		return nilMessage
	case have == nil && toInterface:
		return "interface conversion: interface is nil, not " + want
	case have == nil:
		return fmt.Sprintf("interface conversion: %s is nil, not %s", from, want)
	case toInterface:
		missing, _ := types.MissingMethod(have, iface, true)
		return fmt.Sprintf("interface conversion: %s is not %s: missing method %s", runtimeName(have), want, missing.Name())
	}
	return fmt.Sprintf("interface conversion: %s is %s, not %s", from, runtimeName(have), want)
}

// isMethodValueCheck reports whether go/ssa made v up to test the x of x.Method for nil.
func isMethodValueCheck(v *ssa.TypeAssert) bool { return len(*v.Referrers()) == 0 }

var (
	aliasNames   = regexp.MustCompile(`\b(any|byte|rune)\b|\b(interface|struct)\{\}`)
	runtimeNames = map[string]string{"any": "interface {}", "byte": "uint8", "rune": "int32", "interface{}": "interface {}", "struct{}": "struct {}"}
)

// runtimeName spells a type as panics do.
func runtimeName(t types.Type) string {
	name := types.TypeString(types.Unalias(t), (*types.Package).Name)
	return aliasNames.ReplaceAllStringFunc(name, func(s string) string { return runtimeNames[s] })
}

func (l *lowerer) equalInterfaces(x, y value) *ir.Value {
	return l.await(value{x[0], x[1], y[0], y[1]}, wait{
		results: []ir.Type{ir.Bool},
		ready:   func(args value) bool { return args[0].IsConst() || args[2].IsConst() },
		never:   unknownType,
		emit: func(args value) value {
			id, sameType := args[0], l.cmp(ir.OpEq, args[0], args[2])
			if !id.IsConst() {
				id = args[2]
			}
			if id.Int == 0 {
				return value{sameType}
			}
			t := l.types[id.Int-1]
			unequal := func() value { return value{l.f.Bool(false)} }
			return l.choose(sameType, func() value {
				if !types.Comparable(t) {
					l.fail(abi.Runtime, "comparing uncomparable type "+runtimeName(t))
					return unequal()
				}
				return value{l.equal(l.unbox(args[1], t), l.unbox(args[3], t), t)}
			}, unequal)
		},
	})[0]
}
