package array

import (
	"fmt"
	"reflect"
	"strings"

	"github.com/gouda-gpu/gouda/cuda"
	"github.com/gouda-gpu/gouda/internal/device"
)

// NumPy's default print options.
const (
	printThreshold = 1000 // arrays with more elements show only their edges
	printEdge      = 3
	printWidth     = 75
	printPrecision = 8
)

// String returns a's element type and shape, such as "float32 array (2, 3)". For its elements, see [Sprint].
func (a Array[T]) String() string { return describe(reflect.TypeFor[T](), a.layout.dims()) }

func describe(element reflect.Type, shape []int) string {
	return fmt.Sprintf("%v array %s", element, tuple(shape))
}

// Sprint waits, and returns a's elements as NumPy's print shows them. Of an array of more than
// 1,000 elements it downloads and shows only the edges.
func Sprint[T Element](s *cuda.Stream, a Array[T]) (string, error) {
	const op = "array.Sprint"
	p := printer{shape: a.Shape(), shown: a.Shape()}
	for axis, n := range p.shape {
		if a.Len() > printThreshold {
			p.shown[axis] = min(n, 2*printEdge)
		}
	}
	var values []T
	err := withWorkspace(op, s, func(w *workspace) error {
		edges, err := w.temporary(reflect.TypeFor[T](), p.shown...)
		if err == nil {
			err = copyEdges(w, edges, untypedOf(a), 0)
		}
		if err == nil {
			values, err = cuda.Download(s, elementsIn[T](edges.span))
		}
		return err
	})
	switch {
	case err != nil:
		return "", device.OnBehalfOf(op, err)
	case len(values) == 0:
		return "[]", nil
	case a.Axes() == 0:
		return formatScalar(values[0]), nil
	}
	return p.block(formatAll(values), 0), nil
}

// copyEdges fills dst from both ends of each axis, from this one on, along which src is longer.
func copyEdges(w *workspace, dst, src untyped, axis int) error {
	if axis == src.layout.axes() {
		return copyView(w.op, w.stream, dst, src)
	}
	if n := src.layout.dim(axis); n > dst.layout.dim(axis) {
		if err := copyEdges(w, dst.slice(axis, 0, printEdge), src.slice(axis, 0, printEdge), axis+1); err != nil {
			return err
		}
		dst, src = dst.slice(axis, printEdge, 2*printEdge), src.slice(axis, n-printEdge, n)
	}
	return copyEdges(w, dst, src, axis+1)
}

type printer struct{ shape, shown []int }

// block puts brackets round the words of the axes from this one on.
func (p printer) block(words []string, axis int) string {
	inner, each := len(p.shape)-1-axis, len(words)/p.shown[axis]
	var items []string
	for i := range p.shown[axis] {
		if i == printEdge && p.shown[axis] < p.shape[axis] {
			items = append(items, "...")
		}
		if inner == 0 {
			items = append(items, words[i])
		} else {
			items = append(items, p.block(words[i*each:][:each], axis+1))
		}
	}
	indent := strings.Repeat(" ", axis+1)
	if inner > 0 {
		return "[" + strings.Join(items, strings.Repeat("\n", inner)+indent) + "]"
	}
	text, line := "", indent+items[0]
	for _, item := range items[1:] {
		if len(line)+1+len(item) > printWidth-len(p.shape) { // there is room for every closing bracket
			text += strings.TrimRight(line, " ") + "\n"
			line = indent + item
		} else {
			line += " " + item
		}
	}
	return "[" + (text + line)[len(indent):] + "]"
}
