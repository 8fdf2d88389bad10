package gouda

import (
	"reflect"
	"testing"

	"github.com/gouda-gpu/gouda/array"
	"github.com/gouda-gpu/gouda/cuda"
	"github.com/gouda-gpu/gouda/gl"
	"github.com/gouda-gpu/gouda/kernel"
	"github.com/gouda-gpu/gouda/sparse"
)

func staysApart[From, To any](t *testing.T) {
	t.Helper()
	if from, to := reflect.TypeFor[From](), reflect.TypeFor[To](); from.ConvertibleTo(to) {
		t.Errorf("%v converts to %v", from, to)
	}
}

// A conversion would let a view of small elements reach past its memory.
func TestNoViewConvertsToAnotherElementType(t *testing.T) {
	staysApart[cuda.Buffer[uint8], cuda.Buffer[float32]](t)
	staysApart[cuda.Pitched[uint8], cuda.Pitched[float32]](t)
	staysApart[cuda.Array[uint8], cuda.Array[[4]float32]](t)
	staysApart[*cuda.Texture[int32], *cuda.Texture[[4]float32]](t)
	staysApart[*cuda.Surface[uint8], *cuda.Surface[[4]float32]](t)
	staysApart[kernel.Texture[int32], kernel.Texture[[4]float32]](t)
	staysApart[kernel.Surface[uint8], kernel.Surface[[4]float32]](t)
	staysApart[*gl.Buffer[uint8], *gl.Buffer[float32]](t)
	staysApart[*gl.Image[uint8], *gl.Image[[4]float32]](t)
	staysApart[array.Array[uint8], array.Array[float32]](t)
	staysApart[array.View[uint8], array.View[float32]](t)
	staysApart[*sparse.Matrix[float32], *sparse.Matrix[float64]](t)
}
