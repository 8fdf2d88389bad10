package opt

import (
	"fmt"
	"maps"
	"slices"

	"github.com/gouda-gpu/gouda/internal/abi"
	"github.com/gouda-gpu/gouda/internal/compiler/ir"
)

// maxLikelyAxes is the largest count that a kernel is compiled for, if it serves any number of axes.
const maxLikelyAxes = 4

// A special is a kernel in which some arguments have their likely values.
type special struct {
	*ir.Func
	name   string
	values map[*ir.Value]int64 // by Param
}

// addSpecials compiles the kernel again for arguments that are so often one number,
// and cost so much as variables, that a test at the launch is worth more variants.
// f is from the front end, and start has been through the shared passes.
func addSpecials(variants []*Variant, f *ir.Func, start *Variant, observe Observer) ([]*Variant, error) {
	var specials []special
	if strides := analyse(start).likelyUnitStrides(); len(strides) > 0 {
		specials = append(specials, special{start.Func, "dense", strides})
	}
	if count, offset := countOfAxes(f); count != nil {
		for axes := int64(1); axes <= maxLikelyAxes; axes++ {
			specials = append(specials, special{f, fmt.Sprint("axes", axes), map[*ir.Value]int64{count: axes - offset}})
		}
	}
	for _, s := range specials {
		more, _, err := variantsOf(s.substitute(), start.traits, observe)
		if err != nil {
			return nil, err
		}
		for _, v := range more {
			if v.Level == General || v.Checked && v.Level == Fast && !v.Combined {
				continue
			}
			v.special = s.name
			s.guard(v)
			at := slices.IndexFunc(variants, func(other *Variant) bool { return other.special != s.name && other.merit() <= v.merit() })
			variants = slices.Insert(variants, at, v)
		}
	}
	return variants, nil
}

// merit orders variants as variantsOf does.
func (k *Variant) merit() int {
	merit := int(k.Level)
	if !k.Checked && k.Level > General {
		merit += int(Wide)
	}
	if k.Combined {
		merit += 2 * int(Wide)
	}
	return merit
}

func (s special) substitute() *ir.Func {
	f, values := s.Clone(), map[*ir.Value]int64{}
	for param, n := range s.values {
		values[f.Param(param.Type, param.Int)] = n
	}
	for v := range f.Values {
		for i, arg := range v.Args {
			if n, known := values[arg]; known {
				v.Args[i] = f.Const(arg.Type, n)
			}
		}
	}
	Simplify(f)
	return f
}

func (s special) guard(v *Variant) {
	for _, param := range slices.SortedFunc(maps.Keys(s.values), byID) {
		x, n := argument(param.Type, param.Int), literal(s.values[param])
		v.guard(abi.GuardValue, apply(abi.Sub, x, n), nil)
		v.guard(abi.GuardValue, apply(abi.Sub, n, x), nil)
	}
}

// likelyUnitStrides finds the buffers in which every index is multiplied by an argument, as in a
// view of an array. The last such argument is that of the last axis, where elements are usually adjacent.
func (a *analysis) likelyUnitStrides() map[*ir.Value]int64 {
	users := a.Users()
	isStride := func(v *ir.Value) bool {
		return v.Op == ir.OpParam && !a.isLength(v) && !slices.ContainsFunc(users[v.ID], func(user *ir.Value) bool {
			return user.Op != ir.OpMul && user.Op != ir.OpAdd
		})
	}
	isParam := func(v *ir.Value) bool { return v.Op == ir.OpParam }
	last, adjacent := map[*ir.Value]*ir.Value{}, map[*ir.Value]bool{}
	for v := range a.Values {
		if !isAccess(v) {
			continue
		}
		at := a.addressOf(v.Args[0])
		for _, t := range at.bytes.terms {
			adjacent[at.root] = adjacent[at.root] || !slices.ContainsFunc(t.atoms(), isParam)
			for _, x := range t.atoms() {
				if len(t.atoms()) == 2 && isStride(x) && (last[at.root] == nil || x.Int > last[at.root].Int) {
					last[at.root] = x
				}
			}
		}
	}
	strides := map[*ir.Value]int64{}
	for root, stride := range last {
		if isParam(root) && !adjacent[root] {
			strides[stride] = 1
		}
	}
	return strides
}

// countOfAxes finds an argument that, plus offset, is the length of a loop over both an array among
// the arguments and a local one, as over a shape and a list of indexes. It returns nil if there is none.
func countOfAxes(f *ir.Func) (count *ir.Value, offset int64) {
	if len(findLocalArrays(f).all) < 2 {
		return nil, 0
	}
	k := &Variant{Func: f.Clone()}
	readArgumentsInPlace(k)
	arrays := findLocalArrays(k.Func)
	for _, inner := range shapeLoops(k.Func).Loops {
		l := loop{inner}
		for _, phi := range l.Header.Phis() {
			follows := func(index *ir.Value) bool { return !index.IsConst() && valueWith(index, phi, 0, 0) != nil }
			overArguments := l.has(func(v *ir.Value) bool { return v.Op == ir.OpLoadParam && follows(v.Args[0]) })
			overLocal := l.has(func(v *ir.Value) bool {
				a := arrays.of[v]
				return a != nil && slices.ContainsFunc(a.elementOf(v).subscripts, func(s subscript) bool { return follows(s.index) })
			})
			if !overArguments || !overLocal {
				continue
			}
			if count, offset = plusConst(phi.Args[fromEntry]); count.Op == ir.OpParam {
				return count, offset + 1 // it counts down from the last
			}
			for _, b := range l.Exiting() {
				if b.Cond.Op != ir.OpSLt || counterIn(b.Cond.Args[0]) != phi {
					continue
				}
				if count, offset = plusConst(b.Cond.Args[1]); count.Op == ir.OpParam {
					return count, offset
				}
			}
		}
	}
	return nil, 0
}
