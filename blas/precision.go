package blas

import (
	gonumblas "gonum.org/v1/gonum/blas/gonum"

	"github.com/gouda-gpu/gouda/internal/bindings/cublas"
	"github.com/gouda-gpu/gouda/internal/bindings/scalars"
)

// onHost has the routines of the CPU device.
var onHost gonumblas.Implementation

// pickGo returns T's choice out of gonum's four routines, whose types differ. F is that choice's type.
func pickGo[T Number, F any](s, d, c, z any) F { return scalars.Pick[T](s, d, c, z).(F) }

func dataType[T Number]() cublas.DataType {
	return scalars.Pick[T](cublas.CUDA_R_32F, cublas.CUDA_R_64F, cublas.CUDA_C_32F, cublas.CUDA_C_64F)
}
