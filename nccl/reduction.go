package nccl

//go:generate go tool stringer -output names_gen.go -type Reduction

import (
	"reflect"

	"github.com/gouda-gpu/gouda/internal/bindings/nccl"
	"github.com/gouda-gpu/gouda/kernel"
)

// Number is the element types that can be reduced.
type Number interface {
	~int8 | ~uint8 | ~int32 | ~uint32 | ~int64 | ~uint64 | ~int | ~uint |
		~float32 | ~float64 | kernel.Float16 | kernel.BFloat16
}

// A Reduction is a way to combine the ranks' elements. Their order is
// unspecified, so the last bits of a floating-point result depend on the job.
type Reduction int

// The reductions. Average is the sum divided by the number of ranks.
const (
	Sum Reduction = iota
	Product
	Min
	Max
	Average
)

var reductions = [...]nccl.RedOp{Sum: nccl.Sum, Product: nccl.Prod, Min: nccl.Min, Max: nccl.Max, Average: nccl.Avg}

var elementTypes = [...]nccl.DataType{
	reflect.Int8: nccl.Int8, reflect.Uint8: nccl.Uint8,
	reflect.Int32: nccl.Int32, reflect.Uint32: nccl.Uint32,
	reflect.Int64: nccl.Int64, reflect.Uint64: nccl.Uint64,
	reflect.Int: nccl.Int64, reflect.Uint: nccl.Uint64,
	reflect.Float32: nccl.Float32, reflect.Float64: nccl.Float64,
}

func elementType[T Number]() nccl.DataType {
	switch any((*T)(nil)).(type) {
	case *kernel.Float16:
		return nccl.Float16
	case *kernel.BFloat16:
		return nccl.Bfloat16
	}
	return elementTypes[reflect.TypeFor[T]().Kind()]
}
