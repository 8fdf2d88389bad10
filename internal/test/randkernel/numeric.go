package randkernel

import (
	"math"
	"reflect"
	"slices"
)

// A numeric is one of Go's integer or floating-point types.
type numeric struct{ reflect.Type }

func typeFor[T any]() numeric { return numeric{reflect.TypeFor[T]()} }

var (
	intType     = typeFor[int]()
	int32Type   = typeFor[int32]()
	int64Type   = typeFor[int64]()
	float32Type = typeFor[float32]()
	float64Type = typeFor[float64]()

	integers = []numeric{
		typeFor[int8](), typeFor[int16](), int32Type, int64Type, intType,
		typeFor[uint8](), typeFor[uint16](), typeFor[uint32](), typeFor[uint64](), typeFor[uint](),
	}
	numerics = append(slices.Clone(integers), float32Type, float64Type)
)

func (t numeric) float() bool  { return t == float32Type || t == float64Type }
func (t numeric) signed() bool { return t.Kind() <= reflect.Int64 }

// edges are integers at which arithmetic of some width overflows.
var edges = []int64{
	-1, -2, -9, 127, 128, 255, 256, -128, 1<<15 - 1, 1 << 16, 1 << 30, 1<<31 - 4, 1<<31 - 1, 1 << 31, -1 << 31,
	1<<32 - 1, 1 << 32, 1<<32 + 1, -1 << 32, 1 << 33, 1 << 61, 1 << 62, 1<<62 + 1, -1 << 62,
	math.MaxInt64, math.MaxInt64 - 3, math.MinInt64, math.MinInt64 + 2, 0x5555555555555556,
}

var floatEdges = []float64{
	0, math.Copysign(0, -1), 1, -1, math.Inf(1), math.Inf(-1), math.NaN(), 0x1p-140, 0x1p-1060, 3e38, 1<<24 + 1,
}

// set gives v an arbitrary value made from the bits of r. Small values and edges are common.
func set(v reflect.Value, r uint64) {
	kind, n := r%16, int64(r*0x9E3779B97F4A7C15)
	switch {
	case v.CanFloat() && r%64 == 0:
		v.SetFloat(floatEdges[r>>8%uint64(len(floatEdges))])
	case v.CanFloat():
		v.SetFloat(float64(n) / (1 << 58))
	case kind < 2:
		setInt(v, edges[r>>8%uint64(len(edges))])
	case kind < 9:
		setInt(v, n>>58)
	default:
		setInt(v, n)
	}
}

// setInt wraps n to v's type.
func setInt(v reflect.Value, n int64) {
	if v.CanInt() {
		v.SetInt(n)
	} else {
		v.SetUint(uint64(n))
	}
}
