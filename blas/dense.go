package blas

import (
	"gonum.org/v1/gonum/mat"

	"github.com/gouda-gpu/gouda/array"
	"github.com/gouda-gpu/gouda/cuda"
	"github.com/gouda-gpu/gouda/internal/device"
)

// UploadDense uploads any gonum matrix, such as a [*mat.Dense], as a row-major array.
func UploadDense[T Real](s *cuda.Stream, m mat.Matrix) (array.Array[T], error) {
	if dense, ok := m.(*mat.Dense); m == nil || ok && dense == nil {
		return array.Array[T]{}, device.Errorf(device.ErrInvalid, "blas.UploadDense", "the matrix is nil")
	}
	rows, cols := m.Dims()
	values, row := make([]T, 0, rows*cols), make([]float64, cols)
	for i := range rows {
		for _, v := range mat.Row(row, i, m) {
			values = append(values, T(v))
		}
	}
	return array.Upload(s, values, rows, cols)
}

// DownloadDense waits for s and downloads a matrix. One with no elements becomes gonum's
// empty matrix, which is 0×0.
func DownloadDense[T Real](s *cuda.Stream, a array.Array[T]) (*mat.Dense, error) {
	c := begin("blas.DownloadDense", s)
	if c.shapes("a:mn", a.Shape()); c.err != nil {
		return nil, c.err
	}
	values, err := array.Download(s, a)
	if err != nil {
		return nil, err
	}
	if len(values) == 0 {
		return new(mat.Dense), nil
	}
	wide := make([]float64, len(values))
	for i, v := range values {
		wide[i] = float64(v)
	}
	return mat.NewDense(a.Dim(0), a.Dim(1), wide), nil
}
