package frontend

import (
	"encoding/binary"
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"

	"github.com/gouda-gpu/gouda/internal/compiler/ir"
)

// maxTableBytes keeps the PTX, which spells a table out, to a size that a driver will read.
const maxTableBytes = 16 << 20

// encoder turns a composite literal of constants into bytes.
type encoder struct {
	*lowerer
	info     *types.Info
	name     string
	size     int64    // of all its objects
	variable ast.Expr // the first part that is not constant
}

func (e *encoder) newObject(t types.Type) *ir.Object {
	lay := e.layoutOf(t)
	o := &ir.Object{Name: e.name, Space: ir.Constant, Size: max(lay.size, 1), Align: lay.align}
	if e.size += o.Size; e.size <= maxTableBytes {
		o.Init = make([]byte, o.Size)
	}
	return o
}

func (e *encoder) encode(o *ir.Object, offset int64, expr ast.Expr, t types.Type) {
	if e.size > maxTableBytes || e.variable != nil {
		return
	}
	expr = ast.Unparen(expr)
	literal, isLiteral := expr.(*ast.CompositeLit)
	switch tv := e.info.Types[expr]; {
	case tv.IsNil():
	case types.IsInterface(t):
		e.variable = expr
	case tv.Value != nil && isString(t):
		s := stringOf(tv.Value)
		o.Relocs = append(o.Relocs, ir.Reloc{Offset: offset, Target: e.pool.Object, Addend: e.pool.add(s)})
		put(o, offset+8, e.int(int64(len(s))))
	case tv.Value != nil:
		for i, x := range e.constant(tv.Value, t) {
			put(o, offset+int64(i)*x.Type.Size(), x)
		}
	case isLiteral:
		e.literal(o, offset, literal, t)
	case isPointer(t):
		e.pointer(o, offset, expr, t)
	default:
		e.conversion(o, offset, expr, t)
	}
}

// pointer encodes &T{...}.
func (e *encoder) pointer(o *ir.Object, offset int64, expr ast.Expr, t types.Type) {
	if address, ok := expr.(*ast.UnaryExpr); ok && address.Op == token.AND {
		if literal, ok := address.X.(*ast.CompositeLit); ok {
			target := e.newObject(elemOf(t))
			o.Relocs = append(o.Relocs, ir.Reloc{Offset: offset, Target: target})
			e.encode(target, 0, literal, elemOf(t))
			return
		}
	}
	e.variable = expr
}

// conversion encodes []byte("text").
func (e *encoder) conversion(o *ir.Object, offset int64, expr ast.Expr, t types.Type) {
	call, isCall := expr.(*ast.CallExpr)
	slice, isSlice := t.Underlying().(*types.Slice)
	if !isCall || !isSlice || !e.info.Types[call.Fun].IsType() || e.info.Types[call.Args[0]].Value == nil || e.layoutOf(slice.Elem()).size != 1 {
		e.variable = expr
		return
	}
	text := constant.StringVal(e.info.Types[call.Args[0]].Value)
	copy(e.sliceOf(o, offset, types.NewArray(slice.Elem(), int64(len(text)))).Init, text)
}

// sliceOf writes a slice of a new array, and returns the array.
func (e *encoder) sliceOf(o *ir.Object, offset int64, array *types.Array) *ir.Object {
	elements := e.newObject(array)
	o.Relocs = append(o.Relocs, ir.Reloc{Offset: offset, Target: elements})
	put(o, offset+8, e.int(array.Len()))
	put(o, offset+16, e.int(array.Len()))
	return elements
}

func (e *encoder) literal(o *ir.Object, offset int64, literal *ast.CompositeLit, t types.Type) {
	switch u := t.Underlying().(type) {
	case *types.Struct:
		for i, element := range literal.Elts {
			if pair, ok := element.(*ast.KeyValueExpr); ok {
				for i = 0; u.Field(i).Name() != pair.Key.(*ast.Ident).Name; {
					i++
				}
				element = pair.Value
			}
			e.encode(o, offset+e.layoutOf(t).offsets[i], element, u.Field(i).Type())
		}
	case *types.Array:
		size := e.layoutOf(u.Elem()).size
		e.elements(literal, func(i int64, element ast.Expr) { e.encode(o, offset+i*size, element, u.Elem()) })
	case *types.Slice:
		var length int64
		e.elements(literal, func(i int64, _ ast.Expr) { length = max(length, i+1) })
		array := types.NewArray(u.Elem(), length)
		e.literal(e.sliceOf(o, offset, array), 0, literal, array)
	default:
		e.variable = literal
	}
}

// elements yields the elements of an array or slice literal with their indexes.
func (e *encoder) elements(literal *ast.CompositeLit, yield func(int64, ast.Expr)) {
	var i int64
	for _, element := range literal.Elts {
		if pair, ok := element.(*ast.KeyValueExpr); ok {
			i, _ = constant.Int64Val(constant.ToInt(e.info.Types[pair.Key].Value))
			element = pair.Value
		}
		yield(i, element)
		i++
	}
}

func put(o *ir.Object, offset int64, x *ir.Value) {
	copy(o.Init[offset:], binary.LittleEndian.AppendUint64(nil, uint64(x.Int))[:x.Type.Size()])
}
