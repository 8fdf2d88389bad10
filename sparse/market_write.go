package sparse

import (
	"bufio"
	"fmt"
	"io"
	"math"
	"strconv"

	"github.com/gouda-gpu/gouda/internal/bindings/scalars"
)

// WriteMatrixMarket writes a in the general coordinate format, with enough
// digits that [ReadMatrixMarket] returns the same values, within its limit on rows.
func WriteMatrixMarket[T Number](w io.Writer, a CSR[T]) error {
	if err := a.Validate(); err != nil {
		return err
	}
	isComplex, bits := scalars.IsComplex[T](), scalars.Bits[T]()
	kind := fieldReal
	if isComplex {
		kind = fieldComplex
	}
	out := bufio.NewWriter(w)
	fmt.Fprintf(out, "%%%%MatrixMarket matrix coordinate %s general\n%d %d %d\n", kind, a.Rows, a.Cols, len(a.Val))
	for e := range a.All() {
		v := scalars.Widen(e.Val)
		line := strconv.AppendInt(out.AvailableBuffer(), int64(e.Row)+1, 10)
		line = strconv.AppendInt(append(line, ' '), int64(e.Col)+1, 10)
		line = appendReal(append(line, ' '), real(v), bits)
		if isComplex {
			line = appendReal(append(line, ' '), imag(v), bits)
		}
		if _, err := out.Write(append(line, '\n')); err != nil {
			return err
		}
	}
	return out.Flush()
}

func appendReal(line []byte, v float64, bits int) []byte {
	if math.IsInf(v, 1) {
		return append(line, "Inf"...) // SciPy refuses Go's "+Inf"
	}
	return strconv.AppendFloat(line, v, 'g', -1, bits)
}
